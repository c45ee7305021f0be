"""The chain rule by hand, on a network with one number in each layer and squaring as its activation.

`dL_dv` is the derivative of the loss with respect to `v`. The loss carries no half.
"""


def chain_forward(x: float, y: float, w1: float, b1: float, w2: float, b2: float) -> tuple[float, ...]:
    """The value at each node, from the input to the loss."""
    z1 = w1 * x + b1
    a1 = z1**2
    z2 = w2 * a1 + b2
    L = (z2 - y) ** 2
    return z1, a1, z2, L


def chain_backward(y: float, w2: float, z1: float, z2: float) -> tuple[float, ...]:
    """The gradient at each node: the gradient at the next node, times the local derivative."""
    dL_dz2 = 2 * (z2 - y)
    dL_da1 = dL_dz2 * w2
    dL_dz1 = dL_da1 * 2 * z1
    return dL_dz2, dL_da1, dL_dz1


def chain_parameter_gradients(x: float, a1: float, dL_dz1: float, dL_dz2: float) -> tuple[float, ...]:
    """A weight's local derivative is the input that it multiplies, and a bias's is 1."""
    dL_dw2 = dL_dz2 * a1
    dL_db2 = dL_dz2
    dL_dw1 = dL_dz1 * x
    dL_db1 = dL_dz1
    return dL_dw2, dL_db2, dL_dw1, dL_db1


def chain_step(
    w2: float,
    b2: float,
    w1: float,
    b1: float,
    dL_dw2: float,
    dL_db2: float,
    dL_dw1: float,
    dL_db1: float,
    lr: float,
) -> tuple[float, ...]:
    """One step of gradient descent: each parameter moves against its own gradient."""
    new_w2 = w2 - lr * dL_dw2
    new_b2 = b2 - lr * dL_db2
    new_w1 = w1 - lr * dL_dw1
    new_b1 = b1 - lr * dL_db1
    return new_w2, new_b2, new_w1, new_b1


def chain_loss(x: float, y: float, w1: float, b1: float, w2: float, b2: float) -> float:
    """L = (w2 (w1 x + b1)^2 + b2 - y)^2."""
    z1 = w1 * x + b1
    a1 = z1**2
    z2 = w2 * a1 + b2
    return (z2 - y) ** 2
