"""Affine layers collapse into one: the proof, the code, and where ReLU breaks it."""

from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from checks.composition_questions import (  # noqa: F401
    collapse_induction,
    collapse_proof,
    collapsed_parameters,
    collapsed_shape,
    narrow_layer_facts,
    narrow_stack_parameters,
    shortcut_proof,
    still_collapses,
    three_layer_bias,
    three_layer_weight,
    what_depth_adds,
)
from grader.judge import Draw, Function, Wrong, cases, exercise, expect, question, require
from grader.judge.compare import as_array, show
from solutions import composition
from solutions.composition import Layer

ROUNDING = {"rtol": 1e-5, "atol": 1e-4}  # enough for a deep stack in single precision


def draw_layers(draw: Draw, depth: int) -> list[Layer]:
    widths, scale = draw.sizes(depth + 1), 1 if draw.small else 0.5
    return [
        (draw.array(n_out, n_in, nonzero=True, scale=scale), draw.array(n_out, nonzero=True))
        for n_in, n_out in zip(widths, widths[1:], strict=False)
    ]


def fixed_layers(*widths: int, dtype: type = float) -> list[Layer]:
    rng = np.random.default_rng(widths)
    return [
        (rng.choice([-2, -1, 1, 3], (n_out, n_in)).astype(dtype), rng.choice([-1, 1, 2], n_out).astype(dtype))
        for n_in, n_out in zip(widths, widths[1:], strict=False)
    ]


STACKS = [
    fixed_layers(3, 2),
    fixed_layers(3, 3, 3),
    fixed_layers(2, 2, 2, 2),
    fixed_layers(3, 1, 4, 1),
    fixed_layers(2, 4, 3, 5, dtype=int),
    fixed_layers(2, 3, dtype=int) + [(W / 4, b / 4) for W, b in fixed_layers(3, 3, 3)],
    [(W / 2, b) for W, b in fixed_layers(3, 2, 4, 3, 2, 3, 4, 2, 3, 2, 4, 3, 2)],
]


@cases(
    count=16,
    always=[(np.arange(-3, 2 * W.shape[1] - 3).reshape(2, -1), [(W, b), *rest]) for (W, b), *rest in STACKS],
)
def batches(draw: Draw) -> tuple:
    layers = draw_layers(draw, draw.integer(1, 3 if draw.small else 5))
    return draw.array(draw.sizes(1)[0], layers[0][0].shape[1]), layers


linear_stack = exercise(composition.linear_stack)
linear_stack.matches("applies every layer in turn", batches, points=2, **ROUNDING)


@linear_stack.mistake("You apply ReLU between the layers.", hint="This stack has no activation at all.")
def relu_between(X: np.ndarray, layers: list[Layer]) -> np.ndarray:
    for W, b in layers[:-1]:
        X = np.maximum(X @ W.T + b, 0)
    return composition.linear_stack(X, layers[-1:])


@linear_stack.mistake("You use W without transposing it.", hint="W is (out, in), and examples are rows.")
def untransposed(X: np.ndarray, layers: list[Layer]) -> np.ndarray:
    return composition.linear_stack(X, [(W.T, b) for W, b in layers])


@linear_stack.mistake("You leave out the biases.", hint="Each layer is affine, not merely linear.")
def no_biases(X: np.ndarray, layers: list[Layer]) -> np.ndarray:
    return composition.linear_stack(X, [(W, 0 * b) for W, b in layers])


@linear_stack.mistake("You feed X to every layer.", hint="What should the second layer take as its input?")
def input_reused(X: np.ndarray, layers: list[Layer]) -> np.ndarray:
    return [X @ W.T + b for W, b in layers][-1]


@linear_stack.mistake("You stop after the first layer.", hint="Is your `return` inside the loop?")
def first_layer_only(X: np.ndarray, layers: list[Layer]) -> np.ndarray:
    return composition.linear_stack(X, layers[:1])


@cases(count=16, always=[(layers,) for layers in STACKS])
def stacks(draw: Draw) -> tuple:
    return (draw_layers(draw, draw.integer(1, 3 if draw.small else 5)),)


@cases(count=8, always=[(fixed_layers(3, 3, 3),), (fixed_layers(2, 4, 3),)])
def pairs(draw: Draw) -> tuple:
    return (draw_layers(draw, 2),)


collapse = exercise(composition.collapse)
collapse.matches("equals the stack at any depth", stacks, points=2, **ROUNDING)
collapse.matches("equals a stack of two", pairs, points=1, **ROUNDING)


@collapse.holds("W is right at any depth", stacks, points=1)
def weight_is_right(f: Function, layers: list[Layer]) -> None:
    expect(f.raw(layers)[0], composition.collapse(layers)[0], "The weight matrix is wrong.", **ROUNDING)


