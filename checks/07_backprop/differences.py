"""Finite differences, and the error by which they are compared with a gradient."""

from collections.abc import Callable
from functools import partial

import numpy as np

from grader.judge import Code, Draw, Function, cases, close, examples, exercise
from solutions import backprop

Scalar = Callable[[np.ndarray], float]

# Each couples its entries or uses their layout, and has a third derivative, so that the step matters.
FUNCTIONS = [
    Code("lambda x: np.sum(x**3)"),
    Code("lambda x: np.sum(x) ** 3 / 10"),
    Code("lambda x: np.sum(x[0] * np.sin(x[-1]))"),
]
VECTOR = np.array([0.3, -1.1, 2.7])
MATRIX = np.array([[0.7, -1.3, 0.1], [1.9, 0.6, -0.4]])


TRANSPOSED = Code(f"np.array({MATRIX.tolist()}).T")  # column-major, so `ravel` gives a copy and not a view


POINTS = [(f, x) for f in FUNCTIONS for x in (VECTOR, MATRIX, TRANSPOSED)]


@cases(count=12, always=[*POINTS, (FUNCTIONS[0], np.linspace(-1, 1, 120))])
def functions_and_points(draw: Draw) -> tuple:
    return draw.choice(FUNCTIONS), draw.array(*draw.sizes(draw.integer(1, 3), high=3), scale=0.5)


STEPS = [(f, x, h) for f in FUNCTIONS for x, h in [(VECTOR, 0.5), (MATRIX, 0.1)]]
RIPPLE = (Code("lambda x: np.sum(np.sin(1e4 * x))"), VECTOR)  # so fine that even the default step shows
FINE_STEP = (Code("lambda x: np.sum(np.sin(1e6 * x))"), np.zeros(2), 1e-7)
TINY = (FUNCTIONS[0], np.array([1e-20, 1.0]), 0.5)  # adding h and taking it away loses the first entry


@cases(count=4, always=[*STEPS, RIPPLE, FINE_STEP, TINY])
def wide_steps(draw: Draw) -> tuple:
    return draw.choice(FUNCTIONS), draw.array(*draw.sizes(1, high=3)), draw.choice([0.25, 1.0])


whole_numbers = examples((FUNCTIONS[0], np.array([1, -2, 3])), (FUNCTIONS[1], np.array([[1, 2], [0, 4]])))

numerical_gradient = exercise(backprop.numerical_gradient)
numerical_gradient.matches("finds the gradient", functions_and_points, points=1, atol=1e-6)
numerical_gradient.matches("takes central differences of step h", wide_steps, points=1)
numerical_gradient.matches("works on integer arrays", whole_numbers, points=0.5, atol=1e-6)
numerical_gradient.keeps_arguments(points=0.5)


def steps(x: np.ndarray, h: float) -> np.ndarray:
    return h * np.eye(x.size).reshape(-1, *x.shape)


def one_sided(sign: int, f: Scalar, x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    return np.reshape([(f(x + step) - f(x)) / (sign * h) for step in steps(x, sign * h)], x.shape)


for sign in (1, -1):
    numerical_gradient.mistake(
        "You take a one-sided difference.",
        hint="Step both ways from x: the errors from curvature then cancel.",
    )(partial(one_sided, sign))


@numerical_gradient.mistake("You divide by the wrong distance.", hint="How far apart are your two points?")
def over_h(f: Scalar, x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    return 2 * backprop.numerical_gradient(f, x, h)


@numerical_gradient.mistake(
    "You multiply by h, not divide.",
    hint="Is h in the denominator? Python would read `a / 2 * h`, for example, as `(a / 2) * h`.",
)
def times_h(f: Scalar, x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    return backprop.numerical_gradient(f, x, h) * h**2


@numerical_gradient.symptom("You ignore the argument h.", hint="The caller chooses the step.")
def fixed_step(f: Function) -> bool:
    wide, narrow = f.each([(FUNCTIONS[0], MATRIX, 0.5), (FUNCTIONS[0], MATRIX, 0.1)])
    return close(wide, narrow) and close(wide, 3 * MATRIX**2, atol=1e-5)


@numerical_gradient.mistake(
    "You move every entry at once.", hint="A partial derivative holds the rest still."
)
def all_at_once(f: Scalar, x: np.ndarray, h: float = 1e-5) -> np.ndarray:
    return np.full(x.shape, (f(x + h) - f(x - h)) / (2 * h))


@numerical_gradient.symptom(
    "An integer array rounds your steps or your result.",
    hint="An array that is made from x, such as a copy, holds integers if x does, and drops any fraction.",
)
def truncates(f: Function) -> bool:
    x, slopes = np.array([1, -2, 3]), np.array([3.25, 12.25, 27.25])
    return close(f(FUNCTIONS[0], 1.0 * x, 0.5), slopes) and not close(f(FUNCTIONS[0], x, 0.5), slopes)


GRADIENT_PAIRS = [
    (MATRIX, MATRIX[::-1]),
    (VECTOR / 1000, VECTOR[::-1] / 1000),
    (VECTOR, 0 * VECTOR),
    (np.array([3.0, 0.0]), np.array([0.0, 4.0])),
    (VECTOR, VECTOR * (1 + 8e-6)),  # `np.allclose` calls these equal
    (np.array([1.0, -1.0]), np.array([-2.0, 2.0])),  # each sums to zero, as a softmax's gradient does
]


@cases(count=12, always=GRADIENT_PAIRS)
def two_gradients(draw: Draw) -> tuple:
    shape = draw.sizes(draw.integer(1, 3), high=4)
    return draw.array(*shape, nonzero=True), draw.array(*shape)


ZEROS = (np.zeros(3), np.zeros(3))
gradient_error = exercise(backprop.gradient_error)
gradient_error.matches("matches the definition", two_gradients, points=1, rtol=1e-5, atol=2e-7)
TINIEST = (np.array([1e-8, -1e-8, 1e-8, 1e-8]), np.array([1e-8, 1e-8, -1e-8, 1e-8]))
NEARLY_ZERO = examples(ZEROS, (0 * MATRIX, MATRIX), (VECTOR / 1e7, VECTOR[::-1] / 1e7), TINIEST)
gradient_error.matches("allows for zero and tiny gradients", NEARLY_ZERO, points=0.5, rtol=1e-4)


@gradient_error.mistake("Your error is absolute, not relative.", hint="Scaling both should change nothing.")
def absolute(analytic: np.ndarray, numeric: np.ndarray) -> float:
    return float(np.linalg.norm(analytic - numeric))


@gradient_error.mistake("You divide by the norm of the sum.", hint="Opposite gradients would divide by 0.")
def norm_of_sum(analytic: np.ndarray, numeric: np.ndarray) -> float:
    return float(np.linalg.norm(analytic - numeric) / np.linalg.norm(analytic + numeric))


@gradient_error.mistake("You divide by the norm of the sum.", hint="Opposite gradients would divide by 0.")
def guarded_norm_of_sum(analytic: np.ndarray, numeric: np.ndarray) -> float:
    return norm_of_sum(analytic, numeric) if np.any(analytic + numeric) else 0.0


@gradient_error.symptom("You divide 0 by 0.", hint="Two gradients that are both zero agree perfectly.")
def zero_over_zero(f: Function) -> bool:
    return close(f(VECTOR, -VECTOR), 1.0) and bool(np.isnan(f.raw(*ZEROS)))
