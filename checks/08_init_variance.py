"""Initialisation: the three rules, second moments predicted and measured, and identical units."""

import numpy as np

from checks.initialisers import initialiser
from grader.judge import Draw, Verdict, cases, choice, choices, exercise, number, question
from grader.judge.reading import read_number
from solutions import initialisation

Weights = list[np.ndarray]

lecun_normal = initialiser(initialisation.lecun_normal, "LeCun")
xavier_normal = initialiser(initialisation.xavier_normal, "Xavier")
he_normal = initialiser(initialisation.he_normal, "He")


@cases(count=8, always=[(np.array([[1, -2, 4], [0, 3, 3]]),), (np.arange(-3.0, 9.0).reshape(2, 3, 2),)])
def arrays(draw: Draw) -> tuple:
    return (draw.array(*draw.sizes(draw.choice([1, 2, 2]))),)


second_moment = exercise(initialisation.second_moment)
second_moment.matches("matches the definition", arrays, points=1)


@second_moment.mistake("You compute the variance.", hint="The two agree only when the mean is 0.")
def variance(A: np.ndarray) -> float:
    return A.var()


@second_moment.mistake("You square the mean.", hint="Which comes first, squaring or averaging?")
def squared_mean(A: np.ndarray) -> float:
    return A.mean() ** 2


@second_moment.mistake("You add up the squares.", hint="Should a larger array of like values score higher?")
def summed(A: np.ndarray) -> float:
    return np.sum(A**2)


@second_moment.mistake("You divide by the number of rows.", hint="What does `len` give for a matrix?")
def over_rows(A: np.ndarray) -> float:
    return np.sum(A**2) / len(A)


# A fading moment is tiny, and must still be right in its leading digits.
RELATIVE = {"rtol": 1e-4, "atol": 1e-30}
FIFTY_LAYERS = [([128] * 51, [variance] * 50, 1.0) for variance in (0.01, 0.03)]


@cases(
    count=12, always=[([3, 5], [0.5], 3.0), ([3, 8, 2, 5, 4], [0.5, 0.75, 3.0, 0.125], 3.0), *FIFTY_LAYERS]
)
def plans(draw: Draw) -> tuple:
    depth = draw.integer(1, 2 if draw.small else 6)
    variances = [draw.choice([0.25, 0.5, 1.0, 3.0]) for _ in range(depth)]
    return draw.sizes(depth + 1, high=9), variances, draw.choice([0.5, 1.0, 4.0])


def gains(fans: list[int], variances: list[float]) -> np.ndarray:
    return np.multiply(fans, variances)


def halvings(depth: int) -> np.ndarray:
    return 0.5 ** np.arange(depth)


NO_HALF = "You leave out the effect of the ReLUs."
NO_HALF_HINT = "What share of the units does a ReLU switch off, on average?"

predict_forward_moments = exercise(initialisation.predict_forward_moments)
predict_forward_moments.matches("matches the recurrence", plans, points=2, **RELATIVE)


@predict_forward_moments.mistake(NO_HALF, hint=NO_HALF_HINT)
def forward_linear(widths: list[int], variances: list[float], moment: float) -> np.ndarray:
    return moment * np.cumprod(gains(widths[:-1], variances))


@predict_forward_moments.mistake(
    "You halve in the first layer too.", hint="Has the input X been through a ReLU? Has Z_1?"
)
def input_halved(widths: list[int], variances: list[float], moment: float) -> np.ndarray:
    return moment * np.cumprod(gains(widths[:-1], variances) / 2)


@predict_forward_moments.mistake(
    "You multiply by each layer's fan-out.", hint="How many terms are added up in one entry of Z_l?"
)
def forward_fan_out(widths: list[int], variances: list[float], moment: float) -> np.ndarray:
    return moment * np.cumprod(gains(widths[1:], variances)) * halvings(len(variances))


@predict_forward_moments.mistake(
    "Your result begins with the input's moment.", hint="The task asks for one number for each layer."
)
def input_included(widths: list[int], variances: list[float], moment: float) -> np.ndarray:
    return np.append(moment, initialisation.predict_forward_moments(widths, variances, moment))


predict_backward_moments = exercise(initialisation.predict_backward_moments)
predict_backward_moments.matches("matches the recurrence", plans, points=2, **RELATIVE)

REVERSED = "Your result runs from the last layer to the first."
REVERSED_HINT = "You compute the moments in that order. In which order does the task want them?"


def from_the_output(factors: np.ndarray, moment: float) -> np.ndarray:
    return np.cumprod([moment, *factors[::-1]])[::-1]


@predict_backward_moments.mistake(REVERSED, hint=REVERSED_HINT)
def predicted_last_first(widths: list[int], variances: list[float], moment: float) -> np.ndarray:
    return initialisation.predict_backward_moments(widths, variances, moment)[::-1]


@predict_backward_moments.mistake(NO_HALF, hint=NO_HALF_HINT)
def backward_linear(widths: list[int], variances: list[float], moment: float) -> np.ndarray:
    return from_the_output(gains(widths[2:], variances[1:]), moment)


