"""Stacks of layers that several exercises use."""

from itertools import pairwise

import numpy as np

from checks.shared.stacks import draw_layers
from grader.judge import Draw
from solutions.composition import Layer

ROUNDING = {"rtol": 1e-5, "atol": 1e-4}  # enough for a deep stack in single precision


def draw_stack(draw: Draw, depth: int) -> list[Layer]:
    return draw_layers(draw, draw.sizes(depth + 1), scale=1 if draw.small else 0.5)


def fixed_layers(*widths: int, dtype: type = float) -> list[Layer]:
    rng = np.random.default_rng(widths)
    return [
        (rng.choice([-2, -1, 1, 3], (n_out, n_in)).astype(dtype), rng.choice([-1, 1, 2], n_out).astype(dtype))
        for n_in, n_out in pairwise(widths)
    ]


STACKS = [
    fixed_layers(3, 2),
    fixed_layers(3, 3, 3),
    fixed_layers(2, 2, 2, 2),
    fixed_layers(3, 1, 4, 1),
    fixed_layers(2, 2) * 3,  # equal layers
    [(W, 0 * b) for W, b in fixed_layers(2, 3, 3)] + fixed_layers(3, 2),
    [(W, b * [1, 0, 1]) for W, b in fixed_layers(2, 3, 3)],
    fixed_layers(2, 3, 2) + [(np.eye(2), np.ones(2)), (np.diag([1.0, 0.0]), np.zeros(2))],
    [(100 * W, 100 * b) for W, b in fixed_layers(2, 3, 2)],
    fixed_layers(2, 4, 3, 5, dtype=int),
    [(W, b / 4) for W, b in fixed_layers(2, 3, 2, dtype=int)],  # adding these biases in place fails
    [(W / 4, b) for W, b in fixed_layers(2, 3, 2, dtype=int)],
    fixed_layers(2, 3, dtype=int) + [(W / 4, b / 4) for W, b in fixed_layers(3, 3, 3)],
    [(W / 2, b) for W, b in fixed_layers(3, 2, 4, 3, 2, 3, 4, 2, 3, 2, 4, 3, 2)],
]
