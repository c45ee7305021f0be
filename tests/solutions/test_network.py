from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from solutions.network import affine, count_parameters, flatten, mlp_forward

sizes = st.integers(1, 5)


@st.composite
def networks(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    widths = draw(st.lists(sizes, min_size=2, max_size=6))
    layers = [(rng.normal(size=(out, into)), rng.normal(size=out)) for into, out in pairwise(widths)]
    return rng.normal(size=(draw(sizes), widths[0])), layers


@given(sizes, sizes, sizes)
def test_flatten_lays_rows_end_to_end(n, height, width):
    images = np.arange(n * height * width).reshape(n, height, width)
    assert_array_equal(flatten(images), [np.concatenate(list(image)) for image in images])


def test_a_28_by_28_image_has_784_features():
    assert flatten(np.zeros((3, 28, 28))).shape == (3, 784)


@given(networks())
def test_affine_applies_w_to_each_example(network):
    X, ((W, b), *_) = network
    assert_allclose(affine(X, W, b), [W @ x + b for x in X], atol=1e-12)


@given(networks(), st.floats(0, 100))
def test_a_network_without_biases_is_positively_homogeneous(network, c):
    X, layers = network
    unbiased = [(W, 0 * b) for W, b in layers]
    assert_allclose(mlp_forward(c * X, unbiased), c * mlp_forward(X, unbiased), atol=1e-9)


@given(networks())
def test_examples_in_a_batch_do_not_affect_each_other(network):
    X, layers = network
    assert_allclose(mlp_forward(X, layers), [mlp_forward(x[None], layers)[0] for x in X], atol=1e-9)


def test_relu_comes_between_the_layers_and_not_after_the_last():
    minus_absolute = [(np.array([[1.0], [-1.0]]), np.zeros(2)), (-np.ones((1, 2)), np.zeros(1))]
    assert_array_equal(mlp_forward(np.array([[-2.0], [3.0]]), minus_absolute), [[-2], [-3]])


def test_a_784_256_10_network_has_203530_parameters():
    layers = [(np.zeros((out, into)), np.zeros(out)) for into, out in pairwise([784, 256, 10])]
    assert count_parameters(layers) == 203_530