def folded(layers: list[Layer], bias: Any) -> Layer:
    """The right weights, with `bias(W so far, b so far, next W, next b)` as the rule for the bias."""
    return reduce(lambda done, layer: (layer[0] @ done[0], bias(*done, *layer)), layers)


ORDER = "In W2 (W1 x), which matrix meets x first, and on which side does it stand?"
THROUGH = "An early bias is part of the next layer's input. What does that layer do to it?"


@collapse.mistake("You multiply the weights in the wrong order.", hint=ORDER)
def weights_reversed(layers: list[Layer]) -> Layer:
    return reduce(np.matmul, [W for W, _ in layers]), composition.collapse(layers)[1]


@collapse.mistake("You merge the layers in the wrong order.", hint=ORDER)
def layers_reversed(layers: list[Layer]) -> Layer:
    return composition.collapse(layers[::-1])


@collapse.mistake("You multiply the weights element by element.", hint="`*` and `@` are different products.")
def elementwise(layers: list[Layer]) -> Layer:
    return reduce(np.multiply, [W for W, _ in layers]), composition.collapse(layers)[1]


@collapse.mistake("You return W transposed.", hint="The result is a layer like any other: (out, in).")
def transposed(layers: list[Layer]) -> Layer:
    W, b = composition.collapse(layers)
    return W.T, b


@collapse.mistake("You simply add the biases.", hint=THROUGH)
def biases_added(layers: list[Layer]) -> Layer:
    return folded(layers, lambda W, b, W_next, b_next: b + b_next)


@collapse.mistake("You keep only the last bias.", hint=THROUGH)
def last_bias(layers: list[Layer]) -> Layer:
    return folded(layers, lambda W, b, W_next, b_next: b_next)


@collapse.mistake("You keep only the first bias.", hint="What does the stack give for x = 0?")
def first_bias(layers: list[Layer]) -> Layer:
    return folded(layers, lambda W, b, W_next, b_next: W_next @ b)


@collapse.mistake(
    "You multiply the bias by the merged matrix.", hint="Which layers does a bias still have to pass through?"
)
def merged_matrix_on_bias(layers: list[Layer]) -> Layer:
    return folded(layers, lambda W, b, W_next, b_next: W_next @ W @ b + b_next)


@collapse.mistake(
    "You multiply the bias from the wrong side.", hint="`b @ W` is not `W @ b`. Check the shapes."
)
def bias_on_the_left(layers: list[Layer]) -> Layer:
    return folded(layers, lambda W, b, W_next, b_next: b @ W_next + b_next)


@collapse.mistake(
    "You apply the first layer twice.", hint="If you start from it, where should the loop begin?"
)
def first_layer_twice(layers: list[Layer]) -> Layer:
    return composition.collapse([layers[0], *layers])


@collapse.mistake("Your bias comes from the last two layers only.", hint=THROUGH)
def last_two_biases(layers: list[Layer]) -> Layer:
    return composition.collapse(layers)[0], composition.collapse(layers[-2:])[1]


TWO_ONLY = "You handle exactly two layers."
ANY_DEPTH = "Follow your induction: merge one more layer at a time, however many there are."


@collapse.mistake(TWO_ONLY, hint=ANY_DEPTH)
def two_unpacked(layers: list[Layer]) -> Layer:
    first, second = layers
    return composition.collapse([first, second])


@collapse.mistake(TWO_ONLY, hint=ANY_DEPTH)
def two_indexed(layers: list[Layer]) -> Layer:
    return composition.collapse([layers[0], layers[1]])


NARROWEST_AT = [(2, 5, 4), (5, 4, 3), (5, 2, 4), (6, 5, 4, 2, 5), (5, 3, 6, 4, 6), (4, 3), (7, 9), (3, 1, 3)]
NARROWEST_AT += [(5, 4, 2, 4, 5), (6, 5, 4, 5, 3, 5, 4, 6)]  # in neither the first matrix nor the last


@cases(
    count=8,
    always=[(fixed_layers(*widths),) for widths in NARROWEST_AT]
    + [([(np.ones_like(W), b) for W, b in fixed_layers(4, 3, 5)],)],
)
def shapes(draw: Draw) -> tuple:
    return (draw_layers(draw, draw.integer(1, 4)),)


rank_limit = exercise(composition.rank_limit)
rank_limit.matches("gives the largest possible rank", shapes, points=2)

BOTH_SIDES = "A matrix's rank is limited by its rows and by its columns."


@rank_limit.mistake("You ignore the width of the input.", hint=BOTH_SIDES)
def outputs_only(layers: list[Layer]) -> int:
    return min(W.shape[0] for W, _ in layers)


