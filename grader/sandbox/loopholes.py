"""Finds the lines of a student's property that test less than they seem to."""

import ast
import linecache
from typing import Any

from grader.common.syntax import parse
from grader.sandbox.search.program import MAX_CHARACTERS, code_of

_COMPARISONS = {"all", "allclose", "any", "array_equal", "isclose"}


def _is_verdict(node: ast.expr) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name in _COMPARISONS
    return isinstance(node, ast.Compare)


def _kind(statement: ast.AST) -> str:
    match statement:
        case ast.Expr(value) if _is_verdict(value):
            return "unasserted"
        case ast.Assert(ast.Tuple([_, *_])):
            return "tuple"
        case ast.Assert(ast.BoolOp(ast.Or())):
            return "either"
    return ""


def _loopholes(function: ast.FunctionDef) -> list[tuple[str, int]]:
    """What a function inside the property returns may well be asserted, so only its own `return` counts."""
    found = [(_kind(node), node.lineno) for node in ast.walk(function) if isinstance(node, ast.stmt)]
    match function.body[-1]:
        case ast.Return(ast.expr(), lineno=number):
            found.append(("unasserted", number))
    return [(kind, number) for kind, number in found if kind]


def first_loophole(function: Any) -> list[Any] | None:
    """Its kind, and the number and the text of its line."""
    test = getattr(getattr(function, "hypothesis", None), "inner_test", function)
    code = code_of(test)
    lines = linecache.getlines(code.co_filename) if code else []
    source = "".join(lines)
    if not code or len(source) > MAX_CHARACTERS:
        return None
    for node in parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
            found = [[kind, number, lines[number - 1]] for kind, number in _loopholes(node)]
            return found[0] if found else None
    return None
