"""The lines that work together with a line. An edit to that line may only make up for a fault in them."""

from dataclasses import dataclass, field

from grader.judge.diagnosis.intermediates import Line

MAX_RELATED = 6
MAX_READERS = 2


@dataclass(frozen=True)
class Statement:
    """One statement of the student's function. Of a loop or a branch, only the head."""

    line: Line
    last: int  # the number of the line on which it ends
    sets: list[str]
    reads: list[str]
    computes: bool  # False if it only passes on variables
    loops: list[int]  # the line numbers of the loops around it
    branches: list[int]  # of each `if` and `elif` around it
    guards: list[int]  # and of each earlier `if` that can jump past it

    @property
    def number(self) -> int:
        return self.line[0]

    def feeds(self, other: "Statement") -> bool:
        """Whether it sets a variable that `other` reads later, if only on a loop's next turn."""
        comes_first = self.last < other.number or not set(self.loops).isdisjoint(other.loops)
        return comes_first and self is not other and not set(self.sets).isdisjoint(other.reads)

    def holds(self, other: "Statement") -> bool:
        return self.number in (*other.loops, *other.branches)


@dataclass(frozen=True)
class Related:
    sources: list[Line] = field(default_factory=list)  # they set what the lines read, or decide if they run
    affected: list[Line] = field(default_factory=list)


def _on(lines: list[Line], statements: list[Statement]) -> list[Statement]:
    return [each for each in statements if any(each.number <= number <= each.last for number, _ in lines)]


def feeders(lines: list[Line], statements: list[Statement]) -> set[Line]:
    """The other lines that set a variable which one of `lines` reads."""
    blamed = _on(lines, statements)
    return {each.line for each in statements if any(map(each.feeds, blamed))}.difference(lines)


def _conditions(blamed: list[Statement], statements: list[Statement]) -> set[Line]:
    numbers = {number for each in blamed for number in (*each.loops, *each.branches, *each.guards)}
    return {each.line for each in statements if each.number in numbers}


def _conditions_of_feeders(blamed: list[Statement], statements: list[Statement]) -> set[Line]:
    """These decide which of its assignments gives a variable its value."""
    feeding = [each for each in statements if any(map(each.feeds, blamed))]
    return {head.line for head in statements if any(map(head.holds, feeding))}


def _bodies(blamed: list[Statement], statements: list[Statement]) -> set[Line]:
    return {each.line for each in statements if any(head.holds(each) for head in blamed)}


def _starting_values(blamed: list[Statement], statements: list[Statement]) -> set[Line]:
    """The lines before a loop that set a variable which its body goes on to change."""
    heads = {head.number for head in blamed}
    body = [each for each in statements if heads.intersection(each.loops)]
    changed = {name for each in body for name in each.sets}
    starts = [each for each in statements if each not in body and changed.intersection(each.sets)]
    return {each.line for each in starts if any(map(each.feeds, body))}


def _few_readers(blamed: list[Statement], statements: list[Statement]) -> set[Line]:
    """A variable that few lines compute with is part of their formulas, so any of them may be at fault."""
    found: set[Line] = set()
    for setter in blamed:
        readers = {each.line for each in statements if each.computes and setter.feeds(each)}
        if len(readers) <= MAX_READERS:
            found |= readers
    return found


def related_to(lines: list[Line], statements: list[Statement]) -> Related:
    """Each kind of related line is given in full, or left out if there would be too many."""
    blamed = _on(lines, statements)
    sources: set[Line] = set()
    affected: set[Line] = set()
    for kind, found in (
        (sources, feeders(lines, statements)),
        (sources, _conditions(blamed, statements)),
        (affected, _bodies(blamed, statements)),
        (sources, _conditions_of_feeders(blamed, statements)),
        (affected, _few_readers(blamed, statements)),
        (sources, _starting_values(blamed, statements)),
    ):
        new = found.difference(lines, sources, affected)
        if len(sources) + len(affected) + len(new) <= MAX_RELATED:
            kind.update(new)
    return Related(sources=sorted(sources), affected=sorted(affected))
