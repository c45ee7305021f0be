"""A code exercise: a reference function, the aspects that earn points, and the mistakes to recognise."""

import inspect
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from grader.common.results import Verdict
from grader.judge import counterexample
from grader.judge.aspects import Aspect, AspectResults, Holds, Matches, Unexplained, mark
from grader.judge.cases import Cases, size
from grader.judge.check import Check, Model
from grader.judge.compare import ATOL, RTOL, numbers_in
from grader.judge.diagnosis import KEEPS_STATE, diagnose
from grader.judge.faults import CheckFault, fault_text
from grader.judge.mistakes import Diagnosis, Mistake, Symptom, WrongVersion, observe, telling_cases
from grader.judge.replay import Replay
from grader.judge.solution import function_text
from grader.judge.student import Function, Student, Unanswered
from grader.sandbox import wire
from grader.sandbox.stopped import Stopped

F = TypeVar("F", bound=Callable[..., Any])

UNCHANGED = "arguments unchanged"
CHANGES_ARGUMENTS = Diagnosis(
    "Your function changes its arguments.",
    "`A -= x`, `A[i] = x` and `items.pop()` change the caller's object. Work on a copy.",
)


class Exercise(Check):
    explains = True  # False gives the marks alone, which is quicker

    def __init__(self, reference: Callable[..., Any], *, same_form: bool, seconds: float | None) -> None:
        self.reference = reference
        self.seconds = seconds
        self.points = 0.0
        self.aspects: list[Aspect] = []
        self.mistakes: list[Mistake] = []
        self.diagnoses: list[Callable[[Function], Diagnosis | None]] = []
        self.same_form = same_form
        self.open_result = "" if same_form else "the task has many right answers"
        self._unchanged_points = 0.0
        self._parameters = list(inspect.signature(reference).parameters)
        self._expected = lru_cache(maxsize=1024)(lambda case: reference(*wire.decode_trusted(case)))

    def _add(self, aspect: Aspect) -> None:
        if aspect.points <= 0:
            raise ValueError(f"points must be positive; {aspect.label!r} has points={aspect.points}")
        self.aspects.append(aspect)
        self.points += aspect.points

    def matches(
        self, label: str, cases: Cases, *, points: float, rtol: float = RTOL, atol: float = ATOL
    ) -> None:
        """Award `points` if the result equals the reference's on every case."""
        self._add(
            Matches(label=label, points=points, cases=cases, expected=self._expected, rtol=rtol, atol=atol)
        )

    def holds(self, label: str, cases: Cases, *, points: float) -> Callable[[F], F]:
        """Decorate `identity(f, *arguments)`, which fails by `expect`, by `require` or by returning False."""

        def register(identity: F) -> F:
            self._add(
                Holds(label=label, points=points, cases=cases, expected=self._expected, identity=identity)
            )
            return identity

        return register

    def keeps_arguments(self, *, points: float) -> None:
        """Give unchanged arguments points of their own. Without this, changing one forfeits every point."""
        self._unchanged_points += points
        self.points += points

    def _known(self, kind: type[WrongVersion | Symptom], name: str, hint: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            self.mistakes.append(kind(name=name, hint=hint, function=function))
            return function

        return register

    def mistake(self, name: str, *, hint: str) -> Callable[[F], F]:
        """Decorate a wrong version of the function. Feedback names it when the student's behaves the same."""
        return self._known(WrongVersion, name, hint)

    def symptom(self, name: str, *, hint: str) -> Callable[[F], F]:
        """Decorate `shows(f) -> bool`, for a mistake that no single wrong version stands for."""
        return self._known(Symptom, name, hint)

    def diagnosis(self, why: F) -> F:
        """Decorate `why(f) -> Diagnosis | None`, which runs when marks are lost and no listed mistake fits."""
        self.diagnoses.append(why)
        return why

    def case_sets(self) -> list[Cases]:
        return [aspect.cases for aspect in self.aspects]

    def model(self) -> Model:
        return self.reference

    def solution(self, student: Student) -> str:
        return function_text(self.reference, self.name)

    def assess(self, student: Student) -> Verdict:
        f = Function(student, self.name, self._expected if self.same_form else None)
        with np.errstate(all="ignore"):
            try:
                tested = self._test(f)
            except Unanswered as error:
                return Verdict(0.0, self.points, detail=str(error))
            except Stopped as error:
                return Verdict(0.0, self.points, detail=str(error), attention=f"{self.name}: {error}")
            verdict = self._verdict(f, tested)
            try:
                if self.explains:
                    self._explain(f, tested, verdict)
            except Exception as error:  # the marks are final, whatever becomes of their explanation
                fault = str(error) if isinstance(error, CheckFault) else fault_text(self.name, None, error)
                verdict.attention = f"{fault}. The mark stands, but its feedback is incomplete."
        return verdict

    def _test(self, f: Function) -> AspectResults:
        first = f.outcomes(self.aspects[0].cases.marked)
        if all(outcome.raised and outcome.raised[0] == "NotImplementedError" for outcome in first):
            raise Unanswered("Not answered: this function, or one that it calls, raises NotImplementedError.")
        return mark(self.aspects, f)

    def _verdict(self, f: Function, tested: AspectResults) -> Verdict:
        changed_arguments = bool(tested.changed) and not self._unchanged_points
        constant_output = bool(tested.failures) and self._ignores_input(f)
        verdict = Verdict(0.0, self.points, failed=[aspect.label for aspect in tested.failures])
        if not changed_arguments and not constant_output:
            passed = [aspect for aspect in self.aspects if aspect not in tested.failures]
            verdict.passed = [aspect.label for aspect in passed]
            verdict.earned = sum(aspect.points for aspect in passed)
        if tested.changed:
            verdict.failed.append(UNCHANGED)
        elif verdict.passed and self._unchanged_points:
            verdict.passed.append(UNCHANGED)
            verdict.earned += self._unchanged_points
        elif self._unchanged_points:
            verdict.notice = "The points for unchanged arguments are given once another part passes."
        if not verdict.failed:
            verdict.earned = self.points  # whatever rounding did to the sum
        for failure in tested.failures.values():
            if isinstance(failure.why, Unexplained):
                verdict.attention = (
                    f"{failure.why.fault}. The results have the model's form, so mark it by hand."
                )
        return verdict

    def _ignores_input(self, f: Function) -> bool:
        """Whether every result is filled with one number, which keeps many an identity by accident."""
        aspect = self.aspects[0]
        if not isinstance(aspect, Matches):
            return False
        yours = numbers_in([f.seen[case].value for case in aspect.cases.marked])
        if not yours.size or np.ptp(yours) != 0:
            return False
        right = numbers_in([self._expected(case) for case in aspect.cases.marked])
        return bool(right.size and np.ptp(right) > 0)

    def _explain(self, f: Function, tested: AspectResults, verdict: Verdict) -> None:
        """Add the counterexample and the diagnosis to a verdict whose marks are final."""
        if tested.failures:
            try:
                if listed := self._listed_mistake(f, tested, verdict):
                    verdict.mistake, verdict.hint, verdict.listed = listed.mistake, listed.hint, True
                else:
                    diagnose(verdict, f, tested, self.reference, self._parameters)
            finally:
                self._add_counterexample(f, tested, verdict)
        if tested.changed:
            self._add_changed_arguments(f, tested, verdict)

    def _listed_mistake(self, f: Function, tested: AspectResults, verdict: Verdict) -> Diagnosis | None:
        """The first that fits."""
        cases = telling_cases(f, tested)
        candidates: list[Mistake | Callable[[Function], Diagnosis | None]] = [*self.mistakes, *self.diagnoses]
        for candidate in candidates:
            try:
                if isinstance(candidate, Mistake):
                    found = (
                        Diagnosis(candidate.name, candidate.hint) if candidate.explains(f, cases) else None
                    )
                else:
                    found = observe(candidate, f)
            except (Stopped, Unanswered):
                return None
            except Exception as error:
                fault = fault_text(self.name, getattr(candidate, "function", candidate), error)
                verdict.attention = (
                    verdict.attention or f"{fault}. The mark stands, but feedback may lack a hint."
                )
                continue
            if found:
                return found
        return None

    def _add_counterexample(self, f: Function, tested: AspectResults, verdict: Verdict) -> None:
        aspect, failure = next(iter(tested.failures.items()))
        earlier = []
        if verdict.mistake == KEEPS_STATE.mistake:
            order = list(f.seen)
            earlier = order[: order.index(failure.case)]
        else:
            failure = aspect.shrink(f, failure)
        shown = counterexample.shown_input(self.name, failure.case, self._parameters)
        verdict.detail = f"{shown}\n{failure.why}".lstrip()
        if isinstance(aspect, Matches):
            verdict.paste = counterexample.paste(self.name, aspect, failure.case, self._parameters, earlier)
        else:
            replay = Replay(f=f, reference=self.reference, parameters=self._parameters, earlier=earlier)
            verdict.paste = replay.paste(aspect, failure)

    def _add_changed_arguments(self, f: Function, tested: AspectResults, verdict: Verdict) -> None:
        names = [name for position, name in enumerate(self._parameters) if position in tested.changed]
        verdict.detail += f"\nAfter the call, the caller's {' and '.join(names)} had changed."
        verdict.detail = verdict.detail.lstrip()
        if not verdict.mistake:
            verdict.mistake, verdict.hint = CHANGES_ARGUMENTS.mistake, CHANGES_ARGUMENTS.hint
        if not tested.failures:
            case = min((case for case, outcome in f.seen.items() if outcome.changed), key=size)
            verdict.paste = counterexample.paste_of_change(
                self.name, case, self._parameters, f.seen[case].changed[0]
            )


def exercise(
    reference: Callable[..., Any], *, same_form: bool = True, seconds: float | None = None
) -> Exercise:
    """A code exercise whose model answer is `reference`.

    With `same_form=False`, results need not have the reference's shapes: for tasks with many right answers.
    `seconds` replaces the course's time limit for one check.
    """
    if not inspect.isfunction(inspect.unwrap(reference)) or reference.__name__ == "<lambda>":
        raise TypeError(
            "exercise() needs a function written with `def`, whose body can be copied into the notebook "
            f"as the model answer; it was given {getattr(reference, '__name__', reference)}"
        )
    return Exercise(reference, same_form=same_form, seconds=seconds)
