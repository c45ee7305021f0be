"""The parts of an exercise that earn points: agreeing with the reference, or keeping an identity."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.judge.cases import Cases, size
from grader.judge.compare import MALFORMED, Wrong, expect
from grader.judge.student import Function, Unanswered
from grader.sandbox import wire
from grader.sandbox.stopped import Stopped


@dataclass(frozen=True)
class Failure:
    case: bytes
    why: Wrong


@dataclass(frozen=True, eq=False)
class Aspect(ABC):
    label: str
    points: float
    cases: Cases

    @abstractmethod
    def test(self, f: Function, case: bytes) -> None:
        """Raise `Wrong` if the student's function fails this case."""

    def first_failure(self, f: Function, cases: list[bytes]) -> Failure | None:
        f.outcomes(cases)
        for case in cases:
            try:
                self.test(f, case)
            except Wrong as why:
                return Failure(case, why)
        return None

    def shrink(self, f: Function, failure: Failure) -> Failure:
        """The smallest of the readable cases that also fails, if it is smaller than `failure`."""
        limit = size(failure.case)
        try:
            smaller = self.first_failure(f, self.cases.small)
        except (Stopped, Unanswered):
            return failure
        return smaller if smaller and size(smaller.case) < limit else failure


@dataclass(frozen=True, eq=False)
class Matches(Aspect):
    expected: Callable[[bytes], Any]
    rtol: float
    atol: float

    def test(self, f: Function, case: bytes) -> None:
        expect(f.seen[case].result(), self.expected(case), rtol=self.rtol, atol=self.atol)


@dataclass(frozen=True, eq=False)
class Holds(Aspect):
    identity: Callable[..., Any]

    def test(self, f: Function, case: bytes) -> None:
        try:
            held = self.identity(f, *wire.decode_trusted(case, live=False))
        except MALFORMED as error:
            raise Wrong("Your result does not have the form that the task asks for.") from error
        if held is not None and not np.all(held):
            raise Wrong(f'"{self.label}" does not hold for this input.')
