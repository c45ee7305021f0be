"""Reads what the gradebook holds about submissions, in a few large queries."""

from collections import defaultdict
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from grader.records import schema as t
from grader.records.attempts import Attempt, Key, NotebookScores, Result, Source
from grader.records.facts import Cell, GradebookFacts, HandMark, Recorded
from grader.records.gradebook import Gradebook, among

FEW_NOTEBOOKS = 250  # for more, reading a whole table may be quicker than looking up each cell

_submitted, _notebook, _grade, _comment = t.submitted.c, t.submitted_notebook.c, t.grade.c, t.comment.c


def cells_by_key(book: Gradebook, names: list[str]) -> dict[str, Cell]:
    """Each cell of these assignments, by the ids that marks and comments refer to."""
    cells = {}
    for notebook in (notebook for name in names for notebook in book.registered[name]):
        for cell in notebook.cells.values():
            for key in filter(None, [cell.grade_key, cell.comment_key]):
                cells[key] = notebook.name, cell.name
    return cells


def by_index(
    book: Gradebook, table: sa.Table, submissions: dict[Key, GradebookFacts]
) -> sa.ColumnElement[bool]:
    """A condition that only speeds up a query for these submissions' rows in `grade` or `comment`.

    nbgrader's one index on those tables starts with the cell, so a query that names no cell reads the whole class.
    """
    if sum(len(facts.notebook_ids) for facts in submissions.values()) > FEW_NOTEBOOKS:
        return sa.true()
    notebook_ids: dict[str, list[str]] = defaultdict(list)
    for key, facts in submissions.items():
        notebook_ids[key.assignment] += facts.notebook_ids.values()
    choices = [
        table.c.cell_id.in_(list(cells_by_key(book, [name]))) & table.c.notebook_id.in_(ids)
        for name, ids in notebook_ids.items()
    ]
    return sa.or_(sa.false(), *choices)


def read_submissions(
    book: Gradebook, names: list[str], students: list[str] | None
) -> dict[Key, GradebookFacts]:
    notebook_names = {notebook.key: notebook.name for name in names for notebook in book.registered[name]}
    cells = cells_by_key(book, names)
    found: dict[Key, GradebookFacts] = {}
    by_id: dict[str, GradebookFacts] = {}
    with book.reading() as db:

        def rows(columns: list[Any], *conditions: Any) -> list[Any]:
            query = sa.select(_submitted.id, *columns).where(
                _submitted.assignment_id == t.assignment.c.id, t.assignment.c.name.in_(names), *conditions
            )
            return among(db, query, _submitted.student_id, students)

        for row_id, name, student, timestamp in rows(
            [t.assignment.c.name, _submitted.student_id, _submitted.timestamp]
        ):
            found[Key(name, student)] = by_id[row_id] = GradebookFacts(row_id=row_id, timestamp=timestamp)
        if not found:
            return found
        if t.recorded.name in book.tables:
            for row in rows(list(t.recorded.c), t.recorded.c.submission == _submitted.id):
                by_id[row.submission].recorded = _recorded(row)

        their_notebooks = _notebook.assignment_id == _submitted.id
        columns = [_notebook.id, _notebook.notebook_id, _notebook.late_submission_penalty]
        is_registered = _notebook.notebook_id.in_(list(notebook_names))  # which the table's index starts with
        for row_id, notebook_id, registered_id, penalty in rows(columns, their_notebooks, is_registered):
            name = notebook_names[registered_id]
            by_id[row_id].notebook_ids[name] = notebook_id
            by_id[row_id].penalties[name] = penalty
        positions = {key: position for position, key in enumerate(cells)}

        def cell_rows(table: sa.Table, columns: list[Any], condition: Any) -> list[Any]:
            """In the order of the cells, whichever way the database finds them."""
            theirs = [their_notebooks, table.c.notebook_id == _notebook.id, by_index(book, table, found)]
            known = [row for row in rows([table.c.cell_id, *columns], *theirs, condition) if row[1] in cells]
            return sorted(known, key=lambda row: positions[row[1]])

        columns = [_grade.manual_score, _grade.extra_credit, _grade.needs_manual_grade]
        by_hand = _grade.manual_score.is_not(None) | (_grade.extra_credit != 0)
        for row_id, cell, manual, extra, flagged in cell_rows(t.grade, columns, by_hand):
            by_id[row_id].hand_marks[cells[cell]] = HandMark(
                manual=manual, extra=extra, flagged=bool(flagged)
            )

        written = _comment.manual_comment != ""
        for row_id, cell, text in cell_rows(t.comment, [_comment.manual_comment], written):
            by_id[row_id].comments[cells[cell]] = text
    return found


def _recorded(row: Any) -> Recorded:
    return Recorded(
        attempt=row.attempt,
        result=row.result,
        assignment_hash=row.assignment_hash,
        work_hash=row.work_hash,
        logged=row.logged,
        answers=row.answers,
        pages_hash=row.pages_hash,
        page_names=row.page_names,
    )


def stand_in_attempts(book: Gradebook, submissions: dict[Key, GradebookFacts]) -> dict[Key, Attempt]:
    """For submissions of which no graded attempt is kept, one made of the gradebook's automatic marks."""
    if not submissions:
        return {}
    cells = cells_by_key(book, sorted({key.assignment for key in submissions}))
    scores: dict[str, dict[str, float | None]] = {
        notebook_id: {} for facts in submissions.values() for notebook_id in facts.notebook_ids.values()
    }
    query = sa.select(_grade.notebook_id, _grade.cell_id, _grade.auto_score)
    query = query.where(by_index(book, t.grade, submissions))
    with book.reading() as db:
        for notebook_id, cell, score in among(db, query, _grade.notebook_id, list(scores)):
            if cell in cells:
                scores[notebook_id][cells[cell][1]] = score
    attempts = {}
    for key, facts in submissions.items():
        result = Result(
            id="",
            assignment_hash="",
            autograded=book.course.path("autograded", *key),
            notebooks={
                name: NotebookScores(scores=scores[row_id]) for name, row_id in facts.notebook_ids.items()
            },
            read_stored=dict,
        )
        attempts[key] = Attempt(
            id=facts.recorded.attempt if facts.recorded else facts.row_id,
            source=Source.GRADEBOOK,
            arrived=facts.timestamp or datetime(1970, 1, 1),
            received=facts.timestamp,
            files=book.course.path("submitted", *key),
            work_hash=facts.row_id,
            result=result,
        )
    return attempts
