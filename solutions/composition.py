"""Stacks of affine layers with nothing between them, and what ReLU changes."""

import numpy as np

Layer = tuple[np.ndarray, np.ndarray]


def linear_stack(X: np.ndarray, layers: list[Layer]) -> np.ndarray:
    """H <- H W^T + b for each layer in turn, with no activation. X is (n, in); the result is (n, out)."""
    H = X
    for W, b in layers:
        H = H @ W.T + b
    return H


def collapse(layers: list[Layer]) -> Layer:
    """The one layer that equals the stack: W <- W_k W, of shape (out, in), and b <- W_k b + b_k, (out,)."""
    W, b = layers[0]
    for W_next, b_next in layers[1:]:
        W = W_next @ W
        b = W_next @ b + b_next
    return W, b


def rank_limit(layers: list[Layer]) -> int:
    """The largest rank that layers of these shapes can collapse to: the smallest width, ends included."""
    return min(min(W.shape) for W, _ in layers)


def collapse_counterexample() -> tuple[list[Layer], np.ndarray]:
    """ReLU(x) is 0 at x = -1, where the collapsed layer gives -1."""
    bent_layers = [(np.array([[1.0]]), np.array([0.0])), (np.array([[1.0]]), np.array([0.0]))]
    bent_x = np.array([-1.0])
    return bent_layers, bent_x


def affinity_counterexample() -> tuple[list[Layer], np.ndarray, np.ndarray]:
    """ReLU(x) + ReLU(-x) = |x| is 1 at both ends, and 0 halfway between them."""
    kinked_layers = [(np.array([[1.0], [-1.0]]), np.zeros(2)), (np.array([[1.0, 1.0]]), np.zeros(1))]
    kinked_u = np.array([-1.0])
    kinked_v = np.array([1.0])
    return kinked_layers, kinked_u, kinked_v