@predict_backward_moments.mistake(
    "You multiply by each layer's fan-in.", hint="From how many units does one unit collect its gradient?"
)
def backward_fan_in(widths: list[int], variances: list[float], moment: float) -> np.ndarray:
    return from_the_output(gains(widths[1:-1], variances[1:]) / 2, moment)


@predict_backward_moments.mistake(
    "You use the weights of the layer below.", hint="Which matrix lies between Z_(l-1) and Z_l?"
)
def layer_below(widths: list[int], variances: list[float], moment: float) -> np.ndarray:
    return from_the_output(gains(widths[1:-1], variances[:-1]) / 2, moment)


def pre_activations(X: np.ndarray, weights: Weights) -> Weights:
    Zs = [X @ weights[0].T]
    for W in weights[1:]:
        Zs.append(np.maximum(Zs[-1], 0) @ W.T)
    return Zs


def moments_of(arrays: Weights) -> np.ndarray:
    return np.array([np.mean(A**2) for A in arrays])


def stack(draw: Draw) -> tuple[np.ndarray, Weights, np.ndarray]:
    """No pre-activation is 0, so that either slope of the ReLU there is right."""
    n, *widths = draw.sizes(draw.integer(3, 4 if draw.small else 6))
    while True:
        X = draw.array(n, widths[0], nonzero=True)
        weights = [draw.array(k, d, nonzero=True) for d, k in zip(widths, widths[1:], strict=False)]
        if all(np.abs(Z).min() > 1e-6 for Z in pre_activations(X, weights)):
            return X, weights, draw.array(n, widths[-1], nonzero=True)


_fixed = np.random.default_rng(0)
DEEP = (
    _fixed.integers(-4, 5, (5, 3)),
    [_fixed.normal(size=shape) for shape in [(9, 3), (12, 9), (12, 12), (8, 12), (2, 8)]],
    _fixed.normal(size=(5, 2)),
)
FADING, EXPLODING = ((DEEP[0], [scale * W for W in DEEP[1]], DEEP[2]) for scale in (1e-3, 100))
SHALLOW = (np.array([[1.0, -2.0], [3.0, 1.0]]), [np.array([[2.0, 3.0]])], np.array([[1.0], [-3.0]]))


@cases(count=12, always=[DEEP[:2], SHALLOW[:2], FADING[:2], EXPLODING[:2]])
def stacks(draw: Draw) -> tuple:
    return stack(draw)[:2]


@cases(count=12, always=[DEEP, SHALLOW, FADING, EXPLODING])
def stacks_with_gradient(draw: Draw) -> tuple:
    return stack(draw)


measure_forward_moments = exercise(initialisation.measure_forward_moments)
measure_forward_moments.matches("matches the network", stacks, points=2, **RELATIVE)


@measure_forward_moments.mistake("You measure after the ReLU.", hint="Which array does the task call Z_l?")
def after_relu(X: np.ndarray, weights: Weights) -> np.ndarray:
    return moments_of([np.maximum(Z, 0) for Z in pre_activations(X, weights)])


@measure_forward_moments.mistake(NO_HALF, hint="What happens to Z_l before it enters the next layer?")
def no_relu(X: np.ndarray, weights: Weights) -> np.ndarray:
    return moments_of([X := X @ W.T for W in weights])


@measure_forward_moments.mistake("You apply a ReLU to the input.", hint="ReLUs sit only between layers.")
def relu_on_input(X: np.ndarray, weights: Weights) -> np.ndarray:
    return moments_of(pre_activations(np.maximum(X, 0), weights))


@measure_forward_moments.mistake("You measure the variance.", hint="It ignores how far the mean is from 0.")
def variances_measured(X: np.ndarray, weights: Weights) -> np.ndarray:
    return np.array([Z.var() for Z in pre_activations(X, weights)])


measure_backward_moments = exercise(initialisation.measure_backward_moments)
measure_backward_moments.matches("matches backpropagation", stacks_with_gradient, points=2, **RELATIVE)


@measure_backward_moments.mistake(REVERSED, hint=REVERSED_HINT)
def measured_last_first(X: np.ndarray, weights: Weights, dZ: np.ndarray) -> np.ndarray:
    return initialisation.measure_backward_moments(X, weights, dZ)[::-1]


@measure_backward_moments.mistake(NO_HALF, hint="Does any gradient pass through a unit that was off?")
def no_mask(X: np.ndarray, weights: Weights, dZ: np.ndarray) -> np.ndarray:
    return moments_of([dZ, *(dZ := dZ @ W for W in weights[:0:-1])])[::-1]


@measure_backward_moments.mistake(
    "You take the ReLU's mask from the gradient.", hint="Which pass decided whether a unit was on?"
)
def mask_from_gradient(X: np.ndarray, weights: Weights, dZ: np.ndarray) -> np.ndarray:
    return moments_of([dZ, *(dZ := np.maximum(dZ @ W, 0) for W in weights[:0:-1])])[::-1]


