"""Edits to a program's text: taking something out, or writing it in another way."""

import ast
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from grader.common.mutations import Spot, but, called_name, names_in, renamed, replacements
from grader.sandbox.search.idioms import from_the_end, inlined, other_readings
from grader.sandbox.search.program import TICK, Change, Program, Rewrite, hook_call
from grader.sandbox.search.statements import handing_on, moves

_FAMILIES = [
    family.split()
    for family in (
        "sum mean max",
        "mean median",
        "log log2 log10 log1p",
        "exp expm1 exp2",
        "round floor ceil",
        "abs square sign",
        "zeros empty",
        "zeros_like empty_like",
        "random uniform",
        "uniform normal",
        "dot multiply outer",
        "hstack vstack column_stack",
        "append extend",
        "sort argsort unique",
        "sorted reversed",
        "max maximum",
        "min minimum",
        "cumsum diff",
        "array_split split",
        "permutation arange",
    )
]
_REDUCTIONS = set(
    "sum mean max min amax amin prod std var argmax argmin cumsum any all norm nansum sort".split()
)
_MAKERS = set("zeros ones empty full zeros_like ones_like empty_like full_like array asarray".split())
_MODULES = {"np", "numpy", "math", "linalg"}
_NUMBERS = [0, 1, -1, 2, 0.5]
_CONSTANTS = [math.pi, 2 * math.pi, math.e, math.sqrt(2), math.log(2), math.sqrt(2 / math.pi)]


