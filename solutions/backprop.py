"""The backward pass. `dA` is the gradient of the loss with respect to `A`, and has the shape of `A`."""

from collections.abc import Callable

import numpy as np

from solutions.network import Layers


def affine_backward(
    dZ: np.ndarray, X: np.ndarray, W: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(dX, dW, db) for Z = X W^T + b, with dZ (n, out), X (n, in) and W (out, in)."""
    dX = dZ @ W
    dW = dZ.T @ X
    db = dZ.sum(axis=0)
    return dX, dW, db


def relu_backward(dH: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """dZ for H = max(Z, 0), whose slope is 1 where Z > 0, and 0 elsewhere."""
    return dH * (Z > 0)


def sigmoid_backward(dH: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """dZ for H = sigmoid(Z), whose slope is H (1 - H)."""
    H = (1 + np.tanh(Z / 2)) / 2  # the sigmoid, in a form that cannot overflow
    return dH * H * (1 - H)


def tanh_backward(dH: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """dZ for H = tanh(Z), whose slope is 1 - H^2."""
    return dH * (1 - np.tanh(Z) ** 2)


def numerical_gradient(f: Callable[[np.ndarray], float], x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    """g[i] = (f(x + h e_i) - f(x - h e_i)) / 2h for each entry i of x, which may have any shape."""
    gradient = np.zeros(x.shape)
    for i in np.ndindex(x.shape):
        step = np.zeros(x.shape)
        step[i] = h
        gradient[i] = (f(x + step) - f(x - step)) / (2 * h)
    return gradient


def gradient_error(analytic: np.ndarray, numeric: np.ndarray) -> float:
    """|a - n| / (|a| + |n|) in the Euclidean norm over all entries, or 0 if both are all zero."""
    size = np.linalg.norm(analytic) + np.linalg.norm(numeric)
    return float(np.linalg.norm(analytic - numeric) / size) if size else 0.0


def forward_trace(X: np.ndarray, layers: Layers) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each layer, its input H (n, in) and its pre-activation Z = H W^T + b (n, out)."""
    trace, H = [], X
    for W, b in layers:
        Z = H @ W.T + b
        trace.append((H, Z))
        H = np.maximum(Z, 0)
    return trace


def mlp_backward(X: np.ndarray, layers: Layers, dZ: np.ndarray) -> Layers:
    """(dW, db) for each layer, first to last, from the gradient dZ (n, out) at the logits."""
    inputs, pre_activations = zip(*forward_trace(X, layers), strict=True)
    grads = []
    for i in reversed(range(len(layers))):
        W, _ = layers[i]
        dH, dW, db = affine_backward(dZ, inputs[i], W)
        grads.append((dW, db))
        if i > 0:  # the first layer's input came from no ReLU
            dZ = relu_backward(dH, pre_activations[i - 1])
    return grads[::-1]
