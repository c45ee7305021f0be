"""Numerical mistakes that several exercises share. Each is known by the logits at which it breaks."""

from collections.abc import Callable

import numpy as np

from checks.shared.probes import blows_up, right_on
from grader.judge import Exercise, Function, close
from solutions import classification

from .inputs import FAR_ROWS, GAP, HIGH, ORDINARY, WIDE_GAP

Arguments = Callable[[np.ndarray], tuple]  # from some logits to the whole tuple of an exercise's arguments


def logits_alone(Z: np.ndarray) -> tuple:
    return (Z,)


def with_first_class(Z: np.ndarray) -> tuple:
    return Z, np.zeros(len(Z), int)


def with_first_class_as_target(Z: np.ndarray) -> tuple:
    return Z, classification.one_hot(np.zeros(len(Z), int), Z.shape[1])


def recognise_bad_shifts(check: Exercise, *, arguments: Arguments = logits_alone) -> None:
    """Name the ways of shifting the logits that are right on paper and fail in floating point."""

    def right(f: Function, *logits: np.ndarray) -> bool:
        batches = [*(Z for (Z,) in ORDINARY), *logits]
        return right_on(f, check.reference, [arguments(Z) for Z in batches])

    @check.symptom(
        "You exponentiate the logits without shifting them, so large ones overflow.",
        hint="Shifting a whole row changes no probability. Which shift keeps every exp at most 1?",
    )
    def no_shift(f: Function) -> bool:
        # exp overflows at 709.8. A shift of any size or sign would move that limit.
        just_in_range, just_over = np.array([[707.0, 708.0, 708.0]]), np.array([[709.0, 710.0]])
        return right(f, just_in_range) and blows_up(f, *arguments(just_over))

    @check.symptom(
        "You shift every row by the same number, such as the maximum of the whole array.",
        hint="A row far below the others then underflows to all zeros. Each row needs a shift of its own.",
    )
    def global_shift(f: Function) -> bool:
        return right(f, HIGH, FAR_ROWS[1:]) and blows_up(f, *arguments(FAR_ROWS))

    @check.symptom(
        "Your result is NaN or infinite when the logits of one row lie far apart.",
        hint="Follow such a row by hand. Only a shift by its maximum keeps every exponent at or below 0, "
        "and a probability may still underflow to 0.",
    )
    def weak_shift(f: Function) -> bool:
        return right(f, HIGH, FAR_ROWS, GAP / 2) and blows_up(f, *arguments(WIDE_GAP))


def recognise_bad_logarithms(check: Exercise, *, arguments: Arguments = logits_alone) -> None:
    """Name the unsafe logarithms. Call this before `recognise_bad_shifts`: no shift can mend them."""
    ordinary = [arguments(Z) for (Z,) in ORDINARY]

    @check.symptom(
        "You guard the logarithm with an epsilon or by clipping, which caps the loss.",
        hint="A logit 1000 below the best should cost about 1000. Simplify log(exp(z) / sum) on paper first.",
    )
    def epsilon(f: Function) -> bool:
        near, far = f(*arguments(GAP)), f(*arguments(WIDE_GAP))
        capped = close(near, far) and 3 < np.abs(far).max() < 750
        return capped and right_on(f, check.reference, ordinary, atol=0.05)

    @check.symptom(
        "You take the logarithm of a softmax that has underflowed to 0.",
        hint="exp(-1000) is stored as 0, and no log brings it back. Let the log cancel the exp on paper.",
    )
    def underflow(f: Function) -> bool:
        # A gap of 720 overflows an exponential, but does not yet underflow one.
        overflows = blows_up(f, *arguments(0.72 * GAP))
        return right_on(f, check.reference, ordinary) and blows_up(f, *arguments(GAP)) and not overflows
