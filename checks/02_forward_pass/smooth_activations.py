"""Sigmoid, swish and GELU."""

import math

import numpy as np

from checks.shared.probes import blows_up, right_on
from checks.shared.rounding import UNIT_SIZED
from grader.judge import Exercise, Function, close, examples, exercise, expect
from solutions import activations

from .inputs import EXTREMES, LANDMARKS, batches, extremes


def recognise_overflow(check: Exercise) -> None:
    """Name the overflow of a function that is right on ordinary inputs, and breaks down at +-1000."""

    @check.symptom(
        "Your function is right at ordinary inputs, but overflows at large ones.",
        hint="A float ends near e^709, and inf / inf is NaN. Which form keeps every step small, for each sign?",
    )
    def overflows(f: Function) -> bool:
        ordinary = [(LANDMARKS / 4,), (np.array([[1.0]]),), (np.array([[-1.0]]),)]
        breaks_down = any(blows_up(f, np.array([[z]])) for z in (1000.0, -1000.0))
        return breaks_down and right_on(f, check.reference, ordinary, atol=1e-4)


# sigmoid

sigmoid = exercise(activations.sigmoid)
sigmoid.matches("matches the definition", batches, points=1, **UNIT_SIZED)
sigmoid.matches("right at large inputs", extremes, points=0.5, rtol=0, atol=1e-8)
recognise_overflow(sigmoid)


@sigmoid.holds("agrees with tanh", examples((LANDMARKS / 4,)), points=0.5)
def agrees_with_tanh(f: Function, Z: np.ndarray) -> None:
    expect(2 * f(2 * Z) - 1, np.tanh(Z), "2 sigmoid(2 Z) - 1 should equal tanh(Z).", atol=1e-6)


@sigmoid.mistake("Your curve falls where it should rise.", hint="Look at the sign in the exponent.")
def mirrored(Z: np.ndarray) -> np.ndarray:
    return activations.sigmoid(-Z)


@sigmoid.mistake(
    "Your denominator lacks its brackets.", hint="Python divides before it adds: `1 / 1 + x` is `1 + x`."
)
def no_brackets(Z: np.ndarray) -> np.ndarray:
    return 1 + np.exp(-Z)


@sigmoid.mistake(
    "You subtract in the denominator.", hint="Try z = 0 by hand: the denominator must never reach 0."
)
def subtracted(Z: np.ndarray) -> np.ndarray:
    return 1 / (1 - np.exp(-Z))


@sigmoid.mistake(
    "You treat negative inputs as if they were positive.",
    hint="Taking |z| keeps the exponential small, but the left half then needs a formula of its own.",
)
def sign_lost(Z: np.ndarray) -> np.ndarray:
    return activations.sigmoid(np.abs(Z))


@sigmoid.symptom(
    "You clip the input or the result too tightly.",
    hint="The curve should come as close to 0 and to 1 as floating point allows.",
)
def clipped(f: Function) -> bool:
    low, high = f(EXTREMES).min(), f(EXTREMES).max()
    flat = all(close(f(Z), np.clip(activations.sigmoid(Z), low, high)) for Z in (LANDMARKS, EXTREMES))
    return flat and 1e-8 < low < 0.1 and high > 0.9


# swish

swish = exercise(activations.swish)
swish.matches("matches the definition", batches, points=1, **UNIT_SIZED)
swish.matches("right at large inputs", extremes, points=0.5, atol=1e-5)
recognise_overflow(swish)


@swish.mistake("You return the gate alone.", hint="The sigmoid says what share of z gets through.")
def gate_alone(Z: np.ndarray) -> np.ndarray:
    return activations.sigmoid(Z)


@swish.mistake("Your gate opens for negative inputs.", hint="For large positive z, swish is close to z.")
def gate_mirrored(Z: np.ndarray) -> np.ndarray:
    return Z * activations.sigmoid(-Z)


@swish.mistake(
    "You use a matrix product.",
    hint="Each entry meets only its own gate. Does your product sum over an axis?",
)
def matrix_product(Z: np.ndarray) -> np.ndarray:
    return Z @ activations.sigmoid(Z)


@swish.mistake(
    "You cut off the negative inputs.", hint="Unlike ReLU, swish dips below 0 to the left of the origin."
)
def dip_removed(Z: np.ndarray) -> np.ndarray:
    return activations.relu(activations.swish(Z))


# gelu

# Constants rounded to 0.798 and 0.0447 move a result by under 6e-5; the erf form, by 4.7e-4 at z = 2.7.
GELU_TOLERANCE = 1e-4
ROOT = math.sqrt(2 / math.pi)


gelu = exercise(activations.gelu)
gelu.matches("matches the tanh form", batches, points=1, atol=GELU_TOLERANCE)
gelu.matches("right at large inputs", extremes, points=0.5, atol=GELU_TOLERANCE)
recognise_overflow(gelu)


def gated(Z: np.ndarray, inside: np.ndarray) -> np.ndarray:
    return 0.5 * Z * (1 + np.tanh(inside))


@gelu.mistake(
    "You compute the exact GELU, not its tanh form.",
    hint="The two differ in the fourth decimal place, and the task asks for the one with tanh.",
)
def exact(Z: np.ndarray) -> np.ndarray:
    return 0.5 * Z * (1 + np.vectorize(math.erf)(Z / math.sqrt(2)))


@gelu.mistake(
    "You use the sigmoid approximation, not the tanh form.", hint="Follow the formula given in the task."
)
def sigmoid_form(Z: np.ndarray) -> np.ndarray:
    return Z * activations.sigmoid(1.702 * Z)


@gelu.mistake("You leave out the cubic term.", hint="Count the terms inside the tanh.")
def no_cubic(Z: np.ndarray) -> np.ndarray:
    return gated(Z, ROOT * Z)


@gelu.mistake(
    "You square z where it should be cubed.", hint="The inside of the tanh must change sign with z."
)
def squared(Z: np.ndarray) -> np.ndarray:
    return gated(Z, ROOT * (Z + 0.044715 * Z**2))


@gelu.mistake(
    "Your square-root factor multiplies only the first term.", hint="Check the brackets inside the tanh."
)
def factor_on_first_term(Z: np.ndarray) -> np.ndarray:
    return gated(Z, ROOT * Z + 0.044715 * Z**3)


@gelu.symptom(
    "Your factor inside the tanh is not the square root of 2/pi.",
    hint="Print that factor by itself: it should be a little under 0.8.",
)
def wrong_factor(f: Function) -> bool:
    inside = LANDMARKS + 0.044715 * LANDMARKS**3
    factors = (2 / np.pi, 1 / ROOT, math.sqrt(2) / np.pi, 2 / math.sqrt(np.pi), math.sqrt(2 * np.pi), 1)
    return any(close(f(LANDMARKS), gated(LANDMARKS, factor * inside)) for factor in factors)


@gelu.mistake("You leave out the factor of one half.", hint="For large z, GELU is close to z. Is yours?")
def doubled(Z: np.ndarray) -> np.ndarray:
    return 2 * activations.gelu(Z)
