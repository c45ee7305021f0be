"""What the gradient tests share: seeded arrays, and a measure of slope that uses nothing from `solutions`."""

import numpy as np
from hypothesis import strategies as st

generators = st.integers(0, 2**32).map(np.random.default_rng)
sizes = st.integers(1, 5)


def assert_is_gradient(gradient, loss, at, step=1e-6):
    assert gradient.shape == at.shape
    nudges = step * np.eye(at.size).reshape(-1, *at.shape)
    measured = [(loss(at + nudge) - loss(at - nudge)) / (2 * step) for nudge in nudges]
    np.testing.assert_allclose(gradient.ravel(), measured, rtol=1e-5, atol=1e-6)
