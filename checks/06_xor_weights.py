"""Networks built by hand. Any weights that work pass: the judge runs the network that it is given."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from checks.built_networks import is_transposed, read_network, scores
from checks.xor_questions import (  # noqa: F401
    approximation_promises,
    best_line_slope,
    beyond_the_data,
    hidden_space_role,
    regions_in_the_plane,
    separable_gates,
    skewed_certificate,
    useless_activation,
    xor_certificate,
)
from grader.judge import Draw, Exercise, Function, Wrong, cases, close, examples, exercise, expect
from solutions import constructions
from solutions.network import Layers, affine

THRESHOLD = 0.5
TOLERANCE = 1e-6


def network(make: Callable[..., np.ndarray], inputs: int, units: int) -> Layers:
    return [(make(units, inputs), make(units)), (make(1, units), make(1))]


MIXED_SIGNS = (
    np.array([[1.0, -2.0], [0.5, 3.0], [-1.0, 0.25], [4.0, 0.0]]),
    [
        (np.array([[1.0, 2.0], [-1.0, 0.5], [3.0, -1.0]]), np.array([0.5, -1.0, 2.0])),
        (np.array([[2.0, 1.0, -3.0]]), np.array([1.5])),
    ],
)


@cases(count=20, always=[MIXED_SIGNS])
def inputs_and_network(draw: Draw) -> tuple:
    n, inputs, units = draw.sizes(3)
    return draw.array(n, inputs), network(draw.array, inputs, units)


hidden_features = exercise(constructions.hidden_features)
hidden_features.matches("matches the definition", inputs_and_network, points=1, atol=2e-5)


@hidden_features.mistake("You leave out the ReLU.", hint="A hidden unit is never negative.")
def no_relu(X: np.ndarray, layers: Layers) -> np.ndarray:
    return affine(X, *layers[0])


@hidden_features.mistake("You add the bias after the ReLU.", hint="The bias decides where a unit turns on.")
def late_bias(X: np.ndarray, layers: Layers) -> np.ndarray:
    return np.maximum(X @ layers[0][0].T, 0) + layers[0][1]


@hidden_features.mistake("You do not transpose W1.", hint="Each row of W1 belongs to one hidden unit.")
def untransposed(X: np.ndarray, layers: Layers) -> np.ndarray:
    return np.maximum(X @ layers[0][0] + layers[0][1], 0)


network_scores = exercise(constructions.network_scores)
network_scores.matches("matches the definition", inputs_and_network, points=1, atol=1e-4)


@network_scores.mistake("Your scores form a column.", hint="Shape (n, 1) is not shape (n,).")
def column(X: np.ndarray, layers: Layers) -> np.ndarray:
    return constructions.network_scores(X, layers)[:, None]


@network_scores.mistake("You apply ReLU to the output.", hint="A score may be negative.")
def rectified(X: np.ndarray, layers: Layers) -> np.ndarray:
    return np.maximum(constructions.network_scores(X, layers), 0)


@network_scores.mistake("You leave out the output's bias.", hint="The second layer is a (W, b) pair too.")
def no_output_bias(X: np.ndarray, layers: Layers) -> np.ndarray:
    return constructions.network_scores(X, layers) - layers[1][1]


def know_transposed(check: Exercise, inputs: int, *arguments: Any) -> None:
    @check.symptom(
        "Your weight matrices are transposed.",
        hint="A layer is X @ W.T + b, so W has a row for each output and a column for each input.",
    )
    def transposed(f: Function) -> bool:
        return is_transposed(f(*arguments), inputs)


def bit_strings(n: int) -> np.ndarray:
    return np.array(sorted(product([0, 1], repeat=n), key=sum))


def is_odd(n: int) -> np.ndarray:
    return bit_strings(n).sum(axis=1) % 2 == 1


def require_parity(layers: Any, n: int) -> None:
    X, wanted = bit_strings(n), is_odd(n)
    score = scores(layers, X)
    for at in np.flatnonzero((score > THRESHOLD) != wanted)[:1]:
        raise Wrong(
            f"The input {X[at].tolist()} is in class {wanted[at]:d}, so its score must be "
            f"{'above' if wanted[at] else 'at most'} {THRESHOLD}. Your network gives {score[at]:.10g}."
        )


def know_parity_slips(check: Exercise, calls: dict[int, tuple]) -> None:
    """`calls` gives the arguments that ask for a network on so many bits."""

    def always(f: Function, shows: Callable[[np.ndarray, np.ndarray], Any]) -> bool:
        return all(np.all(shows(scores(f(*calls[n]), bit_strings(n)), is_odd(n))) for n in calls)

    @check.symptom("Your network has the two classes exchanged.", hint="Class 1 is an odd number of ones.")
    def exchanged(f: Function) -> bool:
        return always(f, lambda score, odd: (score > THRESHOLD) != odd)

    @check.symptom(
        "Your scores separate the classes, but not at 0.5.",
        hint="Class 1 needs a score strictly above 0.5. The output layer can shift and stretch them.",
    )
    def wrong_threshold(f: Function) -> bool:
        separated = always(f, lambda score, odd: score[odd].min() > score[~odd].max())
        return separated and not always(f, lambda score, odd: (score > THRESHOLD) == odd)

    @check.symptom(
        "Your network computes OR.",
        hint="A second 1 must bring the score down again. Which unit does that, and how strongly?",
    )
    def computes_or(f: Function) -> bool:
        return always(f, lambda score, odd: (score > THRESHOLD) == (np.arange(len(odd)) > 0))

    @check.symptom(
        "None of your hidden units switches, so the network is linear on these inputs.",
        hint="ReLU helps only if a unit is off for some inputs and on for others. Its bias decides that.",
    )
    def linear(f: Function) -> bool:
        Zs = [affine(bit_strings(n), *read_network(f(*calls[n]), n)[0]) for n in calls]
        unbent = all(np.all((Z >= 0).all(axis=0) | (Z <= 0).all(axis=0)) for Z in Zs)
        return unbent and always(f, lambda score, odd: np.ptp(score) > 0)


xor_network = exercise(constructions.xor_network, same_form=False)
know_transposed(xor_network, 2)
know_parity_slips(xor_network, {2: ()})


@xor_network.holds("classifies all four inputs", examples(()), points=3)
def computes_xor(f: Function) -> None:
    require_parity(f(), 2)


parity_network = exercise(constructions.parity_network, same_form=False)
know_transposed(parity_network, 3, 3)
know_parity_slips(parity_network, {n: (n,) for n in range(2, 6)})


@parity_network.holds("right for 4 to 8 bits", examples(*((n,) for n in range(4, 9))), points=2)
@parity_network.holds("right for 1 to 3 bits", examples((1,), (2,), (3,)), points=1)
def computes_parity(f: Function, n: int) -> None:
    require_parity(f(n), n)


@parity_network.symptom(
    "Your network is right until the last bit is switched on.",
    hint="The count of ones runs from 0 to n, both included. Is there a turn at every count in between?",
)
def one_turn_short(f: Function) -> bool:
    errors = [(scores(f(n), bit_strings(n)) > THRESHOLD) != is_odd(n) for n in range(3, 7)]
    return all(wrong[-1] and not wrong[:-1].any() for wrong in errors)


@cases(count=12, always=[(36.0, 38.0), (-3.5, -1.25), (-1.0, 4.0), (2.0, 2.0)])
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
know_transposed(u_shaped_network, 1, 36.0, 38.0)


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


def switching_at(weights: Any, kinks: Any) -> tuple:
    w = np.array(weights, dtype=float)
    return ([(w[:, None], np.where(w == 0, kinks, -w * kinks)), (np.ones((1, len(w))), np.array([0.5]))],)


NEAR_KINKS = [switching_at([1, 2, -1, 4], [1, 0.5, -1, 0.25]), switching_at([1, -2], [1, 1 + 2**-12])]


@cases(count=12, always=[*NEAR_KINKS, switching_at([1, 2], [3, 1.5])])
def distinct_kinks(draw: Draw) -> tuple:
    (units,) = draw.sizes(1)
    return switching_at(draw.rng.choice([-2, -1, 0.5, 1, 4], units), draw.rng.permutation(9)[:units] / 2 - 2)


@cases(
    count=12,
    always=[
        switching_at([1, -2, 4], [1.5, 1.5, -1]),
        switching_at([1, -1], [0, 0]),
        ([(np.array([[-2.0], [4.0]]), np.zeros(2)), (np.ones((1, 2)), np.zeros(1))],),
        switching_at([0, 1, 0, 0], [1, 2, -1, 0]),
        switching_at([0], [1]),
    ],
)
def awkward_kinks(draw: Draw) -> tuple:
    (units,) = draw.sizes(1)
    return switching_at(draw.rng.choice([-2, -1, 0, 1, 4], units), draw.rng.integers(-1, 2, units))


count_regions = exercise(constructions.count_regions)
count_regions.matches("counts the regions", distinct_kinks, points=1)
count_regions.matches("allows for shared kinks and zero weights", awkward_kinks, points=1)


@count_regions.mistake("You count the kinks, not the regions.", hint="One cut leaves how many pieces?")
def kinks_only(layers: Layers) -> int:
    return constructions.count_regions(layers) - 1


repeats = count_regions.mistake(
    "You count a kink for every unit.",
    hint="Two units may switch at the same point, and a unit may never switch.",
)
repeats(lambda layers: len(layers[0][0]) + 1)
repeats(lambda layers: np.count_nonzero(layers[0][0]) + 1)
divides = count_regions.mistake(
    "You give a kink to a unit whose weight is 0.", hint="Such a unit ignores x. Does it ever switch?"
)
divides(lambda layers: len(np.unique(-layers[0][1] / layers[0][0].ravel())) + 1)
divides(lambda layers: len(set(-layers[0][1] / layers[0][0].ravel())) + 1)


UNEVEN = [
    (np.array([-2.0, -0.5, 1.0, 4.0]), np.array([3.0, -1.0, 2.0, 0.5])),
    (np.array([0.5, 0.75, 3.0, 3.5, 9.0]), np.array([-2.0, 1.0, 1.0, -4.0, 6.0])),
]
SHUFFLED = [(np.roll(xs, 2), np.roll(ys, 2)) for xs, ys in UNEVEN]
MANY = (np.linspace(-3, 3, 40) ** 3 + np.linspace(-3, 3, 40), np.cos(np.arange(40.0) ** 2))
CLOSE = (np.array([-50.0, 1.0, 1.01, 80.0]), np.array([20.0, -1.0, 1.0, -30.0]))


@cases(count=12, always=[*UNEVEN, MANY, CLOSE, (np.array([1.0, 3.0]), np.array([2.0, -2.0]))])
def sorted_points(draw: Draw) -> tuple:
    (n,) = draw.sizes(1, low=2, high=8)
    gaps = draw.rng.integers(1, 3, n) if draw.small else draw.rng.uniform(0.1, 2, n)
    return draw.array(1) - 2 + np.cumsum(gaps), draw.array(n)


@cases(count=8, always=[*SHUFFLED, (UNEVEN[0][0][::-1], UNEVEN[0][1])])
def shuffled_points(draw: Draw) -> tuple:
    (n,) = draw.sizes(1, low=2, high=8)
    return draw.rng.permutation(2 * n)[:n] - 3.0, draw.array(n)


def heights(f: Function, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    return scores(f(xs, ys), xs[:, None])


interpolating_network = exercise(constructions.interpolating_network, same_form=False)
know_transposed(interpolating_network, 1, *UNEVEN[0])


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
    "You assume that xs is sorted.", hint="Neighbours in the array need not be neighbours on the line."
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
