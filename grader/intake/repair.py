"""Rebuilds a submission on the instructor's notebook.

The instructor's cells are always all there, in order. The student supplies the answers, their edits to cells
that are not locked, and their own cells, which keep their places. No metadata of theirs is kept.
"""

import bisect
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from grader.intake.blueprint import Slot
from grader.intake.matching import Matching, same_text
from grader.intake.reading import Submitted
from grader.syntax import defined_names, definitions, import_lines, used_names

ANSWERED_ABOVE = "# This answer is in an earlier cell."

_NOTES = {
    "missing": "Restored what was deleted",
    "edited": "Restored read-only cells that had been changed",
    "moved": "Put back in order",
    "skipped": "Ran cells that were tagged to be skipped or were no longer code",
    "repeated": "Graded once what appeared twice, as Run All would leave it",
    "found": "Found answers outside their own cells",
    "unlabelled": "Recognised cells that had lost their nbgrader metadata",
    "imports": "Kept the imports added to",
}


@dataclass(frozen=True)
class Rebuilt:
    """A cell of the repaired notebook. `slot` is None for the student's own."""

    slot: int | None
    kind: str
    source: str
    skipped: bool = False
    attachments: Any = None


def _own(cell: Submitted) -> Rebuilt:
    return Rebuilt(None, cell.kind, cell.source, cell.skipped, cell.attachments)


