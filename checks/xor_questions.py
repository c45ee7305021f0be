"""The certificates and concept questions of 06_xor_weights."""

import re
from typing import Any

import numpy as np

from grader.judge import choice, choices, number, question, require
from grader.judge.reading import Unreadable, read_number

ROUNDING = 2e-3  # of the multipliers' total: enough for fractions typed to three decimal places
LAST_PLACE = 1e-3  # the most that one such fraction can be off by; a whole number is exact


def read_multipliers(answer: Any, count: int) -> np.ndarray:
    if isinstance(answer, str):
        answer = re.split(r"[\s,;]+", answer.strip("[]() "))
    if isinstance(answer, np.ndarray):
        answer = answer.ravel()[: count + 1].tolist()
    if not isinstance(answer, list) or len(answer) != count:
        raise Unreadable(f"Give a list of {count} numbers, one for each inequality.")
    return np.array([read_number(item) for item in answer])


def check_certificate(answer: Any, points: list[tuple[int, int]], classes: list[int]) -> None:
    """Each point demands s > 0.5 (class 1) or -s >= -0.5 (class 0), where s = w1 x1 + w2 x2 + b.

    If non-negative multiples of the left sides cancel, so do the right sides, whose coefficients are
    half those of b. Each class then has a positive multiplier, so the sum is the strict 0 > 0.
    """
    multipliers = read_multipliers(answer, len(points))
    require(multipliers >= 0, "A negative multiplier would turn its inequality round. Use none.")
    require(multipliers.any(), "With every multiplier 0 the sum is 0 >= 0, which contradicts nothing.")
    left_sides = np.where(classes, 1, -1)[:, None] * np.column_stack([points, np.ones(len(points))])
    scaled = multipliers / multipliers.max()
    slack = LAST_PLACE * (multipliers % 1 != 0) / multipliers.max() @ np.abs(left_sides)
    left_over = np.abs(scaled @ left_sides) > np.minimum(slack, ROUNDING * scaled.sum()) + 1e-12
    unknowns = " and ".join(np.array(["w1", "w2", "b"])[left_over])
    require(~left_over, f"Your sum still contains {unknowns}. A contradiction needs every unknown to cancel.")


@question(model="xor_certificate = [1, 1, 1, 1]", points=1, held=False)
def xor_certificate(answer: Any) -> None:
    check_certificate(answer, [(0, 0), (0, 1), (1, 0), (1, 1)], [0, 1, 1, 0])


@question(model="skewed_certificate = [8, 9, 3, 4]", points=2, held=False)
def skewed_certificate(answer: Any) -> None:
    check_certificate(answer, [(0, 0), (0, 2), (4, -2), (3, 3)], [0, 1, 1, 0])


separable_gates = choices(
    "ABD",
    why={
        "A": "AND is 1 just where x1 + x2 > 1.5.",
        "B": "OR is 1 just where x1 + x2 > 0.5.",
        "C": "Equality is XOR with the classes exchanged, and a line for one would serve for the other.",
        "D": "This is 1 just where x1 - x2 > 0.5.",
    },
)

hidden_space_role = choice(
    "C",
    why={
        "A": "Two hidden units are enough, and then the hidden space has as many dimensions as the input.",
        "B": "The output layer is affine. Its boundary in hidden space is always flat.",
        "D": "Rotating and stretching are affine maps, and no affine map makes XOR separable.",
    },
)

best_line_slope = number(
    0.0,
    within=0.0051,
    wrong={
        1.0: "That fits the right arm alone. The left arm pulls the other way just as hard.",
        -1.0: "That fits the left arm alone. The right arm pulls the other way just as hard.",
        1.2: "That is the height of the best line. The question asks for its slope.",
    },
    hint="The risks are symmetric about 37. What would mirroring the data do to the best slope?",
)

regions_in_the_plane = number(
    16,
    wrong={
        32: "That counts every on/off pattern, but most patterns occur nowhere in a plane.",
        6: "That is the count for one input, or for parallel lines. Crossing lines cut more.",
        10: "That is the count when all five lines meet in one point.",
        11: "That is the count for four lines.",
    },
    hint="Add the lines one at a time. Into how many pieces do the earlier lines cut the new one?",
)

beyond_the_data = choice(
    "B",
    why={
        "A": "Nothing pulls the output to 0. Units that are on stay on, and keep growing.",
        "C": "A network of finitely many units has finitely many kinks, so it cannot keep oscillating.",
        "D": "Only if the slopes of the units that are on happen to cancel.",
    },
)

approximation_promises = choices(
    "AE",
    why={
        "A": "This is the theorem: a network that is good enough exists.",
        "B": "The theorem says that weights exist, and nothing about how to find them.",
        "C": "It gives no bound on the width, which may have to be enormous.",
        "D": "The guarantee holds on the compact set only.",
        "E": "tanh is continuous and is not a polynomial, which is all that is needed.",
    },
)

useless_activation = choice(
    "D",
    why={
        "A": "The sigmoid is not a polynomial. It was the subject of the first such theorems.",
        "B": "|z| has a kink, as ReLU has, so it is not a polynomial.",
        "C": "The sine is not a polynomial, and sums of sines can approximate any continuous function here.",
    },
)
