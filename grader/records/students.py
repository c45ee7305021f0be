"""Enrols students and updates their details."""

from grader.records import schema as t
from grader.records.gradebook import Gradebook
from grader.records.writer import Changes

Details = dict[str, str | None]
_WIDTH = 128  # of nbgrader's columns
# Formgrader's marking page does not escape names, and its lists would show an escape as it is written.
_INERT = str.maketrans("<>", "‹›", "".join(map(chr, [*range(32), *range(127, 160)])))


def details(first: str | None, last: str | None, email: str | None, lms_user_id: str | None) -> Details:
    given = {"first_name": first, "last_name": last, "email": email, "lms_user_id": lms_user_id}
    return {column: (text or "").translate(_INERT)[:_WIDTH] or None for column, text in given.items()}


def save_students(book: Gradebook, new: dict[str, Details], changed: dict[str, Details]) -> None:
    changes = Changes()
    for student, values in new.items():
        changes.insert(t.student, id=student, **values)
    for student, values in changed.items():
        changes.update(t.student, student, **values)
    if changes:
        with book.writing() as db:
            changes.send(db)
