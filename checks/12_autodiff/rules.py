"""The backward rules of single operations, and the broadcasting that they undo."""

import numpy as np

from checks.shared.rounding import SUMS
from grader.judge import Draw, cases, exercise
from solutions import autodiff

Shape = tuple[int, ...]


def filled(shape: Shape, start: float = 1.0) -> np.ndarray:
    """Fractions of both signs that are all different."""
    values = start + 0.75 * np.arange(np.prod(shape, dtype=int))
    values[1::3] *= -1
    return values.reshape(shape)


def drawn(draw: Draw, shape: Shape) -> np.ndarray:
    """An array even when the shape is (), as the engine would pass it."""
    return np.asarray(draw.array(*shape))


def broadcastable(draw: Draw, shape: Shape) -> Shape:
    """A shape that broadcasts to `shape`: some axes have length 1, and some at the front are missing."""
    thinned = tuple(draw.choice([1, length]) for length in shape)
    return thinned[draw.integer(0, len(shape)) :]


# unbroadcast

ADDED = [((2, 3), (3,)), ((3, 3), (3,)), ((2, 3, 4), (4,)), ((2, 3), (2, 3)), ((2, 3), ()), ((), ())]
STRETCHED = [
    ((2, 3), (2, 1)),
    ((3, 3), (1, 3)),
    ((2, 3), (1, 1)),
    ((2, 3, 4), (3, 1)),
    ((2, 3, 4), (1, 3, 1)),
    ((1, 1, 3), (1, 3)),
    ((2, 3, 2, 2), (2, 3, 1, 1)),
    ((2, 2, 3, 2), (1, 3, 1)),
]


@cases(count=8, always=[(filled(result), shape) for result, shape in ADDED])
def added_axes(draw: Draw) -> tuple:
    result = tuple(draw.sizes(draw.integer(1, 3), low=2, high=4))
    return draw.array(*result), result[draw.integer(0, len(result)) :]


@cases(count=16, always=[(filled(result), shape) for result, shape in STRETCHED])
def any_broadcast(draw: Draw) -> tuple:
    result = tuple(draw.sizes(draw.integer(1, 3), high=4))
    return draw.array(*result), broadcastable(draw, result)


unbroadcast = exercise(autodiff.unbroadcast)
unbroadcast.matches("axes added at the front", added_axes, points=1, **SUMS)
unbroadcast.matches("axes stretched from length 1", any_broadcast, points=2, **SUMS)


@unbroadcast.mistake(
    "You average over the copies.", hint="Where a value is used twice, its gradients add up."
)
def averaged(dOut: np.ndarray, shape: Shape) -> np.ndarray:
    return autodiff.unbroadcast(dOut, shape) * np.prod(shape) / dOut.size


@unbroadcast.mistake(
    "You leave the axes that were stretched from length 1 as they are.",
    hint="Broadcasting copies an array in two ways. What happens to a column of shape (n, 1)?",
)
def front_only(dOut: np.ndarray, shape: Shape) -> np.ndarray:
    return autodiff.unbroadcast(dOut, dOut.shape[dOut.ndim - len(shape) :])


# multiply_backward and divide_backward

OPERANDS = [((2, 3), (3,)), ((3,), (3, 3)), ((2, 1), (1, 3)), ((), (2, 3)), ((2, 3), ()), ((2, 1, 3), (4, 1))]
SMALL_DIVISOR = (np.array([1e-6, 2e-6]), np.array([3e-6, -1e-6]), np.array([1e-6, -4e-6]))
SMALLEST_DIVISOR = (np.array([1e-15, 2e-15]), np.array([3e-15, -1e-15]), np.array([1e-15, -4e-15]))
TWINS = (np.array([2.0, -3.0]), np.array([1.5, 4.0]), np.array([1.5, 4.0]))  # equal, yet two operands
ZERO_ENTRIES = (np.array([2.0, -3.0]), np.array([0.0, 0.0]), np.array([4.0, -0.5]))


def operands(left: Shape, right: Shape) -> tuple:
    """dOut, A and B."""
    return filled(np.broadcast_shapes(left, right), 0.5), filled(left, 2.0), filled(right, 1.25)


@cases(
    count=8,
    always=[operands((2, 3), (2, 3)), operands((), ()), SMALL_DIVISOR, SMALLEST_DIVISOR, ZERO_ENTRIES, TWINS],
)
def equal_shapes(draw: Draw) -> tuple:
    shape = draw.sizes(draw.integer(1, 2), high=4)
    return draw.array(*shape), draw.array(*shape), draw.array(*shape, nonzero=True)


@cases(count=12, always=[operands(left, right) for left, right in OPERANDS])
def unequal_shapes(draw: Draw) -> tuple:
    shape = tuple(draw.sizes(draw.integer(1, 3), high=3))
    left, right = broadcastable(draw, shape), broadcastable(draw, shape)
    divisor = draw.rng.choice([-2.0, -0.5, 1.0, 4.0], right)
    return drawn(draw, np.broadcast_shapes(left, right)), drawn(draw, left), divisor


NOT_UNDONE = "You do not undo the broadcasting."
OWN_SHAPE = "Each gradient has the shape of its own operand. Which of your functions sees to that?"

multiply_backward = exercise(autodiff.multiply_backward)
multiply_backward.matches("equal shapes", equal_shapes, points=0.5, **SUMS)
multiply_backward.matches("broadcast shapes", unequal_shapes, points=1, **SUMS)


