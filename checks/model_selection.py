"""Splitting data and choosing by validation loss, for 10_generalization."""

import operator
from collections.abc import Callable

import numpy as np

from grader.judge import Draw, Function, cases, close, exercise
from solutions import training

# three_way_split

ORDER = np.array([4, 0, 6, 2, 5, 1, 3])


@cases(count=12, always=[(ORDER, 2, 1), (ORDER + 10, 1, 3), (ORDER, 0, 2), (ORDER, 2, 0), (ORDER, 0, 0)])
def orders(draw: Draw) -> tuple:
    n_train, n_val, n_test = draw.sizes(3)
    return draw.rng.permutation(n_train + n_val + n_test), n_val, n_test


three_way_split = exercise(training.three_way_split)
three_way_split.matches("cuts the order in three", orders, points=1.5)


minus_zero = three_way_split.mistake(
    "Your split breaks when n_test is 0.",
    hint="-0 is 0, so `order[-0:]` is everything. Count from the front.",
)


@minus_zero
def negative_test_slice(order: np.ndarray, n_val: int, n_test: int) -> tuple:
    return *training.three_way_split(order, n_val, n_test)[:2], order[-n_test:]


@minus_zero
def negative_slices(order: np.ndarray, n_val: int, n_test: int) -> tuple:
    return order[: -n_val - n_test], order[-n_val - n_test : -n_test], order[-n_test:]


@three_way_split.mistake(
    "You swap the sizes of the validation and test sets.", hint="The test set is the last piece."
)
def sizes_swapped(order: np.ndarray, n_val: int, n_test: int) -> tuple:
    return training.three_way_split(order, n_test, n_val)


@three_way_split.mistake(
    "Your training set contains the validation set.",
    hint="No example may be in two sets. Where should the first piece end?",
)
def validation_leaks(order: np.ndarray, n_val: int, n_test: int) -> tuple:
    train, val, test = training.three_way_split(order, n_val, n_test)
    return np.concatenate([train, val]), val, test


@three_way_split.mistake(
    "You split the positions, not the entries of order.",
    hint="The shuffle is lost unless the pieces are cut from `order` itself.",
)
def positions(order: np.ndarray, n_val: int, n_test: int) -> tuple:
    return training.three_way_split(np.arange(len(order)), n_val, n_test)


# early_stopping

DISTINCT = [
    ([0.5], 1),
    ([3.0, 2.0, 1.0], 1),  # never stops
    ([3.0, 1.0, 2.0], 5),  # the record ends first
    ([1.0, 2.0, 3.0, 4.0, 5.0], 2),  # the first epoch is the best
    ([2.0, 3.0, 1.0], 1),  # a better epoch comes just too late
    ([5.0, 6.0, 4.0, 7.0, 3.0, 8.0, 9.0, 10.0, 11.0, 1.0], 2),  # the count starts again
    ([5.0, 1.0, 4.0, 3.0, 2.0, 1.5, 6.0], 3),  # falling, but not below the best
    ([4.0, 2.0, 3.0, 5.0], 2),  # patience runs out at the last epoch
    ([1.0, 1 - 1e-10, 1 - 2e-10, 2.0, 3.0, 4.0], 2),  # any improvement counts
    ([3e12, 2e12, 4e12, 5e12, 6e12], 2),
    ([1.0, 0.0, 2.0, 3.0, 4.0], 2),  # a best loss of 0 is not a missing one
    ([0.5, 0.0, -1.0, 2.0, 3.0, 4.0], 2),  # a negative log-likelihood can be below 0
]
TIED = [
    ([1.0, 1.0, 1.0, 1.0, 1.0], 2),
    ([3.0, 2.0, 2.0, 1.0], 1),
    ([3.0, 1.0, 2.0, 1.0, 2.0, 2.0, 2.0, 0.5], 3),
    ([2.0, 1.0, 1.0], 4),
]


