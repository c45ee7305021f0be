"""Scaling features, and scoring a fit on examples that it has not seen."""

import numpy as np

from grader.judge import Draw, cases, exercise
from solutions import regression

from .closed_form import draw_data_set
from .inputs import LONG_TARGETS, LONG_X, TARGETS, WHOLE_X

# standardise


@cases(
    count=12,
    always=[
        (WHOLE_X[:1], WHOLE_X),
        (WHOLE_X, WHOLE_X),
        (100 * WHOLE_X - 150, WHOLE_X),  # far outside the training range
        (WHOLE_X[:3] * [1e-9, 1000], WHOLE_X * [1e-9, 1000]),  # an epsilon in the divisor, or a floor, shows
        (LONG_X[:5], LONG_X),
    ],
)
def tables(draw: Draw) -> tuple:
    n, d, spare = draw.sizes(3)
    X_train = draw.array(1 + spare, d)
    while X_train.std(axis=0).min() < 0.1:
        X_train = draw.array(1 + spare, d)
    return draw.array(n, d), X_train


standardise = exercise(regression.standardise)
standardise.matches("matches the definition", tables, points=1, rtol=1e-5, atol=1e-4)
standardise.leaves_open("a constant training feature", when=lambda X, X_train: np.ptp(X_train, axis=0) == 0)

OWN_STATISTICS = "You take the mean or the standard deviation from X, not from X_train."
ONE_SCALE = "The model learned its weights on the training set's scale, and X may be a single row."


@standardise.mistake(OWN_STATISTICS, hint=ONE_SCALE)
def own_mean_and_spread(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    return regression.standardise(X, X)


@standardise.mistake(OWN_STATISTICS, hint=ONE_SCALE)
def own_mean(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    return (X - X.mean(axis=0)) / X_train.std(axis=0)


@standardise.mistake(OWN_STATISTICS, hint=ONE_SCALE)
def own_spread(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    return (X - X_train.mean(axis=0)) / X.std(axis=0)


@standardise.mistake(
    "You use one mean and one standard deviation for the whole table.",
    hint="Each feature has units of its own. Along which axis do the examples lie?",
)
def whole_table(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    return (X - X_train.mean()) / X_train.std()


@standardise.mistake("You divide by the variance.", hint="The standard deviation is its square root.")
def by_variance(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    return (X - X_train.mean(axis=0)) / X_train.var(axis=0)


@standardise.mistake(
    "Your standard deviation divides by one less than the number of rows.",
    hint="The task asks for the plain mean of the squared deviations.",
)
def sample_deviation(X: np.ndarray, X_train: np.ndarray) -> np.ndarray:
    return (X - X_train.mean(axis=0)) / X_train.std(axis=0, ddof=1)


# held_out_rmse


@cases(
    count=12,
    always=[
        (WHOLE_X, TARGETS, WHOLE_X[:1] + 1, TARGETS[:1]),
        (WHOLE_X, 100 * TARGETS, 2 * WHOLE_X, 100 * TARGETS[::-1]),
        (LONG_X[:100], LONG_TARGETS[:100], LONG_X[100:], LONG_TARGETS[100:]),
    ],
)
def splits(draw: Draw) -> tuple:
    X_train, y_train = draw_data_set(draw)
    (n,) = draw.sizes(1)
    return X_train, y_train, draw.array(n, X_train.shape[1]), draw.array(n)


held_out_rmse = exercise(regression.held_out_rmse)
held_out_rmse.matches("matches the definition", splits, points=1, rtol=1e-4, atol=1e-4)

Array = np.ndarray
UNSEEN = "The fit must see only the training set, and the error only the test set."


@held_out_rmse.mistake("You measure the error on the training set.", hint=UNSEEN)
def training_error(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    return regression.held_out_rmse(X_train, y_train, X_train, y_train)


@held_out_rmse.mistake("You fit the model to the test examples too.", hint=UNSEEN)
def fitted_to_both(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    return regression.held_out_rmse(np.vstack([X_train, X_test]), np.append(y_train, y_test), X_test, y_test)


@held_out_rmse.mistake("Your error keeps the half from the squared loss.", hint="The RMSE has no half.")
def half_kept(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    return regression.held_out_rmse(X_train, y_train, X_test, y_test) / np.sqrt(2)


@held_out_rmse.mistake("You leave out the square root.", hint="The RMSE has the units of the targets.")
def no_root(X_train: Array, y_train: Array, X_test: Array, y_test: Array) -> float:
    return regression.held_out_rmse(X_train, y_train, X_test, y_test) ** 2
