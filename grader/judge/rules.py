"""The rules that a step of a derivation can name. Each works in either direction, any number of times."""

import itertools
import math
from collections.abc import Iterable

from grader.judge.equality import alike, fingerprint, tidy
from grader.judge.expressions import MAX_NODES, TOO_LARGE, Node, add, multiply
from grader.judge.parsing import Notation, names_in
from grader.judge.reading import Unreadable


class Rule:
    """Subclasses give `applied`. A step is good if its two lines are alike once the rule is applied."""

    def applied(self, node: Node, notation: Notation) -> Node:
        """`node` with the rule applied wherever it can be."""
        return node

    def allows(self, before: Node, after: Node, notation: Notation) -> bool:
        used = not alike(before, after, notation.matrices)
        return used and alike(
            self.applied(before, notation), self.applied(after, notation), notation.matrices
        )


class Facts(Rule):
    def __init__(self, equations: Iterable[str]) -> None:
        self._equations = list(equations)
        self._tables: dict[Notation, dict[Node, Node]] = {}

    def _table(self, notation: Notation) -> dict[Node, Node]:
        if notation not in self._tables:
            table = {}
            for equation in self._equations:
                left, right = parse_equation(equation, notation)
                if left.kind not in ("symbol", "call"):
                    raise ValueError(f"the left of {equation!r} must be one symbol or one function's value")
                table[tidy(left, notation.matrices)] = right
            if len(table) < len(self._equations):
                raise ValueError(f"two of {self._equations} have the same left side; make them two rules")
            self._tables[notation] = table
        return self._tables[notation]

    def applied(self, node: Node, notation: Notation) -> Node:
        table = self._table(notation)

        def replace(node: Node, depth: int) -> Node:
            if depth > len(table):
                raise ValueError(f"the facts {self._equations} go round in a circle")
            if node.kind in ("symbol", "call") and (key := tidy(node, notation.matrices)) in table:
                return replace(table[key], depth + 1)
            changed = node.map(lambda part: replace(part, depth))
            return replace(changed, depth) if node.kind == "call" and changed != node else changed

        return replace(node, 0)


def parse_equation(equation: str, notation: Notation) -> tuple[Node, Node]:
    if equation.count("=") != 1:
        raise ValueError(f"{equation!r} must be an equation, with one =")
    left, right = map(notation.parse, equation.split("="))
    return left, right


def facts(*equations: str) -> Rule:
    """Replace one side of an equation, such as `"h = W x + b"` or `"E[m] = 1 - p"`, by the other."""
    return Facts(equations)


class Distributivity(Rule):
    def applied(self, node: Node, notation: Notation) -> Node:
        node = node.map(lambda part: self.applied(part, notation))
        if node.kind != "product":
            return node
        terms = [factor.flat("sum") for factor in node.parts]
        if math.prod(map(len, terms)) * len(terms) > MAX_NODES:
            raise Unreadable(TOO_LARGE)
        return add(map(multiply, itertools.product(*terms)))


def distributivity() -> Rule:
    """`A (B + C) = A B + A C` and `(A + B) C = A C + B C`: multiplying out, or taking out a factor."""
    return Distributivity()


def _sorted_sums(node: Node) -> Node:
    node = node.map(_sorted_sums)
    return node.with_parts(sorted(node.parts)) if node.kind == "sum" else node


class Associativity(Rule):
    def allows(self, before: Node, after: Node, notation: Notation) -> bool:
        used = _sorted_sums(before) != _sorted_sums(after)
        return used and tidy(before, notation.matrices) == tidy(after, notation.matrices)


def associativity() -> Rule:
    """`A (B C) = (A B) C` and `A + (B + C) = (A + B) + C`: moving, adding or dropping brackets."""
    return Associativity()


class Commutativity(Rule):
    def allows(self, before: Node, after: Node, notation: Notation) -> bool:
        old, new = ([node for node in line.walk() if not node.parts] for line in (before, after))
        return old != new and alike(before, after, notation.matrices)


def commutativity() -> Rule:
    """`A + B = B + A`, and `s t = t s` for scalars. Matrices keep their order in a product."""
    return Commutativity()


class Algebra(Rule):
    def allows(self, before: Node, after: Node, notation: Notation) -> bool:
        return fingerprint(before, notation.matrices) == fingerprint(after, notation.matrices)


def algebra() -> Rule:
    """Whatever holds for all values of the symbols, such as cancelling. It uses no fact."""
    return Algebra()


class Linearity(Rule):
    def __init__(self, function: str, varying: Iterable[str]) -> None:
        self._function, self._varying = function, frozenset(varying)

    def applied(self, node: Node, notation: Notation) -> Node:
        node = node.map(lambda part: self.applied(part, notation))
        if node.kind == "call" and node.name == self._function:
            return self._of(node, tidy(node.parts[0], notation.matrices), notation)
        return node

    def _varies(self, node: Node) -> bool:
        if node.kind == "symbol":
            return node.name in self._varying
        return node.name != self._function and any(map(self._varies, node.parts))

    def _of(self, call: Node, inside: Node, notation: Notation) -> Node:
        if not self._varies(inside):
            return inside
        if inside.kind == "sum":
            return add(self._of(call, term, notation) for term in inside.parts)
        factors = inside.flat("product")
        fixed = [f for f in factors if not self._varies(f) and notation.matrices.isdisjoint(f.symbols())]
        if not fixed:
            return call.with_parts([inside])
        return multiply([*fixed, self._of(call, multiply(f for f in factors if f not in fixed), notation)])


def linearity(function: str, *, varying: str | Iterable[str]) -> Rule:
    """`E[a X + Y + c] = a E[X] + E[Y] + c` for the `function` E. `varying` names every random symbol."""
    return Linearity(function, names_in(varying))
