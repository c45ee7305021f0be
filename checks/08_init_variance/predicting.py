"""The second moment, and its prediction layer by layer."""

import numpy as np

from grader.judge import Draw, cases, exercise
from solutions import initialisation

SAMPLES = [np.array([[1, -2, 4], [0, 3, 3]]), np.arange(-3.0, 9.0).reshape(2, 3, 2), np.array([1e-6, -3e-6])]
# A fading moment is tiny, and must still be right in its leading digits.
RELATIVE = {"rtol": 1e-4, "atol": 1e-30}


@cases(count=8, always=[(A,) for A in SAMPLES])
def arrays(draw: Draw) -> tuple:
    return (draw.array(*draw.sizes(draw.choice([1, 2, 2]))),)


second_moment = exercise(initialisation.second_moment)
second_moment.matches("matches the definition", arrays, points=1, **RELATIVE)


@second_moment.mistake("You compute the variance.", hint="The two agree only when the mean is 0.")
def variance(A: np.ndarray) -> float:
    return A.var()


@second_moment.mistake("You square the mean.", hint="Which comes first, squaring or averaging?")
def squared_mean(A: np.ndarray) -> float:
    return A.mean() ** 2


@second_moment.mistake("You add up the squares.", hint="Should a larger array of like values score higher?")
def summed(A: np.ndarray) -> float:
    return np.sum(A**2)


@second_moment.mistake(
    "You divide by the number of rows.", hint="The mean is over every entry. How many has a matrix?"
)
def over_rows(A: np.ndarray) -> float:
    return np.sum(A**2) / len(A)


FIFTY_LAYERS = [([128] * 51, [variance] * 50, 1.0) for variance in (0.01, 0.03)]


@cases(
    count=12,
    always=[
        ([3, 5], [0.5], 3.0),
        ([3, 8, 2, 5, 4], [0.5, 0.75, 3.0, 0.125], 3.0),
        ([3, 5, 3], [0.25, 0.75], 1),  # a moment that is typed as an integer
        *FIFTY_LAYERS,
    ],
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
