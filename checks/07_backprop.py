"""Backpropagation through a whole network, and the finite differences that check it."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from checks.backprop_layers import (  # noqa: F401
    AFFINE_SLIPS,
    SUMS,
    UPSTREAM_MASK,
    WHO_IS_ON,
    Rule,
    affine_backward,
    relu_backward,
    sigmoid_backward,
    tanh_backward,
)
from checks.backprop_questions import (  # noqa: F401
    bias_gradient_sum,
    difference_calls,
    difference_step,
    exploding_factor,
    sigmoid_peak_slope,
    starved_layers,
    stored_for_backward,
    tanh_peak_slope,
    vanishing_facts,
)
from grader.judge import Code, Draw, Function, Wrong, cases, close, examples, exercise
from solutions import backprop
from solutions.activations import relu
from solutions.network import Layers, affine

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


@cases(count=12, always=[(f, x) for f in FUNCTIONS for x in (VECTOR, MATRIX, TRANSPOSED)])
def functions_and_points(draw: Draw) -> tuple:
    return draw.choice(FUNCTIONS), draw.array(*draw.sizes(draw.integer(1, 3), high=3), scale=0.5)


STEPS = [(f, x, h) for f in FUNCTIONS for x, h in [(VECTOR, 0.5), (MATRIX, 0.1)]]
RIPPLE = (Code("lambda x: np.sum(np.sin(1e4 * x))"), VECTOR)  # so fine that even the default step shows
TINY = (FUNCTIONS[0], np.array([1e-20, 1.0]), 0.5)  # adding h and taking it away loses the first entry


@cases(count=4, always=[*STEPS, RIPPLE, TINY])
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
    "You multiply by h, not divide.", hint="Python reads `a / 2 * h` as `(a / 2) * h`."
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
    hint="`x.copy()` and `np.zeros_like(x)` hold integers if x does, and drop any fraction put into them.",
)
def truncates(f: Function) -> bool:
    x, slopes = np.array([1, -2, 3]), np.array([3.25, 12.25, 27.25])
    return close(f(FUNCTIONS[0], 1.0 * x, 0.5), slopes) and not close(f(FUNCTIONS[0], x, 0.5), slopes)


GRADIENT_PAIRS = [
    (MATRIX, MATRIX[::-1]),
    (VECTOR / 1000, VECTOR[::-1] / 1000),
    (VECTOR, 0 * VECTOR),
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
gradient_error.matches("allows for zero gradients", examples(ZEROS, (0 * MATRIX, MATRIX)), points=0.5)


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


def network(make: Callable[..., np.ndarray], n: int, widths: Sequence[int]) -> tuple:
    """X, layers and dZ."""
    layers = [(make(out, into), make(out)) for into, out in pairwise(widths)]
    return make(n, widths[0]), layers, make(n, widths[-1])


def fixed(n: int, *widths: int) -> tuple:
    rng = np.random.default_rng(0)
    return network(lambda *shape: rng.normal(size=shape), n, widths)


def drawn(draw: Draw, depth: int) -> tuple:
    """A network with no pre-activation at ReLU's kink, where right answers differ."""
    n, *widths = draw.sizes(depth + 2, high=5)
    X, layers, dZ = network(partial(draw.array, nonzero=True, scale=1 if draw.small else 0.5), n, widths)
    draw.assume(all(np.abs(Z).min() > 1e-4 for _, Z in backprop.forward_trace(X, layers)[:-1]))
    return X, layers, dZ


SHALLOW = [fixed(5, 3, 4, 2), fixed(4, 4, 4, 4), fixed(1, 2, 5, 3)]
DEEP = [fixed(4, 4, 4, 4, 4), fixed(3, 2, 4), fixed(6, 3, 5, 4, 7, 2), fixed(3, 2, *[6] * 7, 1)]


@cases(count=12, always=SHALLOW)
def one_hidden_layer(draw: Draw) -> tuple:
    return drawn(draw, 2)


@cases(count=12, always=DEEP)
def any_depth(draw: Draw) -> tuple:
    return drawn(draw, draw.choice([1, 3, 4]))


@cases(count=12, always=[case[:2] for case in SHALLOW + DEEP])
def inputs_and_layers(draw: Draw) -> tuple:
    return drawn(draw, draw.integer(1, 3))[:2]


forward_trace = exercise(backprop.forward_trace)
forward_trace.matches("matches the definition", inputs_and_layers, points=1.5, **SUMS)


@forward_trace.mistake("You record values after the ReLU as Z.", hint="Z is what goes into the ReLU.")
def rectified(X: np.ndarray, layers: Layers) -> list:
    return [(H, relu(Z)) for H, Z in backprop.forward_trace(X, layers)]


