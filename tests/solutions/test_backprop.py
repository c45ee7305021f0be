from itertools import pairwise

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from solutions.activations import relu, sigmoid
from solutions.backprop import (
    affine_backward,
    forward_trace,
    gradient_error,
    mlp_backward,
    numerical_gradient,
    relu_backward,
    sigmoid_backward,
    tanh_backward,
)
from solutions.network import affine, mlp_forward
from tests.solutions.slopes import assert_is_gradient, generators, sizes

widths = st.lists(sizes, min_size=2, max_size=6)


def random_layers(widths, rng):
    return [(rng.normal(size=(out, into)), rng.normal(size=out)) for into, out in pairwise(widths)]


@given(sizes, sizes, sizes, generators)
def test_affine_backward_matches_finite_differences(n, inputs, outputs, rng):
    ((W, b),) = random_layers([inputs, outputs], rng)
    X, dZ = rng.normal(size=(n, inputs)), rng.normal(size=(n, outputs))
    dX, dW, db = affine_backward(dZ, X, W)
    assert_is_gradient(dX, lambda X: np.sum(dZ * affine(X, W, b)), X)
    assert_is_gradient(dW, lambda W: np.sum(dZ * affine(X, W, b)), W)
    assert_is_gradient(db, lambda b: np.sum(dZ * affine(X, W, b)), b)


@pytest.mark.parametrize(
    ("forward", "backward"), [(relu, relu_backward), (sigmoid, sigmoid_backward), (np.tanh, tanh_backward)]
)
@given(sizes, sizes, generators)
def test_activation_backward_matches_finite_differences(forward, backward, n, units, rng):
    dH, Z = rng.normal(0, 3, (2, n, units))
    assume(np.abs(Z).min() > 1e-4)
    assert_is_gradient(backward(dH, Z), lambda Z: np.sum(dH * forward(Z)), Z)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("backward", "peak"), [(sigmoid_backward, 0.25), (tanh_backward, 1)])
def test_slopes_peak_at_zero_and_vanish_far_from_it(backward, peak):
    Z = np.arange(-1000, 1000.25, 0.25)
    slopes = backward(np.ones_like(Z), Z)
    assert (slopes.max(), Z[slopes.argmax()], slopes[0], slopes[-1]) == (peak, 0, 0, 0)


@given(sizes, widths, generators)
def test_the_trace_ends_in_the_logits(n, widths, rng):
    X, layers = rng.normal(size=(n, widths[0])), random_layers(widths, rng)
    assert_allclose(forward_trace(X, layers)[-1][1], mlp_forward(X, layers))


@given(sizes, widths, generators)
def test_mlp_backward_matches_finite_differences(n, widths, rng):
    X, layers = rng.normal(size=(n, widths[0])), random_layers(widths, rng)
    dZ = rng.normal(size=(n, widths[-1]))
    assume(all(np.abs(Z).min() > 1e-3 for _, Z in forward_trace(X, layers)))

    def loss(i, W, b):
        return np.sum(dZ * mlp_forward(X, [*layers[:i], (W, b), *layers[i + 1 :]]))

    for i, ((W, b), (dW, db)) in enumerate(zip(layers, mlp_backward(X, layers, dZ), strict=True)):
        assert_is_gradient(dW, lambda W, i=i, b=b: loss(i, W, b), W)
        assert_is_gradient(db, lambda b, i=i, W=W: loss(i, W, b), b)


@given(st.lists(sizes, min_size=1, max_size=3), st.floats(0.01, 1), generators)
def test_a_central_difference_of_a_cube_is_off_by_h_squared(shape, h, rng):
    x = rng.integers(-3, 4, shape)
    assert_allclose(numerical_gradient(lambda x: np.sum(x**3), x, h), 3 * x**2 + h**2, atol=1e-9)


@given(sizes, st.floats(1e-6, 1e6), generators)
def test_the_relative_error_ignores_scale_and_runs_from_zero_to_one(n, scale, rng):
    a, b = rng.normal(size=(2, n))
    assert gradient_error(scale * a, scale * b) == pytest.approx(gradient_error(a, b))
    assert gradient_error(a, a) == gradient_error(0 * a, 0 * a) == 0
    assert gradient_error(a, -scale * a) == pytest.approx(1)
