"""Makes nbgrader's tables and `autograded/` say what the grades say. It never touches a mark made by hand."""

import json
import os
import shutil
from collections import defaultdict
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from grader.common.files import link_tree
from grader.common.results import RegisteredNotebook
from grader.course import Course
from grader.records import history
from grader.records import schema as t
from grader.records.attempts import Key, Source
from grader.records.facts import GradebookFacts, Recorded, SubmissionFacts
from grader.records.gradebook import Changes, Gradebook, among
from grader.records.grades import AttemptGrade, SubmissionGrade
from grader.records.submission_rows import by_index

Pair = tuple[SubmissionFacts, SubmissionGrade]


def dump_recorded(recorded: Recorded) -> dict[str, Any]:
    return {
        "attempt": recorded.attempt,
        "result": recorded.result,
        "assignment_hash": recorded.assignment_hash,
        "work_hash": recorded.work_hash,
        "logged": recorded.logged,
        "answers": recorded.answers,
        "pages_hash": recorded.pages_hash,
        "page_names": recorded.page_names,
    }


def _as_recorded(grade: SubmissionGrade, counted: AttemptGrade, before: Recorded | None) -> Recorded:
    result = counted.original.result
    assert result
    to_review: dict[str, dict[str, str]] = defaultdict(dict)
    for (notebook, cell), was_read in grade.to_review.items():
        to_review[notebook][cell] = was_read
    answers = {name: notebook.answers for name, notebook in result.notebooks.items()}
    return Recorded(
        attempt=counted.original.id,
        result=result.id,
        assignment_hash=result.assignment_hash,
        work_hash=counted.original.work_hash,
        logged=history.logged_text(grade),
        answers=json.dumps({"answers": answers, "to_review": to_review}),
        page_names=before.page_names if before else "[]",
    )


def _submissions(pairs: list[Pair]) -> dict[Key, GradebookFacts]:
    return {facts.key: facts.gradebook for facts, _ in pairs if facts.gradebook}


def _stored_scores(book: Gradebook, pairs: list[Pair]) -> dict[str, tuple[int, float]]:
    """How many automatic marks each notebook has, and their sum. This shows when another program wrote them."""
    ids = [
        row_id for facts, _ in pairs if facts.gradebook for row_id in facts.gradebook.notebook_ids.values()
    ]
    grade = t.grade.c
    query = sa.select(grade.notebook_id, sa.func.count(grade.auto_score), sa.func.sum(grade.auto_score))
    query = query.where(by_index(book, t.grade, _submissions(pairs))).group_by(grade.notebook_id)
    with book.reading() as db:
        rows = among(db, query, grade.notebook_id, ids)
    return {row_id: (count, round(total or 0.0, 6)) for row_id, count, total in rows}


def _cells_differ(
    facts: SubmissionFacts, counted: AttemptGrade, stored: dict[str, tuple[int, float]]
) -> bool:
    rows, recorded, result = facts.gradebook, facts.recorded, counted.original.result
    if rows is None or recorded is None or result is None:
        return True
    if (recorded.attempt, recorded.result, rows.timestamp) != (
        counted.original.id,
        result.id,
        counted.original.received,
    ):
        return True
    for name, notebook in counted.notebooks.items():
        scores = [mark.auto for mark in notebook.marks.values() if mark.auto is not None]
        if name not in rows.notebook_ids or stored.get(rows.notebook_ids[name], (0, 0.0)) != (
            len(scores),
            round(sum(scores), 6),
        ):
            return True
    return False


def record(book: Gradebook, pairs: list[Pair]) -> list[Key]:
    """Write what differs in one transaction, and return whose it was. Hold the lock.

    The facts' `gradebook` is brought up to date too, for the pages that are written next.
    """
    stored, course = _stored_scores(book, pairs), book.course
    changes, rewritten, changed = Changes(), [], []
    for facts, grade in pairs:
        counted = grade.counted
        if counted is None:
            continue
        is_kept = counted.original.source is not Source.GRADEBOOK
        if is_kept and (
            _cells_differ(facts, counted, stored) or not course.path("autograded", *facts.key).is_dir()
        ):
            rewritten.append((facts, grade))
        elif _update_totals(changes, facts, grade):
            changed.append(facts.key)
    if not changes and not rewritten:
        return []
    with book.writing() as db:
        rewriter = _Rewriter(book, db, changes, rewritten)
        for facts, grade in rewritten:
            rewriter.rewrite(facts, grade)
        changes.send(db)
        for _, grade in rewritten:  # the commit is what records it: after a kill here, all is done again
            _replace_autograded(course, grade)
    return changed + [facts.key for facts, _ in rewritten]


def _update_totals(changes: Changes, facts: SubmissionFacts, grade: SubmissionGrade) -> bool:
    """Follow a mark made by hand, or a change of deadline."""
    rows, changed = facts.gradebook, False
    assert rows
    for name, row_id in rows.notebook_ids.items():
        if grade.notebooks[name].penalty != rows.penalties[name]:
            changes.update(
                t.submitted_notebook, row_id, late_submission_penalty=grade.notebooks[name].penalty
            )
            changed = True
    if entry := history.next_entry(grade, rows.recorded):
        changes.insert(t.history, **history.dump_entry(entry))
        changes.update(t.recorded, rows.row_id, logged=history.logged_text(grade))
        changed = True
    return changed


