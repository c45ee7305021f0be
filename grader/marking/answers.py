"""The class's answers to one question, as the gradebook has them now. Reading them takes a few queries and no lock."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from grader.common.files import digest
from grader.course import Course
from grader.marking import tables
from grader.marking.cells import GradedCell
from grader.marking.remarks import Remark
from grader.records import schema as t
from grader.records.gradebook import among


class Marking(NamedTuple):
    """What a marker decides about an answer."""

    remarks: frozenset[str] = frozenset()  # their ids
    typed: float | None = None  # a mark that stands in place of the one that the remarks would give
    note: str = ""  # the comment, apart from the remarks

    @property
    def gives_mark(self) -> bool:
        return bool(self.remarks) or self.typed is not None


@dataclass(frozen=True, slots=True)
class Answer:
    """One student's, in the attempt that counts."""

    id: str  # random, so it names nobody and shuffles the class
    student: str
    name: str
    answer_hash: str  # unique to the student where the grader does not know it
    is_blank: bool
    auto: float | None
    manual: float | None
    extra: float | None
    needs_marking: bool  # it has no mark, or its mark was given to an earlier answer
    comment: str  # nbgrader's, whole
    marking: Marking
    comment_rewritten: bool  # someone has changed the remarks' lines in Formgrader
    marked_by: str  # empty unless it was marked here

    @property
    def mark(self) -> float | None:
        """Without extra credit."""
        return self.auto if self.manual is None else self.manual

    @property
    def needs_review(self) -> bool:
        return self.needs_marking and self.mark is not None

    @property
    def version(self) -> str:
        """Changes when the answer does, or what anyone has decided about it."""
        decided = [*sorted(self.marking.remarks), repr(self.marking.typed), self.marking.note]
        return f"{self.answer_version}-{digest(decided)[:8]}"

    @property
    def answer_version(self) -> str:
        return digest([self.answer_hash])[:16]


@dataclass
class ClassAnswers:
    course: Course
    cell: GradedCell
    remarks: dict[str, Remark]  # by id, in the order of their numbers
    answers: list[Answer]  # in the order of their ids

    @cached_property
    def by_id(self) -> dict[str, Answer]:
        return {answer.id: answer for answer in self.answers}

    @property
    def from_zero(self) -> bool:
        return any(remark.from_zero for remark in self.remarks.values())

    def notebook_file(self, answer: Answer) -> Path:
        folder = self.course.path("autograded", self.cell.assignment, answer.student)
        return folder / f"{self.cell.notebook}.ipynb"

    def starting_mark(self, answer: Answer) -> float:
        return 0.0 if self.from_zero or answer.is_blank else self.cell.points

    def mark_for(self, answer: Answer, marking: Marking) -> float | None:
        if marking.typed is not None or not marking.remarks:
            return marking.typed
        total = self.starting_mark(answer) + sum(self.remarks[key].points for key in marking.remarks)
        return min(max(round(total, 9), 0.0), self.cell.points)

    def lines_for(self, marking: Marking) -> list[str]:
        chosen = [remark.line for remark in self.remarks.values() if remark.id in marking.remarks]
        return chosen + marking.note.splitlines()


class Progress(NamedTuple):
    answers: int = 0
    to_mark: int = 0
    to_review: int = 0  # those of `to_mark` that have a mark, given to an earlier answer


def cells_to_review(db: sa.Connection) -> set[str]:
    """The `grade_key` of each question that has a mark to review."""
    query = sa.select(t.grade.c.cell_id).where(_needs_review())
    return set(db.scalars(query))


def count_progress(db: sa.Connection, cells: list[GradedCell]) -> dict[GradedCell, Progress]:
    grade = t.grade.c
    to_mark, to_review = (
        sa.func.count(sa.case((wanted, 1))) for wanted in (_needs_marking(), _needs_review())
    )
    query = sa.select(grade.cell_id, sa.func.count(), to_mark, to_review)
    query = query.where(grade.cell_id.in_([cell.grade_key for cell in cells])).group_by(grade.cell_id)
    counts = {
        key: Progress(answers=answers, to_mark=waiting, to_review=changed)
        for key, answers, waiting, changed in db.execute(query)
    }
    return {cell: counts.get(cell.grade_key, Progress()) for cell in cells}


