"""The mistakes that a check lists, recognised by what the student's function does and not by how it is written."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from grader.judge.aspects import AspectResults, Matches
from grader.judge.compare import MALFORMED, Wrong, close
from grader.judge.compare import numbers_in as numbers_in
from grader.judge.faults import is_typo
from grader.judge.student import Function, Outcome
from grader.sandbox import wire


@dataclass(frozen=True)
class Diagnosis:
    """What is wrong, and a hint. The class report counts `mistake`, so keep the student's own text out of it."""

    mistake: str
    hint: str


@dataclass(frozen=True, eq=False)
class Mistake(ABC):
    name: str
    hint: str
    function: Callable[..., Any]

    @abstractmethod
    def explains(self, f: Function, cases: list[bytes]) -> bool:
        """Whether the student made this mistake. An error that escapes is a fault in the check."""


@dataclass(frozen=True, eq=False)
class WrongVersion(Mistake):
    """`function` is the exercise done wrongly. It must behave as the student's does on every case."""

    _outcomes: dict[bytes, Outcome] = field(default_factory=dict)

    def explains(self, f: Function, cases: list[bytes]) -> bool:
        return bool(cases) and all(self._same(f.seen[case], case) for case in cases)

    def _same(self, yours: Outcome, case: bytes) -> bool:
        if case not in self._outcomes:
            self._outcomes[case] = self._call(case)
        known = self._outcomes[case]
        if yours.raised and known.raised:
            return yours.raised[0] == known.raised[0]
        return not yours.raised and not known.raised and close(yours.value, known.value)

    def _call(self, case: bytes) -> Outcome:
        try:
            return Outcome(
                value=wire.plain(self.function(*wire.decode_trusted(case))), raised=None, changed=[]
            )
        except Exception as error:
            if is_typo(error):
                raise
            return Outcome(value=None, raised=[type(error).__name__, "", ""], changed=[])


@dataclass(frozen=True, eq=False)
class Symptom(Mistake):
    """`function` tries the student's and says whether it shows the mistake: for results that vary."""

    def explains(self, f: Function, cases: list[bytes]) -> bool:
        return bool(observe(lambda f: bool(self.function(f)), f))


def telling_cases(f: Function, tested: AspectResults) -> list[bytes]:
    """The cases on which a wrong version must agree with the student's function: those of every `matches`.

    Different mistakes can agree on a whole set of cases, such as the networks with one hidden layer. Past the
    first failed aspect, an error or an overflow is left out, since one mistake can break down in many ways.
    """
    first = next(iter(tested.failures))
    if not isinstance(first, Matches):
        return []
    others = [aspect for aspect in tested.aspects if isinstance(aspect, Matches) and aspect is not first]
    cases = list(first.cases.marked)
    for aspect in others:
        has_passed = aspect not in tested.failures
        cases += [case for case in aspect.cases.marked if has_passed or not _broke_down(f.seen[case])]
    return cases


def _broke_down(outcome: Outcome) -> bool:
    return bool(outcome.raised) or not np.isfinite(numbers_in(outcome.value)).all()


def observe(probe: Callable[[Function], Any], f: Function) -> Any:
    """What `probe` makes of the student's function; None if that gives results which the probe cannot read."""
    try:
        return probe(f)
    except (Wrong, *MALFORMED) as error:
        if is_typo(error):
            raise
        return None


def inherited_from(failed: list[str]) -> str:
    """The end of a sentence about a function that calls these earlier exercises."""
    *others, last = (f"`{name}`" for name in failed)
    if not others:
        return f"{last}, which lost marks too. Mend that first."
    return f"{', '.join(others)} and {last}, which lost marks too. Mend those first."