def _name(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _is_method(node: ast.Call) -> bool:
    if not isinstance(node.func, ast.Attribute):
        return False
    owner = node.func.value
    return (getattr(owner, "id", None) or getattr(owner, "attr", None)) not in _MODULES


def _is_number(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and type(node.value) in (int, float)


def _parts(node: ast.AST) -> Iterator[list[Any]]:
    """What is left of a node when something that should not be there is taken out."""
    match node:
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            yield from ([left], [right])
        case ast.BoolOp(operator, values):
            for value in values:
                others = [other for other in values if other is not value]
                yield [ast.BoolOp(operator, others) if len(others) > 1 else others[0]]
        case ast.Subscript(ast.Attribute(_, "r_" | "c_")):
            pass  # NumPy would take `np.r_` for a sequence without end
        case ast.UnaryOp(_, inner) | ast.Attribute(inner, "T") | ast.Subscript(inner, _, ast.Load()):
            yield [inner]
        case ast.Call(function, arguments, keywords):
            if _is_method(node):
                yield [function.value]  # type: ignore[attr-defined]
            match function:
                case ast.Attribute(ast.Call(ast.Name(), [converted])):  # as in `dict(pairs).items()`
                    yield [converted]
            yield from ([argument] for argument in arguments[:3] if not isinstance(argument, ast.Constant))
            for keyword in keywords:
                yield [but(node, keywords=[other for other in keywords if other is not keyword])]
            if len(arguments) > 1:
                yield [but(node, args=arguments[:-1])]
        case ast.Subscript(_, _, ast.Store()):
            yield [but(node, slice=ast.Constant(...))]
        case ast.Slice():
            yield from ([but(node, **{end: None})] for end in node._fields if getattr(node, end))
        case ast.ListComp(_, [loop]) | ast.GeneratorExp(_, [loop]) if loop.ifs:
            yield [but(node, generators=[but(loop, ifs=[])])]
        case ast.Constant(float(value)) if 0 < abs(value) < 0.02:
            yield [ast.Constant(0.0)]
        case ast.If(_, body, otherwise):
            yield from (otherwise or [ast.Pass()], body)
        case ast.Try(body) | ast.With(_, body) | ast.While(_, body):
            yield from (body, [ast.Pass()])
        case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.For() | ast.Break() | ast.Continue():
            yield [ast.Pass()]
        case ast.Assert() | ast.Raise():
            yield [ast.Pass()]


def _other_numbers(value: float) -> list[float]:
    others: list[float] = [*_NUMBERS, 2 * value]
    if isinstance(value, float):
        others += [value / 2, 10 * value, value / 10]
        others += [constant for constant in _CONSTANTS if math.isclose(value, constant, rel_tol=0.01)]
    if value > 1:
        others.append(math.sqrt(value))
    if not value or abs(value) >= 10:
        others += [math.inf, -math.inf]
    return [other for other in dict.fromkeys(others) if other != value]


def _with_keyword(node: ast.Call, name: str, value: ast.expr) -> ast.Call:
    others = [keyword for keyword in node.keywords if keyword.arg != name]
    return but(node, keywords=[*others, ast.keyword(name, value)])


def _other_calls(node: ast.Call, functions: list[str]) -> Iterator[ast.expr]:
    name, given = called_name(node), {keyword.arg for keyword in node.keywords}
    yield from renamed(node, _FAMILIES)
    if isinstance(node.func, ast.Name):
        yield from renamed(node, [functions])
    if name in _REDUCTIONS and isinstance(node.func, ast.Attribute):
        kept = _with_keyword(node, "keepdims", ast.Constant(True))
        has_axis = "axis" in given or len(node.args) > (0 if _is_method(node) else 1)
        if "keepdims" not in given:
            yield kept
        if not has_axis:
            yield from (
                _with_keyword(call, "axis", ast.Constant(axis)) for call in (node, kept) for axis in (0, -1)
            )
    if name in _MAKERS:
        yield _with_keyword(node, "dtype", _name("float"))
    if name in ("isclose", "allclose") and len(node.args) == 2:
        yield ast.Compare(node.args[0], [ast.Eq()], [node.args[1]])
    if name in ("clip", "minimum", "maximum", "min", "max"):
        for limit in filter(_is_number, node.args):
            for endless in map(ast.Constant, (math.inf, -math.inf)):
                yield but(node, args=[endless if argument is limit else argument for argument in node.args])
    if name == "choice":
        yield _with_keyword(node, "replace", ast.Constant(False))
    if name == "range" and len(node.args) == 1:
        yield but(node, args=[ast.Constant(1), *node.args])


def _others(node: ast.AST, functions: list[str]) -> Iterator[ast.AST]:
    """Other ways to write a node, besides those of `replacements`."""
    match node:
        case ast.Constant(value) if _is_number(node):
            yield from map(ast.Constant, _other_numbers(value))  # type: ignore[arg-type]
        case ast.Constant("F"):
            yield ast.Constant("C")
        case ast.Call():
            yield from _other_calls(node, functions)
        case ast.Attribute(_, "size", ast.Load()):
            yield ast.Call(_name("len"), [node.value], [])
        case ast.BinOp(left, operator, right):
            if isinstance(operator, ast.Mult):
                yield from (but(node, op=other) for other in (ast.MatMult(), ast.Sub()))
                if isinstance(right, ast.Constant):
                    yield but(node, op=ast.Pow())
            if isinstance(operator, ast.MatMult) and isinstance(right, ast.Attribute) and right.attr == "T":
                yield ast.BinOp(left, ast.Mult(), right.value)
                yield ast.Call(ast.Attribute(_name("np"), "outer", ast.Load()), [left, right.value], [])
            if isinstance(operator, ast.BitXor):
                yield but(node, op=ast.Pow())
            if isinstance(left, ast.BinOp):  # brackets in the wrong place
                yield but(left, right=ast.BinOp(left.right, operator, right))
            if isinstance(right, ast.BinOp):
                yield but(right, left=ast.BinOp(left, operator, right.left))
            if isinstance(left, ast.Call) and len(left.args) == 1:
                yield but(left, args=[ast.BinOp(left.args[0], operator, right)])
        case ast.Compare(_, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()]):
            yield from (but(node, ops=[other]) for other in (ast.Eq(), ast.NotEq()))
            yield ast.UnaryOp(ast.Not(), node)
        case ast.Compare(_, [ast.Eq()]):
            yield from (but(node, ops=[other]) for other in (ast.GtE(), ast.LtE()))
        case ast.Slice(lower, upper, None):
            yield but(node, lower=upper, upper=lower)
        case ast.Subscript(array, ast.Constant(), ast.Load()):
            yield ast.Call(ast.Attribute(array, "sum", ast.Load()), [ast.Constant(0)], [])
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            yield from (ast.AugAssign(target, operator, value) for operator in (ast.Add(), ast.Mult()))
        case ast.AugAssign(ast.Name(name) as target, operator, value):
            yield ast.Assign([target], ast.BinOp(_name(name), operator, value))
        case ast.If(test, body, []):
            yield ast.While(test, [ast.Expr(hook_call(TICK, [], node)), *body], [])
        case ast.Break():
            yield ast.Continue()
        case ast.Continue():
            yield ast.Break()
    match node:
        case ast.Call(_, [ast.BinOp(left, operator, right)]):  # a bracket closed too late
            yield ast.BinOp(but(node, args=[left]), operator, right)
            yield ast.BinOp(left, operator, but(node, args=[right]))
        case ast.Call(_, [ast.Call(_, [inside]) as inner]):  # two functions in the wrong order
            yield but(inner, args=[but(node, args=[inside])])
        case ast.AugAssign(ast.Subscript(array, index), ast.Add(), value):  # lost where an index repeats
            add_at = ast.Attribute(ast.Attribute(_name("np"), "add", ast.Load()), "at", ast.Load())
            yield ast.Expr(ast.Call(add_at, [array, index, value], []))


def _with_repeats(rewrites: list[Rewrite]) -> list[Rewrite]:
    """Adds each change made in all the places where it can be, or in two of three, for a repeated slip."""
    groups = defaultdict(list)
    for (change,) in rewrites:
        groups[_kind_of(change)].append(change)
    groups.pop(None, None)
    repeats = [group for group in groups.values() if 1 < len(group) <= 4]
    pairs = [list(pair) for group in repeats if len(group) == 3 for pair in combinations(group, 2)]
    return [*rewrites, *repeats, *pairs]


def _kind_of(change: Change) -> tuple[Any, ...] | None:
    """The same for two changes that mend the same slip."""
    (parent, _, old), (new, *_) = change
    if isinstance(old, ast.Constant) and isinstance(new, ast.Constant):
        return getattr(parent, "arg", type(parent)), old.value, new.value
    if isinstance(old, ast.Compare) and isinstance(new, ast.Compare):
        return ast.dump(old), *map(type, new.ops)
    if isinstance(old, ast.Call) and isinstance(new, ast.Call) and new.args is old.args:
        added = [ast.dump(keyword) for keyword in new.keywords if keyword not in old.keywords]
        if added:
            return tuple(added)
        return (called_name(old), called_name(new)) if new.func is not old.func else None
    if isinstance(old, ast.BinOp) and new is old.left and isinstance(old.right, ast.Constant | ast.Name):
        return type(old.op), ast.dump(old.right)
    if isinstance(old, ast.Call) and old.args and new is old.args[0]:
        return (called_name(old),)
    if (
        isinstance(old, ast.BinOp)
        and isinstance(new, ast.BinOp)
        and new.left is old.left
        and new.right is old.right
    ):
        return type(old.op), type(new.op)
    return None


def removals(spots: list[Spot]) -> list[Rewrite]:
    return _with_repeats(
        [
            [Change(spot, nodes)]
            for spot in spots
            if not isinstance(spot.node, ast.Name)
            for nodes in _parts(spot.node)
        ]
    )


def substitutions(program: Program, spots: list[Spot]) -> list[Rewrite]:
    found: list[Rewrite] = []
    for spot in spots:
        node = spot.node
        if isinstance(node, ast.Name):
            continue
        removed = [nodes[0] for nodes in _parts(node)]
        if isinstance(node, ast.Subscript):
            removed.append(node.value)
        for other in [*replacements(node, {}), *_others(node, program.graded), *other_readings(node)]:
            if other not in removed and not isinstance(other, ast.Pass):
                found.append([Change(spot, [other])])
        if isinstance(node, ast.Slice) and spot.field == "slice":
            found += [[Change(spot, [_name(name)])] for name in _loop_variables(spots)]
    found = [*_with_repeats(found), *handing_on(spots), *from_the_end(spots), *inlined(spots)]
    for spot in spots:
        if isinstance(spot.node, ast.stmt):
            found += moves(spot)
    return found


def added_arguments(program: Program, spots: list[Spot], names: set[str]) -> list[Rewrite]:
    """One of these variables passed on, as a last argument, to another of the notebook's exercises."""
    found = []
    for spot in spots:
        call = spot.node
        if isinstance(call, ast.Call) and called_name(call) in program.graded:
            found += [[Change(spot, [but(call, args=[*call.args, _name(name)])])] for name in sorted(names)]
    return found


def _loop_variables(spots: list[Spot]) -> list[str]:
    targets = [spot.node for spot in spots if isinstance(spot.parent, ast.For) and spot.field == "target"]
    return [name.id for target in targets for name in names_in(target)]
