"""An epoch, and the loop over epochs."""

import itertools
from functools import cache
from typing import Any

import numpy as np

from checks.shared.randomness import uses_its_generator
from checks.shared.rounding import SUMS
from grader.judge import (
    Draw,
    Function,
    Rng,
    cases,
    close,
    examples,
    exercise,
    numbers_in,
    require,
    statistics,
)
from solutions import capstone, training
from solutions.network import Layers

from .gradients import DEEP, SHALLOW, fixed_problem, problem

Batches = list[np.ndarray]

UNEVEN = [np.array([4, 0, 6]), np.array([2, 5, 1]), np.array([3])]
MANY_STEPS = (*SHALLOW, 0.02, [np.array([step % 3]) for step in range(150)], 0.1)
STEEP = (1000 * SHALLOW[0], *SHALLOW[1:])  # shows a gradient that is clipped
# This network is so sure and right that its loss is 0. Only the decay still moves it.
SETTLED = (np.array([[1.0], [-1.0]]), np.array([0, 1]), [(np.array([[50.0], [-50.0]]), np.zeros(2))])
EPOCHS = [
    (*DEEP, 0.3, UNEVEN, 0.2),
    (*DEEP, 0.1, UNEVEN),
    (*DEEP, 0.1, [np.array([2, 0, 2, 2])]),  # a row that is drawn again counts again
    (*STEEP, 0.1, [np.arange(3)]),
    (*SETTLED, 0.1, [np.array([1]), np.array([0])], 0.5),
    MANY_STEPS,
]


@cases(count=8, always=EPOCHS)
def epochs_in_batches(draw: Draw) -> tuple:
    n = draw.integer(2, 2 if draw.small else 6)
    batches = np.array_split(draw.rng.permutation(n), draw.integer(1, 2))
    return *problem(draw, n), draw.choice([0.1, 0.3]), batches, draw.choice([0.0, 0.5])


NO_DECAY = "You do not pass on the weight decay."
NO_DECAY_HINT = "An argument with a default is easy to forget. Follow `weight_decay` down to the step."

train_epoch = exercise(capstone.train_epoch)
train_epoch.matches("matches gradient descent", epochs_in_batches, points=2, **SUMS)


@train_epoch.mistake(NO_DECAY, hint=NO_DECAY_HINT)
def epoch_without_decay(*arguments: Any) -> Layers:
    return capstone.train_epoch(*arguments[:5])


@train_epoch.mistake(
    "Only your last batch has any effect.", hint="From which layers should the second step start?"
)
def last_batch_only(
    X: np.ndarray, labels: np.ndarray, layers: Layers, lr: float, batches: Batches, decay: float = 0.0
) -> Layers:
    return capstone.train_epoch(X, labels, layers, lr, batches[-1:], decay)


@train_epoch.mistake("You stop after the first batch.", hint="Look at the indentation of your `return`.")
def first_batch_only(
    X: np.ndarray, labels: np.ndarray, layers: Layers, lr: float, batches: Batches, decay: float = 0.0
) -> Layers:
    return capstone.train_epoch(X, labels, layers, lr, batches[:1], decay)


@train_epoch.mistake("Each of your steps uses all the data.", hint="What are the row numbers for?")
def whole_data(
    X: np.ndarray, labels: np.ndarray, layers: Layers, lr: float, batches: Batches, decay: float = 0.0
) -> Layers:
    return capstone.train_epoch(X, labels, layers, lr, [np.arange(len(X))] * len(batches), decay)


@train_epoch.mistake(
    "You take every gradient at the starting layers.", hint="After a step, the slope is no longer the same."
)
def stale_gradients(
    X: np.ndarray, labels: np.ndarray, layers: Layers, lr: float, batches: Batches, decay: float = 0.0
) -> Layers:
    for grads in [capstone.loss_and_gradients(X[rows], labels[rows], layers)[1] for rows in batches]:
        layers = training.sgd_step(layers, grads, lr, decay)
    return layers


