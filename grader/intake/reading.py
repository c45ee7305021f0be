"""Reads a notebook however it was saved, keeping only what grading needs."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from grader.notebooks import Cell, text_of
from grader.syntax import defined_names

MAX_CELLS = 5000


class Unreadable(Exception):
    """The message completes "<file name> ..."."""


@dataclass(eq=False)
class Submitted:
    """One cell of a student's notebook."""

    position: int
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""
    skipped: bool = False
    attachments: Any = None

    @cached_property
    def defines(self) -> frozenset[str]:
        return defined_names(self.source, imports=False) if self.kind == "code" else frozenset()


def _field(holder: Any, name: str, kind: type) -> Any:
    value = holder.get(name) if isinstance(holder, dict) else None
    return value if isinstance(value, kind) else kind()


def load_cells(data: bytes) -> tuple[list[Cell], dict[str, Any]]:
    """The cells and the metadata of a notebook in format 3 or 4."""
    if not data.strip():
        raise Unreadable("is empty")
    for start, kind in [(b"%PDF", "a PDF"), (b"PK\x03\x04", "a zip archive"), (b"<", "a web page")]:
        if data.lstrip().startswith(start):
            raise Unreadable(f"is {kind}, not a notebook")
    try:
        notebook = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"is not valid JSON: it may be truncated or damaged ({str(error)[:100]})") from None
    sheets = _field(notebook, "worksheets", list) or [notebook]
    if not any(isinstance(sheet, dict) and isinstance(sheet.get("cells"), list) for sheet in sheets):
        raise Unreadable("is not a notebook: it has no list of cells")
    cells = [cell for sheet in sheets for cell in _field(sheet, "cells", list) if isinstance(cell, dict)]
    if len(cells) > MAX_CELLS:
        raise Unreadable(f"has more than the limit of {MAX_CELLS:,} cells")
    return cells, _field(notebook, "metadata", dict)


def source_of(cell: Cell) -> str:
    text = text_of(cell.get("source", cell.get("input"))).encode(errors="replace").decode()
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_cells(data: bytes) -> list[Submitted]:
    cells = []
    for position, cell in enumerate(load_cells(data)[0]):
        metadata = _field(cell, "metadata", dict)
        kind = _field(cell, "cell_type", str)
        cells.append(
            Submitted(
                position,
                kind if kind in ("code", "raw") else "markdown",
                source_of(cell),
                id=_field(cell, "id", str) or _field(metadata, "id", str),
                grade_id=_field(_field(metadata, "nbgrader", dict), "grade_id", str),
                skipped="skip-execution" in _field(metadata, "tags", list),
                attachments=cell.get("attachments"),
            )
        )
    return cells