class _Repair:
    def __init__(self, matching: Matching) -> None:
        self.matching = matching
        self.slots = matching.slots
        self.changes: dict[str, list[str]] = defaultdict(list)
        self.answers: dict[int, list[Rebuilt]] = {}
        self.placed: set[Submitted] = set()

    def note(self, kind: str, slot: Slot) -> None:
        start = slot.source.strip().partition("\n")[0][:30]
        if slot.grade_id or slot.kind == "code" and start:
            self.changes[kind].append(slot.grade_id or f'the cell that begins "{start}"')

    def run(self) -> list[Rebuilt]:
        matching = self.matching
        in_order = {index for index, _ in matching.anchors()}
        for index, slot in enumerate(self.slots):
            self._note_state(index, slot, in_order)
        for index, slot in enumerate(self.slots):
            if slot.is_answer:
                self.answers[index] = self._answer(index, slot)
        before = self._places()
        rebuilt = []
        for index, slot in enumerate(self.slots):
            rebuilt += before[index]
            rebuilt += self.answers[index] if slot.is_answer else self._given(index, slot)
        return rebuilt + before[len(self.slots)]

    def _note_state(self, index: int, slot: Slot, in_order: set[int]) -> None:
        copies = self.matching.copies[index]
        if not copies:
            if not slot.is_answer:
                self.note("missing", slot)
            return
        tags = slot.metadata.get("tags", [])
        for kind, applies in [
            ("repeated", len(copies) > 1),
            ("moved", index not in in_order),
            (
                "skipped",
                slot.kind == "code" != copies[-1].kind or copies[-1].skipped and "skip-execution" not in tags,
            ),
            ("unlabelled", copies[-1].grade_id != slot.grade_id != ""),
        ]:
            if applies:
                self.note(kind, slot)

    def _given(self, index: int, slot: Slot) -> list[Rebuilt]:
        """One of the instructor's cells that is not an answer."""
        copies = self.matching.copies[index]
        skipped = "skip-execution" in slot.metadata.get("tags", []) and slot.points is None
        if copies and not slot.locked:
            *earlier, cell = copies
            unchanged = same_text(cell.source, slot.source)
            kind = slot.kind if unchanged else cell.kind
            skipped = skipped or cell.skipped and not unchanged
            return [*map(_own, earlier), Rebuilt(index, kind, cell.source, skipped, cell.attachments)]
        restored = [Rebuilt(index, slot.kind, slot.source, skipped, slot.attachments)]
        edited = [
            c
            for c in copies
            if not same_text(c.source, slot.visible) and not same_text(c.source, slot.source)
        ]
        if edited:
            self.note("edited", slot)
            added = [
                line for line in import_lines(edited[-1].source) if line not in import_lines(slot.source)
            ]
            if added and slot.kind == "code" and not slot.is_test:
                self.note("imports", slot)
                restored += [Rebuilt(None, "code", line) for line in added[:20]]
        return restored

    def _answer(self, index: int, slot: Slot) -> list[Rebuilt]:
        """The cells that make up an answer. The last is the answer cell; running all is what Run All does."""
        matching = self.matching
        copies = matching.copies[index]
        if len(copies) > 1 and slot.kind == "code":  # a copy that was reused for other work stays where it is
            defining = [cell for cell in copies if cell.defines & slot.names]
            if defining:
                matching.own += [cell for cell in copies if cell not in defining]
                copies = matching.copies[index] = defining
        elif len(copies) > 1:
            copies = [cell for cell in copies if not same_text(cell.source, slot.visible)] or copies
        if matching.is_blank(index):
            if found := self._find(index, slot):
                self.note("found", slot)
                if found in self.placed:
                    return [Rebuilt(index, "code", ANSWERED_ABOVE)]
                if found in matching.own:
                    matching.copies[index] = []
                    matching.take(index, found)
                elif found not in matching.copies[index]:  # it is in another of the instructor's cells
                    found = Submitted(found.position, "code", definitions(found.source))
                copies = [found]
            elif not copies:
                self.note("missing", slot)
                return [Rebuilt(index, slot.kind, slot.visible, attachments=slot.attachments)]
        self.placed.update(copies)
        earlier = sorted([*copies[:-1], *self._needed_by(index, copies[-1])], key=lambda cell: cell.position)
        last = copies[-1]
        return [*map(_own, earlier), Rebuilt(index, slot.kind, last.source, attachments=last.attachments)]

    def _find(self, index: int, slot: Slot) -> Submitted | None:
        """Where an answer is, when its own cell is blank or gone: by the name it defines, or by its place."""
        matching = self.matching
        near = (
            [c for c in matching.near(index) if c.kind == slot.kind and c.source.strip()]
            if matching.own
            else []
        )
        if slot.names:
            borrowed = [
                cell
                for other, copies in matching.copies.items()
                for cell in copies
                if other != index
                and not slot.names & self.slots[other].model_names
                and not same_text(cell.source, self.slots[other].visible)
                and not slot.names & defined_names(self.slots[other].source)
            ]
            for cells in (near, sorted([*matching.own, *borrowed], key=lambda cell: cell.position)):
                defining = [
                    c for c in cells if c.defines & slot.names and not same_text(c.source, slot.visible)
                ]
                if defining:
                    return defining[-1]
        others = frozenset().union(*(other.names for other in self.slots))
        unclaimed = [cell for cell in near if not cell.defines & others]
        by_place = not matching.copies[index] or slot.points is not None
        return unclaimed[0] if unclaimed and by_place else None

    def _needed_by(self, index: int, answer: Submitted) -> list[Submitted]:
        """An answer written further down comes up with those of the student's own cells that it uses."""
        matching = self.matching
        if not matching.own or answer.kind != "code":
            return []
        later = [copies[0].position for i, copies in matching.copies.items() if i > index and copies]
        start = min(later, default=answer.position)
        needed, names = [], used_names(answer.source) if start < answer.position else frozenset()
        for cell in sorted(matching.own, key=lambda cell: -cell.position):
            if (
                start < cell.position < answer.position
                and (defined_names(cell.source) & names)
                and cell.kind == "code"
            ):
                needed.append(cell)
                names |= used_names(cell.source)
        matching.own = [cell for cell in matching.own if cell not in needed]
        return needed

    def _places(self) -> dict[int, list[Rebuilt]]:
        """The student's own cells, by the slot they go before: after restored set-up, ahead of restored tests."""
        anchors = self.matching.anchors()
        positions = [position for _, position in anchors]
        before: dict[int, list[Rebuilt]] = defaultdict(list)
        for cell in sorted(self.matching.own, key=lambda cell: cell.position):
            at = bisect.bisect(positions, cell.position)
            start = anchors[at - 1][0] + 1 if at else 0
            end = anchors[at][0] if at < len(anchors) else len(self.slots)
            before[next((i for i in range(start, end) if self._needs_earlier_cells(i)), end)].append(
                _own(cell)
            )
        return before

    def _needs_earlier_cells(self, index: int) -> bool:
        slot = self.slots[index]
        return slot.is_test or slot.is_answer and not self.matching.is_blank(index)


def repair(matching: Matching) -> tuple[list[Rebuilt], list[str]]:
    """The notebook to run, and what was mended, in words for both the student and the instructor."""
    work = _Repair(matching)
    cells = work.run()
    notes = []
    for kind, text in _NOTES.items():
        if names := work.changes.get(kind):
            more = f" and {len(names) - 6} more" if len(names) > 6 else ""
            notes.append(f"{text}: {', '.join(names[:6])}{more}.")
    return cells, notes
