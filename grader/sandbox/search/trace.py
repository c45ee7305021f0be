"""Describes the statements of a student's function, so that the judge can follow the values through them."""

import ast
from collections.abc import Iterator
from typing import Any

from grader.common.mutations import called_name, names_in
from grader.sandbox.search.program import Program, is_hook

MAX_EVENTS = 80  # values noted in one call
_HARD_TO_FOLLOW = (ast.While, ast.Try, ast.With, ast.Match, ast.ClassDef)
_PASS_ON = {"len", "float", "int", "list", "tuple", "array", "asarray", "copy", "range", "zip", "enumerate"}
_BLANKS = {"zeros", "zeros_like", "empty", "empty_like"}


def followed(program: Program) -> dict[ast.expr, ast.stmt]:
    """Each expression whose value a statement stores, returns or tests; none if the function is too intricate."""
    nodes = [spot.node for spot in program.spots]
    definitions = sum(isinstance(node, ast.FunctionDef) for node in nodes)
    if definitions != 1 or any(isinstance(node, _HARD_TO_FOLLOW) for node in nodes):
        return {}
    statements = [node for node in nodes if isinstance(node, ast.stmt) and not is_hook(node)]
    return {item: statement for statement in statements for item in _items(_expression(statement))}


def _expression(statement: ast.stmt) -> ast.expr | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(_, "append" | "insert"), [*_, added])):
            return added
        case ast.Assign(_, value) | ast.AugAssign(_, _, value) | ast.Return(value) | ast.Expr(value):
            return value
        case ast.If(control) | ast.For(_, control):
            return control
    return None


def _items(expression: ast.expr | None) -> Iterator[ast.expr]:
    if isinstance(expression, ast.Tuple):
        for item in expression.elts:
            yield from _items(item)
    elif expression:
        yield expression


def only_passes_on(node: ast.expr) -> bool:
    """Whether an expression only names a variable, measures or converts one, or makes something empty."""
    match node:
        case ast.Name() | ast.List([]) | ast.Constant(0) | ast.Attribute(_, "shape"):
            return True
        case ast.Subscript(ast.Attribute(_, "shape")) | ast.UnaryOp(ast.Not(), ast.Name()):
            return True
        case ast.Tuple(items):
            return all(map(only_passes_on, items))
        case ast.Call(_, arguments, []) if called_name(node) in _PASS_ON:
            return all(map(only_passes_on, arguments))
        case ast.Call(_, _, []):
            return called_name(node) in _BLANKS
    return False


def event(program: Program, statement: ast.stmt, item: ast.expr, value: Any) -> list[Any]:
    """The line, the value, the names that the statement sets and reads, and whether it computes anything."""
    targets = (
        [statement.target] if isinstance(statement, ast.AugAssign) else getattr(statement, "targets", [])
    )
    stores_whole = all(not isinstance(target, ast.Subscript) for target in targets)
    is_partial = not stores_whole or isinstance(statement, ast.AugAssign)
    sets = [name.id for target in targets for name in names_in(target)]
    reads = [name.id for name in names_in(item)]
    if is_partial:
        reads += sets
    # Which entries a statement overwrites, or which way a test goes, cannot be told from the value.
    is_control = isinstance(statement, ast.If | ast.For) or not stores_whole
    computes = is_partial or not only_passes_on(item)
    return [list(program.lines[statement.lineno - 1]), None if is_control else value, sets, reads, computes]
