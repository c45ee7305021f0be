"""An MLP with a skip connection, differentiated and trained by the student's engine."""

import numpy as np

from checks.shared.rounding import SUMS
from grader.judge import Draw, cases, examples, exercise
from helper.tensor import Tensor
from solutions import autodiff
from solutions.autodiff import Arrays
from solutions.backprop import forward_trace


def shapes(inputs: int, width: int, classes: int) -> list[tuple[int, ...]]:
    return [(width, inputs), (width,), (width, width), (width,), (classes, width), (classes,)]


def fixed_problem(n: int, inputs: int, width: int, classes: int) -> tuple:
    """X, labels and parameters. The last class never occurs among the labels."""
    rng = np.random.default_rng(1)
    parameters = [rng.normal(0.1, 0.7, shape) for shape in shapes(inputs, width, classes)]
    return rng.normal(size=(n, inputs)), np.arange(n) % (classes - 1), parameters


@cases(count=12, always=[fixed_problem(6, 2, 5, 4), fixed_problem(3, 3, 3, 3), fixed_problem(1, 2, 4, 3)])
def problems(draw: Draw) -> tuple:
    """The biases keep every pre-activation of a small case away from 0, where either slope is right."""
    n, inputs, width = draw.sizes(3, high=4)
    classes = draw.integer(2, 2 if draw.small else 4)
    W1, b1, W2, b2, W3, b3 = (draw.array(*shape, scale=0.5) for shape in shapes(inputs, width, classes))
    X, labels = draw.array(n, inputs), draw.labels(n, classes)
    hidden = [W1, b1 + 0.25, W2, b2 + 0.0625]
    # No probability may be tiny, since stability has marks of its own.
    while autodiff.skip_network_gradients(X, labels, [*hidden, W3, b3])[0] * n > 5 + n * np.log(classes):
        W3, b3 = W3 / 2, b3 / 2
    return X, labels, [*hidden, W3, b3]


# The logits of the two rows are [2500, 2000] and [0, -1000]: no single shift suits both.
CONFIDENT = (
    np.array([[1.0], [-1.0]]),
    np.array([1, 1]),
    [np.array(P) for P in ([[1.0]], [0.0], [[1.0]], [-2.0], [[2500.0], [3000.0]], [0.0, -1000.0])],
)

# And these are [2500, -1000] and [0, -4000]: each row's mean is far below its largest.
SPREAD = (*CONFIDENT[:2], [*CONFIDENT[2][:-1], np.array([0.0, -4000.0])])

skip_network_gradients = exercise(autodiff.skip_network_gradients)
skip_network_gradients.matches("matches the loss and its slopes", problems, points=3, **SUMS)
skip_network_gradients.matches("stable at large logits", examples(CONFIDENT, SPREAD), points=0.5, **SUMS)


def meets_a_kink(X: np.ndarray, labels: np.ndarray, parameters: Arrays) -> bool:
    W1, b1, W2, b2, *_ = parameters
    return any(np.any(Z == 0) for _, Z in forward_trace(X, [(W1, b1), (W2, b2)]))


skip_network_gradients.leaves_open("the slope at 0", when=meets_a_kink)


def varied(
    X: np.ndarray, labels: np.ndarray, parameters: Arrays, *, skip: str = "H1", shift: bool = True
) -> tuple:
    """The network, with a choice of what is carried past the second layer and of the shift."""

    def loss(W1: Tensor, b1: Tensor, W2: Tensor, b2: Tensor, W3: Tensor, b3: Tensor) -> Tensor:
        Z1 = X @ W1.T + b1
        H1 = Z1 * (Z1.value > 0)
        Z2 = H1 @ W2.T + b2
        carried = {"H1": H1, "nothing": 0, "a constant": H1.value}[skip]
        Z = (Z2 * (Z2.value > 0) + carried) @ W3.T + b3
        if shift:
            Z = Z - Z.value.max(axis=1, keepdims=True)
        chosen = (Z * np.eye(len(b3.value))[labels]).sum(axis=1)
        return (Z.exp().sum(axis=1).log() - chosen).sum() / len(X)

    return autodiff.value_and_gradients(loss, parameters)


@skip_network_gradients.mistake("You leave out the skip connection.", hint="H2 is a sum of two terms.")
def no_skip(X: np.ndarray, labels: np.ndarray, parameters: Arrays) -> tuple:
    return varied(X, labels, parameters, skip="nothing")


@skip_network_gradients.mistake(
    "No gradient passes along your skip connection.", hint="Whatever you take with `.value` is a constant."
)
def detached_skip(X: np.ndarray, labels: np.ndarray, parameters: Arrays) -> tuple:
    return varied(X, labels, parameters, skip="a constant")


@skip_network_gradients.mistake(
    "Your loss overflows or underflows at large logits.",
    hint="Shift each row by a constant of its own, and take the log of a sum, never of a tiny probability.",
)
def unshifted(X: np.ndarray, labels: np.ndarray, parameters: Arrays) -> tuple:
    return varied(X, labels, parameters, shift=False)


@skip_network_gradients.mistake("You sum the loss over the batch.", hint="The loss is a mean.")
def summed(X: np.ndarray, labels: np.ndarray, parameters: Arrays) -> tuple:
    loss, gradients = autodiff.skip_network_gradients(X, labels, parameters)
    return len(X) * loss, [len(X) * gradient for gradient in gradients]


PROBLEM = fixed_problem(6, 2, 5, 4)
RUNS = examples(
    (*fixed_problem(2, 1, 1, 2), 0.5, 2),
    (*PROBLEM, 0.1, 0),
    (*PROBLEM, 0.3, 1),
    (*PROBLEM, 0.1, 3),
    (*PROBLEM, 1.5, 4),  # the third step raises the loss
    (*fixed_problem(70, 2, 3, 3), 0.02, 30),
)

train_skip_network = exercise(autodiff.train_skip_network)
train_skip_network.matches("matches gradient descent", RUNS, points=1.5, **SUMS)


@train_skip_network.mistake(
    "You take every gradient at the starting parameters.",
    hint="After a step, the slope is no longer the same.",
)
def stale_gradients(X: np.ndarray, labels: np.ndarray, parameters: Arrays, lr: float, steps: int) -> Arrays:
    return autodiff.train_skip_network(X, labels, parameters, lr * steps, 1)


@train_skip_network.mistake("You step uphill.", hint="The gradient points the way in which the loss rises.")
def uphill(X: np.ndarray, labels: np.ndarray, parameters: Arrays, lr: float, steps: int) -> Arrays:
    return autodiff.train_skip_network(X, labels, parameters, -lr, steps)
