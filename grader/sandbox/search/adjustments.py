"""Edits to the value of one expression: using another variable, or applying something that was left out.

One compilation serves for all the adjustments of an expression, so they cost far less than rewrites.
"""

import ast
import itertools
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

from grader.common.mutations import Spot

Variables = dict[str, Any]
Adjust = Callable[[Any, Variables], Any]  # from an expression's value, and the variables around it


@dataclass(frozen=True)
class Sample:
    """An expression's value and the variables around it, in a call that failed."""

    value: Any
    variables: Variables


def variables_in(frame: Any) -> Variables:
    """A frame's variables; in a comprehension or a lambda, those of the function around it too."""
    inner: FrameType = frame
    if inner.f_code.co_name == "<module>":
        return {}
    variables = dict(inner.f_locals)
    outer = inner.f_back
    if (
        inner.f_code.co_name.startswith("<")
        and outer
        and outer.f_code.co_filename == inner.f_code.co_filename
    ):
        return variables_in(outer) | variables
    return variables


def is_adjustable(spot: Spot) -> bool:
    node = spot.node
    if spot.field in ("func", "decorator_list"):
        return False
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.List):
        return isinstance(node.ctx, ast.Load)
    return isinstance(
        node, ast.Constant | ast.BinOp | ast.UnaryOp | ast.Call | ast.Compare | ast.IfExp | ast.ListComp
    )


def _is_whole(value: Any) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _is_numeric(value: Any) -> bool:
    return isinstance(value, int | float | np.number | np.ndarray) and not isinstance(value, bool)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray) and getattr(value, "ndim", 1) > 0


def _shape(value: Any) -> tuple[int, ...]:
    return getattr(value, "shape", ())


def _fits(other: Any, value: Any) -> bool:
    """Whether `other` broadcasts to the shape of `value`, or `value` is a single number."""
    small, large = _shape(other), _shape(value)
    if len(small) > len(large):
        return False
    return all(a in (1, b) for a, b in zip(small[::-1], large[::-1], strict=False))


def _has_parent(spot: Spot, *operators: type) -> bool:
    return isinstance(spot.parent, ast.BinOp | ast.UnaryOp) and isinstance(spot.parent.op, operators)


def _is_factor(spot: Spot) -> bool:
    """Scaling a factor is the same as scaling its product, which is tried anyway."""
    return _has_parent(spot, ast.Mult, ast.Div, ast.MatMult, ast.USub)


def _is_term(spot: Spot) -> bool:
    return _has_parent(spot, ast.Add, ast.Sub)


def _variable(name: str, value: Any, variables: Variables) -> Any:
    return variables[name]


def _last_item(name: str, value: Any, variables: Variables) -> Any:
    return variables[name][-1]


def _compared(
    test: Callable[[int, int], bool], index: str, sequence: str, value: Any, variables: Variables
) -> bool:
    return test(variables[index], len(variables[sequence]))


_POSITIONS: list[Callable[[int, int], bool]] = [
    lambda i, n: i < n - 1,
    lambda i, n: i == n - 1,
    lambda i, n: i > 0,
    lambda i, n: i == 0,
]


def _conditions(sample: Sample) -> Iterator[Adjust]:
    """Tests of whether a loop is on its first or its last turn."""
    indices = [name for name, value in sample.variables.items() if _is_whole(value)]
    lists = [name for name, value in sample.variables.items() if isinstance(value, list | tuple)]
    for index, sequence in itertools.product(indices, lists[:2]):
        yield from (partial(_compared, test, index, sequence) for test in _POSITIONS)


def _size(name: str, axis: int, value: Any, variables: Variables) -> int:
    return variables[name].shape[axis] if axis else len(variables[name])


def _sizes(sample: Sample) -> list[Adjust]:
    """The lengths of the variables' axes, with at most two for each length."""
    by_length: dict[int, list[Adjust]] = {}
    for name, variable in sample.variables.items():
        if _is_sequence(variable):
            for axis, length in enumerate(_shape(variable)[:2] or [len(variable)]):
                by_length.setdefault(length, []).append(partial(_size, name, axis))
    return [size for sizes in by_length.values() for size in sizes[:2]]


