"""Searches for a small edit that makes the student's own function pass, and says only which line it is in.

The edits are made and run in a forked copy of the student's process, which reports their results. Only the
judge compares those with what is expected.
"""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from grader.judge.aspects import AspectResults, Interruption, Matches, mark
from grader.judge.diagnosis.intermediates import Event, Line, suspects
from grader.judge.diagnosis.probe import Probe, probe_of
from grader.judge.diagnosis.related import Related, Statement, feeders, related_to
from grader.judge.diagnosis.results import Result
from grader.judge.faults import CheckFault
from grader.judge.student import Function, Student, Unanswered, is_list_of
from grader.sandbox import wire
from grader.sandbox.search.program import ELSEWHERE
from grader.sandbox.search.rounds import ROUNDS
from grader.sandbox.search.trace import MAX_EVENTS
from grader.sandbox.stopped import Stopped

WORK = 120_000  # for one search, in `EditRunner`'s units of roughly a microsecond
TRIP = 150  # the work of one request
COMPARISON = 30  # and of comparing one result
LARGEST_CASE = 100_000  # bytes; a larger one is a data set
MAX_EDITS = 5000
MAX_LINES = 3
MAX_STATEMENTS = 200
MAX_PROMISING = 4
UNEDITED = 0
UNMATCHED = (
    "On one failing input, the values here could not be matched with the model answer's. "
    "Other lines may be at fault too:"
)


@dataclass(frozen=True)
class SearchResult:
    keeps_state: bool = False
    lines: list[Line] = field(default_factory=list)
    claim: str = ""  # what is known of the lines
    related: Related = field(default_factory=Related)


class GaveUp(Interruption):
    """The work is spent, or the copy has ended or made no sense."""


def search(f: Function, tested: AspectResults, reference: Callable[..., Any]) -> SearchResult:
    if min(len(failure.case) for failure in tested.failures.values()) > LARGEST_CASE:
        return SearchResult()
    searcher = Searcher(f, tested)
    with contextlib.suppress(Stopped):
        try:
            if f.student.ask({"search": f.name}) is True:
                searcher.run(reference)
        except (GaveUp, Unanswered, CheckFault):  # an edit can give results that no check foresaw
            pass
        finally:
            f.student.ask({"search": None})
    return replace(searcher.finding, related=related_to(searcher.finding.lines, searcher.statements))