class _Rewriter:
    """Writes every row of some submissions."""

    def __init__(self, book: Gradebook, db: sa.Connection, changes: Changes, pairs: list[Pair]) -> None:
        self.book, self.db, self.changes = book, db, changes
        students = sorted({facts.key.student for facts, _ in pairs})
        notebooks = [
            row for facts, _ in pairs if facts.gradebook for row in facts.gradebook.notebook_ids.values()
        ]
        self.assignment_ids = dict(db.execute(sa.select(t.assignment.c.name, t.assignment.c.id)).all())
        self.enrolled = {row.id for row in self._fetch(t.student, "id", students)}
        self.early_extensions = {Key(*row[:2]) for row in self._fetch(t.early_extension, "student", students)}
        self.notebooks = {row.id: row for row in self._fetch(t.submitted_notebook, "id", notebooks)}
        self.grades = self._fetch_cells(t.grade, pairs, notebooks)
        self.comments = {
            place: row.id for place, row in self._fetch_cells(t.comment, pairs, notebooks).items()
        }

    def _fetch(self, table: sa.Table, column: str, keys: list[str]) -> list[Any]:
        return among(self.db, sa.select(table), table.c[column], keys)

    def _fetch_cells(
        self, table: sa.Table, pairs: list[Pair], notebooks: list[str]
    ) -> dict[tuple[str, str], Any]:
        query = sa.select(table).where(by_index(self.book, table, _submissions(pairs)))
        rows = among(self.db, query, table.c.notebook_id, notebooks)
        return {(row.notebook_id, row.cell_id): row for row in rows}

    def rewrite(self, facts: SubmissionFacts, grade: SubmissionGrade) -> None:
        key, counted, before = facts.key, grade.counted, facts.recorded
        assert counted
        if key.student not in self.enrolled:
            self.enrolled.add(key.student)
            self.changes.insert(t.student, id=key.student)
        if key in self.early_extensions:
            self.db.execute(
                t.early_extension.delete().filter_by(assignment=key.assignment, student=key.student)
            )
        rows = facts.gradebook or GradebookFacts(row_id="", timestamp=None)
        place = {"assignment_id": self.assignment_ids[key.assignment], "student_id": key.student}
        rows.row_id = self.changes.put(
            t.submitted, rows.row_id, place, timestamp=grade.timestamp, extension=grade.extension
        )
        for notebook in self.book.registered[key.assignment]:
            self._rewrite_notebook(rows, notebook, grade, counted)
        if entry := history.next_entry(grade, before):
            self.changes.insert(t.history, **history.dump_entry(entry))
        rows.recorded = _as_recorded(grade, counted, before)
        if before:
            self.changes.update(t.recorded, rows.row_id, **dump_recorded(rows.recorded))
        else:
            self.changes.insert(t.recorded, submission=rows.row_id, **dump_recorded(rows.recorded))
        facts.gradebook = rows

    def _rewrite_notebook(
        self,
        rows: GradebookFacts,
        notebook: RegisteredNotebook,
        grade: SubmissionGrade,
        counted: AttemptGrade,
    ) -> None:
        own, graded = grade.notebooks[notebook.name], counted.original.notebooks.get(notebook.name)
        old = self.notebooks.get(rows.notebook_ids.get(notebook.name, ""))
        flagged_by_hand = bool(old and old.flagged) and not _was_unreadable(rows, notebook.name)
        row_id = self.changes.put(
            t.submitted_notebook,
            old.id if old else None,
            {"assignment_id": rows.row_id, "notebook_id": notebook.key},
            flagged=flagged_by_hand or bool(graded and graded.problem),
            late_submission_penalty=own.penalty,
        )
        for name, cell in notebook.cells.items():
            if cell.grade_key:
                mark, old = own.marks[name], self.grades.get((row_id, cell.grade_key))
                marked_meanwhile = old is not None and (old.manual_score, old.extra_credit or None) != (
                    mark.manual,
                    mark.extra or None,
                )
                self.changes.put(
                    t.grade,
                    old.id if old else None,
                    {"notebook_id": row_id, "cell_id": cell.grade_key},
                    auto_score=mark.auto,
                    needs_manual_grade=mark.needs_manual or marked_meanwhile,
                )
            if cell.comment_key:
                is_blank = cell.is_answer and graded is not None and graded.answers.get(name) == ""
                self.changes.put(
                    t.comment,
                    self.comments.get((row_id, cell.comment_key)),
                    {"notebook_id": row_id, "cell_id": cell.comment_key},
                    auto_comment="No response." if is_blank else None,
                )


def _was_unreadable(rows: GradebookFacts, notebook: str) -> bool:
    """Then the flag that Formgrader shows on the notebook was ours. Unreadable work has no answers."""
    return rows.recorded is not None and not json.loads(rows.recorded.answers)["answers"].get(notebook)


def _replace_autograded(course: Course, grade: SubmissionGrade) -> None:
    assert grade.counted and grade.counted.original.result
    target = course.path("autograded", *grade.key)
    new, old = (target.with_name(f".{target.name}.{stage}") for stage in ("new", "old"))
    shutil.rmtree(new, ignore_errors=True)
    link_tree(grade.counted.original.result.autograded, new)
    if target.exists():
        shutil.rmtree(old, ignore_errors=True)
        target.rename(old)
        shutil.rmtree(old)
    new.rename(target)
    if course.shared:
        for folder in [target.parent, *(Path(parent) for parent, _, _ in os.walk(target))]:
            if folder.stat().st_uid == os.getuid():
                folder.chmod(0o2775)


def record_pages(book: Gradebook, pages: dict[str, tuple[str, list[str]]]) -> None:
    """Note the hash and the names of the pages that were written, by `GradebookFacts.row_id`."""
    changes = Changes()
    for row_id, (pages_hash, names) in pages.items():
        changes.update(t.recorded, row_id, pages_hash=pages_hash, page_names=json.dumps(names))
    if changes:
        with book.writing() as db:
            changes.send(db)
