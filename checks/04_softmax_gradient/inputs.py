"""The case sets of all the exercises, and the fixed logits in them."""

import numpy as np

from grader.judge import Draw, cases
from solutions import classification

WIDE = np.array([[0.5, -1.0, 2.0, 0.0], [1.5, 0.25, -0.5, 1.0], [-2.0, 0.0, 0.75, 1.25]])
SQUARE = np.array([[1.0, 0.0, -1.5], [0.5, 2.5, 2.5], [-1.0, 0.25, 0.0]])
TALL = WIDE.T[:, :2].copy()
TIED = np.array([[0.0, 0.0, 0.0], [1.0, -1.0, 1.0], [1.0, -1.0, 1.0]])
LIKE_PROBABILITIES = np.array([[0.25, 0.75], [1.0, 0.0]])  # and yet they are logits
LARGE = 2 * np.sin(np.arange(70 * 12) ** 2).reshape(70, 12)
ORDINARY = [(WIDE,), (SQUARE,), (TALL,)]
# The first two never name the last class, and all of them repeat a label.
LABELLED = [(WIDE, np.array([2, 0, 2])), (SQUARE, np.array([1, 0, 0])), (TALL, np.array([1, 0, 1, 1]))]

HIGH = np.array([[1000.0, 1001.0]])  # overflows unless it is shifted
FAR_ROWS = np.array([[0.0, 1.0], [-2000.0, -2002.0]])  # no one shift suits both rows
GAP = np.array([[-1000.0, 0.0]])  # the first probability underflows
WIDE_GAP = np.array([[-3000.0, 0.0]])  # so wide that only the largest logit will do as the shift
HUGE = np.array([[1e6, 1e6 - 1, -1e6], [-1e6, -1e6 + 2, -1e6]])
STEEP = np.array([[-30.0, 0.0, 12.0], [60.0, 95.0, -20.0]])  # past any epsilon, though nothing overflows
LOW = np.array([[-1000.0, -1001.0]])  # underflows unless it is shifted up
EXTREME = [HIGH, LOW, STEEP, FAR_ROWS, GAP, WIDE_GAP, HUGE]


def batch(draw: Draw) -> np.ndarray:
    n, k = draw.sizes(2)
    return draw.array(n, max(k, 2))


def mild_batch(draw: Draw) -> np.ndarray:
    """No probability is tiny here, so a small epsilon in a logarithm costs the marks for stability alone."""
    return batch(draw).clip(-2.5, 2.5)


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


@cases(
    count=12,
    always=[
        (np.array([2, 0, 2]), 5),
        (np.array([1, 2, 0]), 3),
        (np.array([0]), 1),
        (np.array([299, 0, 150]), 300),
    ],
)
def labels_and_count(draw: Draw) -> tuple:
    n, k = draw.sizes(2)
    return draw.labels(n, k), k


@cases(count=20, always=[*ORDINARY, (TIED,), (LIKE_PROBABILITIES,), (LARGE,)])
def logits(draw: Draw) -> tuple:
    return (mild_batch(draw),)


@cases(count=4, always=[(WIDE,)])
def few_logits(draw: Draw) -> tuple:
    return (batch(draw),)


@cases(
    count=12,
    always=[(WIDE, 0.5), (SQUARE, 3.0), (TALL, 2), (TIED, 0.1), (GAP, 500.0), (WIDE / 10_000, 0.0001)],
)
def tempered_logits(draw: Draw) -> tuple:
    return batch(draw), draw.choice([0.25, 0.5, 2.0, 10.0])


@cases(count=8, always=[(Z,) for Z in EXTREME])
def extreme_logits(draw: Draw) -> tuple:
    return (extreme_batch(draw),)


@cases(count=8, always=[(HIGH, 0.5), (HIGH, 10.0), (FAR_ROWS, 2.0), (HUGE, 0.25), (WIDE, 0.001)])
def extreme_tempered_logits(draw: Draw) -> tuple:
    return extreme_batch(draw), draw.choice([0.125, 0.5, 4.0])


@cases(
    count=20,
    always=[
        *LABELLED,
        (TIED, np.array([2, 2, 2])),
        (LIKE_PROBABILITIES, np.array([1, 0])),
        (LARGE, np.arange(70) % 12),
    ],
)
def labelled_logits(draw: Draw) -> tuple:
    return with_labels(draw, mild_batch(draw))


@cases(count=4, always=LABELLED[:1])
def few_labelled_logits(draw: Draw) -> tuple:
    return with_labels(draw, batch(draw))


@cases(count=8, always=[*((Z, np.zeros(len(Z), int)) for Z in EXTREME), (GAP, np.array([1]))])
def extreme_labelled_logits(draw: Draw) -> tuple:
    return with_labels(draw, extreme_batch(draw))


POSITIVE = [(classification.softmax(Z),) for (Z,) in ORDINARY]


LONG_TAIL = np.array([[1e-7] * 100 + [1 - 1e-5]])  # each is negligible, and together they are not


@cases(
    count=12,
    always=[*POSITIVE, (np.array([[1e-5, 1e-4, 1 - 11e-5]]),), (LONG_TAIL,), (np.full((2, 4), 0.25),)],
)
def positive_probabilities(draw: Draw) -> tuple:
    return (distributions(draw, *batch(draw).shape),)


WITH_ZEROS = np.array([[0.25, 0.0, 0.75], [0.0, 1.0, 0.0]])


@cases(count=4, always=[(WITH_ZEROS,), (np.eye(2),)])
def probabilities_with_zeros(draw: Draw) -> tuple:
    return (distributions(draw, *batch(draw).shape, zeros=True),)


@cases(count=12, always=[(Z, classification.softmax(Z[::-1])) for (Z,) in [*ORDINARY, (TIED,), (LARGE,)]])
def logits_and_targets(draw: Draw) -> tuple:
    Z = mild_batch(draw)
    return Z, distributions(draw, *Z.shape, zeros=draw.choice([True, False]))


@cases(
    count=4,
    always=[
        (GAP, np.array([[0.25, 0.75]])),
        (FAR_ROWS, np.eye(2)),
        (HUGE, WITH_ZEROS),
        (STEEP, WITH_ZEROS),
        (WIDE_GAP, np.array([[1e-4, 1 - 1e-4]])),
        (np.array([[0.0, -5000.0]]), np.array([[1.0, 0.0]])),  # shows a zero target that is raised a little
    ],
)
def extreme_logits_and_targets(draw: Draw) -> tuple:
    Z = extreme_batch(draw)
    return Z, distributions(draw, *Z.shape, zeros=True)


@cases(
    count=20,
    always=[
        *((classification.softmax(Z), Z[::-1] + 1) for (Z,) in [*ORDINARY, (LARGE,)]),
        (WITH_ZEROS, SQUARE[:2]),
        (WITH_ZEROS, 1000 * SQUARE[:2]),
        (np.array([[1e-9, 1 - 1e-9]]), np.array([[-1e9, 0.0]])),  # as a cross-entropy passes back
    ],
)
def probabilities_and_gradient(draw: Draw) -> tuple:
    dP = batch(draw)
    return distributions(draw, *dP.shape), dP