RUNS = [
    (*DEEP, 0.3, 3, 7, Rng(1), 0.2),
    (*DEEP, 0.1, 2, 10, Rng(1)),
    (*STEEP, 0.1, 1, 3, Rng(1)),
    (*fixed_problem(300, 2, 3), 0.5, 1, 300, Rng(1)),  # shows a cap on the batch size
    # The rest show a learning rate that changes on the way, and a run that ends when the loss levels off or rises.
    (*SETTLED, 0.1, 4, 2, Rng(1), 0.5),
    (*SHALLOW, 1.0, 8, 3, Rng(1), 2.2),
    (*SHALLOW, 0.05, 12, 3, Rng(1), 0.01),
]
LONG_RUN = (*SHALLOW, 0.05, 220, 3, Rng(1), 0.01)


@cases(count=8, always=[*RUNS, LONG_RUN])
def full_batches(draw: Draw) -> tuple:
    """With one batch an epoch, the order of the examples makes no difference."""
    (n,) = draw.sizes(1)
    return *problem(draw, n), 0.1, draw.integer(1, 2), n, draw.generator(), draw.choice([0.0, 0.5])


train_network = exercise(capstone.train_network)
train_network.matches("matches full-batch descent", full_batches, points=1, **SUMS)

# Three examples in batches of two: an epoch is decided by which example is left for the short batch.
THREE = (*SHALLOW, 0.5, 2, 2)


@cache
def possible_results() -> np.ndarray:
    """Row 3 i + j holds the parameters after leaving example i last in one epoch, and j in the next."""
    epochs = [[np.delete(np.arange(3), last), np.array([last])] for last in range(3)]
    runs = itertools.product(epochs, repeat=2)
    return np.array([numbers_in(capstone.train_epoch(*THREE[:4], a + b)) for a, b in runs])


def left_last(f: Function) -> tuple[np.ndarray, np.ndarray]:
    """Which example came last in the first epoch, and which in the second, in each of 96 runs."""
    results = np.array([numbers_in(layers) for layers in f.each([(*THREE, Rng(s)) for s in range(96)])])
    gaps = np.abs(results[:, None] - possible_results()).max(axis=2)
    require(
        gaps.min(axis=1) < 1e-5,
        "No order of the examples gives your result. Each epoch should step on two, and then on the third.",
    )
    return np.divmod(gaps.argmin(axis=1), 3)


@train_network.holds("shuffled minibatches in every epoch", examples((*THREE, Rng(0))), points=1)
def shuffles(f: Function, *_: Any) -> None:
    first, second = left_last(f)
    for last in (first, second):
        fair = all(statistics.has_proportion(last == i, 1 / 3) for i in range(3))
        require(fair, "Over 96 generators, some example comes last too often or too seldom.")
    require(statistics.has_proportion(first == second, 1 / 3), "Your two epochs have related orders.")


# Each example has an input of its own, so the weights of that input show which batch it was in.
HUNDRED = (np.eye(100), np.zeros(100, dtype=int), [(np.zeros((2, 100)), np.zeros(2))], 1.0, 1, 30, Rng(0))


def traces(batches: Batches) -> np.ndarray:
    return capstone.train_epoch(*HUNDRED[:4], batches)[0][0][0]


IN_ORDER = traces(np.split(np.arange(100), [30, 60, 90]))


def your_traces(f: Function) -> np.ndarray:
    return f(*HUNDRED)[0][0][0]


def same_sizes(yours: np.ndarray, expected: np.ndarray) -> bool:
    return close(np.sort(yours), np.sort(expected), rtol=1e-4)


