"""Compares a student's result with the expected one: missing, then type, then shape, then value."""

import textwrap
from typing import Any

import numpy as np

from grader.sandbox.values import Opaque, describe

RTOL = 1e-6
ATOL = 1e-9
LINE = 72  # characters
# What a check's own code raises when a student's result is not of the form that it expects.
MALFORMED = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError)


class Wrong(Exception):
    """The answer fails. The message is shown to the student."""


def as_array(value: Any, what: str = "Your result") -> np.ndarray:
    """A number, an array or evenly nested lists of numbers, as an array."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, int | float) or (isinstance(value, list) and _is_numeric(value)):
        try:
            return np.array(value)
        except ValueError:
            raise Wrong(f"{what} has rows of unequal length.") from None
    advice = " Is a `return` missing?" if value is None else ""
    raise Wrong(f"{what} is {describe(value)}, where numbers were expected.{advice}")


def _is_numeric(items: list[Any], depth: int = 0) -> bool:
    return depth < 8 and all(
        _is_numeric(item, depth + 1) if isinstance(item, list) else isinstance(item, int | float | np.ndarray)
        for item in items
    )


def conform(value: Any, like: Any, what: str = "Your result", *, finite: bool = True) -> Any:
    """`value` in the form of `like` (the same nesting and shapes, with no broadcasting), or raise `Wrong`."""
    if isinstance(like, list | tuple):
        if not isinstance(value, list | tuple | np.ndarray) or len(value) != len(like):
            advice = " Is a `return` missing?" if value is None else ""
            raise Wrong(f"{what} is {describe(value)}, and should be {describe(like)}.{advice}")
        return [
            conform(item, part, f"{what}[{i}]", finite=finite)
            for i, (item, part) in enumerate(zip(value, like, strict=True))
        ]
    if not isinstance(like, np.ndarray | np.generic | int | float):
        if type(value) is not type(like):
            raise Wrong(f"{what} is {describe(value)}, and should be {describe(like)}.")
        if isinstance(like, dict):
            require(value.keys() == like.keys(), f"{what} should have the keys {sorted(like)}.")
            return {key: conform(value[key], like[key], f"{what}[{key!r}]", finite=finite) for key in like}
        return value
    array = as_array(value.item() if isinstance(value, np.generic) else value, what)
    shape = getattr(like, "shape", ())
    if array.shape != shape:
        wanted = f"have shape {shape}" if shape else "be a single number"
        raise Wrong(f"{what} is {describe(array if array.ndim else 0)}, and should {wanted}.")
    if finite and not np.isfinite(array).all() and np.isfinite(like).all():
        raise Wrong(f"{what} contains {'NaN (not a number)' if np.isnan(array).any() else 'infinity'}.")
    return array if shape else array.item()


def has_form(value: Any, like: Any) -> bool:
    """Whether `value` has the nesting and the shapes of `like`, and is finite where that is."""
    try:
        conform(value, like)
    except Wrong:
        return False
    return True


def leaves(value: Any) -> list[Any]:
    """The arrays, numbers and strings inside a value, in order."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if not isinstance(value, list | tuple):
        return [value]
    return [leaf for item in value for leaf in leaves(item)]


def numbers_in(value: Any) -> np.ndarray:
    """Every number inside a value, however it is nested, as one flat array."""
    parts = [
        np.ravel(leaf) for leaf in leaves(value) if isinstance(leaf, np.ndarray | np.number | int | float)
    ]
    return np.concatenate([np.empty(0), *parts])


def _is_within(yours: Any, expected: Any, rtol: float, atol: float) -> bool:
    gap = np.abs(np.subtract(yours, expected, dtype=float))
    return bool((gap - rtol * np.abs(expected) <= atol).all())


def _agree(yours: Any, expected: Any, rtol: float, atol: float) -> bool:
    if not isinstance(expected, np.ndarray | np.generic | int | float):
        return bool(yours == expected)
    if _is_within(yours, expected, rtol, atol):
        return True
    return not np.isfinite(expected).all() and np.allclose(yours, expected, rtol, atol, equal_nan=True)


