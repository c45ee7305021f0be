"""Works out which of a student's cells stand for which of the instructor's."""

import bisect
import re
from collections import Counter, defaultdict

from grader.intake.blueprint import Blueprint, Slot
from grader.intake.reading import Submitted

SIMILAR = 0.6  # the share of words that an edited cell still has in common with the original


def same_text(a: str, b: str) -> bool:
    return a == b or a.split() == b.split()


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text[:5000]))


def _similarity(a: set[str], b: set[str]) -> float:
    return len(a & b) / len(a | b) if a or b else 1.0


class Matching:
    """`copies[i]` lists the student's cells that are slot `i`, in their order. The rest are `own`."""

    def __init__(self, blueprint: Blueprint, cells: list[Submitted]) -> None:
        self.slots = blueprint.slots
        self.cells = cells
        self.copies: dict[int, list[Submitted]] = defaultdict(list)
        self.own: list[Submitted] = []
        by_grade_id = {slot.grade_id: i for i, slot in enumerate(self.slots) if slot.grade_id}
        by_id = {slot.id: i for i, slot in enumerate(self.slots)}
        for cell in cells:
            index = by_grade_id.get(cell.grade_id)
            by_its_id = by_id.get(cell.id)
            if index is None or by_its_id is not None and self.slots[by_its_id].grade_id:
                index = by_its_id
            (self.own if index is None else self.copies[index]).append(cell)
        if self.own and self.missing():
            self._match_by_text()
            self._match_by_similarity()

    def missing(self) -> list[int]:
        return [i for i in range(len(self.slots)) if not self.copies.get(i)]

    def take(self, index: int, cell: Submitted) -> None:
        self.own.remove(cell)
        self.copies[index].append(cell)

    def _match_by_text(self) -> None:
        texts = [" ".join(slot.visible.split()) for slot in self.slots]
        counts = Counter(texts)
        unique = {texts[i]: i for i in self.missing() if texts[i] and counts[texts[i]] == 1}
        for cell in list(self.own):
            if (index := unique.pop(" ".join(cell.source[:100_000].split()), None)) is not None:
                self.take(index, cell)

    def _match_by_similarity(self) -> None:
        answers = frozenset().union(*(slot.names for slot in self.slots))
        for index in self.missing():
            slot = self.slots[index]
            if not slot.is_answer:
                words = _words(slot.visible)
                near = [c for c in self.near(index)[:50] if c.kind == slot.kind and not c.defines & answers]
                scores = [_similarity(words, _words(cell.source)) for cell in near]
                if scores and max(scores) >= SIMILAR:
                    self.take(index, near[scores.index(max(scores))])

    def anchors(self) -> list[tuple[int, int]]:
        """The longest run of (slot, student's position) that is in the instructor's order."""
        pairs = sorted((copies[0].position, index) for index, copies in self.copies.items() if copies)
        ends: list[int] = []
        chains: list[tuple[tuple[int, int], object]] = []
        for position, index in pairs:
            length = bisect.bisect(ends, index)
            ends[length : length + 1] = [index]
            chains[length : length + 1] = [((index, position), chains[length - 1] if length else None)]
        run, link = [], chains[-1] if chains else None
        while link:
            pair, link = link  # type: ignore[assignment]
            run.append(pair)
        return run[::-1]

    def near(self, index: int) -> list[Submitted]:
        """The student's own cells that lie where slot `index` belongs."""
        anchors = self.anchors()
        after = max((position for i, position in anchors if i < index), default=-1)
        before = min((position for i, position in anchors if i > index), default=len(self.cells))
        return [cell for cell in self.own if after < cell.position < before]

    def is_blank(self, index: int) -> bool:
        slot = self.slots[index]
        return all(
            same_text(cell.source, slot.visible) or not cell.source.strip() for cell in self.copies[index]
        )

    def fit(self) -> float:
        """From 0 to 1: how far this is the instructor's notebook, by its cells' identities and their text."""
        scores = [self._evidence(i, slot) for i, slot in enumerate(self.slots)]
        return sum(scores) / len(scores) if scores else 1.0

    def _evidence(self, index: int, slot: Slot) -> float:
        copies = self.copies.get(index)
        if not copies:
            return 0.0
        return 1.0 if slot.is_answer or same_text(copies[0].source, slot.visible) else 0.25

    def answered(self) -> int:
        """How many answers the student has written, wherever they are."""
        elsewhere = frozenset().union(*(cell.defines for cell in self.own))
        return sum(
            not self.is_blank(i) or bool(slot.names & elsewhere)
            for i, slot in enumerate(self.slots)
            if slot.is_answer
        )

    def has_familiar_text(self) -> bool:
        """Whether any test still reads as released. Another assignment may well reuse the same cell ids."""
        return any(
            slot.is_test and slot.visible.strip() and self._evidence(i, slot) == 1
            for i, slot in enumerate(self.slots)
        )
