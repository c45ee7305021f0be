"""The order of the graph, the backward sweep, and the finite difference that checks it."""

from collections.abc import Callable
from typing import Any

import numpy as np

from checks.shared.rounding import SUMS
from grader.judge import Code, Draw, Function, cases, describe, examples, exercise, require
from helper.tensor import Tensor
from solutions import autodiff
from solutions.autodiff import Arrays, Formula

# topological_order


def graph(output: str, **parents: str) -> tuple[str, Code]:
    """Nodes are letters: `d="bc"` says that d is computed from b and c."""
    listed = {node: tuple(letters) for node, letters in parents.items()}
    return output, Code(f"{listed}.get")


TREES = [
    graph("a", a=""),
    graph("a", a="b", b="c", c=""),
    graph("e", a="", b="", c="ab", d="", e="dc"),
    graph("c", a="", b="", c="a", d="cb"),  # b and d have no part in the output
    (100, Code("lambda n: (n - 1,) if n else ()")),
]
SHARED = [
    graph("b", a="", b="aa"),
    graph("d", a="", b="a", c="a", d="bc"),
    graph("c", a="", b="a", c="ab"),  # a is reached by a short path first
    graph("c", a="", b="a", c="ba"),  # and here by a long path first
    graph("a", e="", d="e", c="d", b="c", a="dbd"),
    graph("f", a="", b="a", c="b", d="b", e="d", f="cea"),
    graph("e", a="", b="", c="", d="abc", e="bd"),
]


@cases(count=12, always=SHARED)
def shared_nodes(draw: Draw) -> tuple:
    nodes = draw.rng.permutation(list("abcdefgh")[: draw.integer(3, 4 if draw.small else 8)]).tolist()
    parents = {node: "".join(draw.rng.choice(nodes[:i], 2)) for i, node in enumerate(nodes) if i}
    return graph(nodes[-1], **{nodes[0]: ""}, **parents)


def parents_in(written: Code) -> Callable[[Any], tuple]:
    return eval(written.source)  # written above, never by a student


def is_in_order(f: Function, output: Any, written: Code) -> None:
    order, parents_of = f(output, written), parents_in(written)
    require(isinstance(order, list), f"Your result is {describe(order)}, and should be a list of nodes.")
    needed = autodiff.topological_order(output, parents_of)
    yours = f"yours     {order[:20]}{' ...' if len(order) > 20 else ''}\n"
    for node in order:
        require(node in needed, f"{yours}The output is not computed from {node!r}.")
    for node in needed:
        require(order.count(node) == 1, f"{yours}{node!r} is in it {order.count(node)} times, not once.")
    for node in needed:
        for parent in parents_of(node):
            require(
                order.index(parent) < order.index(node), f"{yours}{node!r} is before its parent {parent!r}."
            )


topological_order = exercise(autodiff.topological_order, same_form=False)
topological_order.holds("graphs in which nothing is shared", examples(*TREES), points=1)(is_in_order)
topological_order.holds("graphs with shared nodes", shared_nodes, points=2)(is_in_order)


@topological_order.symptom(
    "Your list starts at the output.", hint="Every node should come after its parents."
)
def output_first(f: Function) -> bool:
    return all(f(output, parents)[0] == output for output, parents in TREES + SHARED)


@topological_order.symptom(
    "You list a shared node once for each time that it is reached.",
    hint="How can you tell that you have been at a node before?",
)
def repeats(f: Function) -> bool:
    def has_repeats(order: list) -> bool:
        return len(set(order)) < len(order)

    return all(has_repeats(f(*case)) for case in SHARED) and not has_repeats(f(*TREES[2]))


# value_and_gradients

VECTOR, OTHER = np.array([1.0, -2.0, 0.5]), np.array([3.0, 0.25, -1.0])
MATRIX = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])

USED_ONCE = [
    (Code("lambda a: a.sum()"), [VECTOR]),
    (Code("lambda a, b: (a * b).sum()"), [VECTOR, OTHER]),
    (Code("lambda a, b: (2 - b / a).sum()"), [VECTOR, MATRIX]),
    (Code("lambda X, W, b: (X @ W.T + b).exp().sum(axis=1).log().sum()"), [MATRIX, MATRIX / 2, OTHER[:2]]),
    (Code("lambda a, b: a / b"), [np.array(3.0), np.array(2.0)]),
    (Code("lambda a: (a * 1e6).sum()"), [VECTOR]),
    (Code("lambda a: (a / 2).sum()"), [np.array([1, 2])]),
    (Code("lambda a, b: (a.exp() * b).sum()"), [VECTOR, np.array([1.0, -1.0, 0.0])]),  # a gradient sums to 0
]
USED_AGAIN = [
    (Code("lambda a: (a * a).sum()"), [VECTOR]),
    (Code("lambda a: (a + a.exp()).sum()"), [VECTOR]),
    (Code("lambda a, b: (a + b + a).sum()"), [VECTOR, OTHER]),
    (Code("lambda a, b: (a * b + (a + b)).sum()"), [VECTOR, OTHER]),
    (Code("lambda a, b: ((a + b) * 3 + a * b).sum()"), [VECTOR, OTHER]),
    (Code("lambda a: ((s := a * 2) * s.exp().exp()).sum()"), [VECTOR / 4]),
    (Code("lambda a: ((s := a * 2).exp().exp() * s).sum()"), [VECTOR / 4]),
    (Code("lambda A: ((E := A.exp()) / E.sum(axis=1, keepdims=True) * A).sum()"), [MATRIX]),
    (Code("lambda A, b: ((H := A + b) @ H.T @ H * b).sum()"), [MATRIX, VECTOR]),
    (Code("lambda a, b: (a * a * b).sum()"), [VECTOR, VECTOR]),  # equal values, but two leaves
]
UNUSED = [
    (Code("lambda a, b: b.sum()"), [MATRIX, VECTOR]),
    (Code("lambda a, b: (a * b.value).sum()"), [VECTOR, OTHER]),
    (Code("lambda a, b: a"), [np.array(2.0), VECTOR]),
]

