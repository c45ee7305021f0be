"""What the failing inputs share that the passing ones lack."""

import inspect
import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from grader.judge.aspects import AspectResults, Matches
from grader.judge.compare import numbers_in
from grader.judge.mistakes import Diagnosis
from grader.judge.student import Function, Unanswered
from grader.sandbox import wire
from grader.sandbox.stopped import Stopped

CHANCE = 1e-3  # a trait is named only if the failures would all have it by chance less often than this
SHARE = 0.75  # and only if this share of the inputs that have it fail
HINT = "Work through such an input by hand. What does your code take for granted?"

Reference = Callable[..., Any]


@dataclass(frozen=True)
class Unlike:
    """That an argument is not some value. It is worth saying only if the passing cases have that value."""

    name: str
    value: float | None

    def __str__(self) -> str:
        return f"{self.name} is not {self.value}"

    @property
    def opposite(self) -> str:
        return f"{self.name} is {self.value}"


Trait = str | Unlike


def _of_numbers(name: str, values: np.ndarray) -> Iterator[str]:
    if not values.size:
        return
    largest, sizes = np.abs(values).max(), np.abs(values[values != 0])
    for size in (10**9, 10**6, 500, 30):
        if largest >= size:
            yield f"{name} holds large values ({size:,} or more in size)"
    if values.min() <= -30:
        yield f"{name} holds large negative values"
    if values.max() >= 30:
        yield f"{name} holds large positive values"
    if sizes.size and sizes.min() < 1e-3:
        yield f"{name} holds values close to 0"
    if values.max() < 0:
        yield f"every value in {name} is negative"
    if values.min() < 0:
        yield f"{name} holds a negative value"
    if not largest:
        yield f"{name} is all zeros"
    else:
        yield f"{name} is not all zeros"
    if sizes.size < values.size and values.dtype.kind != "i":  # among labels or indices, 0 is like any other
        yield f"{name} holds a zero"
    gaps = np.diff(np.sort(values))
    if not gaps.all():
        yield f"{name} holds a value more than once"
    if values.size < 30 and ((gaps > 0) & (gaps < 1e-3)).any():
        yield f"{name} holds values that are nearly equal"


def _of_length(name: str, length: int, noun: str) -> Iterator[str]:
    if length <= 1:
        yield f"{name} has only one {noun}" if length else f"{name} is empty"
    for limit in (1, 2, 3, 4, 6, 10, 30, 100):
        if length > limit:
            yield f"{name} has more than {limit} {noun}s" if limit > 1 else f"{name} has more than one {noun}"


def _of_array(name: str, array: np.ndarray) -> Iterator[str]:
    if array.dtype.kind != "f":
        yield f"{name} is an array of {'booleans' if array.dtype == bool else 'integers'}"
    yield f"{name} has {array.ndim} axes" if array.ndim > 1 else f"{name} has one axis"
    if array.ndim != 2:
        yield f"{name} is not a matrix"
    yield from _of_length(name, len(array), "row" if array.ndim == 2 else "item")
    if array.ndim == 2:
        yield from _of_length(name, array.shape[1], "column")
    if array.ndim >= 2:
        if 1 in array.shape:
            yield f"{name} has an axis of length 1"
    elif (np.diff(array.astype(float)) < 0).any():
        yield f"{name} is not in increasing order"
    yield from _of_numbers(name, array.ravel() if array.dtype.kind == "i" else array.astype(float).ravel())


def _of_proportions(name: str, rows: int, columns: int) -> list[str]:
    if rows == columns:
        return [f"{name} is square"]
    return [f"{name} is not square", f"{name} has {'more' if rows > columns else 'fewer'} rows than columns"]


def _of_number(name: str, value: float) -> Iterator[Trait]:
    if isinstance(value, bool):
        yield f"{name} is {value}"
        return
    for special in (0, 1, 0.5):
        yield f"{name} is {special}" if value == special else Unlike(name=name, value=special)
    if value < 0:
        yield f"{name} is negative"
    yield from (f"{name} is more than {limit}" for limit in (0.5, 1, 2, 3, 4, 10, 100) if value > limit)
    yield from (f"{name} is less than {limit}" for limit in (0.01, 0.5, 1) if value < limit)


def _of_sequence(name: str, items: list[Any] | tuple[Any, ...]) -> Iterator[str]:
    yield from _of_length(name, len(items), "item")
    if len({item.shape[:1] for item in items if isinstance(item, np.ndarray)}) > 1:
        yield f"the items of {name} differ in length"
    yield from _of_numbers(name, numbers_in(items))


