"""The edits to try, from those that best show where a fault is to those that might only make up for it."""

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from grader.common.mutations import Spot
from grader.sandbox.search import adjustments, idioms, rewrites, statements
from grader.sandbox.search.adjustments import Adjust, Sample
from grader.sandbox.search.program import Change, Program, Rewrite, code_of, hook_call

ROUNDS = 6
ADJUST = "__adjust__"

Samples = dict[Spot, Sample]


class Edit(NamedTuple):
    """The adjustments of one expression share their `changes`, which put a call to `ADJUST` around it."""

    changes: Rewrite
    adjust: Adjust | None = None


def edits_of(round_: int, program: Program, spots: list[Spot], samples: Samples) -> Iterable[Edit]:
    match round_:
        case 0:
            return map(Edit, rewrites.removals(spots))
        case 1:
            unread = program.unread_variables()
            if not unread:
                return []
            passed_on = map(Edit, rewrites.added_arguments(program, spots, unread))
            return chain(passed_on, _adjusted(samples, partial(adjustments.using_only, unread), repeats=True))
        case 2:
            variables = _adjusted(samples, adjustments.other_variables, repeats=True)
            return chain(map(Edit, rewrites.substitutions(program, spots)), variables)
        case 3:
            unary = list(filter(_takes_one, (program.namespace[name] for name in program.graded)))
            operations = _adjusted(samples, partial(adjustments.missing_operations, functions=unary))
            return chain(operations, _adjusted(samples, adjustments.other_units, repeats=True))
        case 4:
            return _adjusted(samples, adjustments.missing_operands)
    kinds = (idioms.other_divisors, statements.end_turns, statements.fresh_starts, statements.insertions)
    return (Edit(rewrite) for kind in kinds for rewrite in kind(spots))


def _adjusted(
    samples: Samples, propose: Callable[[Spot, Sample], Iterable[Adjust]], *, repeats: bool = False
) -> Iterator[Edit]:
    """With `repeats`, an expression that is written several times is also adjusted in all of them at once."""
    groups = [[spot] for spot in samples]
    if repeats:
        by_text = defaultdict(list)
        for spot in samples:
            if isinstance(spot.node, ast.Name | ast.Call | ast.Subscript):
                by_text[_form(spot.node)].append(spot)
        groups += [group for group in by_text.values() if 1 < len(group) <= 3]
    for group in groups:
        if adjusts := list(propose(group[0], samples[group[0]])):
            changes = [Change(spot, [hook_call(ADJUST, [spot.node], spot.node)]) for spot in group]
            yield from (Edit(changes, adjust) for adjust in adjusts)


def _form(node: Any) -> Any:
    """The same for two expressions that are written alike."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.AST):
        return type(node), *[_form(getattr(node, field, None)) for field in node._fields]
    return tuple(map(_form, node)) if isinstance(node, list) else node


def _takes_one(function: Any) -> bool:
    code = code_of(function)
    return bool(code and code.co_argcount - len(getattr(function, "__defaults__", None) or ()) == 1)