@cases(count=24, always=DISTINCT)
def curves(draw: Draw) -> tuple:
    epochs = draw.integer(2, 5) if draw.small else draw.choice(range(4, 16))
    return (1.0 + draw.rng.permutation(epochs)).tolist(), draw.choice([1, 2, 3, 4])


@cases(count=12, always=TIED)
def curves_with_ties(draw: Draw) -> tuple:
    epochs = draw.integer(2, 4) if draw.small else draw.choice(range(4, 12))
    return (1.0 + draw.labels(epochs, 3)).tolist(), draw.choice([1, 2, 3])


early_stopping = exercise(training.early_stopping)
early_stopping.matches("stops when patience runs out", curves, points=2.5)
early_stopping.matches("a tie is no improvement", curves_with_ties, points=0.5)


def watch(
    losses: list[float],
    patience: int,
    better: Callable[[float, float], bool] = operator.lt,
    *,
    reset: bool = True,
    previous: bool = False,
) -> tuple[int, int]:
    """Early stopping with a counter, and a switch for each way in which that goes wrong."""
    best = waited = 0
    for epoch in range(1, len(losses)):
        if better(losses[epoch], losses[epoch - 1 if previous else best]):
            best, waited = epoch, 0 if reset else waited
        elif (waited := waited + 1) >= patience:
            return best, epoch
    return best, len(losses) - 1


def runs_out(val_losses: list[float], patience: int) -> bool:
    best, stop = training.early_stopping(val_losses, patience)
    return stop - best == patience


LATE = "You stop one epoch late."
COUNT_BY_HAND = "With a patience of 1, training stops at the very first epoch that fails to improve."
PREVIOUS = "You compare with the previous epoch, not with the best so far."
BEAT_THE_BEST = "A loss can fall and still be worse than an earlier one."
TIES = "You count a tie as an improvement."
STRICTLY = "Only a strictly lower loss becomes the best, or renews the patience."


@early_stopping.mistake(
    "You never reset the counter.",
    hint="Patience counts the bad epochs in a row. What should a new best do to it?",
)
def never_reset(val_losses: list[float], patience: int) -> tuple:
    return watch(val_losses, patience, reset=False)


@early_stopping.mistake(LATE, hint=COUNT_BY_HAND)
def waits_longer(val_losses: list[float], patience: int) -> tuple:
    return training.early_stopping(val_losses, patience + 1)


@early_stopping.mistake(LATE, hint=COUNT_BY_HAND)
def reports_next(val_losses: list[float], patience: int) -> tuple:
    best, stop = training.early_stopping(val_losses, patience)
    return best, stop + runs_out(val_losses, patience)


@early_stopping.mistake(LATE, hint=COUNT_BY_HAND)
def counts_epochs(val_losses: list[float], patience: int) -> tuple:
    best, stop = training.early_stopping(val_losses, patience)
    return best, stop + 1


@early_stopping.mistake(
    "You stop one epoch early.", hint="The best epoch itself does not use up any patience."
)
def early(val_losses: list[float], patience: int) -> tuple:
    return watch(val_losses, patience - 1)


@early_stopping.mistake(PREVIOUS, hint=BEAT_THE_BEST)
def with_previous(val_losses: list[float], patience: int) -> tuple:
    return watch(val_losses, patience, previous=True)


@early_stopping.mistake(PREVIOUS, hint=BEAT_THE_BEST)
def patience_with_previous(val_losses: list[float], patience: int) -> tuple:
    _, stop = watch(val_losses, patience, previous=True)
    return np.argmin(val_losses[: stop + 1]), stop


@early_stopping.mistake(TIES, hint=STRICTLY)
def ties_improve(val_losses: list[float], patience: int) -> tuple:
    return watch(val_losses, patience, operator.le)


@early_stopping.mistake(TIES, hint=STRICTLY)
def ties_renew_patience(val_losses: list[float], patience: int) -> tuple:
    _, stop = watch(val_losses, patience, operator.le)
    return np.argmin(val_losses[: stop + 1]), stop