@lru_cache(maxsize=4096)
def traits(case: bytes, reference: Reference) -> dict[Trait, None]:
    """The statements that are true of a case, in the order in which they are preferred."""
    values = wire.decode_trusted(case, live=False)
    parameters = inspect.signature(reference).parameters
    defaults = [parameter.default for parameter in parameters.values()][len(values) :]
    found: list[Trait] = []
    proportions: list[str] = []  # these come last: in the square cases, other sizes are equal too
    counts = {}
    for parameter, value in zip(parameters, [*values, *defaults], strict=False):
        name = f"`{parameter}`"
        if value is not None:
            found.append(Unlike(name=name, value=None))
        if isinstance(value, np.ndarray) and value.ndim:
            found += _of_array(name, value)
        elif isinstance(value, int | float):
            found += _of_number(name, value)
        elif value is None:
            found.append(f"{name} is None")
        elif isinstance(value, list | tuple):
            found[:0] = _of_sequence(name, value)  # a list is what a loop runs over
        if isinstance(value, np.ndarray) and value.ndim > 1:
            proportions += _of_proportions(name, *value.shape[-2:])
        if type(value) is int and value > 0:
            counts[name] = value
    for (name, count), (other, divisor) in itertools.permutations(counts.items(), 2):
        found.append(f"{name} is {'not ' if count % divisor else ''}a multiple of {other}")
        if count < divisor:
            found.append(f"{name} is less than {other}")
    for position, parameter in enumerate(parameters):
        found.append(
            f"`{parameter}` is given" if position < len(values) else f"`{parameter}` is left to its default"
        )
    return dict.fromkeys(found + proportions)


def shared_by_failures(f: Function, tested: AspectResults, reference: Reference) -> Diagnosis | None:
    """The trait that best separates the failing inputs from the passing ones, if one does so clearly."""
    first = next(iter(tested.failures))
    aspects = [first]
    if isinstance(first, Matches):
        aspects = [aspect for aspect in tested.aspects if isinstance(aspect, Matches)]
    passes: dict[bytes, bool] = {}
    for aspect in aspects:
        for case, passed in tested.passes(f, aspect).items():
            passes[case] = passed and passes.get(case, True)
    best = _separating(passes, reference, exact=isinstance(first, Matches))
    if best and isinstance(first, Matches):
        # The readable cases are drawn in another way, so they expose a trait that fits only by accident.
        try:
            f.outcomes(first.cases.small)
        except (Stopped, Unanswered):
            return None
        for case in first.cases.small:
            if any(trait not in traits(case, reference) for trait in best) and first.first_failure(f, [case]):
                best = [trait for trait in best if trait in traits(case, reference)]
    if not best:
        return None
    among = "Among the inputs tested"
    if any(aspect not in aspects for aspect in tested.failures):  # nothing is known of those inputs
        among += f' for "{first.label}"'
    return Diagnosis(f"{among}, your function fails only when {best[0]}.", HINT)


def passes_either_way(f: Function, tested: AspectResults, reference: Reference, name: str) -> bool:
    """Whether that argument is a flag, and the function is right on some input with each of its values."""
    seen: set[Trait] = set()
    for aspect in tested.aspects:
        if isinstance(aspect, Matches):
            passing = [case for case, passed in tested.passes(f, aspect).items() if passed]
            seen.update(*(traits(case, reference) for case in passing))
    return {f"`{name}` is True", f"`{name}` is False"} <= seen


def _is_borne_out(trait: Trait, passing: list[dict[Trait, None]]) -> bool:
    """Whether the passing cases that lack the trait are what a reader would take them to be."""
    if not isinstance(trait, Unlike):
        return True
    return all(trait in others or trait.opposite in others for others in passing)


def _separating(passes: dict[bytes, bool], reference: Reference, *, exact: bool) -> list[Trait]:
    """The traits of every failing case that the fewest passing cases have, if that can hardly be chance."""
    failing = [traits(case, reference) for case, passed in passes.items() if not passed]
    passing = [traits(case, reference) for case, passed in passes.items() if passed]
    if not failing or not passing:
        return []
    shared = [trait for trait in failing[0] if all(trait in others for others in failing)]
    shared = [trait for trait in shared if _is_borne_out(trait, passing)]
    exceptions = {trait: sum(trait in others for others in passing) for trait in shared}
    fewest = min(exceptions.values(), default=len(passing))
    best = [trait for trait in shared if exceptions[trait] == fewest]
    having = len(failing) + fewest
    chance = math.comb(having, len(failing)) / math.comb(len(passes), len(failing))
    # A single odd input, put in to catch one mistake, is evidence too, if it is odd in just one way.
    # That holds only for `exact` comparisons: a statistical test can fail on just one input by chance.
    is_only_oddity = exact and not fewest and len(best) == 1 and len(passing) >= 10
    is_clear = len(failing) >= SHARE * having and (chance <= CHANCE or is_only_oddity)
    return best if is_clear else []