def _mark() -> sa.ColumnElement[float]:
    return sa.func.coalesce(t.grade.c.manual_score, t.grade.c.auto_score)


def _needs_marking() -> sa.ColumnElement[bool]:
    return sa.or_(t.grade.c.needs_manual_grade, _mark().is_(None))


def _needs_review() -> sa.ColumnElement[bool]:
    return sa.and_(t.grade.c.needs_manual_grade, _mark().is_not(None))


def read_answers(
    course: Course, db: sa.Connection, cell: GradedCell, *, only: list[str] | None = None
) -> ClassAnswers:
    """`only` has the ids of the answers that are wanted, if not all are."""
    existing = sa.inspect(db).get_table_names()
    rows = among(db, _query(cell, with_hashes=t.recorded.name in existing), t.submitted.c.id, only)
    remarks: dict[str, Remark] = {}
    markings = {}
    if tables.marking.name in existing:
        for row in db.execute(sa.select(tables.remark).filter_by(**cell.place).order_by("number")):
            remarks[row.id] = Remark(
                id=row.id, number=row.number, text=row.text, points=row.points, from_zero=row.from_zero
            )
        students = None if only is None else [row.student_id for row in rows]
        query = sa.select(tables.marking).filter_by(**cell.place)
        markings = {row.student: row for row in among(db, query, tables.marking.c.student, students)}
    answers = [_answer(cell, row, markings.get(row.student_id), remarks) for row in rows]
    answers.sort(key=lambda answer: answer.id)
    return ClassAnswers(course=course, cell=cell, remarks=remarks, answers=answers)


def _query(cell: GradedCell, *, with_hashes: bool) -> sa.Select[Any]:
    grade, comment, submitted, student = t.grade.c, t.comment.c, t.submitted.c, t.student.c
    comment_key = cell.comment_cell.comment_key if cell.comment_cell else ""
    joined = (
        t.grade.join(t.submitted_notebook, t.submitted_notebook.c.id == grade.notebook_id)
        .join(t.submitted, submitted.id == t.submitted_notebook.c.assignment_id)
        .outerjoin(t.student, student.id == submitted.student_id)
        .outerjoin(t.comment, (comment.notebook_id == grade.notebook_id) & (comment.cell_id == comment_key))
    )
    if with_hashes:
        joined = joined.outerjoin(t.recorded, t.recorded.c.submission == submitted.id)
    columns: list[Any] = [
        submitted.id,
        submitted.student_id,
        submitted.timestamp,
        student.first_name,
        student.last_name,
        grade.auto_score,
        grade.manual_score,
        grade.extra_credit,
        _needs_marking().label("needs_marking"),
        comment.manual_comment,
        (t.recorded.c.answers if with_hashes else sa.null()).label("hashes"),
    ]
    return sa.select(*columns).select_from(joined).where(grade.cell_id == cell.grade_key)


def _answer(cell: GradedCell, row: Any, stored: Any, remarks: dict[str, Remark]) -> Answer:
    answer_id, student, timestamp, first, last, auto, manual, extra, needs_marking, comment, hashes = row
    answer_hash = json.loads(hashes)["answers"].get(cell.notebook, {}).get(cell.name) if hashes else None
    lines = cell.lines_in(comment or "")
    chosen = [remarks[key] for key in json.loads(stored.remarks) if key in remarks] if stored else []
    rewritten = False
    for remark in chosen:
        if remark.line in lines:
            lines.remove(remark.line)
        else:
            rewritten = True
    is_as_we_left_it = stored is not None and stored.written == manual
    remarks_decide = is_as_we_left_it and bool(chosen) and not stored.typed
    marking = Marking(
        remarks=frozenset(remark.id for remark in chosen if manual is not None),
        typed=None if remarks_decide else manual,
        note="\n".join(lines).strip(),
    )
    return Answer(
        id=answer_id,
        student=student,
        name=" ".join(filter(None, (first, last))),
        answer_hash=f"{answer_id} {timestamp}" if answer_hash is None else answer_hash,
        is_blank=answer_hash == "",
        auto=auto,
        manual=manual,
        extra=extra,
        needs_marking=bool(needs_marking),
        comment=comment or "",
        marking=marking,
        comment_rewritten=rewritten,
        marked_by=stored.by if is_as_we_left_it else "",
    )