class Searcher:
    """`finding` is always the best that is known so far, since the work may run out at any point."""

    def __init__(self, f: Function, tested: AspectResults) -> None:
        self.finding = SearchResult()
        self.statements: list[Statement] = []
        self._f, self._tested = f, tested
        self._work, self._call_work = WORK, 0
        self._promising: list[int] = []  # edits that mend something, if not everything

    def run(self, reference: Callable[..., Any]) -> None:
        probe = self._probe(self._f, self._tested)
        if probe.passes(self._edited(UNEDITED, afresh=True)):
            if self._mends(UNEDITED, afresh=True) and not self._mends(UNEDITED):
                self.finding = SearchResult(keeps_state=True)
            return
        self.statements = self._statements()
        has_raised = any(self._f.seen[call].raised for call in probe.calls if call in self._f.seen)
        has_one_answer = isinstance(probe.aspect, Matches)  # else right values need not be the model's
        events = self._events() if has_one_answer and not has_raised else []
        try:
            if not self._find(probe, earlier=[]):
                self._find_two()
        finally:
            if not self.finding.lines and events:
                lines = suspects(events, reference, probe.calls[-1])
                are_inputs_seen = {event.line for event in events}.issuperset(feeders(lines, self.statements))
                if are_inputs_seen:
                    self.finding = SearchResult(lines=lines, claim=UNMATCHED)

    def _find(self, probe: Probe, earlier: list[Line]) -> bool:
        """Look for one edit that mends everything. Within a round, go on to look for such edits in other lines.

        A helper in another cell can often make up for the fault, so it is blamed only if no own line can be.
        """
        for round_ in range(ROUNDS):
            mended: list[Line] = []
            for number, lines in self._candidates(probe, round_):
                is_elsewhere = any(line_number == ELSEWHERE for line_number, _ in lines)
                if is_elsewhere:
                    is_news = not self.finding.lines
                else:
                    is_news = not mended or (len(lines) == 1 and lines[0] not in mended)
                if not is_news or not probe.passes(self._edited(number)) or not self._mends(number):
                    continue
                if is_elsewhere:
                    self.finding = _finding(earlier, lines, together=len(lines) > 1)
                    continue
                mended += lines
                self.finding = _finding(earlier, mended, together=len(lines) > 1)
                if len(lines) > 1 or earlier or len(mended) == MAX_LINES:
                    break
            if mended:
                break
        return bool(self.finding.lines)

    def _find_two(self) -> None:
        """Keep the edit that leaves the fewest faults, if it makes no new one, and look for a second."""
        before = _faults(self._f, self._tested)
        better = []
        for number in self._promising[:MAX_PROMISING]:
            f = self._edited(number)
            tested = mark(self._tested.aspects, f)
            faults = _faults(f, tested)
            if faults and faults < before:
                better.append((len(faults), number, f, tested))
        if better:
            _, number, f, tested = min(better)
            (lines,) = self._lines([number])
            self._ask("keep", number)
            self._find(self._probe(f, tested), earlier=lines)

    def _statements(self) -> list[Statement]:
        reply = self._ask("flow")
        return list(map(_statement, reply[:MAX_STATEMENTS])) if isinstance(reply, list) else []

    def _events(self) -> list[Event]:
        reply, found = self._ask("events"), []
        for item in reply[:MAX_EVENTS] if isinstance(reply, list) else []:
            match item:
                case [line, value, sets, reads, bool(computes)] if is_list_of(str, sets) and is_list_of(
                    str, reads
                ):
                    found.append(
                        Event(line=_line(line), value=value, sets=sets, reads=reads, computes=computes)
                    )
        return found

    def _ask(self, *request: Any) -> Any:
        self._spend(TRIP)
        reply = self._f.student.ask({"edits": list(request)})
        if not isinstance(reply, bytes):
            raise GaveUp
        self._work -= len(reply) // 500
        try:
            return wire.decode(reply)
        except wire.WireError:
            raise GaveUp from None

    def _spend(self, work: int) -> None:
        if self._work < 0:
            raise GaveUp
        self._work -= work

    def _edited(self, number: int, *, afresh: bool = False) -> Function:
        def ask(request: dict[str, Any]) -> Any:
            self._spend((self._call_work + COMPARISON) * len(request["cases"]))
            return self._ask("call", number, request["cases"], afresh)

        return Function(Student(self._f.student.id, ask), self._f.name, self._f.like)

    def _mends(self, number: int, *, afresh: bool = False) -> bool:
        f = self._edited(number, afresh=afresh)
        failed_first = [*self._tested.failures, *self._tested.aspects]
        if any(aspect.first_failure(f, aspect.cases.marked) for aspect in dict.fromkeys(failed_first)):
            return False
        return {i for outcome in f.seen.values() for i in outcome.changed} <= set(self._tested.changed)

    def _probe(self, f: Function, tested: AspectResults) -> Probe:
        probe = probe_of(f, tested)
        work = self._ask("observe", probe.calls[-1])
        if not isinstance(work, int) or work <= 0:
            raise GaveUp
        self._call_work = work
        return probe

    def _candidates(self, probe: Probe, round_: int) -> Iterator[tuple[int, list[Line]]]:
        """The edits of one round that survive a quick screening, with their lines."""
        calls = 1 if probe.witnesses else len(probe.calls)
        match self._ask("propose", round_, self._work * 3 // 4, calls):
            case [int(first), int(end), int(work)] if 0 <= end - first <= MAX_EDITS and work >= 0:
                self._spend(work)
                numbers = list(range(first, end))
            case _:
                raise GaveUp
        if not numbers:
            return
        if not probe.witnesses:
            yield from (
                (number, self._lines([number])[0]) for number in self._with_new_results(probe, numbers)
            )
        elif numbers := self._with_right_entries(probe, numbers):
            yield from zip(numbers, self._lines(numbers), strict=True)

    def _with_right_entries(self, probe: Probe, numbers: list[int]) -> list[int]:
        promising = []
        for turn, (part, index) in enumerate(probe.witnesses):
            if turn:
                self._spend(self._call_work * len(numbers))
            entries = self._ask("entries", numbers, part.result.case, [*part.path, *index])
            if not isinstance(entries, np.ndarray) or entries.shape != (len(numbers),):
                raise GaveUp
            aspect = part.result.aspect
            is_right = np.isclose(entries, part.expected[index], rtol=aspect.rtol, atol=aspect.atol)
            numbers = [number for number, right in zip(numbers, is_right, strict=True) if right]
            if not turn or part.is_right:  # it mends one wrong entry, and breaks no right one
                promising = numbers
            if not numbers:
                break
        self._promising += [*numbers, *(number for number in promising if number not in numbers)][:2]
        return numbers

    def _with_new_results(self, probe: Probe, numbers: list[int]) -> Iterator[int]:
        """Those that run and pass the probe. Of the edits with equal results, only one is tested."""
        checksums = self._ask("checksums", [UNEDITED, *numbers], probe.calls)
        if not is_list_of(int, checksums) or len(checksums) != len(numbers) + 1:
            raise GaveUp
        passes = {-1: False, checksums[0]: False}
        for number, checksum in zip(numbers, checksums[1:], strict=True):
            is_settled = checksum == -1 or (probe.has_all_calls and checksum in passes)
            if not is_settled:
                passes[checksum] = probe.passes(self._edited(number))
            if passes[checksum]:
                self._promising.append(number)
                yield number

    def _lines(self, numbers: list[int]) -> list[list[Line]]:
        reply = self._ask("lines", numbers)
        if not is_list_of(list, reply) or len(reply) != len(numbers):
            raise GaveUp
        return [[_line(item) for item in lines[:4]] for lines in reply]


def _line(item: Any) -> Line:
    match item:
        case [int(number), str(text)]:
            return number, " ".join(text.strip()[:200].splitlines())
    raise GaveUp


def _statement(item: Any) -> Statement:
    match item:
        case [line, int(last), sets, reads, bool(computes), loops, branches, guards]:
            are_names = is_list_of(str, sets) and is_list_of(str, reads)
            are_numbers = all(is_list_of(int, numbers) for numbers in (loops, branches, guards))
            if are_names and are_numbers:
                return Statement(
                    line=_line(line),
                    last=last,
                    sets=sets,
                    reads=reads,
                    computes=computes,
                    loops=loops,
                    branches=branches,
                    guards=guards,
                )
    raise GaveUp


def _finding(earlier: list[Line], mended: list[Line], *, together: bool) -> SearchResult:
    lines = sorted({*earlier, *mended})
    if len(lines) == 1:
        change = "A small change to this line"
    elif earlier or together:
        change = "Small changes to these lines"
    else:
        change = "A small change to one of these lines"
    claim = f"{change} would make your function pass, though the cause may lie in a related line:"
    return SearchResult(lines=lines, claim=claim)


def _faults(f: Function, tested: AspectResults) -> set[tuple[Any, ...]]:
    """Each aspect that fails, each case on which a `matches` does, and each returned value that is wrong there."""
    found: set[tuple[Any, ...]] = {(aspect,) for aspect in tested.failures}
    for aspect in tested.failures:
        if not isinstance(aspect, Matches):
            continue
        for case in (case for case, passed in tested.passes(f, aspect).items() if not passed):
            result = Result(aspect=aspect, case=case, outcome=f.seen[case], parameters=[])
            found.add((aspect, case))
            found.update((aspect, case, part.path) for part in result.wrong_parts)
    return found
