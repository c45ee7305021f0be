"""The student's own test of `dropout`, marked by the planted bugs that it catches."""

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator

from grader.judge import properties
from solutions import regularisation

MODEL = """
rng = np.random.default_rng(seed)
H = rng.normal(size=(60, 60))
out = dropout(H, p, rng)
dropped = out == 0
assert np.allclose(out[~dropped], H[~dropped] / (1 - p))
assert abs(dropped.mean() - p) < 0.05  # six standard deviations, at the most
assert (dropped != dropped[0]).any()
assert np.allclose(dropout(H, p, rng, training=False), H)
"""
GIVEN = {"p": st.floats(0.05, 0.9), "seed": st.integers(0, 999)}

dropout_property = properties(
    MODEL, of=regularisation.dropout, points=3, examples=25, given=GIVEN, seconds=20
)


@dropout_property.right("tosses its coins in another way")
def binomial_coins(H: np.ndarray, p: float, rng: Generator, training: bool = True) -> np.ndarray:
    if not training:
        return H.copy()
    return H * (rng.binomial(1, 1 - p, H.shape) / (1 - p))


@dropout_property.bug(
    "survivors are not rescaled", hint="Rescaling shows in the size of the entries that are not 0."
)
def not_rescaled(H: np.ndarray, p: float, rng: Generator, training: bool = True) -> np.ndarray:
    return regularisation.dropout(H, p, rng) * (1 - p) if training else H


@dropout_property.bug(
    "p is the chance to keep", hint="Keeping with chance p changes the share of zeros, unless p is 0.5."
)
def keeps_with_p(H: np.ndarray, p: float, rng: Generator, training: bool = True) -> np.ndarray:
    return H * (rng.random(H.shape) < p) / (1 - p) if training else H


@dropout_property.bug(
    "drops half as often as it should",
    hint="Dropping too few shows in the share of zeros among many entries.",
)
def drops_too_few(H: np.ndarray, p: float, rng: Generator, training: bool = True) -> np.ndarray:
    return H * (rng.random(H.shape) >= p / 2) / (1 - p) if training else H


@dropout_property.bug("negative entries lose their sign", hint="A lost sign shows only where H is negative.")
def signs_lost(H: np.ndarray, p: float, rng: Generator, training: bool = True) -> np.ndarray:
    return regularisation.dropout(np.abs(H), p, rng) if training else H


@dropout_property.bug(
    "all rows share one mask", hint="A shared mask puts every row's zeros in the same columns."
)
def shared_mask(H: np.ndarray, p: float, rng: Generator, training: bool = True) -> np.ndarray:
    return H * regularisation.dropout(np.ones(H.shape[-1:]), p, rng, training)


@dropout_property.bug(
    "active at test time", hint="Dropout at test time shows only in a call with training=False."
)
def always_active(H: np.ndarray, p: float, rng: Generator, training: bool = True) -> np.ndarray:
    return regularisation.dropout(H, p, rng)
