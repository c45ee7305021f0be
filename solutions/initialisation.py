"""Initial weights, and the size of the signal that they carry through a deep network."""

import numpy as np


def second_moment(A: np.ndarray) -> float:
    """The mean of the squares of all the entries of A."""
    return float(np.mean(A**2))


def lecun_normal(fan_in: int, fan_out: int, rng: np.random.Generator) -> np.ndarray:
    """(fan_out, fan_in) independent normal draws with mean 0 and variance 1 / fan_in."""
    return np.sqrt(1 / fan_in) * rng.standard_normal((fan_out, fan_in))


def xavier_normal(fan_in: int, fan_out: int, rng: np.random.Generator) -> np.ndarray:
    """(fan_out, fan_in) independent normal draws with mean 0 and variance 2 / (fan_in + fan_out)."""
    return np.sqrt(2 / (fan_in + fan_out)) * rng.standard_normal((fan_out, fan_in))


def he_normal(fan_in: int, fan_out: int, rng: np.random.Generator) -> np.ndarray:
    """(fan_out, fan_in) independent normal draws with mean 0 and variance 2 / fan_in."""
    return np.sqrt(2 / fan_in) * rng.standard_normal((fan_out, fan_in))


def predict_forward_moments(widths: list[int], variances: list[float], input_moment: float) -> np.ndarray:
    """q_1 = n_0 v_1 E[x^2], and q_l = n_(l-1) v_l q_(l-1) / 2 after each ReLU.

    widths: n_0 ... n_L. variances: v_1 ... v_L. Returns the second moments of Z_1 ... Z_L, shape (L,).
    """
    moments = []
    incoming = input_moment
    for layer, variance in enumerate(variances):
        moments.append(widths[layer] * variance * incoming)
        incoming = moments[-1] / 2
    return np.array(moments)


def predict_backward_moments(widths: list[int], variances: list[float], output_moment: float) -> np.ndarray:
    """g_L = output_moment, and g_(l-1) = n_l v_l g_l / 2.

    widths: n_0 ... n_L. variances: v_1 ... v_L. Returns the second moments of dZ_1 ... dZ_L, shape (L,).
    """
    moments = [output_moment]
    for fan_out, variance in zip(reversed(widths[2:]), reversed(variances[1:]), strict=True):
        moments.append(fan_out * variance * moments[-1] / 2)
    return np.array(moments[::-1])


def measure_forward_moments(X: np.ndarray, weights: list[np.ndarray]) -> np.ndarray:
    """The second moments of Z_1 = X W_1^T and of each later Z_l = relu(Z_(l-1)) W_l^T.

    X: (n, n_0). weights: L matrices, each (out, in). Returns shape (L,).
    """
    moments = []
    H = X
    for W in weights:
        Z = H @ W.T
        moments.append(second_moment(Z))
        H = np.maximum(Z, 0)
    return np.array(moments)


def measure_backward_moments(X: np.ndarray, weights: list[np.ndarray], dZ: np.ndarray) -> np.ndarray:
    """The second moments of dZ_1 ... dZ_L, where dZ_L = dZ and dZ_(l-1) = (dZ_l W_l) * [Z_(l-1) > 0].

    X: (n, n_0). weights: L matrices, each (out, in). dZ: (n, n_L). Returns shape (L,).
    """
    active = []
    H = X
    for W in weights[:-1]:
        H = np.maximum(H @ W.T, 0)
        active.append(H > 0)
    moments = [second_moment(dZ)]
    for W in reversed(weights[1:]):
        dZ = (dZ @ W) * active.pop()
        moments.append(second_moment(dZ))
    return np.array(moments[::-1])


def two_layer_step(
    X: np.ndarray, y: np.ndarray, W: np.ndarray, v: np.ndarray, lr: float
) -> tuple[np.ndarray, np.ndarray]:
    """One step of gradient descent on mean((y_hat - y)^2) / 2, where y_hat = tanh(X W^T) v.

    X: (n, d). y: (n,). W: (k, d). v: (k,). Returns the new (W, v).
    """
    H = np.tanh(X @ W.T)
    r = (H @ v - y) / len(y)
    dv = H.T @ r
    dW = (np.outer(r, v) * (1 - H**2)).T @ X
    return W - lr * dW, v - lr * dv
