"""Keeps a pasted copy of a blank, such as `def relu(x): raise NotImplementedError`, from undoing an answer."""

import re
from collections import Counter
from dataclasses import replace

from grader.assignment.released import ReleasedNotebook
from grader.common.syntax import Statement, statements
from grader.intake.changes import Change, Notes, RepairedCell
from grader.intake.matching import Matching

# What a stub looks like, for deciding without parsing that a cell holds none.
DOTS = re.compile(r"^\w+ *= *\.\.\..*", re.MULTILINE)
EMPTY_BODY = re.compile(r"NotImplementedError|^[ \t]+(pass\b|\.\.\.)", re.MULTILINE)


def _is_stub(statement: Statement, released: ReleasedNotebook) -> bool:
    is_released_blank = statement.is_definition and statement.key in released.blanks
    return statement.is_unwritten or is_released_blank


def _commented_out(source: str, stubs: list[Statement]) -> str:
    lines = source.split("\n")
    for stub in stubs:
        for number in stub.lines:
            lines[number] = f"# {lines[number]}"
    return "\n".join(lines)


def _is_students_code(matching: Matching, cell: RepairedCell) -> bool:
    if cell.kind != "code" or cell.skipped or cell.blank:
        return False
    if cell.origin is not None and not matching.cells[cell.origin].searched:
        return False
    return cell.released_index is None or matching.released.cells[cell.released_index].is_answer


def _stubbed_names(released: ReleasedNotebook, cell: RepairedCell) -> set[str]:
    may_hold_stub = cell.released_index is None or EMPTY_BODY.search(cell.source) or DOTS.search(cell.source)
    names: set[str] = set()
    for statement in statements(cell.source) if may_hold_stub else []:
        if statement.binds & released.required_names and _is_stub(statement, released):
            names |= statement.binds
    return names


def without_stubs(matching: Matching, cells: list[RepairedCell], notes: Notes) -> list[RepairedCell]:
    """The cells, with each stub that follows the answer of the same name turned into a comment."""
    released = matching.released
    places = [place for place, cell in enumerate(cells) if _is_students_code(matching, cell)]
    stubbed = set().union(*(_stubbed_names(released, cells[place]) for place in places))
    names = (stubbed & released.required_names) - released.reused_names
    cells = list(cells)
    answered: set[str] = set()
    for place in places:
        if not any(name in cells[place].source for name in names):
            continue
        body = statements(cells[place].source)
        on_line = Counter(number for statement in body for number in statement.lines)
        stubs = []
        for statement in body:
            has_own_lines = all(on_line[number] == 1 for number in statement.lines)
            if not _is_stub(statement, released):
                answered |= statement.binds & names
            elif has_own_lines and statement.binds and statement.binds <= answered:
                stubs.append(statement)
                notes.add(Change.STUB, min(statement.binds))
        if stubs:
            cells[place] = replace(cells[place], source=_commented_out(cells[place].source, stubs))
    return cells
