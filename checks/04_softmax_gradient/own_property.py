"""The student's own test of softmax, marked by the planted bugs that it catches."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from grader.judge import properties
from solutions import classification

# The body of the test. The notebook gives its first lines, which draw Z from small logits.
MODEL = """
    P = softmax(Z)
    assert np.allclose(P.sum(axis=1), 1)
    assert np.allclose(P / P[:, :1], np.exp(Z - Z[:, :1]))  # the odds of each class against the first
    shifts = 2000.0 * np.arange(1, len(Z) + 1)
    assert np.allclose(softmax(Z + shifts[:, None]), P)
"""
GIVEN = {"Z": arrays(float, st.tuples(st.integers(1, 4), st.integers(2, 4)), elements=st.floats(-5, 5))}

softmax_property = properties(MODEL, of=classification.softmax, points=2.5, examples=25, given=GIVEN)

# A test may pass a temperature, so every implementation takes one.


@softmax_property.right("by way of log-probabilities")
def from_logarithms(Z: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    return np.exp(classification.log_softmax(Z / temperature))


@softmax_property.right("from the gaps between logits")
def from_gaps(Z: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    gaps = (Z[:, None, :] - Z[:, :, None]) / temperature
    return (1 + 1e-13) / np.exp(gaps).sum(axis=2)  # right but for rounding, even where the others are exact


@softmax_property.bug(
    "normalises the whole array",
    hint="Normalising the whole array changes the rows' sums, if there are several rows.",
)
def array_normalised(Z: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    return classification.softmax(Z, temperature) / len(Z)


@softmax_property.bug(
    "favours the smallest logit", hint="Favouring the smallest logit reverses the order within a row."
)
def negated(Z: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    return classification.softmax(-Z, temperature)


@softmax_property.bug(
    "uses powers of 2, not of e",
    hint="Another base keeps the sums and the order, and changes the ratio of two probabilities in a row.",
)
def base_two(Z: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    return classification.softmax(Z * np.log(2), temperature)


@softmax_property.bug(
    "does not shift", hint="A missing shift shows only at logits far from 0, where it gives NaN."
)
def unshifted(Z: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    E = np.exp(Z / temperature)
    return E / E.sum(axis=1, keepdims=True)


@softmax_property.bug(
    "shifts every row by the largest logit of the batch",
    hint="One shift for the whole batch gives NaN, but only when two rows lie far apart.",
)
def shifted_together(Z: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    return unshifted(Z - Z.max(), temperature)