@measure_backward_moments.mistake("You apply a ReLU to the last layer.", hint="It has none: dZ is dZ_L.")
def last_masked(X: np.ndarray, weights: Weights, dZ: np.ndarray) -> np.ndarray:
    return initialisation.measure_backward_moments(X, weights, dZ * (pre_activations(X, weights)[-1] > 0))


@cases(count=12)
def steps(draw: Draw) -> tuple:
    n, d, k = draw.sizes(3)
    W, v = draw.array(k, d, scale=0.25, nonzero=True), draw.array(k, nonzero=True)
    return draw.array(n, d, nonzero=True), draw.array(n), W, v, draw.choice([0.1, 0.5, 2.0])


two_layer_step = exercise(initialisation.two_layer_step)
two_layer_step.matches("matches gradient descent", steps, points=2, rtol=1e-5, atol=1e-4)
two_layer_step.keeps_arguments(points=0.5)


@two_layer_step.mistake("You sum over the batch.", hint="The loss is a mean. Where does its 1/n go?")
def batch_summed(X: np.ndarray, y: np.ndarray, W: np.ndarray, v: np.ndarray, lr: float) -> tuple:
    return initialisation.two_layer_step(X, y, W, v, lr * len(y))


@two_layer_step.mistake("You step uphill.", hint="In which direction does a gradient point?")
def uphill(X: np.ndarray, y: np.ndarray, W: np.ndarray, v: np.ndarray, lr: float) -> tuple:
    return initialisation.two_layer_step(X, y, W, v, -lr)


@two_layer_step.mistake(
    "You use the new v in the gradient of W.",
    hint="Both gradients belong to the starting point.",
)
def updated_too_soon(X: np.ndarray, y: np.ndarray, W: np.ndarray, v: np.ndarray, lr: float) -> tuple:
    new_W, new_v = initialisation.two_layer_step(X, y, W, v, lr)
    return W + (new_W - W) * (new_v / v)[:, None], new_v


@question(model="deep_weight_scale = (2 / 128) ** 0.5", points=2)
def deep_weight_scale(answer: object) -> Verdict:
    """Any standard deviation whose predicted gain over 50 layers of 128 units is from 1/10 to 10."""
    scale = read_number(answer)
    low, high = (np.sqrt(2 / 128 * gain ** (1 / 50)) for gain in (0.1, 10))
    if low <= scale <= high:
        return Verdict(2, 2)
    if scale <= 0:
        hint = "A standard deviation must be positive."
    elif low**2 <= scale <= high**2:
        hint = "That would do as the variance. The task asks for the standard deviation."
    elif low <= scale * np.sqrt(2) <= high:
        hint = "That would suit a network without ReLUs. Each of them halves the second moment."
    else:
        fate = "fades" if scale < low else "explodes"
        hint = f"With that scale the signal {fate}. What must the factor of a single layer be close to?"
    return Verdict(0, 2, hint=hint)


deep_weight_scale.leaves_open("any scale that carries the signal")

relu_halves_what = choice(
    "C",
    why={
        "A": "The mean of z is 0, and that of relu(z) is positive.",
        "B": "relu(z) has a positive mean, so its variance is less than half of that of z.",
        "D": "The largest values are positive, and a ReLU leaves those alone.",
    },
)

xavier_relu_shrinkage = number(
    256,
    wrong={
        1: "That holds without an activation. What does each ReLU do to the second moment?",
        16: "The factors of successive layers multiply, and the question is about the second moment itself.",
        512: "Count the steps from Z_1 to Z_9 again.",
        128: "Count the steps from Z_1 to Z_9 again.",
        1 / 256: "That is q_9 / q_1. The question asks how many times larger q_1 is.",
    },
    hint="Find Xavier's variance for equal fans, and put it into the recurrence for q.",
)

pytorch_default_ratio = number(
    1 / 6,
    within=0.004,
    wrong={
        6: "That is He's variance divided by the default's.",
        1 / 2: "1 / fan_in is the square of the limit a, and not yet the variance.",
        1 / 3: "That compares it with LeCun's variance.",
        6**-0.5: "That is the ratio of the standard deviations.",
    },
    hint="Find the variance of the uniform distribution first. The fan-in then cancels.",
)

he_gradient_in_funnel = choice(
    "A",
    why={
        "B": "The backward factor is the fan-out times the variance, over 2. Here the fan-out is the smaller.",
        "C": "He's rule keeps the forward moment. It keeps the backward one only when the fans are equal.",
        "D": "That leaves out either the ReLU's half or the 2 in He's rule; the two cancel.",
    },
)

symmetry_breakers = choices(
    "BD",
    why={
        "A": "A larger step moves both units further, and by the same amount.",
        "B": "Each unit's incoming gradient is proportional to its own outgoing weight.",
        "C": "Both units see the same minibatch, whichever it is, so they get the same gradient.",
        "D": "The units then compute different values, and get different gradients.",
        "E": "Equal units stay equal after one step, and so after any number of steps.",
    },
)

all_zero_start = choice(
    "D",
    why={
        "A": "The gradient of v is H.T @ r. What is H when W is 0?",
        "B": "The gradient of W has v as a factor.",
        "C": "They would move together from an equal start other than 0. Work out both gradients at 0.",
    },
)
