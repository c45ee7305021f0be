"""The student's own test of `affine_backward`, marked by the planted bugs that it catches."""

import numpy as np
from hypothesis import strategies as st

from grader.judge import properties
from solutions import backprop

MODEL = """
rng = np.random.default_rng(seed)
X, W, b = rng.normal(size=(n, inputs)), rng.normal(size=(outputs, inputs)), rng.normal(size=outputs)
dZ = rng.normal(size=(n, outputs))
measured = [
    numerical_gradient(lambda X: np.sum(dZ * (X @ W.T + b)), X),
    numerical_gradient(lambda W: np.sum(dZ * (X @ W.T + b)), W),
    numerical_gradient(lambda b: np.sum(dZ * (X @ W.T + b)), b),
]
for computed, slopes in zip(affine_backward(dZ, X, W), measured, strict=True):
    assert computed.shape == slopes.shape
    assert np.allclose(computed, slopes, atol=1e-6)
"""
SIZES = st.integers(1, 4)
GIVEN = {"n": SIZES, "inputs": SIZES, "outputs": SIZES, "seed": st.integers(0, 999)}

backward_property = properties(MODEL, of=backprop.affine_backward, points=3, given=GIVEN)


@backward_property.right("adds up the examples one by one, last first")
def one_by_one(dZ: np.ndarray, X: np.ndarray, W: np.ndarray) -> tuple:
    dW, db = np.zeros(W.shape), np.zeros(len(W))
    for upstream, x in zip(dZ[::-1], X[::-1], strict=True):
        dW += np.outer(upstream, x)
        db += upstream
    return np.einsum("no,oi->ni", dZ, W), dW, db


@backward_property.bug(
    "db is a mean", hint="A mean changes only the size of db, and only in a batch of more than one."
)
def bias_averaged(dZ: np.ndarray, X: np.ndarray, W: np.ndarray) -> tuple:
    dX, dW, db = backprop.affine_backward(dZ, X, W)
    return dX, dW, db / len(X)


@backward_property.bug(
    "db has an extra axis", hint="An extra axis shows only in db's shape, which `np.allclose` ignores."
)
def bias_as_row(dZ: np.ndarray, X: np.ndarray, W: np.ndarray) -> tuple:
    dX, dW, db = backprop.affine_backward(dZ, X, W)
    return dX, dW, db[None, :]


@backward_property.bug(
    "dW is 1% too large", hint="An error of 1% changes the size of dW, and not its direction."
)
def slightly_large(dZ: np.ndarray, X: np.ndarray, W: np.ndarray) -> tuple:
    dX, dW, db = backprop.affine_backward(dZ, X, W)
    return dX, 1.01 * dW, db


@backward_property.bug(
    "dX is wrong when W is square",
    hint="The wrong dX has the right shape, and shows only if W is square and at least 2 by 2.",
)
def square_transposed(dZ: np.ndarray, X: np.ndarray, W: np.ndarray) -> tuple:
    is_square = W.shape[0] == W.shape[1]
    return backprop.affine_backward(dZ, X, W.T if is_square else W)


@backward_property.bug("negative entries of dZ are lost", hint="Lost entries show only where dZ is negative.")
def rectified(dZ: np.ndarray, X: np.ndarray, W: np.ndarray) -> tuple:
    return backprop.affine_backward(np.maximum(dZ, 0), X, W)


@backward_property.bug(
    "dZ's rows are mixed up", hint="Mixed-up rows show only in dX and dW, and only if the rows differ."
)
def rows_reversed(dZ: np.ndarray, X: np.ndarray, W: np.ndarray) -> tuple:
    return backprop.affine_backward(dZ[::-1], X, W)
