"""How wrong results are related to the expected ones. A symptom is named only if every wrong result shows it.

A hint must suit any code that shows the symptom, so it says how to find the cause and does not guess at it.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from grader.judge.diagnosis.results import ENOUGH_CASES, Part, Result
from grader.judge.mistakes import Diagnosis

ENOUGH = 3  # wrong numbers, before a relation between numbers is believed
ENOUGH_COUNTS = 10  # if they are small whole numbers, which are often related by chance

RETURNS_NOTHING = Diagnosis("Your function returns nothing.", "Does every path through it end in a `return`?")
UNKNOWN_NAME = Diagnosis(
    "Your function uses a name that has no value at that point.",
    "Check its spelling, and that it is a parameter or is set on every path before it is used.",
)
OVERFLOWS = Diagnosis(
    "Your function gives NaN or infinity where the result is an ordinary number.",
    "Which step is the first to give a value that is not finite on this input?",
)
REORDERED_PARTS = Diagnosis(
    "You return the right values in the wrong order.", "Compare your `return` with the order in the task."
)


def _squeezed(part: Part) -> bool:
    yours, expected = part.yours, part.expected
    return yours.squeeze().shape == expected.squeeze().shape and part.equals(expected.reshape(yours.shape))


def _reduced_from(larger: np.ndarray, smaller: np.ndarray) -> bool:
    if larger.size <= smaller.size and larger.ndim <= smaller.ndim:
        return False
    totals = (reduce(larger, axis) for reduce in (np.sum, np.mean) for axis in (None, *range(larger.ndim)))
    return any(np.shape(total) == smaller.shape and np.allclose(total, smaller) for total in totals)


def _trimmed_from(longer: np.ndarray, shorter: np.ndarray) -> bool:
    if not longer.ndim:
        return False
    return any(end.shape == shorter.shape and np.allclose(end, shorter) for end in (longer[1:], longer[:-1]))


def _shifted(part: Part) -> bool:
    for axis in range(part.expected.ndim):
        yours, expected = np.moveaxis(part.yours, axis, 0), np.moveaxis(part.expected, axis, 0)
        if len(yours) > 1 and (
            np.allclose(yours[1:], expected[:-1]) or np.allclose(yours[:-1], expected[1:])
        ):
            return True
    return False


def _clipped(part: Part) -> bool:
    yours, expected = part.yours[part.wrong], part.expected[part.wrong]
    right = part.expected[~part.wrong]
    is_at_edge = (yours == part.yours.max()) & (expected > yours) | (yours == part.yours.min()) & (
        expected < yours
    )
    return bool(right.size and is_at_edge.all() and yours.all())


def _rounded(part: Part) -> bool:
    return any(np.array_equal(part.yours, part.expected.round(digits)) for digits in range(9))


_Relation = tuple[Callable[[Part], bool], str, str]
_OF_SHAPES: list[_Relation] = [
    (
        lambda part: part.expected.ndim > 1 and part.equals(part.expected.T),
        "Your result is the expected one transposed.",
        "Write down the shape of each step, and what each axis of the result stands for.",
    ),
    (
        _squeezed,
        "Your numbers are right, but an axis of length 1 is missing or extra.",
        "Follow the shape through each step. Where does that axis come or go?",
    ),
    (
        lambda part: (
            part.yours.size == part.expected.size and part.equals(part.expected.reshape(part.yours.shape))
        ),
        "Your numbers are right, but they are arranged in the wrong shape.",
        "Compare the shape that you return with the one in the task.",
    ),
    (
        lambda part: _reduced_from(part.yours, part.expected),
        "Your result still has an axis that should have been summed or averaged away.",
        "Compare the shape that you return with the one in the task.",
    ),
    (
        lambda part: _reduced_from(part.expected, part.yours),
        "You sum or average over an axis that the result should keep.",
        "Compare the shape that you return with the one in the task.",
    ),
    (
        lambda part: _trimmed_from(part.expected, part.yours),
        "Your result lacks its first or its last entry.",
        "Count the entries by hand for this input. Where is one lost?",
    ),
    (
        lambda part: _trimmed_from(part.yours, part.expected),
        "Your result has one entry too many, at its start or its end.",
        "Count the entries by hand for this input. Where does the extra one come from?",
    ),
]
_OF_VALUES: list[_Relation] = [
    (
        lambda part: part.equals(-part.expected),
        "Your wrong values have the opposite sign.",
        "Follow the sign through each step.",
    ),
    (
        lambda part: part.equals(np.trunc(part.expected)) or part.equals(np.floor(part.expected)),
        "Your values are cut down to whole numbers.",
        "Which step loses the fraction? Follow the type of the numbers as well as their values.",
    ),
    (_rounded, "Your values are rounded.", "Which step loses the later digits?"),
    (
        lambda part: part.equals(np.abs(part.expected)),
        "Your values have lost their minus signs.",
        "Follow a value that should be negative. Which step loses its sign?",
    ),
    (
        lambda part: any(part.equals(np.flip(part.expected, axis)) for axis in range(part.expected.ndim)),
        "Your values are in reverse order.",
        "Which step decides their order?",
    ),
    (
        lambda part: np.allclose(
            np.sort(part.yours, axis=None), np.sort(part.expected, axis=None), 1e-6, 1e-12
        ),
        "Your values are the right ones, in the wrong places.",
        "Follow one value by hand. What decides where it ends up?",
    ),
    (
        lambda part: part.equals(part.expected**2),
        "Your values are the squares of the expected ones.",
        "Is a square root missing, or a square not wanted?",
    ),
    (
        lambda part: part.equals(np.sqrt(part.expected)),
        "Your values are the square roots of the expected ones.",
        "Is a square missing, or a square root not wanted?",
    ),
]
_LAST_RESORTS: list[_Relation] = [
    (_shifted, "Your values are shifted by one place.", "What decides where the first one goes?"),
    (
        lambda part: np.allclose(part.yours, part.expected, rtol=2e-3, atol=1e-3),
        "Your values are close to the expected ones, but not close enough.",
        "Which step is not exactly the task's formula on this input?",
    ),
    (
        _clipped,
        "Your values stop at a limit that the expected ones go past.",
        "Which step keeps them from going further?",
    ),
]


def _first_that_fits(relations: list[_Relation], parts: list[Part]) -> Diagnosis | None:
    for holds, mistake, hint in relations:
        if all(map(holds, reversed(parts))):  # the largest is the likeliest to tell
            return Diagnosis(mistake, hint)
    return None


def _quantities(arguments: dict[str, Any]) -> Iterator[tuple[str, float]]:
    """The numbers by which a result is often multiplied or divided by mistake."""
    for name, value in arguments.items():
        if isinstance(value, int | float) and not isinstance(value, bool):
            yield from ((f"`{name}`", value), (f"`1 - {name}`", 1 - value), (f"`{name}**2`", value**2))
        elif isinstance(value, list | tuple) or np.ndim(value):
            yield f"`len({name})`", len(value)
            yield f"`len({name}) / (len({name}) - 1)`", np.divide(len(value), len(value) - 1)
        if isinstance(value, np.ndarray) and value.ndim > 1:
            yield from ((f"`{name}.shape[1]`", value.shape[1]), (f"`{name}.size`", value.size))


def _factor(part: Part) -> float | None:
    """The one number by which the whole part is off."""
    at = np.argmax(np.abs(part.expected))
    factor = float(part.yours.flat[at] / part.expected.flat[at])
    is_clear = np.isfinite(factor) and factor != 0 and abs(factor - 1) > 1e-3
    return factor if is_clear and part.equals(factor * part.expected) else None


def _scaled(parts: list[Part], *, fails_mostly: bool) -> Diagnosis | None:
    factors = []
    for part in parts:
        factor = _factor(part)
        if factor is None:
            return None
        factors.append(factor)
    if np.allclose(factors, factors[0], rtol=1e-4, atol=0):
        mistake = f"On the inputs tested, your wrong values are {factors[0]:.4g} times the expected ones."
        hint = "Work a small input out by hand. At which step does that factor come in?"
        return Diagnosis(mistake, hint) if fails_mostly else None
    quantities = [dict(_quantities(part.result.arguments)) for part in parts]
    for name in quantities[0]:
        values = np.array([each.get(name, np.nan) for each in quantities], dtype=float)
        for verb, scale in (("multiplied", values), ("divided", 1 / values)):
            if np.allclose(factors, scale, rtol=1e-4, atol=0):
                mistake = f"Your wrong values are the expected ones {verb} by {name}."
                return Diagnosis(mistake, "At which step does that factor come in?")
    if sum(np.count_nonzero(part.expected) > 2 for part in parts) >= ENOUGH:
        mistake = "Each wrong result is off by one factor, which differs from input to input."
        return Diagnosis(mistake, "Work that factor out for a small input. What does it depend on?")
    return None


def _offset(parts: list[Part]) -> Diagnosis | None:
    gaps = np.concatenate([(part.yours - part.expected).ravel() for part in parts])
    if not np.allclose(gaps, gaps[0], rtol=1e-4, atol=0):
        return None
    size, direction = abs(gaps[0]), "large" if gaps[0] > 0 else "small"
    hint = "Work a small input out by hand. At which step does that difference come in?"
    return Diagnosis(f"On the inputs tested, your wrong values are all too {direction} by {size:.4g}.", hint)


def _has_parts_reordered(result: Result) -> bool:
    parts = result.parts
    return (
        len(parts) > 1
        and all(any(part.equals(other.expected) for other in parts) for part in parts)
        and all(any(other.equals(part.expected) for other in parts) for part in parts)
    )


def _of_errors(errors: set[str]) -> Diagnosis | None:
    if errors <= {"NameError", "UnboundLocalError"}:
        return UNKNOWN_NAME
    if errors <= {"OverflowError"}:
        return Diagnosis("Your function overflows.", "Which step gives a number too large for a float?")
    if errors <= {"ZeroDivisionError"}:
        return Diagnosis("Your function divides by zero.", "Which divisor can be 0 for this input?")
    return None


def _variety(arrays: Iterable[np.ndarray]) -> int:
    return len(np.unique(np.concatenate([array.ravel() for array in arrays])))


def symptom_of(results: list[Result], *, fails_mostly: bool) -> Diagnosis | None:
    """`results` are failing ones. Those that raised are looked at only if all did.

    Unless the function `fails_mostly`, a constant factor is likely to come from what the failing cases share.
    """
    returned = [result for result in results if not result.outcome.raised]
    if results and not returned:
        return _of_errors({result.outcome.raised[0] for result in results if result.outcome.raised})
    if returned and all(result.outcome.value is None for result in returned):
        return RETURNS_NOTHING
    parts = [part for result in returned for part in result.wrong_parts]
    if not parts or any(
        part.yours is None or not part.yours.size or not part.expected.size for part in parts
    ):
        return None
    if not any(np.isfinite(part.yours[part.wrong] if part.has_shape else part.yours).all() for part in parts):
        return OVERFLOWS
    if len(parts) >= ENOUGH and all(map(_has_parts_reordered, returned)):
        return REORDERED_PARTS
    if sum(part.expected.size for part in parts) < ENOUGH:
        return None
    are_counts = all(not part.expected.ndim and part.expected == part.expected.round() for part in parts)
    if are_counts and len(returned) < ENOUGH_COUNTS:
        return None
    if not all(part.has_shape for part in parts):
        are_zeros = not any(part.expected.any() for part in parts)  # any sum, mean or slice of them is 0 too
        return None if are_zeros else _first_that_fits(_OF_SHAPES, parts)
    # A few numbers, or one number over and over, can be related to the expected ones in many ways.
    if (
        min(_variety(part.yours[part.wrong] for part in parts), _variety(p.expected[p.wrong] for p in parts))
        < 2
    ):
        return (
            _first_that_fits(_LAST_RESORTS[1:], parts) if any(p.yours[p.wrong].any() for p in parts) else None
        )
    found = _first_that_fits([_OF_SHAPES[0], *_OF_VALUES], parts)
    if not found and len(returned) >= ENOUGH_CASES:
        found = _scaled(parts, fails_mostly=fails_mostly) or _offset(parts)
    return found or _first_that_fits(_LAST_RESORTS, parts)
