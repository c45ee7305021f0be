"""Tests of random results. Each refuses a right sample with a chance of at most `RISK`, at every sample size.

All rest on Chernoff's bound: a statistic lands where its `surprise` exceeds t with a chance of at most
exp(-t) on each side. Nothing is approximated by a normal curve. See docs/statistical-checks.md.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

RISK = 1e-12
_CUTS = (-3.0, -2.0, -1.0, -0.4, 0.0, 0.4, 1.0, 2.0, 3.0)  # in standard deviations


def _limit(parts: int = 1) -> float:
    """The most surprise allowed in each of `parts` two-sided comparisons that share one `RISK`."""
    return math.log(2 * parts / RISK)


def _variance_surprise(count: int, ratio: float) -> float:
    """Of a mean square that is `ratio` times the true variance of `count` normal draws."""
    return count / 2 * (ratio - 1 - math.log(ratio)) if 0 < ratio < math.inf else math.inf


def _share_surprise(count: int, share: float, chance: float) -> float:
    """Of seeing `share` among `count` trials that each succeed with `chance`."""
    sides = [(seen, due) for seen, due in ((share, chance), (1 - share, 1 - chance)) if seen]
    return count * sum(seen * math.log(seen / due) if due else math.inf for seen, due in sides)


def _edge(surprise: Callable[[float], float], inside: float, outside: float, limit: float) -> float:
    """Where `surprise` passes `limit`, on the way from `inside` to `outside`."""
    for _ in range(100):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if surprise(middle) <= limit else (inside, middle)
    return outside


@lru_cache(maxsize=256)
def variance_range(count: int, parts: int = 1) -> tuple[float, float]:
    """The lowest and highest ratio of mean square to variance that `has_variance` accepts."""
    limit = _limit(parts)
    low, high = (_edge(lambda r: _variance_surprise(count, r), 1, end, limit) for end in (0, 4 * limit))
    return low, high


def proportion_range(count: int, chance: float) -> tuple[float, float]:
    """The lowest and highest share that `has_proportion` accepts."""
    low, high = (_edge(lambda s: _share_surprise(count, s, chance), chance, end, _limit()) for end in (0, 1))
    return low, high


def normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def mean_square(sample: np.ndarray) -> float:
    return float(np.mean(np.square(sample, dtype=float)))


def has_mean(sample: np.ndarray, mean: float, *, spread: float) -> bool:
    """Whether independent draws fit `mean`.

    `spread` is the standard deviation of normal draws, or half the width of the range of bounded ones.
    """
    return bool(abs(np.mean(sample) - mean) <= spread * math.sqrt(2 * _limit() / sample.size))


def has_variance(sample: np.ndarray, variance: float, *, mean: float = 0.0) -> bool:
    """Whether independent normal draws around `mean` fit `variance`."""
    ratio = mean_square(sample - mean if mean else sample) / variance
    return _variance_surprise(sample.size, ratio) <= _limit()


def _share_fits(events: np.ndarray, low: float, high: float, parts: int) -> bool:
    """Whether the share of `events` fits some chance from `low` to `high`."""
    if not events.size:
        return True
    share = np.count_nonzero(events) / events.size
    return _share_surprise(events.size, share, min(max(share, low), high)) <= _limit(parts)


def has_proportion(events: np.ndarray, chance: float) -> bool:
    """Whether independent booleans fit `chance` of being true."""
    return _share_fits(events, chance, chance, 1)


def is_normal(sample: np.ndarray) -> bool:
    """Whether independent draws fit a normal distribution with mean 0, of any positive variance."""
    scale, parts = math.sqrt(mean_square(sample)), len(_CUTS) + 1
    if not 0 < scale < math.inf:
        return False
    # `scale` is only an estimate, so each cut lies somewhere in a range of true standard deviations.
    errors = [math.sqrt(ratio) for ratio in variance_range(sample.size, parts)]
    for cut in _CUTS:
        low, high = sorted(normal_cdf(cut * error) for error in errors)
        if not _share_fits(sample < cut * scale, low, high, parts):
            return False
    return True


def _unrelated(events: np.ndarray, others: np.ndarray, parts: int) -> bool:
    # Given their number, the events are a draw without replacement, for which Chernoff's bound holds too.
    share = np.count_nonzero(events) / max(events.size, 1)
    return _share_fits(events[others], share, share, parts)


def are_independent(events: np.ndarray, others: np.ndarray) -> bool:
    """Whether `events`, independent booleans with any one chance, are as common where `others` is true."""
    return _unrelated(events, others, 1)


def has_independent_entries(events: np.ndarray) -> bool:
    """Whether, along each axis, booleans are unrelated to the next ones and to those half the axis away."""
    pairs = []
    for axis, length in enumerate(events.shape):
        lines, half = np.moveaxis(events, axis, 0), length // 2
        pairs += [(lines[: 2 * half : 2], lines[1::2]), (lines[:half], lines[half : 2 * half])]
    return all(_unrelated(first, second, len(pairs)) for first, second in pairs)


def variance_miss(count: int, ratio: float) -> float:
    """A bound on the chance that `has_variance` accepts normal draws with `ratio` times the variance."""
    low, high = variance_range(count)
    return math.exp(-_variance_surprise(count, min(max(ratio, low), high) / ratio))


def proportion_miss(count: int, chance: float, actual: float) -> float:
    """A bound on the chance that `has_proportion` accepts `chance` when the truth is `actual`."""
    low, high = proportion_range(count, chance)
    return math.exp(-_share_surprise(count, min(max(actual, low), high), actual))