@early_stopping.mistake(
    "You pick the best epoch from after the stop.", hint="Epochs after the stop would never have been run."
)
def looks_ahead(val_losses: list[float], patience: int) -> tuple:
    return np.argmin(val_losses), training.early_stopping(val_losses, patience)[1]


@early_stopping.mistake(
    "When patience never runs out, you stop past the last epoch.",
    hint="Epochs count from 0. What is the number of the last one?",
)
def past_the_end(val_losses: list[float], patience: int) -> tuple:
    best, stop = training.early_stopping(val_losses, patience)
    return best, stop if runs_out(val_losses, patience) else len(val_losses)


@early_stopping.mistake("You count epochs from 1.", hint="The first loss in the list belongs to epoch 0.")
def from_one(val_losses: list[float], patience: int) -> tuple:
    best, stop = training.early_stopping(val_losses, patience)
    return best + 1, stop + 1


@early_stopping.mistake(
    "You return the stopping epoch first.", hint="The task asks for (best_epoch, stop_epoch)."
)
def swapped(val_losses: list[float], patience: int) -> tuple:
    return training.early_stopping(val_losses, patience)[::-1]


@early_stopping.mistake(
    "You return the best loss, not its epoch.",
    hint="Remember where the best loss was, as well as what it was.",
)
def loss_returned(val_losses: list[float], patience: int) -> tuple:
    best, stop = training.early_stopping(val_losses, patience)
    return val_losses[best], stop


@early_stopping.mistake("You treat a higher loss as better.", hint="These are losses, not accuracies.")
def higher_is_better(val_losses: list[float], patience: int) -> tuple:
    return watch(val_losses, patience, operator.gt)


@early_stopping.symptom(
    "You return no epoch when patience never runs out.",
    hint="What happens after your loop? Training then ends at the last epoch.",
)
def no_ending(f: Function) -> bool:
    return all(
        close(f.raw(*case), training.early_stopping(*case))
        if runs_out(*case)
        else f.raw(*case) is None or f.raw(*case)[1] in (None, -1)
        for case in DISTINCT
    )


# best_checkpoint

TIED_TABLE = np.array([[3.0, 2.0, 1.0, 1.0], [1.0, 4.0, 2.0, 2.0]])
OVERFITTED = np.array([[4.0, 3.0, 2.0], [5.0, 1.0, 6.0]])


@cases(
    count=16,
    always=[(TIED_TABLE,), (OVERFITTED,), (OVERFITTED.T + 1000,), (-OVERFITTED,), (1 + OVERFITTED / 1e6,)],
)
def tables(draw: Draw) -> tuple:
    return (np.abs(draw.array(*draw.sizes(2))),)


best_checkpoint = exercise(training.best_checkpoint)
best_checkpoint.matches("finds the first lowest loss", tables, points=1.5)


@best_checkpoint.mistake(
    "You choose the run by its final loss.",
    hint="A run that overfits late may still have had the best moment.",
)
def final_epoch(val_losses: np.ndarray) -> tuple:
    run = val_losses[:, -1].argmin()
    return run, val_losses[run].argmin()


@best_checkpoint.mistake(
    "You choose the run by its mean loss.",
    hint="Only one checkpoint is kept, so the other epochs do not matter.",
)
def mean_loss(val_losses: np.ndarray) -> tuple:
    run = val_losses.mean(axis=1).argmin()
    return run, val_losses[run].argmin()


@best_checkpoint.mistake("You return the epoch first.", hint="Rows are runs and columns are epochs.")
def epoch_first(val_losses: np.ndarray) -> tuple:
    return training.best_checkpoint(val_losses)[::-1]


@best_checkpoint.mistake(
    "You take the last of several equal losses.", hint="A later loss should win only if it is strictly lower."
)
def last_tie(val_losses: np.ndarray) -> tuple:
    return tuple(np.argwhere(val_losses == val_losses.min())[-1])


@best_checkpoint.mistake(
    "You divide the flat position by the number of runs.", hint="How many entries does one row hold?"
)
def divided_by_runs(val_losses: np.ndarray) -> tuple:
    return divmod(int(val_losses.argmin()), len(val_losses))