def other_variables(spot: Spot, sample: Sample) -> Iterator[Adjust]:
    """Another variable, or another length, in the expression's place."""
    value = sample.value
    if isinstance(value, bool | np.bool_):
        yield from _conditions(sample)
    owner = getattr(getattr(spot.parent, "func", None), "value", None)  # a list must not be put into itself
    for name, other in sample.variables.items():
        if name in (getattr(spot.node, "id", None), getattr(owner, "id", None)):
            continue
        if _is_numeric(value) and _is_numeric(other):
            is_alike = bool(_shape(value)) == bool(_shape(other))
        else:
            is_alike = _is_sequence(value) and _is_sequence(other)
        if is_alike:
            yield partial(_variable, name)
        if isinstance(other, list) and _is_numeric(value):
            yield partial(_last_item, name)
    if _is_whole(value) and not isinstance(spot.parent, ast.keyword):
        yield from _sizes(sample)


def other_units(spot: Spot, sample: Sample) -> Iterator[Adjust]:
    """A number that is doubled or halved. This is meant for all the uses of a variable at once."""
    if isinstance(spot.node, ast.Name) and isinstance(sample.value, float):
        yield from _SCALINGS


_SCALINGS: list[Adjust] = [lambda x, _: -x, lambda x, _: 2 * x, lambda x, _: x / 2]
_SHIFTS: list[Adjust] = [lambda x, _: x + 1, lambda x, _: x - 1]
_FUNCTIONS: list[Adjust] = [
    lambda x, _: x**2,
    lambda x, _: np.sqrt(x),
    lambda x, _: abs(x),
    lambda x, _: np.exp(x),
    lambda x, _: np.log(x),
    lambda x, _: np.tanh(x),
    lambda x, _: 1 - x,
    lambda x, _: 1 / x,
    lambda x, _: np.maximum(x, 0),
]
_OF_SEQUENCES: list[Adjust] = [
    lambda x, _: x[::-1],
    lambda x, _: x[1:],
    lambda x, _: x[:-1],
    lambda x, _: np.array(x, dtype=float),
]
_OF_ARRAYS: list[Adjust] = [
    lambda x, _: x > 0,
    lambda x, _: x.sum(),
    lambda x, _: x.mean(),
    lambda x, _: np.where(x == 0, 1, x),
    lambda x, _: np.nan_to_num(x),
    lambda x, _: x - x.max(axis=-1, keepdims=True),
]
_OF_VECTORS: list[Adjust] = [
    lambda x, _: x[:, None],
    lambda x, _: np.sort(x),
    lambda x, _: np.unique(x),
    lambda x, _: np.cumsum(x),
]
_OF_MATRICES: list[Adjust] = [
    lambda x, _: x.T,
    lambda x, _: x.ravel(),
    lambda x, _: x - x.mean(axis=0),
    lambda x, _: x.sum(axis=0),
    lambda x, _: x.sum(axis=-1),
    lambda x, _: x.sum(axis=-1, keepdims=True),
]


def _applied(function: Callable[[Any], Any], value: Any, variables: Variables) -> Any:
    return function(value)


def missing_operations(spot: Spot, sample: Sample, functions: list[Callable[..., Any]]) -> Iterator[Adjust]:
    """An operation that needs no other variable. `functions` are the notebook's own, of one argument."""
    value = sample.value
    if isinstance(spot.node, ast.Constant) or getattr(spot.parent, "attr", "") in ("shape", "size", "ndim"):
        return
    if _is_numeric(value) and not _is_factor(spot):
        yield from _SCALINGS
    if _is_numeric(value) and not _is_term(spot):
        yield from _SHIFTS
    is_count = _is_whole(value) and not _is_factor(spot)  # its square could be the size of a huge array
    if _is_numeric(value) and not is_count:
        yield from _FUNCTIONS
    if _is_sequence(value):
        yield from _OF_SEQUENCES
    if _shape(value) and isinstance(value, np.ndarray):
        yield from _OF_ARRAYS
        yield from _OF_VECTORS if value.ndim == 1 else _OF_MATRICES
        yield from (partial(_applied, function) for function in functions)


_Combine = Callable[[Any, Any], Any]
_PRODUCTS: list[_Combine] = [operator.mul, operator.truediv]
_SUMS: list[_Combine] = [operator.add, operator.sub]
_WITH_NUMBER: list[_Combine] = [lambda x, p: x * (1 - p), lambda x, p: x / (1 - p), lambda x, s: x / s**2]
_INSTEAD: list[_Combine] = [
    lambda _, p: 1 - p,
    lambda _, p: 1 / (1 - p),
    lambda _, p: 1 / p,
    lambda _, s: s**2,
]
_WITH_ARRAY: list[_Combine] = [lambda x, z: x * (z > 0), lambda x, h: x * (1 - h)]