@forward_trace.mistake("You record each layer's output as H.", hint="H is what goes into the layer.")
def outputs(X: np.ndarray, layers: Layers) -> list:
    return [(relu(Z), Z) for _, Z in backprop.forward_trace(X, layers)]


@forward_trace.mistake("You leave out the ReLU between layers.", hint="What turns one Z into the next H?")
def unrectified(X: np.ndarray, layers: Layers) -> list:
    return list(pairwise(accumulate(layers, lambda H, layer: affine(H, *layer), initial=X)))


@forward_trace.mistake("Your pairs are in the wrong order.", hint="Each is (H, Z): the input comes first.")
def swapped(X: np.ndarray, layers: Layers) -> list:
    return [(Z, H) for H, Z in backprop.forward_trace(X, layers)]


mlp_backward = exercise(backprop.mlp_backward)
mlp_backward.matches("one hidden layer", one_hidden_layer, points=2.5, **SUMS)
mlp_backward.matches("any depth", any_depth, points=2, **SUMS)
mlp_backward.keeps_arguments(points=0.5)


def backward(
    X: np.ndarray,
    layers: Layers,
    dZ: np.ndarray,
    *,
    through_layer: Rule = backprop.affine_backward,
    through_relu: Callable[..., np.ndarray] = backprop.relu_backward,
    trace: Callable[..., list] = backprop.forward_trace,
) -> list:
    """The backward pass, with parts that a mistake can replace."""
    saved, grads = trace(X, layers), []
    for i in reversed(range(len(layers))):
        dH, dW, db = through_layer(dZ, saved[i][0], layers[i][0])
        grads.append((dW, db))
        dZ = through_relu(dH, saved[i - 1][1]) if i else dH
    return grads[::-1]


@mlp_backward.mistake(
    "You apply ReLU's mask to the logits.", hint="No ReLU follows the last layer, so dZ enters it as it is."
)
def masked_logits(X: np.ndarray, layers: Layers, dZ: np.ndarray) -> list:
    return backward(X, layers, dZ * (backprop.forward_trace(X, layers)[-1][1] > 0))


@mlp_backward.mistake(
    "Your list runs from the last layer to the first.", hint="grads[i] belongs to layers[i]."
)
def last_first(X: np.ndarray, layers: Layers, dZ: np.ndarray) -> list:
    return backward(X, layers, dZ)[::-1]


@mlp_backward.mistake(
    "Your gradient passes through units that were off.",
    hint="Each ReLU needs its own backward step. Mask with its input: its output is never negative.",
)
def unmasked(X: np.ndarray, layers: Layers, dZ: np.ndarray) -> list:
    return backward(X, layers, dZ, through_relu=lambda dH, Z: dH)


@mlp_backward.mistake(UPSTREAM_MASK, hint=WHO_IS_ON)
def masked_by_gradient(X: np.ndarray, layers: Layers, dZ: np.ndarray) -> list:
    return backward(X, layers, dZ, through_relu=lambda dH, Z: relu(dH))


@mlp_backward.mistake(
    "Your weight gradients use the values from before the ReLU.", hint="What did W really multiply?"
)
def unrectified_inputs(X: np.ndarray, layers: Layers, dZ: np.ndarray) -> list:
    Zs = [Z for _, Z in backprop.forward_trace(X, layers)]
    return backward(X, layers, dZ, trace=lambda *_: list(pairwise([X, *Zs])))


@mlp_backward.mistake("Your forward pass leaves out the biases.", hint="They help decide which units are on.")
def unbiased_forward(X: np.ndarray, layers: Layers, dZ: np.ndarray) -> list:
    return backward(X, [(W, 0 * b) for W, b in layers], dZ)


for (name, hint), rules in AFFINE_SLIPS.items():
    for rule in rules:
        mlp_backward.mistake(name, hint=hint)(partial(backward, through_layer=rule))


@mlp_backward.symptom(
    "Your function handles one hidden layer only.", hint="Loop over the layers, however many there are."
)
def two_layers_only(f: Function) -> bool:
    if not close(f.each(SHALLOW), [backprop.mlp_backward(*case) for case in SHALLOW]):
        return False
    try:
        return len(f.raw(*DEEP[0])) == 2
    except Wrong:  # its layers are all square, so no product of the wrong arrays can have raised
        return True


@mlp_backward.symptom(
    "Your function needs at least one hidden layer.", hint="A single (W, b) is a network too, with no ReLU."
)
def no_single_layer(f: Function) -> bool:
    def right(case: tuple) -> bool:
        try:
            return close(f(*case), backprop.mlp_backward(*case))
        except Wrong:
            return False

    return all(right(case) == (len(case[1]) > 1) for case in SHALLOW + DEEP)
