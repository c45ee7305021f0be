"""Activation functions. Each acts on every element by itself, so the result has the shape of `Z`."""

import numpy as np


def relu(Z: np.ndarray) -> np.ndarray:
    """relu(z) = max(z, 0)."""
    return np.maximum(Z, 0)


def leaky_relu(Z: np.ndarray, slope: float = 0.01) -> np.ndarray:
    """z where z > 0, and slope * z elsewhere."""
    return np.where(Z > 0, Z, slope * Z)


def sigmoid(Z: np.ndarray) -> np.ndarray:
    """sigmoid(z) = 1 / (1 + e^-z) = e^z / (1 + e^z)."""
    # The first form where z > 0 and the second elsewhere: no exponent is positive, so nothing overflows.
    return np.exp(np.minimum(Z, 0)) / (1 + np.exp(-np.abs(Z)))


def swish(Z: np.ndarray) -> np.ndarray:
    """swish(z) = z sigmoid(z)."""
    return Z * sigmoid(Z)


def gelu(Z: np.ndarray) -> np.ndarray:
    """gelu(z) = z/2 (1 + tanh(sqrt(2/pi) (z + 0.044715 z^3))), the tanh form."""
    return 0.5 * Z * (1 + np.tanh(np.sqrt(2 / np.pi) * (Z + 0.044715 * Z**3)))
