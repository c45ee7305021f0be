"""Writes many edits into one program, each behind a global switch, so that one compilation serves for all."""

import ast
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from grader.common.mutations import but
from grader.sandbox.search.program import Rewrite, located

_LOAD = ast.Load()


def can_switch(rewrite: Rewrite) -> bool:
    """Python has no conditional form of an assignment's target, or of an unpacked argument."""
    return not any(
        isinstance(spot.node, ast.Starred) or not isinstance(getattr(spot.node, "ctx", _LOAD), ast.Load)
        for spot, _ in rewrite
    )


def switched(tree: ast.Module, rewrites: Mapping[str, Rewrite]) -> ast.Module:
    """A copy of `tree` that makes each rewrite while the global of that name is true."""
    choices: dict[ast.AST, list[tuple[str, list[Any]]]] = defaultdict(list)
    for switch, rewrite in rewrites.items():
        for spot, nodes in rewrite:
            choices[spot.node].append((switch, [located(node, spot.node) for node in nodes]))

    def copy(node: Any) -> Any:
        if isinstance(node, list):
            return [copy(item) for item in node]
        if not isinstance(node, ast.AST):
            return node
        result = node
        if node._fields and not isinstance(node, ast.Name | ast.Constant):
            result = but(node, **{field: copy(value) for field, value in ast.iter_fields(node)})
        for switch, nodes in choices.get(node, ()):
            result = _either(switch, nodes, result)
        return result

    return copy(tree)


def _either(switch: str, nodes: list[Any], otherwise: Any) -> ast.If | ast.IfExp:
    place: Any = {"lineno": otherwise.lineno, "col_offset": 0}
    test = ast.Name(switch, _LOAD, **place)
    if isinstance(otherwise, ast.stmt):
        return ast.If(test, nodes or [ast.Pass(**place)], [otherwise], **place)
    return ast.IfExp(test, nodes[0], otherwise, **place)
