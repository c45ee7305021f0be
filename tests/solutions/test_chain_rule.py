import pytest
from hypothesis import given
from hypothesis import strategies as st

from solutions.chain_rule import (
    chain_backward,
    chain_forward,
    chain_loss,
    chain_parameter_gradients,
    chain_step,
)

WORKED = {"x": 2, "y": 5, "w1": 1, "b1": 0, "w2": 1, "b2": 0}
PARAMETERS = ("w2", "b2", "w1", "b1")
networks = st.fixed_dictionaries(dict.fromkeys(WORKED, st.floats(-3, 3)))


def gradients(numbers):
    z1, a1, z2, _ = chain_forward(**numbers)
    dL_dz2, _, dL_dz1 = chain_backward(numbers["y"], numbers["w2"], z1, z2)
    return chain_parameter_gradients(numbers["x"], a1, dL_dz1, dL_dz2)


def stepped(numbers, lr):
    new = chain_step(*(numbers[name] for name in PARAMETERS), *gradients(numbers), lr)
    return dict(zip(PARAMETERS, new, strict=True))


def test_the_worked_example():
    assert chain_forward(**WORKED) == (2, 4, 4, 1)
    assert chain_backward(y=5, w2=1, z1=2, z2=4) == (-2, -2, -8)
    assert gradients(WORKED) == (-8, -2, -16, -8)


def test_stepping_the_weights_lowers_the_loss_and_stepping_all_four_raises_it():
    new = stepped(WORKED, 0.01)
    assert new == pytest.approx({"w1": 1.16, "w2": 1.08, "b1": 0.08, "b2": 0.02})
    assert chain_loss(**WORKED | {"w1": new["w1"], "w2": new["w2"]}) == pytest.approx(0.661, abs=5e-4)
    assert chain_loss(**WORKED | new) == pytest.approx(1.540, abs=5e-4)
    assert chain_loss(**WORKED | stepped(WORKED, 0.001)) < 1


@given(networks)
def test_gradients_match_finite_differences(numbers):
    for name, gradient in zip(PARAMETERS, gradients(numbers), strict=True):
        above, below = (chain_loss(**numbers | {name: numbers[name] + h}) for h in (1e-6, -1e-6))
        assert gradient == pytest.approx((above - below) / 2e-6, rel=1e-6, abs=1e-4)


@given(networks)
def test_the_loss_is_the_last_forward_value(numbers):
    assert chain_loss(**numbers) == chain_forward(**numbers)[-1]
