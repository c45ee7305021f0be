"""The statistical tests keep their stated risk, by exact tail sums, and refuse what they should."""

import math

import numpy as np
import pytest

from grader.judge import statistics
from grader.judge.statistics import RISK


def log_choose(n, k):
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def binomial(n, p):
    return np.exp([log_choose(n, k) + k * math.log(p) + (n - k) * math.log1p(-p) for k in range(n + 1)])


def chi_square_tails(n, low, high):
    """P(X < n low) and P(X > n high) for an even number n of degrees of freedom, as Poisson sums."""

    def poisson(ratio, counts):
        mean = n * ratio / 2
        return math.fsum(math.exp(k * math.log(mean) - mean - math.lgamma(k + 1)) for k in counts)

    return poisson(low, range(n // 2, n + 200)), poisson(high, range(n // 2))


@pytest.mark.parametrize("n", [1, 10, 32, 1000])
@pytest.mark.parametrize("p", [0.01, 0.3, 0.5, 0.99])
def test_a_true_proportion_is_refused_within_the_risk(n, p):
    refused = [not statistics.has_proportion(np.arange(n) < k, p) for k in range(n + 1)]
    assert binomial(n, p)[refused].sum() <= RISK
    low, high = statistics.proportion_range(n, p)
    assert refused == [not low <= k / n <= high for k in range(n + 1)]


@pytest.mark.parametrize("n", [2, 10, 600, 90_000])
def test_a_true_variance_is_refused_within_the_risk_and_not_far_within(n):
    low, high = statistics.variance_range(n)
    for ratio, accepted in (
        (low * 1.001, True),
        (high * 0.999, True),
        (low * 0.999, False),
        (high * 1.001, False),
    ):
        assert statistics.has_variance(np.full(n, math.sqrt(3 * ratio)), 3) == accepted
    assert RISK / 100 < sum(chi_square_tails(n, low, high)) <= RISK


def test_a_true_mean_is_refused_within_the_risk():
    accepted = [
        z for z in np.arange(0, 10, 0.01) if statistics.has_mean(np.full(100, 5 + z / 5), 5, spread=2)
    ]
    assert RISK / 100 < 2 * statistics.normal_cdf(-max(accepted)) <= RISK


@pytest.mark.parametrize(("n", "true", "chosen"), [(400, 200, 200), (1000, 50, 700), (1000, 900, 100)])
def test_independent_events_are_refused_within_the_risk(n, true, chosen):
    others, risk = np.arange(n) < chosen, 0.0
    for both in range(max(0, true + chosen - n), min(true, chosen) + 1):
        events = np.concatenate([np.arange(chosen) < both, np.arange(n - chosen) < true - both])
        if not statistics.are_independent(events, others):
            ways = log_choose(chosen, both) + log_choose(n - chosen, true - both)
            risk += math.exp(ways - log_choose(n, true))
    assert 0 < risk <= RISK


@pytest.mark.parametrize("ratio", [0.95, 1.05])
def test_the_bound_on_missing_a_wrong_variance_is_above_the_exact_chance(ratio):
    low, high = statistics.variance_range(90_000)
    exact = chi_square_tails(90_000, high / ratio, low / ratio)[ratio < 1]
    assert exact <= statistics.variance_miss(90_000, ratio) < 30 * exact


@pytest.mark.parametrize("actual", [0.45, 0.75])
def test_the_bound_on_missing_a_wrong_proportion_is_above_the_exact_chance(actual):
    accepted = [statistics.has_proportion(np.arange(1000) < k, 0.6) for k in range(1001)]
    exact = binomial(1000, actual)[accepted].sum()
    assert exact <= statistics.proportion_miss(1000, 0.6, actual) < 30 * exact


def test_an_error_inside_the_accepted_range_may_always_be_missed():
    assert statistics.variance_miss(100, 1.01) == statistics.proportion_miss(100, 0.5, 0.51) == 1


@pytest.mark.parametrize("shape", [(1,), (2, 1), (7, 9), (3, 5, 4), (200, 201)])
def test_normal_draws_of_any_size_and_scale_pass(shape):
    for seed in range(20):
        sample = np.random.default_rng(seed).normal(0, 10.0 ** (seed - 10), shape)
        assert statistics.is_normal(sample)
        assert statistics.has_independent_entries(sample > 0)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, n: rng.uniform(-1, 1, n),
        lambda rng, n: rng.laplace(size=n),
        lambda rng, n: rng.logistic(size=n),
        lambda rng, n: rng.choice([-1.0, 1.0], n),
        lambda rng, n: rng.normal(0.1, 1, n),
        lambda rng, n: np.clip(rng.normal(size=n), -2.5, 2.5),
        lambda rng, n: np.zeros(n),
        lambda rng, n: np.full(n, np.nan),
        lambda rng, n: np.full(n, np.inf),
    ],
)
def test_other_shapes_are_not_normal(draw):
    assert not statistics.is_normal(draw(np.random.default_rng(0), 90_000))


@pytest.mark.parametrize(
    "spread",
    [
        lambda coins: np.tile(coins[:1], (100, 1)),
        lambda coins: np.tile(coins[:, :1], (1, 100)),
        lambda coins: np.repeat(coins[:50], 2, axis=0),
        lambda coins: np.vstack([coins[:50], ~coins[:50]]),
    ],
)
def test_shared_coins_are_not_independent(spread):
    assert not statistics.has_independent_entries(spread(np.random.default_rng(0).random((100, 100)) < 0.3))


def test_certain_and_impossible_events_allow_no_exception():
    once = np.arange(1000) == 0
    assert statistics.has_proportion(once & False, 0) and statistics.has_proportion(once | True, 1)
    assert not statistics.has_proportion(once, 0) and not statistics.has_proportion(~once, 1)


@pytest.mark.parametrize("value", [0.0, np.nan, np.inf])
def test_a_degenerate_sample_has_no_variance(value):
    assert not statistics.has_variance(np.full(5, value), 1)


def test_variance_is_taken_around_the_stated_mean():
    sample = np.random.default_rng(0).normal(3, 2, 5000)
    assert statistics.has_variance(sample, 4, mean=3) and not statistics.has_variance(sample, 4)
