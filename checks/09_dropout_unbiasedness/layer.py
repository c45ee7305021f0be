"""The marking scheme of `dropout` itself, whose result is random."""

import math
from collections.abc import Callable

import numpy as np

from checks.shared.randomness import uses_its_generator
from grader.judge import Draw, Function, Rng, cases, close, examples, exercise, expect, require, statistics
from solutions import regularisation

Formula = Callable[[float], float]  # of p


def activations(*shape: int) -> np.ndarray:
    """Values of both signs and never 0, so that each 0 in a result is a dropped entry."""
    rng = np.random.default_rng(0)
    return rng.choice([-1.0, 1.0], shape) * rng.integers(1, 10, shape)


LARGE = (activations(200, 240), 0.6, Rng(1))
PROBES = [(activations(50, 80), 0.1, Rng(2)), (activations(10, 12, 30), 0.85, Rng(3))]
EDGES = [
    (np.arange(-20, 20).reshape(5, 8), 0.3, Rng(4)),
    (activations(3, 4), 0.0, Rng(5)),
    (activations(400), 0.99, Rng(6)),
    (activations(1, 40) / 7, 0.01, Rng(7)),
    (activations(4000), 0.0001, Rng(8)),
    (activations(12_000), 0.004, Rng(11)),  # shows a p that is rounded
    (activations(2000, 2), 0.7, Rng(9)),  # many a row loses every entry
    (activations(2, 2000), 0.7, Rng(10)),  # and many a column
]


@cases(count=8, always=[*PROBES, *EDGES])
def batches(draw: Draw) -> tuple:
    return draw.array(*draw.sizes(2), nonzero=True), draw.choice([0.2, 0.5, 0.75]), draw.generator()


def drops_some(f: Function) -> None:
    """Doing nothing, or dropping everything, satisfies several aspects by accident."""
    dropped = f(*PROBES[0]) == 0
    require(dropped.any(), "In training, your function drops nothing.")
    require(not dropped.all(), "In training, your function drops everything.")


dropout = exercise(regularisation.dropout, seconds=20)


@dropout.holds("scales the survivors", batches, points=1)
def survivors(f: Function, H: np.ndarray, p: float, rng: Rng) -> None:
    out = f(H, p, rng)
    expect(out, np.where(out == 0, 0, H / (1 - p)), "For the entries that you kept:")
    drops_some(f)


# Whether a mask may be all zeros, or all ones, shows only in many calls on a tiny input.
PAIR = np.array([1.0, 2.0])


def pair_drops(f: Function) -> np.ndarray:
    """How many of 2 entries are dropped at p = 0.5, in each of 400 calls."""
    return np.sum(np.array(f.each([(PAIR, 0.5, Rng(seed)) for seed in range(400)])) == 0, axis=1)


@dropout.holds("drops with chance p", examples(LARGE, *PROBES, *EDGES, (PAIR, 0.5, Rng(0))), points=1)
def rate(f: Function, H: np.ndarray, p: float, rng: Rng) -> None:
    if np.array_equal(H, PAIR):
        counts = pair_drops(f)
        for count, what in [(0, "neither entry"), (2, "both entries")]:
            require(
                statistics.has_proportion(counts == count, 1 / 4),
                f"With the seeds 0 to 399, you drop {what} {np.sum(counts == count)} times, not about 100.",
            )
        return
    dropped = f(H, p, rng)[H != 0] == 0
    require(
        statistics.has_proportion(dropped, p),
        f"You dropped {dropped.sum():,} of {dropped.size:,} entries, not about {p * dropped.size:,.0f}.",
    )


def counts_dropped(f: Function) -> np.ndarray:
    """How many of 10 entries are dropped at p = 0.4, in each of 32 calls."""
    H = np.ones((2, 5))
    return np.array([np.sum(out == 0) for out in f.each([(H, 0.4, Rng(seed)) for seed in range(32)])])


@dropout.holds("independent for each entry", examples(LARGE), points=1)
def independent(f: Function, H: np.ndarray, p: float, rng: Rng) -> None:
    drops_some(f)
    dropped = f(H, p, rng) == 0
    require(statistics.has_independent_entries(dropped), "Some entries are dropped together.")
    require(
        statistics.has_independent_entries(f(*PROBES[1]) == 0),
        "When H has three axes, some entries are dropped together.",
    )
    for kind in (H > 0, np.abs(H) > 4):
        require(
            statistics.are_independent(dropped, kind), "Whether an entry is dropped depends on its value."
        )
    counts = counts_dropped(f)
    for k in range(1, 10):
        # Whatever the chance of a drop, so that a wrong one is not punished twice.
        most = math.comb(10, k) * (k / 10) ** k * (1 - k / 10) ** (10 - k)
        require(
            np.mean(counts == k) <= most or statistics.has_proportion(counts == k, most),
            f"Of 10 entries, you drop exactly {k} far too often.",
        )


@cases(count=4, always=[(activations(6, 7), 0.3, Rng(1), False), (activations(6, 7), 0.3, Rng(1), True)])
def modes(draw: Draw) -> tuple:
    return draw.array(*draw.sizes(2), nonzero=True), draw.choice([0.2, 0.75]), draw.generator(), False


