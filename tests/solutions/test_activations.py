import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal

from solutions.activations import gelu, leaky_relu, relu, sigmoid, swish

batches = arrays(float, array_shapes(), elements=st.floats(-30, 30))


@given(batches)
def test_tanh_is_a_stretched_sigmoid(Z):
    assert_allclose(2 * sigmoid(2 * Z) - 1, np.tanh(Z), atol=1e-12)


@given(batches)
def test_sigmoid_matches_its_definition_in_both_tails(Z):
    assert_allclose(sigmoid(Z), 1 / (1 + np.exp(-Z)), rtol=1e-12)


def test_nothing_overflows_at_a_thousand():
    Z = np.array([-1000.0, 1000.0])
    with np.errstate(over="raise", invalid="raise"):
        assert_array_equal(sigmoid(Z), [0, 1])
        assert_array_equal(swish(Z), [0, 1000])
        assert_array_equal(gelu(Z), [0, 1000])


@given(batches, st.sampled_from([relu, swish, gelu]))
def test_a_gate_and_its_mirror_image_let_the_whole_input_through(Z, activation):
    assert_allclose(activation(Z) - activation(-Z), Z, atol=1e-12)


@given(batches, st.floats(0, 3))
def test_leaky_relu_mixes_relu_with_the_identity(Z, slope):
    assert_allclose(leaky_relu(Z, slope), slope * Z + (1 - slope) * relu(Z), atol=1e-12)


@given(st.floats(-10, 10))
def test_gelu_is_close_to_its_exact_form(z):
    assert abs(gelu(np.array(z)) - z * (1 + math.erf(z / math.sqrt(2))) / 2) < 5e-4