value_and_gradients = exercise(autodiff.value_and_gradients)
value_and_gradients.matches("every value is used once", examples(*USED_ONCE), points=2, **SUMS)
value_and_gradients.matches("values that are used again", examples(*USED_AGAIN), points=2.5, **SUMS)
value_and_gradients.matches("arrays that are not used", examples(*UNUSED), points=0.5, **SUMS)


def sweep(f: Formula, arrays: Arrays, combine: Callable[[Any, Any], Any]) -> tuple:
    """The backward sweep, with `combine(old, new)` for a node that is handed a second gradient."""
    leaves = [Tensor(A) for A in arrays]
    output = f(*leaves)
    gradients = {output: np.ones(())}
    for node in reversed(autodiff.topological_order(output, lambda node: node.parents)):
        for parent, share in zip(node.parents, autodiff.parent_gradients(node, gradients[node]), strict=True):
            gradients[parent] = combine(gradients[parent], share) if parent in gradients else share
    return float(output.value), [gradients.get(leaf, 0 * leaf.value) for leaf in leaves]


ONE_SHARE = "A value that is used twice keeps only one of its gradients."
ADD_UP = "Each use of a value makes a contribution of its own. What does the chain rule do with them?"


@value_and_gradients.mistake(ONE_SHARE, hint=ADD_UP)
def last_share(f: Formula, arrays: Arrays) -> tuple:
    return sweep(f, arrays, lambda old, new: new)


@value_and_gradients.mistake(ONE_SHARE, hint=ADD_UP)
def first_share(f: Formula, arrays: Arrays) -> tuple:
    return sweep(f, arrays, lambda old, new: old)


def queued(f: Formula, arrays: Arrays, *, once: bool) -> tuple:
    """A sweep that takes nodes as it meets them: each `once`, or again whenever it meets them again."""
    leaves = [Tensor(A) for A in arrays]
    output = f(*leaves)
    gradients, queue = {output: np.ones(())}, [output]
    for node in queue:
        for parent, share in zip(node.parents, autodiff.parent_gradients(node, gradients[node]), strict=True):
            if not once or parent not in gradients:
                queue.append(parent)
            gradients[parent] = gradients.get(parent, 0) + share
    return float(output.value), [gradients.get(leaf, 0 * leaf.value) for leaf in leaves]


@value_and_gradients.mistake(
    "A shared value passes its gradient on before all of its uses have added to it.",
    hint="Which of your functions gives an order in which that cannot happen?",
)
def too_soon(f: Formula, arrays: Arrays) -> tuple:
    return queued(f, arrays, once=True)


@value_and_gradients.mistake(
    "A shared value passes its running total on more than once.",
    hint="Each node should take one turn, after all of its uses have taken theirs.",
)
def too_often(f: Formula, arrays: Arrays) -> tuple:
    return queued(f, arrays, once=False)


@value_and_gradients.mistake(
    "You do not handle an array that the result does not depend on.",
    hint="The sweep never reaches its leaf. What is its gradient, and in which shape?",
)
def unreached_leaf(f: Formula, arrays: Arrays) -> tuple:
    value, gradients = autodiff.value_and_gradients(f, arrays)
    if not all(np.any(gradient) for gradient in gradients):
        raise KeyError("a leaf without a gradient")
    return value, gradients


# directional_difference

CUBIC = Code("lambda a, B: (B * a * a).sum()")
STEPS = [
    (Code("lambda a: (a * a * a).sum()"), [VECTOR], [OTHER], 0.5),
    (CUBIC, [VECTOR, MATRIX], [OTHER, MATRIX[::-1]], 0.25),
    (CUBIC, [VECTOR, MATRIX], [OTHER, MATRIX[::-1]]),
    (
        Code("lambda a, b, c: (a * b / c).sum()"),
        [VECTOR, OTHER, np.array(4.0)],
        [OTHER, VECTOR, np.array(1.0)],
        1.0,
    ),
    (Code("lambda a: (a * a).sum()"), [np.array([1, 2])], [np.array([1, -3])]),
    (Code("lambda a: (a * 1e4).exp().sum()"), [np.zeros(1)], [np.ones(1)]),  # shows the default step
]

directional_difference = exercise(autodiff.directional_difference)
directional_difference.matches("matches the central difference", examples(*STEPS), points=1.5)


@directional_difference.mistake("You take a one-sided difference.", hint="Step both ways from x.")
def one_sided(f: Formula, arrays: Arrays, directions: Arrays, h: float = 1e-5) -> float:
    halfway = [A + h / 2 * V for A, V in zip(arrays, directions, strict=True)]
    return autodiff.directional_difference(f, halfway, directions, h / 2)


@directional_difference.mistake(
    "You move one array at a time.", hint="The direction moves them all at once, so f is called only twice."
)
def one_at_a_time(f: Formula, arrays: Arrays, directions: Arrays, h: float = 1e-5) -> float:
    total = 0.0
    for moved in range(len(arrays)):
        alone = [V if i == moved else 0 * V for i, V in enumerate(directions)]
        total += autodiff.directional_difference(f, arrays, alone, h)
    return total