@dropout.holds("active only in training", modes, points=0.5)
def switch(f: Function, H: np.ndarray, p: float, rng: Rng, training: bool) -> None:
    if training:
        drops_some(f)
        require(not close(f(H, p, rng, True), H), "With training=True, your function changes nothing.")
    else:
        expect(f(H, p, rng, False), H)


dropout.keeps_arguments(points=0.5)


def drops(f: Function, chance: Formula) -> bool:
    return all(statistics.has_proportion(f(H, p, rng) == 0, chance(p)) for H, p, rng in [*PROBES, LARGE])


def scales(f: Function, factor: Formula) -> bool:
    drops_some(f)
    return all(
        close(out, np.where(out == 0, 0, H * factor(p)))
        for (H, p, _), out in zip(PROBES, f.each(PROBES), strict=True)
    )


@dropout.symptom("You return the mask as well.", hint="This task asks for the output alone.")
def returns_mask(f: Function) -> bool:
    result = f.raw(*PROBES[0])
    return isinstance(result, list) and [np.shape(part) for part in result] == [PROBES[0][0].shape] * 2


@dropout.symptom(
    "You treat p as the chance to keep an entry.",
    hint="With p = 0, nothing should be dropped. What does your comparison give then?",
)
def keeps_with_p(f: Function) -> bool:
    return drops(f, lambda p: 1 - p)


@dropout.symptom(
    "You make the mask from normal draws.",
    hint="For which distribution is the chance of falling below p equal to p?",
)
def normal_mask(f: Function) -> bool:
    cdf = statistics.normal_cdf
    chances: list[Formula] = [cdf, lambda p: cdf(-p), lambda p: cdf(p - 1), lambda p: cdf(1 - p)]
    return any(drops(f, chance) for chance in chances)


@dropout.symptom(
    "You do not rescale the survivors.",
    hint="With a share of the entries gone, what must happen to the rest if the mean is to stay the same?",
)
def not_rescaled(f: Function) -> bool:
    return scales(f, lambda p: 1)


@dropout.symptom("You rescale by 1 / p.", hint="What share of the entries survives?")
def over_p(f: Function) -> bool:
    return scales(f, lambda p: 1 / p)


@dropout.symptom("You multiply the survivors by 1 - p.", hint="Should the survivors shrink, or grow?")
def shrunk(f: Function) -> bool:
    return scales(f, lambda p: 1 - p)


@dropout.symptom(
    "You rescale by the share that happened to survive.",
    hint="That ties each entry to the fate of all the others. The factor should depend on p alone.",
)
def by_actual_share(f: Function) -> bool:
    share = {p: np.mean(f(H, p, rng) != 0) for H, p, rng in PROBES}
    return scales(f, lambda p: 1 / share[p]) and not scales(f, lambda p: 1 / (1 - p))


@dropout.symptom("Your dropout is active at test time.", hint="What should `training=False` do to the input?")
def active_in_testing(f: Function) -> bool:
    return all(statistics.has_proportion(f(H, p, rng, False) == 0, p) for H, p, rng in PROBES)


@dropout.symptom("You rescale at test time.", hint="Scaling during training has already put the mean right.")
def scaled_in_testing(f: Function) -> bool:
    return any(
        all(close(f(H, p, rng, False), H * (1 - p) ** power) for H, p, rng in PROBES) for power in (1, -1)
    )


@dropout.symptom(
    "You drop whole rows or columns together.", hint="How many random numbers does an (n, d) batch need?"
)
def shared_mask(f: Function) -> bool:
    dropped = f(*LARGE) == 0
    shared = (dropped == dropped[:1]).all() or (dropped == dropped[:, :1]).all()
    is_random = not close(f(*LARGE), f(*LARGE[:2], Rng(2)))
    return bool(shared and is_random and 0 < dropped.mean() < 1)


@dropout.symptom(
    "You always drop the same number of entries.",
    hint="If each entry tosses its own coin, can the number of drops be known beforehand?",
)
def fixed_count(f: Function) -> bool:
    H = np.ones((10, 10))
    varies = not close(f(H, 0.4, Rng(1)), f(H, 0.4, Rng(2)))
    return varies and np.ptp(counts_dropped(f)) == 0 and drops(f, lambda p: p)


@dropout.symptom(
    "Your result is cut to whole numbers when H holds integers.",
    hint="An array made like H has H's type, and drops the fractions of whatever is stored in it.",
)
def truncated(f: Function) -> bool:
    H, p, rng = EDGES[0]
    out = f(H, p, rng)
    return out.any() and close(out, np.where(out == 0, 0, np.trunc(H / (1 - p))))


@dropout.symptom(
    "You avoid masks that drop every entry, or that drop none.",
    hint="Each entry tosses its own coin, whatever the others do. Should any mask be drawn again or mended?",
)
def avoids_extremes(f: Function) -> bool:
    neither, one, both = np.bincount(pair_drops(f), minlength=3) / 400
    return 0.4 < one < 0.9 and min(neither, both) < 0.12 and drops(f, lambda p: p)


uses_its_generator(dropout, (np.ones((10, 20)), 0.4), unseen=(np.ones((13, 17)), 0.45), points=0.5)
