"""Expressions as trees of bounded size, and their exact values."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from grader.judge.reading import Unreadable

MAX_NODES = 600
MAX_BITS = 4096
TOO_LARGE = "The expression is too large to check. Write it more simply."
BY_ZERO = "The expression divides by zero."


class Node(NamedTuple):
    """`a - b` is held as `a + (-1) b`, and `a / b` as `a b^-1`. Brackets survive as nesting."""

    kind: str  # number, symbol, sum, product, power or call
    name: str = ""  # of a symbol or a function
    number: Fraction | int = 0  # a number's value, or a power's exponent
    parts: tuple["Node", ...] = ()
    size: int = 1

    def with_parts(self, parts: Iterable["Node"]) -> "Node":
        """Every branch is built here, so no rewriting can make a tree grow without limit."""
        parts = tuple(parts)
        size = 1 + sum(part.size for part in parts)
        if size > MAX_NODES:
            raise Unreadable(TOO_LARGE)
        return Node(self.kind, self.name, self.number, parts, size)

    def map(self, change: Callable[["Node"], "Node"]) -> "Node":
        return self.with_parts(map(change, self.parts)) if self.parts else self

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def symbols(self) -> set[str]:
        return {node.name for node in self.walk() if node.kind == "symbol"}

    def flat(self, kind: str) -> list["Node"]:
        """The terms of a sum or the factors of a product, whatever brackets group them."""
        return [leaf for part in self.parts for leaf in part.flat(kind)] if self.kind == kind else [self]


def constant(value: Fraction | int) -> Node:
    return Node("number", number=value)


def _join(kind: str, parts: list[Node], empty: int) -> Node:
    if len(parts) > 1:
        return Node(kind).with_parts(parts)
    return parts[0] if parts else constant(empty)


def add(terms: Iterable[Node]) -> Node:
    return _join("sum", list(terms), 0)


def multiply(factors: Iterable[Node]) -> Node:
    return _join("product", list(factors), 1)


def power(base: Node, exponent: int) -> Node:
    return Node("power", number=exponent).with_parts([base])


def exact(node: Node, values: Mapping[str, Fraction]) -> Fraction:
    """The value of plain arithmetic, given the value of each symbol."""
    parts = [exact(part, values) for part in node.parts]
    if node.kind == "number":
        result = node.number
    elif node.kind == "symbol" and node.name in values:
        result = values[node.name]
    elif node.kind == "sum":
        result = sum(parts)
    elif node.kind == "product":
        result = math.prod(parts)
    elif node.kind == "power":
        if not parts[0] and node.number < 0:
            raise Unreadable(BY_ZERO)
        result = parts[0] ** int(node.number)
    else:
        raise Unreadable(f"A number is needed in place of {node.name}.")
    if max(result.numerator.bit_length(), result.denominator.bit_length()) > MAX_BITS:
        raise Unreadable(TOO_LARGE)
    return Fraction(result)
