"""The inputs of 04_softmax_gradient, and the probes with which its symptoms try a function."""

from collections.abc import Callable
from typing import Any

import numpy as np

from grader.judge import Draw, Function, Wrong, cases, close
from solutions import classification

WIDE = np.array([[0.5, -1.0, 2.0, 0.0], [1.5, 0.25, -0.5, 1.0], [-2.0, 0.0, 0.75, 1.25]])
SQUARE = np.array([[1.0, 0.0, -1.5], [0.5, 2.5, 2.5], [-1.0, 0.25, 0.0]])
TALL = WIDE.T[:, :2].copy()
LARGE = np.random.default_rng(0).normal(0, 2, (40, 12))
ORDINARY = [(WIDE,), (SQUARE,), (TALL,)]
# The first two never name the last class, and all of them repeat a label.
LABELLED = [(WIDE, np.array([2, 0, 2])), (SQUARE, np.array([1, 0, 0])), (TALL, np.array([1, 0, 1, 1]))]

HIGH = np.array([[1000.0, 1001.0]])  # overflows unless it is shifted
FAR_ROWS = np.array([[0.0, 1.0], [-2000.0, -2002.0]])  # no one shift suits both rows
GAP = np.array([[-1000.0, 0.0]])  # the first probability underflows
WIDE_GAP = np.array([[-3000.0, 0.0]])  # so wide that only the largest logit will do as the shift
HUGE = np.array([[1e6, 1e6 - 1, -1e6], [-1e6, -1e6 + 2, -1e6]])
EXTREME = [HIGH, FAR_ROWS, GAP, WIDE_GAP, HUGE]


def batch(draw: Draw) -> np.ndarray:
    n, k = draw.sizes(2)
    return draw.array(n, max(k, 2))


def extreme_batch(draw: Draw) -> np.ndarray:
    """Rows that lie far apart, some of them with wide gaps inside."""
    Z = np.round(64 * batch(draw)) / 64  # so that float32 holds the sums exactly
    return Z + 1000.0 * (draw.rng.integers(-2, 3, (len(Z), 1)) + (draw.rng.random(Z.shape) < 0.3))


def with_labels(draw: Draw, Z: np.ndarray) -> tuple:
    return Z, draw.labels(*Z.shape)


def distributions(draw: Draw, n: int, k: int, *, zeros: bool = False) -> np.ndarray:
    counts = draw.rng.integers(1, 4, (n, k)) if draw.small else np.exp(draw.array(n, k))
    if zeros:
        counts = counts * (draw.rng.random((n, k)) < 0.5)
        counts[np.arange(n), draw.labels(n, k)] = 1
    return counts / counts.sum(axis=1, keepdims=True)


@cases(count=12, always=[(np.array([2, 0, 2]), 5), (np.array([1, 2, 0]), 3), (np.array([0]), 1)])
def labels_and_count(draw: Draw) -> tuple:
    n, k = draw.sizes(2)
    return draw.labels(n, k), k


@cases(count=20, always=[*ORDINARY, (LARGE,)])
def logits(draw: Draw) -> tuple:
    return (batch(draw),)


@cases(count=4, always=[(WIDE,)])
def few_logits(draw: Draw) -> tuple:
    return (batch(draw),)


@cases(count=12, always=[(WIDE, 0.5), (SQUARE, 3.0), (TALL, 2)])
def tempered_logits(draw: Draw) -> tuple:
    return batch(draw), draw.choice([0.25, 0.5, 2.0, 10.0])


@cases(count=8, always=[(Z,) for Z in EXTREME])
def extreme_logits(draw: Draw) -> tuple:
    return (extreme_batch(draw),)


@cases(count=8, always=[*((Z,) for Z in EXTREME), (HIGH, 0.5), (HIGH, 10.0), (GAP, 500.0), (WIDE, 0.001)])
def extreme_tempered_logits(draw: Draw) -> tuple:
    return extreme_batch(draw), draw.choice([0.1, 1.0, 4.0])


@cases(count=20, always=[*LABELLED, (LARGE, np.arange(40) % 12)])
def labelled_logits(draw: Draw) -> tuple:
    return with_labels(draw, batch(draw))


@cases(count=4, always=LABELLED[:1])
def few_labelled_logits(draw: Draw) -> tuple:
    return with_labels(draw, batch(draw))


@cases(count=8, always=[*((Z, np.zeros(len(Z), int)) for Z in EXTREME), (GAP, np.array([1]))])
def extreme_labelled_logits(draw: Draw) -> tuple:
    return with_labels(draw, extreme_batch(draw))


POSITIVE = [(classification.softmax(Z),) for (Z,) in ORDINARY]


@cases(count=12, always=[*POSITIVE, (np.array([[1e-5, 1e-4, 1 - 11e-5]]),)])
def probabilities(draw: Draw) -> tuple:
    return (distributions(draw, *batch(draw).shape),)


WITH_ZEROS = np.array([[0.25, 0.0, 0.75], [0.0, 1.0, 0.0]])


@cases(count=4, always=[(WITH_ZEROS,)])
def probabilities_with_zeros(draw: Draw) -> tuple:
    return (distributions(draw, *batch(draw).shape, zeros=True),)


@cases(count=12, always=[(Z, classification.softmax(Z[::-1])) for (Z,) in ORDINARY])
def logits_and_targets(draw: Draw) -> tuple:
    Z = batch(draw)
    return Z, distributions(draw, *Z.shape, zeros=draw.choice([True, False]))


@cases(count=4, always=[(GAP, np.array([[0.25, 0.75]])), (FAR_ROWS, np.eye(2)), (HUGE, WITH_ZEROS)])
def extreme_logits_and_targets(draw: Draw) -> tuple:
    Z = extreme_batch(draw)
    return Z, distributions(draw, *Z.shape, zeros=True)


@cases(
    count=20,
    always=[*((classification.softmax(Z), Z[::-1] + 1) for (Z,) in ORDINARY), (WITH_ZEROS, SQUARE[:2])],
)
def probabilities_and_gradient(draw: Draw) -> tuple:
    dP = batch(draw)
    return distributions(draw, *dP.shape), dP


def right_on(f: Function, reference: Callable[..., Any], probes: list, atol: float = 1e-6) -> bool:
    return all(close(f.raw(*probe), reference(*probe), atol=atol) for probe in probes)


def blows_up(f: Function, *arguments: Any) -> bool:
    """Whether the result holds infinity or NaN, or the call raises, as `math.exp(1000)` does."""
    try:
        return not np.isfinite(f.raw(*arguments)).all()
    except Wrong:
        return True
