"""An exercise in which the student writes a property, marked by the planted bugs that it catches."""

import secrets
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from grader.common.results import Verdict
from grader.judge.cases import Cases, generate
from grader.judge.check import Check, Model
from grader.judge.implementations import for_one_student
from grader.judge.student import Student, Unanswered, is_list_of
from grader.sandbox import wire
from grader.sandbox.relay import MAX_CALLS
from grader.sandbox.stopped import Stopped

F = TypeVar("F", bound=Callable[..., Any])

MAX_TRIPS = 20_000
REJECTS_RIGHT = "Your property rejects a right implementation."
MISSES_BUG = "Your property lets a planted bug through."
LOOPHOLES = {
    "unasserted": "A property can only fail by raising an error. This line's result is never asserted:",
    "tuple": "This line asserts a tuple, which is always true. Move the message out of the brackets:",
    "either": "This assertion passes as soon as one side of `or` holds, whatever the other side is:",
}


@dataclass(frozen=True, eq=False)
class Implementation:
    label: str
    function: Callable[..., Any]
    hint: str = ""


class SharedExamples(Cases):
    """The keyword arguments that every test with these strategies gets. They are no secret, so the seed is fixed."""

    def __init__(self, strategies: dict[str, Any], count: int) -> None:
        super().__init__(None, count, ())
        self._strategies = strategies
        self.as_written = {name: repr(strategy) for name, strategy in strategies.items()}

    def draw(self, seed: str) -> None:
        if self._strategies:
            self.marked = generate(self._encoded, self._count, seed=0)

    def _encoded(self, data: Any) -> bytes:
        example = {name: data.draw(strategy) for name, strategy in self._strategies.items()}
        encoded = wire.encode(example)
        if repr(wire.decode_trusted(encoded)) != repr(example):
            raise TypeError(f"{example} would not reach a test unchanged. Leave out `given`.")
        return encoded