def _combined(combine: _Combine, operand: Adjust, value: Any, variables: Variables) -> Any:
    return combine(value, operand(value, variables))


def _product(first: str, second: str, value: Any, variables: Variables) -> Any:
    return variables[first] * variables[second]


def _matrix_product(first: str, second: str, value: Any, variables: Variables) -> Any:
    return variables[first] @ variables[second]


def _multiplied_on_left(name: str, value: Any, variables: Variables) -> Any:
    return variables[name] @ value


def _counted_from_start(name: str, value: Any, variables: Variables) -> Any:
    return value % variables[name].ndim


def _array_in(variable: Any) -> Any:
    """The variable itself, or the first array that it holds if it is an object."""
    held = getattr(variable, "__dict__", {}).values()
    return next((each for each in held if isinstance(each, np.ndarray)), variable)


def _spread_like(name: str, value: Any, variables: Variables) -> Any:
    return np.full(_array_in(variables[name]).shape, float(value))


def missing_operands(spot: Spot, sample: Sample) -> Iterator[Adjust]:
    """A factor or a term that is made of other variables."""
    value = sample.value
    if _is_whole(value) and value < 0 and isinstance(spot.node, ast.Name):  # it may be an axis
        arrays = [name for name, other in sample.variables.items() if _shape(other)]
        yield from (partial(_counted_from_start, name) for name in arrays)
    if isinstance(spot.node, ast.Constant) and spot.field == "args" and value in (0, 1):
        shaped = [name for name, other in sample.variables.items() if _shape(_array_in(other))]
        yield from (partial(_spread_like, name) for name in shaped)
    is_index = spot.field == "slice" or isinstance(spot.parent, ast.keyword | ast.Attribute)
    if not _is_numeric(value) or (is_index and not _shape(value)):
        return
    if isinstance(value, float) and not isinstance(spot.node, ast.Name):
        for name in (name for name, other in sample.variables.items() if isinstance(other, float)):
            yield from (partial(_combined, formula, partial(_variable, name)) for formula in _INSTEAD)
    operands = {name: x for name, x in sample.variables.items() if _is_numeric(x) and _fits(x, value)}
    may_scale = not _is_factor(spot) and not (_is_whole(value) and value > 30)
    for name, operand in operands.items():
        combines = [] if _is_term(spot) else list(_SUMS)
        if may_scale:
            combines += _PRODUCTS
        if may_scale and not _is_whole(operand):
            combines += _WITH_ARRAY if _shape(operand) else _WITH_NUMBER
        yield from (partial(_combined, combine, partial(_variable, name)) for combine in combines)
    if may_scale:
        yield from (partial(_combined, combine, size) for size in _sizes(sample) for combine in _PRODUCTS)
    if _is_term(spot) or not _shape(value):
        return
    rates = [name for name, operand in operands.items() if isinstance(operand, float)]
    arrays = [name for name, operand in operands.items() if _shape(operand) == _shape(value)]
    for rate in rates:
        yield from (
            partial(_combined, way, partial(_product, rate, name)) for name in arrays for way in _SUMS
        )
    for name, variable in sample.variables.items():
        if _shape(variable)[1:] == _shape(value)[:1] and not _is_factor(spot):
            yield partial(_multiplied_on_left, name)
        if _shape(variable)[:1] == _shape(value) and len(_shape(variable)) == 2:
            vectors = [other for other, x in sample.variables.items() if _shape(x) == _shape(variable)[1:]]
            for vector in vectors:
                yield from (partial(_combined, way, partial(_matrix_product, name, vector)) for way in _SUMS)


def using_only(names: set[str], spot: Spot, sample: Sample) -> Iterator[Adjust]:
    """Each way to bring in one of these variables. One that is never read is likely to be what is missing."""
    narrowed = Sample(
        sample.value, {name: value for name, value in sample.variables.items() if name in names}
    )
    if narrowed.variables:
        yield from other_variables(spot, narrowed)
        yield from missing_operands(spot, narrowed)
