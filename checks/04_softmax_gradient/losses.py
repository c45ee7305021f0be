"""Log-probabilities, and the cross-entropy with hard and with soft targets."""

import numpy as np

from checks.shared.rounding import SUMS
from grader.judge import exercise
from solutions import classification
from solutions.classification import log_softmax as log_probabilities
from solutions.classification import one_hot as targets
from solutions.classification import softmax as probabilities

from . import inputs
from .hints import (
    ABSENT_CLASS,
    COLUMNS,
    DROPPED_AXIS,
    KEEP_AXIS,
    LARGEST_LABEL,
    LOG_IS_NEGATIVE,
    MEAN,
    OVER_CLASSES,
    ROWS,
    SIGN,
    SUMMED,
)
from .instability import (
    recognise_bad_logarithms,
    recognise_bad_shifts,
    with_first_class,
    with_first_class_as_target,
)

# log_softmax

log_softmax = exercise(classification.log_softmax)
log_softmax.matches("matches the definition", inputs.logits, points=1, **SUMS)
log_softmax.matches("stable at large logits", inputs.extreme_logits, points=1, **SUMS)
recognise_bad_logarithms(log_softmax)
recognise_bad_shifts(log_softmax)


@log_softmax.mistake(COLUMNS, hint=ROWS)
def log_columns_normalised(Z: np.ndarray) -> np.ndarray:
    return log_probabilities(Z.T).T


@log_softmax.mistake(DROPPED_AXIS, hint=KEEP_AXIS)
def log_total_dropped(Z: np.ndarray) -> np.ndarray:
    shifted = Z - Z.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1))


@log_softmax.mistake(
    "You shift the logits inside the sum, but not outside it.",
    hint="Both terms of the formula must see the same logits.",
)
def half_shifted(Z: np.ndarray) -> np.ndarray:
    return log_probabilities(Z) + Z.max(axis=1, keepdims=True)


# cross_entropy

cross_entropy = exercise(classification.cross_entropy)
cross_entropy.matches("matches the definition", inputs.labelled_logits, points=2, **SUMS)
cross_entropy.matches("stable at large logits", inputs.extreme_labelled_logits, points=1, **SUMS)


@cross_entropy.mistake(SUMMED, hint=MEAN)
def summed(Z: np.ndarray, labels: np.ndarray) -> float:
    return classification.cross_entropy(Z, labels) * len(Z)


@cross_entropy.mistake(OVER_CLASSES, hint=MEAN)
def averaged_over_classes(Z: np.ndarray, labels: np.ndarray) -> float:
    return classification.cross_entropy(Z, labels) / Z.shape[1]


@cross_entropy.mistake("You return the loss of each example.", hint=MEAN)
def unreduced(Z: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return -log_probabilities(Z)[np.arange(len(Z)), labels]


@cross_entropy.mistake(SIGN, hint=LOG_IS_NEGATIVE)
def log_likelihood(Z: np.ndarray, labels: np.ndarray) -> float:
    return -classification.cross_entropy(Z, labels)


@cross_entropy.mistake(LARGEST_LABEL, hint=ABSENT_CLASS)
def loss_up_to_largest(Z: np.ndarray, labels: np.ndarray) -> float:
    return classification.soft_cross_entropy(Z, targets(labels, labels.max() + 1))


@cross_entropy.mistake(
    "You pair every example with every label.",
    hint="You need one entry from each row. What shape has the array that you average?",
)
def every_pair(Z: np.ndarray, labels: np.ndarray) -> float:
    return -log_probabilities(Z)[:, labels].mean()


@cross_entropy.mistake("You apply softmax twice.", hint="`log_softmax` takes logits, not probabilities.")
def softmax_twice(Z: np.ndarray, labels: np.ndarray) -> float:
    return classification.cross_entropy(probabilities(Z), labels)


recognise_bad_logarithms(cross_entropy, arguments=with_first_class)
recognise_bad_shifts(cross_entropy, arguments=with_first_class)


# soft_cross_entropy

soft_cross_entropy = exercise(classification.soft_cross_entropy)
soft_cross_entropy.matches("matches the definition", inputs.logits_and_targets, points=1, **SUMS)
soft_cross_entropy.matches("stable at large logits", inputs.extreme_logits_and_targets, points=0.5, **SUMS)


@soft_cross_entropy.mistake(
    "You take the logarithm after you mix the probabilities.",
    hint="The target weights the logarithms. For a one-hot target, the order makes no difference.",
)
def log_of_the_mixture(Z: np.ndarray, Q: np.ndarray) -> float:
    return -np.mean(np.log(np.sum(Q * probabilities(Z), axis=1)))


recognise_bad_logarithms(soft_cross_entropy, arguments=with_first_class_as_target)
recognise_bad_shifts(soft_cross_entropy, arguments=with_first_class_as_target)


@soft_cross_entropy.mistake(
    "You keep only the likeliest class of each target.",
    hint="Every class counts, in proportion to its share of the target.",
)
def hardened(Z: np.ndarray, Q: np.ndarray) -> float:
    return classification.cross_entropy(Z, Q.argmax(axis=1))


@soft_cross_entropy.mistake(SUMMED, hint=MEAN)
def soft_summed(Z: np.ndarray, Q: np.ndarray) -> float:
    return -np.sum(Q * log_probabilities(Z))


@soft_cross_entropy.mistake(OVER_CLASSES, hint=MEAN)
def soft_averaged_over_classes(Z: np.ndarray, Q: np.ndarray) -> float:
    return -np.mean(Q * log_probabilities(Z))


@soft_cross_entropy.mistake(SIGN, hint=LOG_IS_NEGATIVE)
def soft_log_likelihood(Z: np.ndarray, Q: np.ndarray) -> float:
    return -classification.soft_cross_entropy(Z, Q)