class PropertyExercise(Check):
    open_result = "any property that tells the implementations apart is right"

    def __init__(
        self,
        model: str,
        *,
        of: Callable[..., Any],
        points: float,
        examples: int,
        given: dict[str, Any],
        seconds: float | None,
    ) -> None:
        self.points, self.seconds = points, seconds
        self._model, self._examples = model, examples
        self._shared = SharedExamples(given, examples)
        self._right = [Implementation("the model answer", of)]
        self._bugs: list[Implementation] = []

    def right(self, label: str) -> Callable[[F], F]:
        """Decorate another right implementation, which the property must accept."""

        def register(function: F) -> F:
            self._right.append(Implementation(label, function))
            return function

        return register

    def bug(self, label: str, *, hint: str = "") -> Callable[[F], F]:
        """Decorate a wrong implementation. The student reads `label`, and also `hint` if they miss it.

        A test can miss a bug for many reasons, so `hint` should say where the bug shows, not what the test lacks.
        """

        def register(function: F) -> F:
            self._bugs.append(Implementation(label, function, hint))
            return function

        return register

    def case_sets(self) -> list[Cases]:
        return [self._shared]

    def model(self) -> Model:
        return self._model

    def assess(self, student: Student) -> Verdict:
        if not self._bugs:
            raise ValueError(f"{self.name} has no planted bug. Add one with @{self.name}.bug(label).")
        try:
            rejections, loophole = self._rejections(student)
        except Unanswered as error:
            return Verdict(0.0, self.points, detail=str(error))
        except Stopped as error:
            return Verdict(0.0, self.points, detail=str(error), attention=f"{self.name}: {error}")
        if rejected := [right for right in self._right if right in rejections]:
            return self._too_strict(rejected, rejections[rejected[0]])
        missed = [bug for bug in self._bugs if bug not in rejections]
        caught = [bug for bug in self._bugs if bug in rejections]
        verdict = Verdict(
            earned=self.points * (len(caught) / len(self._bugs)),
            possible=self.points,
            passed=["accepts every right implementation", *(f"catches: {bug.label}" for bug in caught)],
            failed=[f"misses: {bug.label}" for bug in missed],
        )
        if missed:
            _explain_misses(verdict, missed, loophole)
        return verdict

    def _too_strict(self, rejected: list[Implementation], rejection: list[str]) -> Verdict:
        kind, message, line, example = (text[:600].strip() for text in rejection)
        if kind == "NotImplementedError":
            return Verdict(0.0, self.points, detail="Not answered: your property raises NotImplementedError.")
        lines = [f"It raised {kind}: {message}".rstrip(": "), textwrap.indent(line, "  at:  "), example]
        if len(rejected) < len(self._right):
            hint = (
                "Right implementations differ in rounding and in what the task leaves open. Allow for that."
            )
        else:
            hint = "Is the claim true for every input that your strategies can draw, rounding included?"
        return Verdict(
            earned=0.0,
            possible=self.points,
            failed=[f"rejects a right implementation: {right.label}" for right in rejected],
            detail="\n".join(filter(None, lines)),
            mistake=REJECTS_RIGHT,
            hint=hint,
            listed=True,
        )

    def _rejections(self, student: Student) -> tuple[dict[Implementation, list[str]], Any]:
        """Why the property rejected each implementation that it did, and the loophole that was seen in it."""
        listed = [*self._right, *self._bugs]
        order = list(range(len(listed)))
        secrets.SystemRandom().shuffle(order)  # so that only its behaviour can tell what each one is
        reply = student.ask(
            {
                "property": self.name,
                "count": len(order),
                "examples": self._examples,
                "given": self._shared.as_written if self._shared.marked else {},
                "drawn": self._shared.marked,
            }
        )
        if reply is None:
            raise Unanswered.no_function(self.name)
        functions = [each.function for each in listed]
        with for_one_student(self.name, functions, may_keep_state=not self._shared.marked) as implementations:
            for _ in range(MAX_TRIPS):
                match reply:
                    case list(calls) if 0 < len(calls) <= MAX_CALLS and all(
                        _is_call(c, len(order)) for c in calls
                    ):
                        outcomes = implementations.call([[order[index], data] for index, data in calls])
                    case {"rejections": list(found)} if len(found) == len(order) and all(
                        map(_is_rejection, found)
                    ):
                        rejections = {
                            listed[index]: why for index, why in zip(order, found, strict=True) if why
                        }
                        return rejections, reply.get("loophole")
                    case _:
                        raise Stopped.garbled()
                if outcomes is None:
                    break
                reply = student.ask({"resume": outcomes})
            student.ask({"resume": None})
            raise Stopped("Your property asks too much of the implementations. Use fewer or smaller inputs.")


def _explain_misses(verdict: Verdict, missed: list[Implementation], loophole: Any) -> None:
    """The bugs' hints say where each bug shows. That is no help if a loophole was seen, so they give way to it."""
    verdict.mistake, verdict.listed = MISSES_BUG, True
    match loophole:
        case [str(kind), int(number), str(text)] if kind in LOOPHOLES:
            verdict.clues = [LOOPHOLES[kind]]
            verdict.suspect_lines = f"line {number}:  {' '.join(text[:200].split())}"
        case _:
            verdict.hint = " ".join(dict.fromkeys(bug.hint for bug in missed if bug.hint))


def _is_call(item: Any, count: int) -> bool:
    match item:
        case [int(index), bytes()]:
            return 0 <= index < count
    return False


def _is_rejection(item: Any) -> bool:
    return item is None or (is_list_of(str, item) and len(item) == 4)


def properties(
    model: str,
    *,
    of: Callable[..., Any],
    points: float = 1,
    examples: int = 50,
    given: dict[str, Any] | None = None,
    seconds: float | None = None,
) -> PropertyExercise:
    """The student writes a test whose first parameter is an implementation of `of`, and which raises if it is wrong.

    `model` is the source text of one such test. A test that rejects a right implementation earns nothing. Any
    other earns the share of the planted bugs that it catches, on `examples` inputs from Hypothesis.
    `given` repeats the strategies of the notebook's `@given`, whose inputs are then drawn once for the class.
    """
    if not isinstance(model, str):
        raise TypeError(f"model must be the source text of a property, not {model!r}")
    return PropertyExercise(
        model, of=of, points=points, examples=examples, given=given or {}, seconds=seconds
    )