@multiply_backward.mistake(NOT_UNDONE, hint=OWN_SHAPE)
def product_left_broadcast(dOut: np.ndarray, A: np.ndarray, B: np.ndarray) -> tuple:
    return dOut * B, dOut * A


@multiply_backward.mistake(
    "Your first result is made from A, and your second from B.",
    hint="What is the slope of a * b when a moves? dA comes first.",
)
def own_operand(dOut: np.ndarray, A: np.ndarray, B: np.ndarray) -> tuple:
    return autodiff.unbroadcast(dOut * A, A.shape), autodiff.unbroadcast(dOut * B, B.shape)


@multiply_backward.mistake(
    "You sum over the copies before you multiply.", hint="Each copy of A met a different entry of B."
)
def summed_first(dOut: np.ndarray, A: np.ndarray, B: np.ndarray) -> tuple:
    dA, dB = autodiff.add_backward(dOut, A, B)
    return dA * B, dB * A


divide_backward = exercise(autodiff.divide_backward)
divide_backward.matches("equal shapes", equal_shapes, points=1, **SUMS)
divide_backward.matches("broadcast shapes", unequal_shapes, points=0.5, **SUMS)


@divide_backward.mistake(NOT_UNDONE, hint=OWN_SHAPE)
def quotient_left_broadcast(dOut: np.ndarray, A: np.ndarray, B: np.ndarray) -> tuple:
    return dOut / B, -dOut * A / B**2


@divide_backward.mistake("Your dB has the wrong sign.", hint="Does 1 / b rise or fall as b grows?")
def sign_lost(dOut: np.ndarray, A: np.ndarray, B: np.ndarray) -> tuple:
    return autodiff.divide_backward(dOut, -A, B)


@divide_backward.mistake("Your dB divides by B only once.", hint="Differentiate b to the power -1.")
def not_squared(dOut: np.ndarray, A: np.ndarray, B: np.ndarray) -> tuple:
    return autodiff.unbroadcast(dOut / B, A.shape), autodiff.unbroadcast(-dOut * A / B, B.shape)


# matmul_backward


@cases(count=16)
def products(draw: Draw) -> tuple:
    n, k, m = draw.sizes(3)
    return draw.array(n, m), draw.array(n, k), draw.array(k, m)


matmul_backward = exercise(autodiff.matmul_backward)
matmul_backward.matches("matches the chain rule", products, points=1.5, rtol=1e-5, atol=1e-4)


@matmul_backward.mistake(
    "You use the rule for X @ W.T.", hint="Here B is not transposed on the way forward: it has shape (k, m)."
)
def layer_rule(dOut: np.ndarray, A: np.ndarray, B: np.ndarray) -> tuple:
    return dOut @ B, dOut.T @ A


@matmul_backward.mistake("Your dB is transposed.", hint="dB has the shape of B.")
def second_transposed(dOut: np.ndarray, A: np.ndarray, B: np.ndarray) -> tuple:
    return dOut @ B.T, dOut.T @ A


# sum_backward


def summed(shape: Shape, axis: int | None = None, keepdims: bool = False) -> tuple:
    """dOut, A, axis and keepdims."""
    A = filled(shape, 0.0)  # its first entry is 0
    return filled(A.sum(axis, keepdims=keepdims).shape, 1.5), A, axis, keepdims


TOTALS = [summed((2, 3))[:2], summed((3,)), summed((2, 3), None, True), summed(())]
ALONG_AN_AXIS = [
    *(summed(shape, axis)[:3] for shape in [(2, 3), (3, 3), (2, 2, 2), (1, 3, 1)] for axis in (0, 1, -1, -2)),
    *(summed((2, 3, 4), axis, keepdims) for axis in (0, 1, -1) for keepdims in (False, True)),
]


@cases(count=4, always=TOTALS)
def totals(draw: Draw) -> tuple:
    return drawn(draw, ()), draw.array(*draw.sizes(2, high=4))


@cases(count=8, always=ALONG_AN_AXIS)
def partial_sums(draw: Draw) -> tuple:
    A, axis, keepdims = draw.array(*draw.sizes(2, high=4)), draw.integer(-1, 1), draw.choice([False, True])
    return draw.array(*A.sum(axis, keepdims=keepdims).shape), A, axis, keepdims


sum_backward = exercise(autodiff.sum_backward)
sum_backward.matches("the sum of all entries", totals, points=0.5)
sum_backward.matches("a sum along one axis", partial_sums, points=1.5)


@sum_backward.mistake(
    "You do not put back the axis that the sum removed.",
    hint="Broadcasting lines shapes up from the right. Where should a gradient of row sums line up?",
)
def axis_not_restored(dOut: np.ndarray, A: np.ndarray, *_: object) -> np.ndarray:
    return dOut * np.ones(A.shape)


@sum_backward.mistake(
    "You put back an axis that the sum had kept.", hint="What shape has dOut when keepdims is True?"
)
def axis_restored_twice(dOut: np.ndarray, A: np.ndarray, axis: int | None = None, *_: object) -> np.ndarray:
    return autodiff.sum_backward(dOut, A, axis)


@sum_backward.mistake(
    "You share the gradient out among the entries.", hint="If one entry grows by 1, by how much does the sum?"
)
def shared_out(
    dOut: np.ndarray, A: np.ndarray, axis: int | None = None, keepdims: bool = False
) -> np.ndarray:
    return autodiff.sum_backward(dOut, A, axis, keepdims) * np.size(dOut) / A.size
