"""The backward functions of single layers."""

from collections.abc import Callable

import numpy as np

from grader.judge import Draw, Exercise, Function, cases, examples, exercise, expect, require
from solutions import backprop
from solutions.activations import relu, sigmoid

# Enough for single precision. Slopes need less than sums of products, and small ones must still count.
SUMS = {"rtol": 1e-5, "atol": 1e-4}
SLOPES = {"rtol": 1e-4, "atol": 5e-6}

BIAS = "Each example uses the same bias, so each adds its own share to that bias's gradient."
TRANSPOSE = "Write each shape beside your product. A gradient has the shape of the array that it belongs to."
AVERAGED = "Any 1/n of a mean loss is already in dZ."

# What students write for (dX, dW, db), by name. `mlp_backward` can make each of these slips too.
Rule = Callable[[np.ndarray, np.ndarray, np.ndarray], tuple]
AFFINE_SLIPS: dict[tuple[str, str], list[Rule]] = {
    ("You average the bias gradient over the batch.", f"{BIAS} {AVERAGED}"): [
        lambda dZ, X, W: (dZ @ W, dZ.T @ X, dZ.mean(axis=0)),
    ],
    ("You do not reduce the bias gradient over the batch.", BIAS): [
        lambda dZ, X, W: (dZ @ W, dZ.T @ X, dZ),
    ],
    ("You reduce the bias gradient along the wrong axis.", "There is one bias for each output unit."): [
        lambda dZ, X, W: (dZ @ W, dZ.T @ X, dZ.sum(axis=1)),
        lambda dZ, X, W: (dZ @ W, dZ.T @ X, dZ.mean(axis=1)),
        lambda dZ, X, W: (dZ @ W, dZ.T @ X, dZ.sum()),
    ],
    ("Your bias gradient keeps an axis of length 1.", "db has the shape of b, which is flat."): [
        lambda dZ, X, W: (dZ @ W, dZ.T @ X, dZ.sum(axis=0, keepdims=True)),
    ],
    ("You divide by the batch size.", AVERAGED): [
        lambda dZ, X, W: (dZ @ W, dZ.T @ X / len(X), dZ.mean(axis=0)),
        lambda dZ, X, W: (dZ @ W, dZ.T @ X / len(X), dZ.sum(axis=0)),
    ],
    ("A transpose is missing, or in the wrong place.", TRANSPOSE): [
        lambda dZ, X, W: (dZ @ W, X.T @ dZ, dZ.sum(axis=0)),
        lambda dZ, X, W: (dZ @ W, dZ @ X, dZ.sum(axis=0)),
        lambda dZ, X, W: (dZ @ W, dZ @ X.T, dZ.sum(axis=0)),
        lambda dZ, X, W: (dZ @ W.T, dZ.T @ X, dZ.sum(axis=0)),
        lambda dZ, X, W: (dZ @ W.T, X.T @ dZ, dZ.sum(axis=0)),
    ],
}


# More rows than a usual minibatch, and gradients so large that clipping them would show.
LARGE = (
    np.arange(260.0).reshape(130, 2) * 50,
    np.arange(390.0).reshape(130, 3) % 7,
    np.arange(6.0).reshape(2, 3),
)
ONE_OUTPUT = (np.array([[1.0], [-2.0]]), np.array([[1.0, 2.0], [3.0, -1.0]]), np.array([[2.0, 0.5]]))
ONE_INPUT = (ONE_OUTPUT[1], ONE_OUTPUT[0], ONE_OUTPUT[2].T)
FAINT = (ONE_OUTPUT[0] / 1e7, ONE_OUTPUT[1] * 1e7, ONE_OUTPUT[2] * 1e7)  # a small gradient still counts


@cases(count=20, always=[LARGE, ONE_OUTPUT, ONE_INPUT, FAINT])
def affine_arguments(draw: Draw) -> tuple:
    n, inputs, outputs = draw.sizes(3)
    return draw.array(n, outputs), draw.array(n, inputs), draw.array(outputs, inputs)


affine_backward = exercise(backprop.affine_backward)
affine_backward.matches("all three gradients", affine_arguments, points=1.5, **SUMS)


def credit_part(position: int, name: str) -> None:
    @affine_backward.holds(name, affine_arguments, points=0.5)
    def part_is_right(f: Function, *arguments: np.ndarray) -> None:
        expect(f.raw(*arguments)[position], backprop.affine_backward(*arguments)[position], "", **SUMS)


for position, name in enumerate(["dX", "dW", "db"]):
    credit_part(position, name)

for (name, hint), rules in AFFINE_SLIPS.items():
    for rule in rules:
        affine_backward.mistake(name, hint=hint)(rule)

reordered = affine_backward.mistake("Your gradients are in the wrong order.", hint="Return (dX, dW, db).")
reordered(lambda dZ, X, W: (dZ.T @ X, dZ.sum(axis=0), dZ @ W))
reordered(lambda dZ, X, W: (dZ.T @ X, dZ @ W, dZ.sum(axis=0)))


