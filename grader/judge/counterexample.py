"""A failing input as exact Python, which a student can paste into the notebook."""

import math
import textwrap
from typing import Any

import numpy as np

from grader.judge.aspects import Matches
from grader.judge.compare import labelled, show
from grader.sandbox import wire

WIDTH = 88
SHOWN = 1200  # characters of exact input that feedback shows at once
PASTED = 60_000  # and that it holds ready to paste


def literal(value: Any) -> str:
    """An expression for exactly this value, given `import numpy as np`."""
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, list):
        return _bracketed("[", list(map(literal, value)), "]")
    if isinstance(value, tuple):
        return _bracketed("(", list(map(literal, value)), ",)" if len(value) == 1 else ")")
    if isinstance(value, dict):
        return _bracketed("{", [labelled(f"{key!r}: ", literal(item)) for key, item in value.items()], "}")
    if isinstance(value, wire.Rng):
        return f"np.random.default_rng({value.seed})"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return repr(value).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(value)


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    inside = ", ".join(items)
    is_nested = any(" " in item or item.endswith("]") for item in items)
    if len(inside) > WIDTH:
        inside = ",\n".join(items) if is_nested else textwrap.fill(inside, WIDTH, break_on_hyphens=False)
    return labelled(opening, inside) + closing


def _array(array: np.ndarray) -> str:
    kind = {"b": "bool", "f": "float"}.get(array.dtype.kind, "int")
    if not array.size:
        return f"np.zeros({array.shape}, dtype={kind})"
    if array.size > 12 and (array == array.flat[0]).all():
        return f"np.full({array.shape}, {literal(array.flat[0])})"
    if array.size > 12 and array.ndim == 2 and len(array) > 1 and (array == array[0]).all():
        return labelled("np.tile(", _array(array[0])) + f", ({len(array)}, 1))"
    if array.size > 12 and array.shape == (len(array),) * 2 and (array == np.eye(len(array))).all():
        return f"np.eye({len(array)}, dtype={kind})"
    if array.size > PASTED // 3:
        return " " * (PASTED + 1)
    return labelled("np.array(", literal(array.tolist())) + ")"


def _assignments(case: bytes, parameters: list[str]) -> tuple[list[str], list[str]]:
    """The names of a case's arguments, and a statement that sets each."""
    values = wire.decode_trusted(case, live=False)
    names = [*parameters, *(f"argument_{i}" for i in range(len(parameters), len(values)))][: len(values)]
    return names, [labelled(f"{name} = ", literal(value)) for name, value in zip(names, values, strict=True)]


def call_lines(name: str, case: bytes, parameters: list[str], form: str) -> list[str]:
    """Statements that set the arguments, and then `form` with the call in its braces."""
    names, statements = _assignments(case, parameters)
    return [*statements, form.format(f"{name}({', '.join(names)})")]


def shown_input(name: str, case: bytes, parameters: list[str]) -> str:
    """The input as feedback shows it: exact, unless it is long."""
    names, _ = _assignments(case, parameters)
    if not names:
        return ""
    exact = "\n".join(call_lines(name, case, parameters, "{}"))
    if len(exact) <= SHOWN:
        return f"Smallest failing input:\n{textwrap.indent(exact, '  ')}"
    values = wire.decode_trusted(case, live=False)
    rounded = "\n".join(labelled(f"{n} = ", show(value, 6)) for n, value in zip(names, values, strict=True))
    return f"A failing input, shortened and rounded:\n{textwrap.indent(rounded, '  ')}"


def script(lines: list[str]) -> str:
    """The lines as code to paste; "" if they are too long, as with a whole data set."""
    text = "\n".join(lines)
    return text if len(text) <= PASTED else ""


def paste(name: str, aspect: Matches, case: bytes, parameters: list[str], earlier: list[bytes]) -> str:
    """Code that compares a result with the reference's, after the `earlier` calls."""
    lines = ["import numpy as np"]
    for earlier_case in earlier:
        lines += call_lines(name, earlier_case, parameters, "{}")
    lines += call_lines(name, case, parameters, "result = {}")
    lines.append('result = list(result) if hasattr(result, "__next__") else result')
    expected = aspect.expected(case)
    lines += [labelled("expected = ", literal(expected)), *_comparisons(expected, "", aspect)]
    return script(lines)


def _comparisons(expected: Any, path: str, aspect: Matches) -> list[str]:
    yours, right = f"result{path}", f"expected{path}"
    if isinstance(expected, dict):
        return [line for key in expected for line in _comparisons(expected[key], f"{path}[{key!r}]", aspect)]
    if isinstance(expected, list | tuple) and not all(isinstance(item, int | float) for item in expected):
        parts = [_comparisons(item, f"{path}[{i}]", aspect) for i, item in enumerate(expected)]
        length = f'assert len({yours}) == {len(expected)}, "wrong length"'
        return [f"{yours} = list({yours})", length, *sum(parts, [])]
    if expected is None or isinstance(expected, str):
        return [f"assert {yours} == {right}"]
    return [
        f'assert np.shape({yours}) == {np.shape(expected)}, "wrong shape"',
        f"np.testing.assert_allclose({yours}, {right}, rtol={aspect.rtol:g}, atol={aspect.atol:g})",
    ]


def paste_of_change(name: str, case: bytes, parameters: list[str], position: int) -> str:
    """Code that shows an argument being changed."""
    names, statements = _assignments(case, parameters)
    if not 0 <= position < len(names):
        return ""
    lines = [
        "import copy",
        "import numpy as np",
        *statements,
        f"before = copy.deepcopy({names[position]})",
        f"{name}({', '.join(names)})",
        f'np.testing.assert_equal({names[position]}, before, "{names[position]} was changed")',
    ]
    return script(lines)
