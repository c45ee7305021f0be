"""The forward pass of a multilayer perceptron. Examples are rows, and `W` has shape (out, in)."""

import numpy as np

from solutions.activations import relu

Layers = list[tuple[np.ndarray, np.ndarray]]


def flatten(images: np.ndarray) -> np.ndarray:
    """Each image's rows laid end to end: (n, height, width) -> (n, height * width)."""
    n, height, width = images.shape
    return images.reshape(n, height * width)


def affine(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Z = X W^T + b, with X (n, in), W (out, in), b (out,) and Z (n, out)."""
    return X @ W.T + b


def mlp_forward(X: np.ndarray, layers: Layers) -> np.ndarray:
    """The logits (n, out) of X (n, in): affine layers with ReLU between them, and none after the last."""
    H = X
    for W, b in layers[:-1]:
        H = relu(affine(H, W, b))
    W, b = layers[-1]
    return affine(H, W, b)


def count_parameters(layers: Layers) -> int:
    """The number of weights and biases: out * in + out for each layer."""
    return sum(W.size + b.size for W, b in layers)
