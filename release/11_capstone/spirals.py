"""The capstone's first data set."""

import numpy as np


def two_spirals(n: int, rng: np.random.Generator, rotation: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """n noisy points (n, 2) on two arms of one and a half turns, and the arm (0 or 1) that each is on."""
    labels = np.arange(n) % 2
    along = np.sqrt(rng.uniform(0.02, 1, n))  # the root spaces the points evenly along an arm
    angle = 3 * np.pi * along + np.pi * labels + rotation
    points = 2 * along[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return points + rng.normal(0, 0.07, (n, 2)), labels
