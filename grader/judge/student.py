"""The judge's view of a student: variables to read and functions to call, all behind a pipe."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import Any

from grader.judge.cases import Cases
from grader.judge.compare import Wrong, conform
from grader.sandbox import wire
from grader.sandbox.stopped import Stopped

_CAUSES = {
    "MemoryError": "It asked for more memory than the limit allows.",
    "RecursionError": "It keeps calling itself without reaching an end.",
}


class Unanswered(Exception):
    """There is nothing to mark."""

    @classmethod
    def no_function(cls, name: str) -> "Unanswered":
        return cls(f"No function named {name} was defined. Does its cell run?")


@dataclass(frozen=True)
class Outcome:
    """What one call did. `raised` is the exception's type, message and source line."""

    value: Any
    raised: list[str] | None
    changed: list[int]

    def result(self) -> Any:
        if self.raised:
            kind, message, line = (text[:300] for text in self.raised)
            lines = [f"Your function raised {kind}: {message}".rstrip(": "), line and f"  at:  {line}"]
            raise Wrong("\n".join(filter(None, [*lines, _CAUSES.get(kind)])))
        return self.value


def is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, kind) for item in value)


def _is_outcome(item: Any) -> bool:
    match item:
        case [_, None | [str(), str(), str()], changed]:
            return is_list_of(int, changed)
    return False


class Student:
    """`id` is the gradebook's. `ask` carries a request to `sandbox.calls.answer`; its reply may be a lie.

    `lost_marks` names the earlier exercises of the notebook that did not earn full marks.
    """

    def __init__(
        self, student_id: str, ask: Callable[[dict[str, Any]], Any], *, lost_marks: Set[str] = frozenset()
    ) -> None:
        self.id = student_id
        self.lost_marks = lost_marks
        self.ask = ask

    def _many(self, request: dict[str, Any], count: int) -> list[Any]:
        reply = self.ask(request)
        if reply is None and "call" in request:
            raise Unanswered.no_function(request["call"])
        if not isinstance(reply, list) or len(reply) != count:
            raise Stopped.garbled()
        return reply

    def read(self, *names: str) -> list[Any]:
        """The variables' values as data; None for one that is missing or still `...`."""
        return self._many({"read": list(names)}, len(names))

    def call(self, name: str, cases: list[bytes]) -> list[Outcome]:
        reply = self._many({"call": name, "cases": cases}, len(cases))
        if not all(map(_is_outcome, reply)):
            raise Stopped.garbled()
        return [Outcome(*item) for item in reply]


class Function:
    """A student's function. Calling it gives a result already checked to have the reference's form."""

    def __init__(self, student: Student, name: str, like: Callable[[bytes], Any] | None) -> None:
        self.student, self.name, self.like = student, name, like
        self.seen: dict[bytes, Outcome] = {}
        self.repeats: dict[bytes, Outcome] = {}  # the latest from `again`
        self.calls: list[bytes] = []  # those that a check has asked for, since this was last emptied

    def outcomes(self, cases: list[bytes]) -> list[Outcome]:
        """One trip down the pipe for all the cases not yet tried."""
        self.calls += cases
        if new := [case for case in dict.fromkeys(cases) if case not in self.seen]:
            self.seen.update(zip(new, self.student.call(self.name, new), strict=True))
        return [self.seen[case] for case in cases]

    def _checked(self, case: bytes, outcome: Outcome) -> Any:
        return conform(outcome.result(), self.like(case)) if self.like else outcome.result()

    def each(self, argument_tuples: Sequence[tuple[Any, ...]]) -> list[Any]:
        """The results of many calls, made in one trip."""
        cases = [wire.encode(tuple(arguments)) for arguments in argument_tuples]
        return list(map(self._checked, cases, self.outcomes(cases)))

    def __call__(self, *arguments: Any) -> Any:
        return self.each([arguments])[0]

    def again(self, *arguments: Any) -> Any:
        """Really call again. Other calls reuse the result of an earlier one with equal arguments."""
        case = wire.encode(arguments)
        self.calls.append(case)
        self.repeats[case] = self.student.call(self.name, [case])[0]
        return self._checked(case, self.repeats[case])

    def raw(self, *arguments: Any) -> Any:
        """The result in whatever form it came."""
        return self.outcomes([wire.encode(arguments)])[0].result()

    def results(self, cases: Cases) -> list[Any]:
        """The results on the marked cases of a set, in whatever form they came."""
        return [outcome.result() for outcome in self.outcomes(cases.marked)]
