"""Edits that move a whole statement, or add one."""

import ast
from collections.abc import Iterator
from itertools import product
from typing import Any

from grader.common.mutations import Spot, but, names_in
from grader.sandbox.search.program import (
    IS_FIRST,
    IS_LAST,
    TURNS,
    Change,
    Rewrite,
    hook_call,
    is_hook,
    variables_of,
)

_Loop = ast.For | ast.While
_SAVED = "__saved__"


def moves(spot: Spot) -> Iterator[Rewrite]:
    """A statement changing places with the next one, or moving into or out of a block."""
    statement, block = spot.node, getattr(spot.parent, spot.field)
    following = block[block.index(statement) + 1 :][:1]
    if following and not isinstance(following[0], ast.Return) and not isinstance(spot.parent, ast.Module):
        after = spot._replace(node=following[0])
        yield [Change(spot, []), Change(after, [following[0], statement])]
        if isinstance(following[0], _Loop):
            yield [Change(spot, []), Change(after, [but(after.node, body=[statement, *following[0].body])])]
    if not isinstance(statement, _Loop | ast.If):
        return
    for node in statement.body:
        if is_hook(node) or (isinstance(statement, _Loop) and _jumps(node)):
            continue
        rest = but(statement, body=[other for other in statement.body if other is not node] or [ast.Pass()])
        inside = Change(Spot(statement, "body", node), [ast.Pass()])
        yield [inside, Change(spot, [node, rest])]
        yield [inside, Change(spot, [rest, node])]
    if following:
        yield [
            Change(spot._replace(node=following[0]), []),
            Change(spot, [but(statement, body=[*statement.body, *following])]),
        ]


def _jumps(node: ast.AST) -> bool:
    """Whether a statement leaves or continues the loop around it."""
    if isinstance(node, _Loop):
        return any(map(_jumps, node.orelse))
    inner = (part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr))
    return isinstance(node, ast.Break | ast.Continue) or any(map(_jumps, inner))


def in_loops(spots: list[Spot]) -> Iterator[tuple[Spot, list[Spot]]]:
    """Each statement that is a loop or lies in one, with the places of its function."""
    for function in (spot.node for spot in spots if isinstance(spot.node, ast.FunctionDef)):
        own = [spot for spot in spots if _holds(function, spot.node)]
        for inner in [spot.node for spot in own[1:] if isinstance(spot.node, ast.FunctionDef)]:
            own = [spot for spot in own if not _holds(inner, spot.node)]
        loops = [spot.node for spot in own if isinstance(spot.node, _Loop)]
        for spot in own:
            if isinstance(spot.node, ast.stmt) and any(_holds(loop, spot.node) for loop in loops):
                yield spot, own


def handing_on(spots: list[Spot]) -> Iterator[Rewrite]:
    """An assignment, also made to one of the variables that it reads, for the loop's next turn."""
    for spot, own in in_loops(spots):
        node = spot.node
        if isinstance(node, ast.Assign):
            variables, _ = variables_of(own)
            for name in sorted(variables.intersection(name.id for name in names_in(node.value))):
                yield [Change(spot, [but(node, targets=[*node.targets, ast.Name(name, ast.Store())])])]


def end_turns(spots: list[Spot]) -> Iterator[Rewrite]:
    """A branch or a call that is left out on a loop's first or last turn."""
    for loop in (spot.node for spot in spots if isinstance(spot.node, ast.For)):
        counted = Change(Spot(loop, "iter", loop.iter), [hook_call(TURNS, [loop.iter], loop.iter)])
        body = [spot for spot in spots if any(spot.parent is each for each in loop.body)]
        for spot, end in product(body, (IS_LAST, IS_FIRST)):
            is_end = ast.Name(end, ast.Load())
            match spot:
                case Spot(ast.If(), "test", _):
                    yield [counted, Change(spot, [ast.UnaryOp(ast.Not(), is_end)])]
                    yield [counted, Change(spot, [is_end])]
                case Spot(ast.Assign(), "value", ast.Call(_, [argument, *_]) as call):
                    yield [counted, Change(spot, [ast.IfExp(is_end, argument, call)])]


def fresh_starts(spots: list[Spot]) -> Iterator[Rewrite]:
    """A variable that a loop overwrites, set back on each turn to its value before the loop."""
    for spot in spots:
        loop = spot.node
        if not isinstance(loop, ast.For):
            continue
        targets = [target for each in loop.body if isinstance(each, ast.Assign) for target in each.targets]
        for name in dict.fromkeys(target.id for target in targets if isinstance(target, ast.Name)):
            save, restore = _copied(name, to=_SAVED), _copied(_SAVED, to=name)
            yield [Change(spot, [save, but(loop, body=[restore, *loop.body])])]


def _copied(name: str, *, to: str) -> ast.Assign:
    return ast.Assign([ast.Name(to, ast.Store())], ast.Name(name, ast.Load()))


def _restorations(block: _Loop | ast.If, names: list[str]) -> Iterator[ast.stmt]:
    """An entry that the block writes to, set back to that of another array."""
    targets = [node for statement in block.body for node in ast.iter_child_nodes(statement)]
    entries = [
        node for node in targets if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store)
    ]
    for entry, name in product(entries[:1], names):
        yield ast.Assign([entry], ast.Subscript(ast.Name(name, ast.Load()), entry.slice, ast.Load()))


def insertions(spots: list[Spot]) -> Iterator[Rewrite]:
    """A statement added to a block inside a loop: resetting a variable, updating it, or leaving the loop."""
    for spot, own in in_loops(spots):
        block = spot.node
        if not isinstance(block, _Loop | ast.If):
            continue
        loops = [node for _, _, node in own if isinstance(node, _Loop)]
        stored = [
            node for _, _, node in own if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]
        variables = list(dict.fromkeys(name.id for name in stored))
        carried = dict.fromkeys(name.id for name in stored if not any(_holds(loop, name) for loop in loops))
        added: list[ast.stmt] = [ast.Break(), *_restorations(block, sorted(variables_of(own)[0]))]
        for name in carried:
            values = [ast.Constant(0), *(ast.Name(other, ast.Load()) for other in variables if other != name)]
            added += [ast.Assign([ast.Name(name, ast.Store())], value) for value in values]
        yield from ([Change(spot, [but(block, body=[*block.body, statement])])] for statement in added)


def _holds(outer: Any, inner: Any) -> bool:
    return outer.lineno <= inner.lineno <= (outer.end_lineno or outer.lineno)