@rank_limit.mistake("You ignore the width of the output.", hint=BOTH_SIDES)
def inputs_only(layers: list[Layer]) -> int:
    return min(W.shape[1] for W, _ in layers)


@rank_limit.mistake("You look only at the hidden widths.", hint=BOTH_SIDES)
def hidden_only(layers: list[Layer]) -> int:
    return min(W.shape[0] for W, _ in layers[:-1])


@rank_limit.mistake("You ignore the hidden widths.", hint="Can a later layer restore a lost direction?")
def ends_only(layers: list[Layer]) -> int:
    return min(composition.collapse(layers)[0].shape)


ACTUAL = "You measure the rank of these particular weights."
ANY_WEIGHTS = "The limit is over all weights of these shapes, so only the shapes matter."


@rank_limit.mistake(ACTUAL, hint=ANY_WEIGHTS)
def rank_of_product(layers: list[Layer]) -> int:
    return int(np.linalg.matrix_rank(composition.collapse(layers)[0]))


@rank_limit.mistake(ACTUAL, hint=ANY_WEIGHTS)
def least_rank(layers: list[Layer]) -> int:
    return int(min(np.linalg.matrix_rank(W) for W, _ in layers))


# Counterexamples of the student's own. The arithmetic is exact, so rounding can neither make nor hide one.

MAX_WIDTH = 20


def exact_array(value: Any, what: str) -> np.ndarray:
    array = as_array(value, what).astype(float)
    require(0 < array.size <= MAX_WIDTH**2, f"{what} must hold from 1 to {MAX_WIDTH**2} numbers.")
    require(np.isfinite(array), f"{what} must hold finite numbers.")
    return np.array([Fraction(str(number)) for number in array.flat]).reshape(array.shape)


def read_network(layers: Any, **inputs: Any) -> tuple[list[Layer], list[np.ndarray]]:
    in_pairs = isinstance(layers, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in layers)
    require(in_pairs and len(layers) == 2, "Give two layers, as [(W1, b1), (W2, b2)].")
    vectors = {name: exact_array(value, name).ravel() for name, value in inputs.items()}
    network, incoming = [], {name: vector.size for name, vector in vectors.items()}
    for k, (weight, bias) in enumerate(layers, 1):
        W, b = np.atleast_2d(exact_array(weight, f"W{k}")), exact_array(bias, f"b{k}").ravel()
        for name, size in incoming.items():
            require(
                W.shape == (b.size, size),
                f"The shapes do not fit: W{k} is {W.shape}, b{k} has length {b.size} and {name} has length "
                f"{size}. A weight matrix is (out, in).",
            )
        network.append((W, b))
        incoming = {"the hidden layer": b.size}
    return network, list(vectors.values())


def with_relu(layers: list[Layer], x: np.ndarray) -> np.ndarray:
    return composition.linear_stack(np.maximum(composition.linear_stack(x, layers[:1]), 0), layers[1:])


@question(model=composition.collapse_counterexample, reads=["bent_layers", "bent_x"], points=2, held=False)
def relu_breaks_collapse(typed_layers: Any, typed_x: Any) -> None:
    layers, (x,) = read_network(typed_layers, bent_x=typed_x)
    output = with_relu(layers, x)
    if np.array_equal(output, composition.linear_stack(x, layers)):
        if min(composition.linear_stack(x, layers[:1])) >= 0:
            why = "No hidden value is negative at your input, so ReLU changes nothing there."
        else:
            why = "ReLU changes a hidden value, but your second layer hides the change."
        raise Wrong(
            f"The ReLU network and the collapsed layer both give {show(output.astype(float))}.\n{why}"
        )


@question(
    model=composition.affinity_counterexample,
    reads=["kinked_layers", "kinked_u", "kinked_v"],
    points=2,
    held=False,
)
def relu_is_not_affine(typed_layers: Any, typed_u: Any, typed_v: Any) -> None:
    layers, (u, v) = read_network(typed_layers, kinked_u=typed_u, kinked_v=typed_v)
    halfway = with_relu(layers, (u + v) / 2)
    if np.array_equal(2 * halfway, with_relu(layers, u) + with_relu(layers, v)):
        if min(composition.linear_stack(u, layers[:1]) * composition.linear_stack(v, layers[:1])) >= 0:
            why = "No hidden value changes sign between u and v, so the network is affine along that line."
        else:
            why = "A hidden value changes sign between u and v, but your second layer hides the bend."
        raise Wrong(f"f((u + v) / 2) and (f(u) + f(v)) / 2 are both {show(halfway.astype(float))}.\n{why}")


relu_breaks_collapse.leaves_open("any counterexample")
relu_is_not_affine.leaves_open("any counterexample")
