"""Moodle's grading worksheet. In a language other than English, columns are known by their place and content."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from grader.lms.sheet import Person, Sheet, split_name
from grader.lms.table import Row, Table, column_named, plain_word, read_number

_IDENTIFIER = re.compile(r"([^\W\d]\D+?)\s*(\d+)")
_NO = set(
    map(
        plain_word,
        "no nein non não nee nej nei nie ne nem nu ei ez hayır нет ні не όχι いいえ 否 아니오".split(),
    )
)
_LOGINS = (
    ("Username", "Anmeldename", "Nom d'utilisateur", "Nombre de usuario"),
    ("ID number", "ID-Nummer", "Matrikelnummer", "Numéro d'identification", "Número de ID"),
)


@dataclass(frozen=True)
class Columns:
    identifier: int
    name: int | None
    grade: int | None
    maximum: int | None
    changeable: int | None
    submitted: int | None


@dataclass
class MoodleSheet(Sheet):
    columns: Columns
    word: str  # "Participant", which stands for the name under blind marking

    def is_locked(self, person: Person) -> bool:
        return plain_word(person.row[self.columns.changeable]) in _NO


def _mostly(rows: list[Row], column: int, test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(row[column])) for row in rows) > len(rows)


def _columns(header: Row, rows: list[Row]) -> Columns | None:
    identifier, grade = column_named(header, "Identifier"), column_named(header, "Grade")
    if identifier is not None and grade is not None:
        titles = "Full name", "Grade", "Maximum Grade", "Grade can be changed", "Last modified (submission)"
        return Columns(identifier, *(column_named(header, title) for title in titles))
    start = next(at for at in range(len(header.cells)) if header[at])
    dated = [  # "Last modified (submission)" and "Last modified (grade)"
        at
        for at in range(start + 4, len(header.cells))
        if re.search(r"[(（]\D+[)）]$", header[at])
        and _mostly(rows, at, re.compile(r"^-$|\d[:.h]\d\d").search)
    ]
    if not dated or not _mostly(rows, start, _IDENTIFIER.fullmatch):
        return None
    changeable = dated[0] - 1
    numeric = (at for at in (changeable - 1, changeable - 2) if _mostly(rows, at, read_number))
    maximum = next(numeric, None)  # a marking workflow's column may come between
    grade = (maximum or changeable - 1) - 1
    name = start + 1 if grade > start + 2 else None  # blind marking leaves only the status there
    return Columns(start, name, grade, maximum, changeable, dated[0] if len(dated) > 1 else None)


def recognises(header: Row, below: list[Row]) -> bool:
    return _columns(header, below) is not None


def read(table: Table) -> MoodleSheet:
    header, rows = table.header, table.rows
    if not (columns := _columns(header, rows)):
        raise table.error(header, "this begins like a Moodle worksheet, but most of its rows do not fit one")
    email = column_named(header, "Email address")
    if email is None:
        addresses = (at for at in range(columns.grade or 0) if _mostly(rows, at, lambda text: "@" in text))
        email = max(addresses, default=None)
    login_columns = [column_named(header, *titles) for titles in _LOGINS]
    sheet = MoodleSheet(table, [], columns, "")
    for row in rows:
        found = _IDENTIFIER.fullmatch(row[columns.identifier])
        if not found and not row[columns.name] and not row[email]:
            continue  # a total or a remark
        if not found:
            raise table.error(row, f"{row[columns.identifier]!r} is not an identifier like 'Participant 202'")
        sheet.word = found[1]
        name = "" if plain_word(row[columns.name]) == plain_word(found[0]) else row[columns.name]
        logins = [text for column in login_columns if (text := table.identifier(row, column))]
        address = row[email] if "@" in row[email] else ""
        sheet.people.append(
            Person(row, *split_name(name), address, logins, "", found[2], row[columns.submitted])
        )
    return sheet