EVERY_SIGN = (
    np.array([[2.0, -3.0, 0.5], [-1.5, 4.0, -2.5]]),
    np.array([[1.5, 0.25, -2.0], [-0.5, 3.0, 2.0]]),
)
NEAR_ZERO = (np.array([[3.0, -2.0, 1.5, 4.0]]), np.array([[1e-9, -1e-9, 1e-3, -1e-3]]))
SATURATED = (
    np.array([[2.0, -3.0, 5.0], [4.0, 1.5, -2.0]]),
    np.array([[100.0, 30.0, 7.0], [-100.0, -30.0, -7.0]]),
)
STEEP = (np.array([[3e4, -2e4]]), np.array([[0.5, 1.0]]))
AT_ZERO = (np.array([[2.0, -3.0, 5.0, 4.0]]), np.array([[0.0, 0.0, 1.0, -1.0]]))


@cases(count=16, always=[EVERY_SIGN, NEAR_ZERO, SATURATED, STEEP])
def away_from_zero(draw: Draw) -> tuple:
    shape = draw.sizes(2)
    return draw.array(*shape), draw.array(*shape, nonzero=True)


@cases(count=16, always=[EVERY_SIGN, NEAR_ZERO, SATURATED, STEEP, AT_ZERO])
def anywhere(draw: Draw) -> tuple:
    shape = draw.sizes(2)
    return draw.array(*shape), draw.array(*shape)


def know_chain_rule_slips(check: Exercise, activation: Callable[[np.ndarray], np.ndarray]) -> None:
    @check.mistake("You return the slope alone, without dH.", hint="The chain rule multiplies two things.")
    def slope_alone(dH: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return check.reference(np.ones_like(dH), Z)

    @check.mistake(
        "You multiply by the activation's value, not by its slope.",
        hint="How much does H move when Z moves a little?",
    )
    def value_for_slope(dH: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return dH * activation(Z)

    @check.mistake("You have exchanged dH and Z.", hint="The slope depends on Z, and dH only scales it.")
    def exchanged(dH: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return check.reference(Z, dH)


relu_backward = exercise(backprop.relu_backward)
relu_backward.matches("matches the chain rule", away_from_zero, points=1.25, atol=1e-8)
relu_backward.keeps_arguments(points=0.5)
relu_backward.leaves_open("the slope at 0", when=lambda dH, Z: Z == 0)
know_chain_rule_slips(relu_backward, relu)


@relu_backward.holds("has a slope from 0 to 1 at the kink", examples(AT_ZERO), points=0.25)
def either_slope(f: Function, dH: np.ndarray, Z: np.ndarray) -> None:
    slopes = f(dH, Z) / dH
    require((slopes >= 0) & (slopes <= 1), "A slope lies outside the range from 0 to 1.")
    expect(slopes[Z != 0], Z[Z != 0] > 0, "Beside the zeros, the slopes are:")


UPSTREAM_MASK = "You take ReLU's mask from the upstream gradient."
WHO_IS_ON = "Whether a unit was on was settled in the forward pass. Gradients of either sign pass through it."
relu_backward.mistake(UPSTREAM_MASK, hint=WHO_IS_ON)(lambda dH, Z: dH * (dH > 0))
relu_backward.mistake("You block negative gradients.", hint=WHO_IS_ON)(lambda dH, Z: dH * (dH > 0) * (Z > 0))


@relu_backward.mistake("Your mask is inverted.", hint="On which side of 0 is ReLU flat?")
def inverted(dH: np.ndarray, Z: np.ndarray) -> np.ndarray:
    return dH * (Z < 0)


PRE_ACTIVATION = "You feed the pre-activation to a formula that expects the activation."
APPLY_FIRST = "The slope is written in terms of the output H, and you are given the input Z."

sigmoid_backward = exercise(backprop.sigmoid_backward)
sigmoid_backward.matches("matches the chain rule", anywhere, points=1.5, **SLOPES)
sigmoid_backward.mistake(PRE_ACTIVATION, hint=APPLY_FIRST)(lambda dH, Z: dH * Z * (1 - Z))
know_chain_rule_slips(sigmoid_backward, sigmoid)

tanh_backward = exercise(backprop.tanh_backward)
tanh_backward.matches("matches the chain rule", anywhere, points=1.5, **SLOPES)
tanh_backward.mistake(PRE_ACTIVATION, hint=APPLY_FIRST)(lambda dH, Z: dH * (1 - Z**2))
know_chain_rule_slips(tanh_backward, np.tanh)
square = tanh_backward.mistake(
    "The square in tanh's slope is missing or misplaced.", hint="The slope is the same at Z and at -Z."
)
square(lambda dH, Z: dH * (1 - np.tanh(Z)))
square(lambda dH, Z: dH * (1 - np.tanh(Z**2)))
square(lambda dH, Z: dH * (1 - np.tanh(Z)) ** 2)
