import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.judge import statistics
from solutions import initialisation as init
from tests.solutions.slopes import assert_is_gradient, generators

fans = st.integers(1, 300)


@given(fans, fans, generators)
def test_initialisers_have_their_stated_moments(fan_in, fan_out, rng):
    for draw, variance in [
        (init.lecun_normal, 1 / fan_in),
        (init.xavier_normal, 2 / (fan_in + fan_out)),
        (init.he_normal, 2 / fan_in),
    ]:
        W = draw(fan_in, fan_out, rng)
        assert W.shape == (fan_out, fan_in)
        assert statistics.has_mean(W, 0, spread=variance**0.5)
        assert statistics.has_variance(W, variance)
        assert statistics.is_normal(W)


def test_pytorch_default_has_one_sixth_of_he_variance():
    rng = np.random.default_rng(0)
    default = rng.uniform(-1, 1, (500, 400)) / np.sqrt(400)
    assert default.var() / init.he_normal(400, 500, rng).var() == pytest.approx(1 / 6, rel=0.02)


@given(generators)
def test_second_moment_is_variance_plus_squared_mean(rng):
    A = rng.normal(1, 2, (3, 4))
    assert init.second_moment(A) == pytest.approx(A.var() + A.mean() ** 2)


def test_predictions_match_the_mean_of_many_measured_networks():
    rng, widths, variances = np.random.default_rng(0), [20, 60, 30, 50, 10], [0.1, 0.02, 0.2, 0.05]
    forward, backward = [], []
    for _ in range(400):
        X, dZ = rng.normal(0, 2, (8, 20)), rng.normal(0, 3, (8, 10))
        weights = [rng.normal(0, v**0.5, (widths[i + 1], widths[i])) for i, v in enumerate(variances)]
        forward.append(init.measure_forward_moments(X, weights))
        backward.append(init.measure_backward_moments(X, weights, dZ))
    assert np.mean(forward, 0) == pytest.approx(init.predict_forward_moments(widths, variances, 4), rel=0.08)
    assert np.mean(backward, 0) == pytest.approx(
        init.predict_backward_moments(widths, variances, 9), rel=0.08
    )


@given(fans)
def test_he_variance_carries_a_signal_through_fifty_layers(width):
    plan = [width] * 51, [2 / width] * 50, 1.0
    assert init.predict_forward_moments(*plan) == pytest.approx(np.full(50, 2))
    assert init.predict_backward_moments(*plan) == pytest.approx(np.ones(50))


@given(generators)
def test_measured_gradient_matches_finite_differences(rng):
    X, W1, W2, W3, dZ = (rng.normal(size=shape) for shape in [(3, 2), (5, 2), (4, 5), (2, 4), (3, 2)])
    Z1 = X @ W1.T
    dZ1 = ((dZ @ W3) * (np.maximum(Z1, 0) @ W2.T > 0)) @ W2 * (Z1 > 0)
    assert_is_gradient(dZ1, lambda Z: np.sum(dZ * (np.maximum(np.maximum(Z, 0) @ W2.T, 0) @ W3.T)), Z1)
    measured = init.measure_backward_moments(X, [W1, W2, W3], dZ)
    assert measured[0] == pytest.approx(np.mean(dZ1**2), rel=1e-5)


@given(generators)
def test_the_step_follows_finite_differences(rng):
    X, y, W, v = (rng.normal(size=shape) for shape in [(5, 2), 5, (3, 2), 3])

    def loss(W, v):
        return np.mean((np.tanh(X @ W.T) @ v - y) ** 2) / 2

    new_W, new_v = init.two_layer_step(X, y, W, v, 0.3)
    assert_is_gradient((W - new_W) / 0.3, lambda W: loss(W, v), W)
    assert_is_gradient((v - new_v) / 0.3, lambda v: loss(W, v), v)


@given(generators)
def test_identical_units_stay_identical(rng):
    X, y, W, v = (rng.normal(size=shape) for shape in [(5, 2), 5, (3, 2), 3])
    W[1], v[1] = W[0], v[0]
    for _ in range(10):
        W, v = init.two_layer_step(X, y, W, v, 0.1)
    assert W[1] == pytest.approx(W[0]) and v[1] == pytest.approx(v[0])