def agree(yours: Any, expected: Any, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether two values of the same form are equal to within the tolerances."""
    return all(_agree(a, b, rtol, atol) for a, b in zip(leaves(yours), leaves(expected), strict=True))


def _is_identical(yours: Any, expected: Any) -> bool:
    """Most right results are the expected ones to the last bit, which is far quicker to see."""
    if type(yours) is np.ndarray and type(expected) is np.ndarray:
        has_same_form = yours.shape == expected.shape and yours.dtype == expected.dtype
        return has_same_form and yours.tobytes() == expected.tobytes()
    if isinstance(yours, list | tuple) and isinstance(expected, list | tuple):
        return len(yours) == len(expected) and all(map(_is_identical, yours, expected))
    return isinstance(yours, int | float) and isinstance(expected, int | float) and bool(yours == expected)


def close(yours: Any, expected: Any, *, rtol: float = RTOL, atol: float = ATOL) -> bool:
    """Whether `yours` has the form and the values of `expected`."""
    if _is_identical(yours, expected):
        return True
    try:
        return agree(conform(yours, expected, finite=False), expected, rtol, atol)
    except Wrong:
        return False


def show(value: Any, digits: int = 4) -> str:
    """A value on as few lines as will stay readable, with its numbers rounded."""
    if isinstance(value, np.ndarray) and value.ndim:
        return _show_array(value, digits, shorten=value.size > 60)
    if isinstance(value, list | tuple):
        parts = [show(item, digits) for item in value[:12]]
        if len(value) > 12:
            parts.append("...")
        inside = ", ".join(parts) if sum(map(len, parts)) <= LINE else ",\n".join(parts).replace("\n", "\n ")
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if isinstance(value, float | np.floating | np.ndarray):
        return f"{value + 0:.{digits}g}"
    return describe(value) if isinstance(value, Opaque) else repr(value)[:200]


def _show_array(array: np.ndarray, digits: int, *, shorten: bool) -> str:
    """Checks build messages that are seldom shown, and `np.array2string` would take most of their time."""
    is_cut = shorten and len(array) > 4
    if is_cut:
        array = array[[0, 1, -2, -1]]
    if array.ndim == 1:
        parts = [f"{number + 0:.{digits}g}" for number in array.tolist()]
    else:
        parts = [_show_array(row, digits, shorten=shorten) for row in array]
    if is_cut:
        parts.insert(2, "...")
    flat = ", ".join(parts)
    if array.ndim == 1 or len(flat) + 2 <= LINE:
        return f"[{flat}]"
    return "[" + ",\n".join(parts).replace("\n", "\n ") + "]"


def labelled(label: str, text: str) -> str:
    """`text` after `label`, with its later lines aligned under its first."""
    return label + textwrap.indent(text, " " * len(label))[len(label) :]


def _in_form(value: Any, like: Any) -> Any:
    if isinstance(like, list | tuple):
        return type(like)(_in_form(item, part) for item, part in zip(value, like, strict=True))
    return value


def expect(yours: Any, expected: Any, what: str = "", *, rtol: float = RTOL, atol: float = ATOL) -> None:
    """Raise `Wrong`, showing both values under the sentence `what`, unless they are close."""
    if _is_identical(yours, expected):
        return
    is_array_pair = type(yours) is type(expected) is np.ndarray and yours.shape == expected.shape
    if is_array_pair and _is_within(yours, expected, rtol, atol):
        return
    yours = conform(yours, expected)
    if not agree(yours, expected, rtol, atol):
        raise Mismatch(_in_form(yours, expected), expected, what)


class Mismatch(Wrong):
    """Two values differ. Most are never shown, so the text is laid out only on demand."""

    def __str__(self) -> str:
        yours, expected, what = self.args
        digits = next((n for n in (4, 8, 12) if show(yours, n) != show(expected, n)), 4)
        lines = [
            what,
            labelled("expected  ", show(expected, digits)),
            labelled("yours     ", show(yours, digits)),
        ]
        if isinstance(expected, np.ndarray) and expected.size > 12:
            at = np.unravel_index(np.argmax(np.abs(yours - expected.astype(float))), expected.shape)
            lines.append(f"At {list(map(int, at))}: expected {expected[at]:.8g}, yours {yours[at]:.8g}.")
        return "\n".join(filter(None, lines))


def require(condition: Any, message: str) -> None:
    """Raise `Wrong(message)` unless `condition` holds (everywhere, if it is an array)."""
    if condition is not True and not np.all(condition):
        raise Wrong(message)
