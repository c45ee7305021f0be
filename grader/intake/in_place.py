"""Tells quickly that a notebook has every answer in its own cell."""

from grader.assignment.released import ReleasedCell
from grader.common.syntax import defined_names, global_names, may_bind_unseen
from grader.intake.changes import RepairedCell
from grader.intake.matching import Matching
from grader.intake.reading import same_text
from grader.intake.stubs import DOTS, EMPTY_BODY


def _seems_unanswered(released_cell: ReleasedCell, cell: RepairedCell) -> frozenset[str]:
    if cell.blank or EMPTY_BODY.search(cell.source):
        return released_cell.names
    written = DOTS.sub("", cell.source)
    return frozenset(name for name in released_cell.names if name not in written)


def _may_define(source: str, name: str) -> bool:
    """Code that only uses the name does not."""
    if name not in source:
        return False
    is_named = name in global_names(source).at_top
    return may_bind_unseen(source) or (is_named and name in defined_names(source))


def is_in_place(matching: Matching, cells: list[RepairedCell]) -> bool:
    """Whether plainly no answer is misplaced, as in most notebooks, which then need no closer look."""
    written: dict[int, str] = {}  # these two by the index of the answer cell
    unanswered: dict[int, frozenset[str]] = {}
    positions = []
    for cell in cells:
        if cell.kind != "code":
            continue
        index = cell.released_index
        if index is None or cell.origin is None or len(matching.copies[index]) > 1:
            if cell.source.strip():
                return False
            continue
        released_cell = matching.released_cells[index]
        positions.append(cell.origin)
        if not same_text(matching.cells[cell.origin].source, released_cell.visible):
            if not released_cell.is_answer:
                return False
            written[index] = cell.source
        unanswered[index] = _seems_unanswered(released_cell, cell)
    for index, names in unanswered.items():
        for name in names:
            if any(_may_define(source, name) for other, source in written.items() if other != index):
                return False
    return positions == sorted(positions)