@train_network.holds("well mixed batches of batch_size", examples(HUNDRED), points=0.5)
def mixes(f: Function, *_: Any) -> None:
    yours = your_traces(f)
    require(same_sizes(yours, IN_ORDER), "Your result is not that of steps on 30, 30, 30 and 10 examples.")
    # A fair shuffle fails this with a chance below 1e-30.
    together = np.isclose(yours[1:], yours[:-1], rtol=1e-4)
    require(together.mean() < 0.9, "Neighbouring examples nearly always share a batch.")


@train_network.symptom("You do not shuffle.", hint="Which argument have you not used?")
def unshuffled(f: Function) -> bool:
    return close(your_traces(f), IN_ORDER, rtol=1e-4)


@train_network.symptom("You take one step an epoch, on all the data.", hint="What is `batch_size` for?")
def unbatched(f: Function) -> bool:
    return close(your_traces(f), traces([np.arange(100)]), rtol=1e-4)


@train_network.symptom(
    "You even out the sizes of the batches.", hint="Every batch but the last should hold `batch_size` rows."
)
def evened_out(f: Function) -> bool:
    return any(same_sizes(your_traces(f), traces(np.array_split(np.arange(100), k))) for k in (3, 4))


@train_network.mistake(NO_DECAY, hint=NO_DECAY_HINT)
def network_without_decay(*arguments: Any) -> Layers:
    return capstone.train_network(*arguments[:7])


@train_network.mistake(
    "Only one of your epochs has any effect.",
    hint="Does each epoch start from the last one's result? Batches from a Python generator serve only once.",
)
def one_epoch(X: np.ndarray, labels: np.ndarray, layers: Layers, lr: float, _: int, *rest: Any) -> Layers:
    return capstone.train_network(X, labels, layers, lr, 1, *rest)


@train_network.mistake("You train for one epoch too few.", hint="How often does your loop run for epochs=1?")
def epoch_short(
    X: np.ndarray, labels: np.ndarray, layers: Layers, lr: float, epochs: int, *rest: Any
) -> Layers:
    return capstone.train_network(X, labels, layers, lr, epochs - 1, *rest)


@train_network.mistake("You return the starting layers.", hint="What becomes of the result of each epoch?")
def untrained(X: np.ndarray, labels: np.ndarray, layers: Layers, *_: Any) -> Layers:
    return layers


@train_network.symptom(
    "You shuffle once, and use that order in every epoch.", hint="Where in the loop do you make the batches?"
)
def shuffled_once(f: Function) -> bool:
    first, second = left_last(f)
    return np.ptp(first) > 0 and np.array_equal(first, second)


@train_network.symptom(
    "You drop the short last batch.",
    hint="Every example should be used in every epoch, however few are left.",
)
def short_batch_dropped(f: Function) -> bool:
    pairs = [np.delete(np.arange(3), last) for last in range(3)]
    known = [numbers_in(capstone.train_epoch(*THREE[:4], run)) for run in itertools.product(pairs, repeat=2)]
    yours = [numbers_in(layers) for layers in f.each([(*THREE, Rng(s)) for s in range(8)])]
    steps_on_pairs = all(any(np.allclose(result, other) for other in known) for result in yours)
    return steps_on_pairs and same_sizes(your_traces(f), traces(np.split(np.arange(90), 3)))


@train_network.symptom(
    "Your first epochs are right, and your later ones are not.",
    hint="Every epoch should be like the first. What does one epoch hand on to the next, besides the layers?",
)
def drifts(f: Function) -> bool:
    def is_right(run: tuple) -> bool:
        X, labels, layers, lr, epochs, _, _, decay = run
        expected = capstone.train_epoch(X, labels, layers, lr, [np.arange(len(X))] * epochs, decay)
        return close(f(*run), expected, **SUMS)

    return is_right((*SHALLOW, 0.05, 2, 3, Rng(1), 0.01)) and not is_right(LONG_RUN)


uses_its_generator(
    train_network,
    (*fixed_problem(24, 2, 3), 0.5, 2, 2),
    unseen=(*fixed_problem(29, 2, 3), 0.5, 1, 4),
    points=0.5,
)
