"""Reads a network that a student built, and runs it. Only its behaviour is marked, never its weights."""

from typing import Any

import numpy as np

from grader.judge import Wrong, require
from grader.judge.compare import as_array, describe
from solutions.network import Layers, mlp_forward

MAX_UNITS = 5000
FORM = "Return a list of two (W, b) pairs: [(W1, b1), (W2, b2)]."


def read_network(value: Any, inputs: int) -> Layers:
    """`value` as one hidden layer and one output, or raise `Wrong` saying what is amiss."""
    if not isinstance(value, list):
        advice = "Is a `return` missing?" if value is None else FORM
        raise Wrong(f"Your result is {describe(value)}. {advice}")
    if not all(isinstance(layer, list) and len(layer) == 2 for layer in value):
        raise Wrong(f"An item of your result is not a (W, b) pair. {FORM}")
    if len(value) != 2:
        raise Wrong(f"The network must have exactly one hidden layer, so 2 pairs; yours has {len(value)}.")
    names = ["W1", "b1", "W2", "b2"]
    parts = [
        as_array(part, name).astype(float) for name, part in zip(names, value[0] + value[1], strict=True)
    ]
    W1, b1, W2, b2 = parts[0], parts[1], parts[2], np.atleast_1d(parts[3])

    require(
        W1.ndim == 2 and W1.shape[1] == inputs,
        f"W1 has shape {W1.shape}, and should have shape (hidden units, {inputs}): a row for each unit.",
    )
    units = len(W1)
    require(1 <= units <= MAX_UNITS, f"The network has {units} hidden units; use from 1 to {MAX_UNITS}.")
    for name, part, shape in [("b1", b1, (units,)), ("W2", W2, (1, units)), ("b2", b2, (1,))]:
        require(
            part.shape == shape,
            f"{name} has shape {part.shape}. For {units} hidden units and one output, it should be {shape}.",
        )
    for name, part in zip(names, parts, strict=True):
        require(np.isfinite(part), f"{name} contains NaN or infinity. Every weight and bias must be finite.")
    return [(W1, b1), (W2, b2)]


def scores(value: Any, X: np.ndarray) -> np.ndarray:
    """The output of the student's network for each row of `X`."""
    result = mlp_forward(X, read_network(value, X.shape[1])).ravel()
    require(np.isfinite(result), "Your weights are so large that the network's output overflows.")
    return result


def is_transposed(value: Any, inputs: int) -> bool:
    """Whether `value` is a network for `X @ W + b` only: the caller knows that it fails as it stands."""
    (W1, b1), (W2, b2) = value
    W1, W2 = as_array(W1), as_array(W2)
    read_network([[W1.T, b1], [W2.T, b2]], inputs)
    return W1.shape[1] != inputs or len(W2) != 1
