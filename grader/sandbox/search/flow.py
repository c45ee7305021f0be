"""Describes how the statements of a student's function depend on each other."""

import ast
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from grader.common.mutations import is_docstring, names_in, spots_in
from grader.sandbox.search.program import ELSEWHERE, Program, is_hook, variables_of
from grader.sandbox.search.trace import only_passes_on


class _Around(NamedTuple):
    """What decides whether a statement runs, as line numbers, and the function that it is in."""

    function: str = ""
    variables: Mapping[str, str] = {}  # a name for each local one that no other function's shares
    loops: tuple[int, ...] = ()
    branches: tuple[int, ...] = ()
    guards: tuple[int, ...] = ()


def flow(program: Program) -> list[list[Any]]:
    """For each statement in the function's own cell, the fields of the judge's `Statement`."""
    own = [node for node in program.tree.body if program.lines[node.lineno - 1][0] != ELSEWHERE]
    return list(_described(program, own, _Around()))


def _described(program: Program, block: list[Any], around: _Around) -> Iterator[list[Any]]:
    for node in block:
        if isinstance(node, ast.FunctionDef):
            bound, _ = variables_of(spots_in(ast.Module([node], [])))
            variables = {**{name: f"{node.name}.{name}" for name in bound}, **around.variables}
            yield from _described(program, node.body, _Around(function=node.name, variables=variables))
            continue
        if is_hook(node) or is_docstring(node):
            continue
        yield _fields(program, node, around)
        number, _ = program.lines[node.lineno - 1]
        inside = around
        if isinstance(node, ast.For | ast.While):
            inside = around._replace(loops=(*around.loops, number))
        elif isinstance(node, ast.If):
            inside = around._replace(branches=(*around.branches, number))
        inner = [
            part for part in ast.iter_child_nodes(node) if isinstance(part, ast.stmt | ast.ExceptHandler)
        ]
        yield from _described(program, inner, inside)
        if isinstance(node, ast.If) and isinstance(node.body[-1], ast.Return | ast.Break | ast.Continue):
            around = around._replace(guards=(*around.guards, number))


def _fields(program: Program, node: ast.stmt, around: _Around) -> list[Any]:
    number, text = program.lines[node.lineno - 1]
    parts = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    length = max([node.lineno, *(part.end_lineno or 0 for part in parts)]) - node.lineno
    sets = [name for target in _targets(node) for name in _stored_in(target)]
    if isinstance(node, ast.Return):
        sets = [around.function]
    reads = [name.id for part in parts for name in names_in(part) if isinstance(name.ctx, ast.Load)]
    if isinstance(node, ast.AugAssign):
        reads += sets
    sets, reads = ([around.variables.get(name, name) for name in names] for names in (sets, reads))
    computes = isinstance(node, ast.AugAssign | ast.If | ast.While) or not all(map(only_passes_on, parts))
    heads = [list(around.loops), list(around.branches), list(around.guards)]
    return [[number, text], number + length, sets, reads, computes, *heads]


def _targets(statement: ast.stmt) -> list[ast.expr]:
    match statement:
        case ast.Assign(targets):
            return targets
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target):
            return [target]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as owner))):  # such as `items.append(x)`
            return [owner]
    return []


def _stored_in(target: ast.expr) -> list[str]:
    match target:
        case ast.Name(name):
            return [name]
        case ast.Subscript(owner) | ast.Attribute(owner) | ast.Starred(owner):
            return _stored_in(owner)
        case ast.Tuple(items) | ast.List(items):
            return [name for item in items for name in _stored_in(item)]
    return []
