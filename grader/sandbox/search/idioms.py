"""Edits for code that Python or NumPy does not read as a student may expect."""

import ast
from collections.abc import Iterator
from typing import Any

from grader.common.mutations import Spot, but, called_name, names_in
from grader.sandbox.search.program import Change, Rewrite


def _written(template: str, **parts: ast.expr) -> Any:
    """The expression `template`, with these parts in place of its names."""

    def filled(node: Any) -> Any:
        if isinstance(node, list):
            return [filled(item) for item in node]
        if isinstance(node, ast.Name) and node.id in parts:
            return parts[node.id]
        if isinstance(node, ast.AST):
            return type(node)(**{field: filled(value) for field, value in ast.iter_fields(node)})
        return node

    return filled(ast.parse(template, mode="eval").body)


def _of_brackets(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.UnaryOp(ast.USub(), ast.BinOp(base, ast.Pow(), power)):
            yield _written("(-base) ** power", base=base, power=power)
        case ast.BinOp(ast.Call(_, [values]) as call, ast.Pow(), power) if called_name(call) == "sum":
            yield but(call, args=[_written("np.power(values, power)", values=values, power=power)])
        case ast.BinOp(ast.BinOp(ast.BinOp(_, ast.Add() | ast.Sub(), last) as total) as scaled):
            yield but(total, right=but(node, left=but(scaled, left=last)))  # two factors, of one term only
        case ast.Call(_, [ast.BinOp(left, ast.Add() | ast.Sub(), right) as total]):
            yield but(total, left=but(node, args=[left]), right=but(node, args=[right]))
            if isinstance(left, ast.BinOp):  # the first of three terms belongs outside
                yield but(left, right=but(node, args=[but(total, left=left.right)]))


def _of_pairings(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.BinOp(
            ast.BinOp(_, ast.Mult()) as left, ast.Add() | ast.Sub(), ast.BinOp(_, ast.Mult()) as right
        ):
            yield but(node, left=but(left, right=right.right), right=but(right, right=left.right))


def _of_collections(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.Call(ast.Attribute(ast.DictComp(_, item, loops), "values")) | ast.SetComp(item, loops):
            yield ast.ListComp(item, loops)  # equal keys are merged
        case ast.ListComp(item, [loop]) if loop.ifs:
            yield ast.GeneratorExp(item, [loop])  # a list is filtered before any of it is used
        case ast.Call(
            ast.Name("min" | "max" | "sorted"), [ast.Call() | ast.ListComp() | ast.GeneratorExp()], []
        ):
            first_item = ast.keyword("key", _written("lambda pair: pair[0]"))
            yield but(node, keywords=[first_item])  # a tie is broken by a tuple's later items


def _of_arrays(node: ast.AST) -> Iterator[ast.expr]:
    match node:
        case ast.Call(ast.Attribute(array, "ravel" | "flatten"), []):
            yield _written("array.flat", array=array)  # these may give a copy
        case ast.Subscript(
            array, ast.Tuple([ast.Slice(None, None, None), ast.Name() as columns]), ast.Load()
        ):
            yield _written("array[np.arange(len(columns)), columns]", array=array, columns=columns)
        case ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [array])]):
            yield _written("np.ndindex(array.shape)", array=array)  # `len` counts only the first axis
        case ast.BinOp(left, ast.MatMult(), ast.Attribute(right, "T")):
            yield _written("(left * right).sum(-1)", left=left, right=right)  # each row with its own only


def other_readings(node: ast.AST) -> Iterator[ast.expr]:
    """What a student may have meant by an expression."""
    yield from _of_brackets(node)
    yield from _of_pairings(node)
    yield from _of_collections(node)
    yield from _of_arrays(node)


def from_the_end(spots: list[Spot]) -> list[Rewrite]:
    """A line's slices with `len(x) - n` for each `-n`, which is not the end when `n` is 0."""
    by_line: dict[int, Rewrite] = {}
    for spot in spots:
        match spot.node:
            case ast.Subscript(sequence, ast.Slice() as ends):
                for field in ("lower", "upper"):
                    end = getattr(ends, field)
                    if isinstance(end, ast.UnaryOp) and names_in(end):
                        counted = _written("len(sequence) + end", sequence=sequence, end=end)
                        by_line.setdefault(end.lineno, []).append(Change(Spot(ends, field, end), [counted]))
    return list(by_line.values())


def inlined(spots: list[Spot]) -> Iterator[Rewrite]:
    """A variable's definition in its place, where the variable holds a copy or is computed only once."""
    definitions: dict[str, ast.expr] = {}
    for spot in spots:
        match spot.node:
            case ast.Assign([ast.Name(name)], value):
                definitions[name] = value
            case ast.AugAssign(ast.Name(name)) if isinstance(definitions.get(name), ast.Subscript):
                yield [Change(spot, [but(spot.node, target=but(definitions[name], ctx=ast.Store()))])]
            case ast.Name(name) if spot.field == "elt" and name in definitions:
                yield [Change(spot, [definitions[name]])]


def other_divisors(spots: list[Spot]) -> Iterator[Rewrite]:
    """A sum over 2, or over the length of a parameter, in place of a mean."""
    functions = [spot.node for spot in spots if isinstance(spot.node, ast.FunctionDef)]
    parameters = dict.fromkeys(each.arg for function in functions for each in function.args.args)
    for spot in spots:
        match spot.node:
            case ast.Call(ast.Attribute(_, "mean") as mean):
                total = but(spot.node, func=but(mean, attr="sum"))
                for divisor in ("2", *(f"len({name})" for name in parameters)):
                    yield [Change(spot, [ast.BinOp(total, ast.Div(), _written(divisor))])]
