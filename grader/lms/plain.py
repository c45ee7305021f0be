"""Tables that belong to no LMS: a class list that someone typed, and our own table of grades."""

import csv
import io
from collections.abc import Iterable

from grader.lms.sheet import Person, Sheet, split_name, tidy
from grader.lms.table import Row, Table, column_named

_ID = ("id", "student id", "username", "login", "login id", "user id", "user", "netid")
_NUMBER = ("student number", "student no", "id number")
_EMAIL = ("email", "email address", "mail")
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def _ids(header: Row) -> list[int]:
    found = [at for title in (*_ID, *_NUMBER) if (at := column_named(header, title)) is not None]
    student = column_named(header, "student")
    return found or ([student] if student is not None and column_named(header, *_EMAIL) is None else [])


def recognises(header: Row, below: list[Row]) -> bool:
    return bool(_ids(header)) or column_named(header, *_EMAIL) is not None


def read(table: Table) -> Sheet:
    header, ids, people = table.header, _ids(table.header), []
    first = column_named(header, "first name", "given name", "forename", "first")
    last = column_named(header, "last name", "surname", "family name", "last")
    whole = column_named(header, "name", "full name", "student name", "student")
    email, canvas = column_named(header, *_EMAIL), column_named(header, "lms user id", "canvas id")
    time = column_named(header, "submitted", "submitted at", "time", "timestamp")

    def text(row: Row, column: int | None) -> str:
        cell = tidy(row[column]) if column not in ids else ""
        return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA) else cell

    for row in table.rows:
        if sum(map(bool, header.cells)) > 1 and row[0].startswith("#") and not any(row.cells[1:]):
            continue
        logins = [login for column in ids if (login := table.identifier(row, column))]
        address = row[email] if "@" in row[email] else ""
        if not logins and not address:
            raise table.error(row, "this student has no id and no email address")
        if first is None and last is None:
            names = split_name(text(row, whole))
        else:
            names = text(row, first), text(row, whole if last is None else last)
        people.append(
            Person(row, *names, address, logins, table.identifier(row, canvas), submitted=row[time])
        )
    return Sheet(table, people)


def write(rows: Iterable[Iterable[str | float | None]]) -> bytes:
    """With the byte-order mark that Excel needs for accents, and no text that it would run as a formula."""

    def cell(value: str | float | None) -> str:
        if isinstance(value, str):
            return f"'{value}" if value.startswith(_FORMULA) or value.lstrip().startswith(_FORMULA) else value
        return "" if value is None else written(value)

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")


def written(score: float) -> str:
    """To two decimals, with a half rounded up, as both LMSs show it."""
    return f"{score + 1e-9:.2f}".rstrip("0").rstrip(".")
