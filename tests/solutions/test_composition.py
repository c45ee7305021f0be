from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from solutions.composition import (
    affinity_counterexample,
    collapse,
    collapse_counterexample,
    linear_stack,
    rank_limit,
)


@st.composite
def stacks(draw, min_depth=1):
    widths = draw(st.lists(st.integers(1, 5), min_size=min_depth + 1, max_size=7))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    layers = [(rng.normal(size=(n_out, n_in)), rng.normal(size=n_out)) for n_in, n_out in pairwise(widths)]
    return rng.normal(size=(3, widths[0])), layers


def with_relu(layers, x):
    (W1, b1), (W2, b2) = layers
    return W2 @ np.maximum(W1 @ x + b1, 0) + b2


@given(stacks())
def test_a_collapsed_stack_equals_the_stack(stack):
    X, layers = stack
    W, b = collapse(layers)
    assert_allclose([W @ x + b for x in X], linear_stack(X, layers), atol=1e-9)


@given(stacks(min_depth=2), st.data())
def test_layers_can_be_merged_in_any_grouping(stack, data):
    _, layers = stack
    cut = data.draw(st.integers(1, len(layers) - 1))
    in_halves = collapse([collapse(layers[:cut]), collapse(layers[cut:])])
    for part, expected in zip(in_halves, collapse(layers), strict=True):
        assert_allclose(part, expected, atol=1e-9)


@given(stacks())
def test_the_rank_limit_is_never_passed_and_can_be_reached(stack):
    _, layers = stack
    assert np.linalg.matrix_rank(collapse(layers)[0], tol=1e-9) <= rank_limit(layers)
    widest = collapse([(np.eye(*W.shape), b) for W, b in layers])[0]
    assert np.linalg.matrix_rank(widest) == rank_limit(layers)


def test_the_counterexamples_are_counterexamples():
    layers, x = collapse_counterexample()
    W, b = collapse(layers)
    assert with_relu(layers, x) != W @ x + b
    layers, u, v = affinity_counterexample()
    assert with_relu(layers, (u + v) / 2) != (with_relu(layers, u) + with_relu(layers, v)) / 2
