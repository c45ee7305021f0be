"""Networks that draw a given curve: a U, and a line through any points."""

from collections.abc import Callable

import numpy as np

from grader.judge import Draw, Function, cases, close, exercise, expect
from solutions import constructions

from .reading import TOLERANCE, read_network, recognise_transposed, scores

# u_shaped_network


@cases(
    count=12,
    always=[(36.0, 38.0), (-3.5, -1.25), (-1.0, 4.0), (2.0, 2.0), (0.0, 3.0), (-2.0, 0.0), (1, 4), (1, 2.5)],
)
def intervals(draw: Draw) -> tuple:
    low, high = sorted(draw.array(2, scale=2).tolist())
    return low, high


def risks(f: Function, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Inputs across the interval, far from it and around every kink, with the network's output for each."""
    (W1, b1), _ = read_network(f(low, high), 1)
    kinks = -b1 / W1.ravel()
    kinks = np.unique(kinks[np.abs(kinks) < 1e100])
    kinks = kinks[:: 1 + len(kinks) // 50].tolist() + kinks[-1:].tolist()
    away = np.geomspace(0.01, 1e6, 25)
    x = np.concatenate([np.linspace(low, high, 9), low - away, high + away, kinks, np.multiply(kinks, 2)])
    return x, scores(f(low, high), x[:, None])


u_shaped_network = exercise(constructions.u_shaped_network, same_form=False)
recognise_transposed(u_shaped_network, arguments=(36.0, 38.0), inputs=1)


@u_shaped_network.holds("gives the distance from the interval", intervals, points=2)
def gives_distance(f: Function, low: float, high: float) -> None:
    x, yours = risks(f, low, high)
    wanted = np.abs(x - x.clip(low, high))
    at = np.argmax(np.abs(yours - wanted) > TOLERANCE + 1e-12 * wanted)
    expect(yours[at], wanted[at], f"The output at x = {x[at]:.6g}:", rtol=1e-12, atol=TOLERANCE)


def outputs_follow(f: Function, *curves: Callable[[np.ndarray, float, float], np.ndarray]) -> bool:
    tried = [(*risks(f, low, high), low, high) for low, high in [(36.0, 38.0), (-1.0, 4.0)]]
    return any(all(close(y, curve(x, low, high)) for x, y, low, high in tried) for curve in curves)


@u_shaped_network.symptom("Your U has only one arm.", hint="One unit can rise on only one side of its kink.")
def one_arm(f: Function) -> bool:
    return outputs_follow(f, lambda x, low, high: (x - high).clip(0), lambda x, low, high: (low - x).clip(0))


@u_shaped_network.symptom(
    "Your biases have the wrong sign.", hint="A unit switches where w x + b = 0. Solve that for x."
)
def mirrored_kinks(f: Function) -> bool:
    return outputs_follow(
        f,
        lambda x, low, high: (-low - x).clip(0) + (x + high).clip(0),
        lambda x, low, high: (-low - x).clip(0) + (x - high).clip(0),
        lambda x, low, high: (low - x).clip(0) + (x + high).clip(0),
    )


@u_shaped_network.symptom(
    "You have exchanged the two ends of the interval.",
    hint="The left arm must be off for every x above `low`.",
)
def ends_exchanged(f: Function) -> bool:
    return outputs_follow(f, lambda x, low, high: (high - x).clip(0) + (x - low).clip(0))


@u_shaped_network.symptom(
    "Your network draws a V that dips below 0, not a U.",
    hint="A flat floor needs a kink at each of its ends.",
)
def no_floor(f: Function) -> bool:
    return outputs_follow(f, lambda x, low, high: np.maximum(low - x, x - high))


# interpolating_network

UNEVEN = [
    (np.array([-2.0, -0.5, 1.0, 4.0]), np.array([3.0, -1.0, 2.0, 0.5])),
    (np.array([0.5, 0.75, 3.0, 3.5, 9.0]), np.array([-2.0, 1.0, 1.0, -4.0, 6.0])),
]
SHUFFLED = [(np.roll(xs, 2), np.roll(ys, 2)) for xs, ys in UNEVEN]
MANY = (np.linspace(-3, 3, 40) ** 3 + np.linspace(-3, 3, 40), np.cos(np.arange(40.0) ** 2))
CLOSE = (np.array([-50.0, 1.0, 1.01, 80.0]), np.array([20.0, -1.0, 1.0, -30.0]))
STEEP = (np.array([0.0, 2.0**-14, 1.0]), np.array([0.0, 1.0, 0.0]))
FLAT_THEN_STRAIGHT = (np.array([-3.0, -1.0, 0.0, 2.0, 3.0]), np.array([2.0, 2.0, 2.0, 6.0, 8.0]))


@cases(
    count=12,
    always=[*UNEVEN, MANY, CLOSE, STEEP, FLAT_THEN_STRAIGHT, (np.array([1.0, 3.0]), np.array([2.0, -2.0]))],
)
def sorted_points(draw: Draw) -> tuple:
    (n,) = draw.sizes(1, low=2, high=8)
    gaps = draw.rng.integers(1, 3, n) if draw.small else draw.rng.uniform(0.1, 2, n)
    return draw.array(1) - 2 + np.cumsum(gaps), draw.array(n)


@cases(count=8, always=[*SHUFFLED, (UNEVEN[0][0][::-1], UNEVEN[0][1]), (np.roll(MANY[0], 7), MANY[1])])
def shuffled_points(draw: Draw) -> tuple:
    (n,) = draw.sizes(1, low=2, high=8)
    return draw.rng.permutation(2 * n)[:n] - 3.0, draw.array(n)


def heights(f: Function, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    return scores(f(xs, ys), xs[:, None])


interpolating_network = exercise(constructions.interpolating_network, same_form=False)
recognise_transposed(interpolating_network, arguments=UNEVEN[0], inputs=1)


@interpolating_network.holds("takes the points in any order", shuffled_points, points=1)
@interpolating_network.holds("passes through sorted points", sorted_points, points=2)
def passes_through(f: Function, xs: np.ndarray, ys: np.ndarray) -> None:
    expect(heights(f, xs, ys), ys, "The network's outputs at xs:", rtol=0, atol=TOLERANCE)


def heights_are(f: Function, predict: Callable[[np.ndarray, np.ndarray], np.ndarray], points: list) -> bool:
    return all(close(heights(f, xs, ys), predict(xs, ys), atol=TOLERANCE) for xs, ys in points)


def ramps(xs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (xs[:, None] - xs[:-1]).clip(0) @ weights


@interpolating_network.symptom(
    "You sort xs, but leave ys as it was.", hint="Each height belongs to one x, and must move with it."
)
def heights_left_behind(f: Function) -> bool:
    return heights_are(f, lambda xs, ys: ys[xs.argsort().argsort()], SHUFFLED)


@interpolating_network.symptom(
    "You sort xs and ys separately.", hint="Each height belongs to one x, and must move with it."
)
def sorted_separately(f: Function) -> bool:
    return heights_are(f, lambda xs, ys: np.sort(ys)[xs.argsort().argsort()], SHUFFLED)


@interpolating_network.symptom(
    "Your network fits points that come sorted, but not the same points shuffled.",
    hint="Neighbours in the array need not be neighbours on the line. Follow each x and its y through your code.",
)
def assumes_sorted(f: Function) -> bool:
    return heights_are(f, lambda xs, ys: ys, UNEVEN) and not heights_are(f, lambda xs, ys: ys, SHUFFLED)


@interpolating_network.symptom(
    "Your output weights are the slopes themselves.",
    hint="A unit that has turned on stays on. What must the next one add to the slope that is already there?",
)
def slopes_pile_up(f: Function) -> bool:
    return heights_are(f, lambda xs, ys: ys[0] + ramps(xs, np.diff(ys) / np.diff(xs)), UNEVEN)


@interpolating_network.symptom(
    "You assume that the points are 1 apart.", hint="A slope is a rise divided by a run."
)
def unit_spacing(f: Function) -> bool:
    return heights_are(f, lambda xs, ys: ys[0] + ramps(xs, np.diff(np.diff(ys), prepend=0)), UNEVEN)


@interpolating_network.symptom(
    "Your curve has the right shape, but starts from height 0.",
    hint="At the leftmost point every unit is off. What is left of the output there?",
)
def starts_from_zero(f: Function) -> bool:
    return heights_are(f, lambda xs, ys: ys - ys[0], UNEVEN)


@interpolating_network.symptom(
    "Each of your units switches on one point too late.", hint="A segment's slope must begin at its left end."
)
def kinks_at_right_ends(f: Function) -> bool:
    def late(xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        turns = np.diff(np.diff(ys) / np.diff(xs), prepend=0)
        return ys[0] + (xs[:, None] - xs[1:]).clip(0) @ turns

    return heights_are(f, late, UNEVEN)
