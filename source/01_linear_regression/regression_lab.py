"""Figures and longer self-checks for linear regression. They all run on the functions that you write."""

from collections.abc import Callable
from typing import Any

import numpy as np
from coursekit import call, explorer, for_all, holds, require

Function = Callable[..., Any]
BLUE, ORANGE, GREY = "#1f6fb2", "#d9711a", "#8a8f98"


def _data() -> tuple[np.ndarray, np.ndarray]:
    """Thirty simulated points, scattered around a line of slope 1.5 that crosses the axis at 1."""
    x = np.linspace(-1.5, 2.5, 30)
    return x[:, None], np.random.default_rng(1).normal(np.linspace(-1.25, 4.75, 30), 0.6)


def _panels() -> Any:
    import matplotlib.pyplot as plt

    _, axes = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
    for ax in axes:
        ax.spines[["top", "right"]].set_visible(False)
    return axes


@explorer(w=[step / 4 for step in range(-4, 13)], b=[step / 4 for step in range(-8, 13)])
def explore_fit(predict: Function, squared_loss: Function, *, w: float = 0.5, b: float = 0.0) -> None:
    """A line that you place yourself, and the residuals that it leaves."""
    X, y = _data()
    x, y_hat = X[:, 0], np.asarray(predict(X, np.array([float(w)]), b))
    left, right = _panels()
    left.vlines(x, y, y_hat, color=ORANGE, linewidth=1, label="residuals")
    left.plot(x, y, "o", color=GREY, label="data")
    left.plot(x, y_hat, color=BLUE, linewidth=2, label=f"w = {w:g}, b = {b:g}")
    left.set(xlabel="x", ylabel="y", title=f"Squared loss {squared_loss(y_hat, y):.3f}")
    left.legend(frameon=False)
    right.axhline(0, color=GREY)
    right.plot(x, y_hat - y, "o", color=ORANGE)
    right.set(xlabel="x", ylabel="prediction − target", title="A good fit leaves no trend here")


@explorer(shift=list(range(-30, 31, 5)))
def explore_outlier(
    predict: Function, normal_equation: Function, absolute_loss: Function, *, shift: float = -20
) -> None:
    """The best line under each loss, after the last target has been moved by `shift`."""
    X, y = _data()
    y[-1] += shift
    lines = [predict(X, np.array([w]), b) for w in np.linspace(0, 3, 61) for b in np.linspace(0, 2, 41)]
    fits = {
        "Least squared loss": predict(X, *normal_equation(X, y)),
        "Least absolute loss (by grid search)": min(
            lines, key=lambda line: absolute_loss(np.asarray(line), y)
        ),
    }
    for ax, (title, fit) in zip(_panels(), fits.items(), strict=True):
        ax.plot(X[:-1], y[:-1], "o", color=GREY, label="data")
        ax.plot(X[-1], y[-1], "D", color=ORANGE, label="moved target")
        ax.plot(X, fit, color=BLUE, linewidth=2, label="best line")
        ax.set(xlabel="x", ylabel="y", title=title)
        ax.legend(frameon=False)


@explorer(lr=[0.01, 0.03, 0.1, 0.3, 0.6, 1.0, 1.2], batch_size=[1, 2, 4, 8, 16, 30])
def explore_descent(
    predict: Function,
    squared_loss: Function,
    minibatches: Function,
    sgd_epoch: Function,
    *,
    lr: float = 0.1,
    batch_size: int = 4,
) -> None:
    """Eight epochs of descent, step by step, beside full-batch descent at the same learning rate."""
    X, y = _data()

    def loss(w: float, b: float) -> float:
        return squared_loss(np.asarray(predict(X, np.array([w]), b)), y)

    left, right = _panels()
    ws, bs = np.linspace(-1.5, 4, 40), np.linspace(-2.5, 3.5, 40)
    left.contour(
        ws, bs, [[loss(w, b) for w in ws] for b in bs], np.geomspace(0.25, 16, 7), colors=GREY, linewidths=0.6
    )
    for size, colour, label in (
        (len(y), ORANGE, "full batch"),
        (batch_size, BLUE, f"batches of {batch_size}"),
    ):
        rng, path = np.random.default_rng(0), [(-1.0, -2.0)]
        for batch in [np.asarray(batch) for _ in range(8) for batch in minibatches(len(y), size, rng)]:
            w, b = sgd_epoch(X, y, np.array([path[-1][0]]), path[-1][1], lr, [batch])
            path.append((w[0], b))
        left.plot(*np.transpose(path), ".-", color=colour, linewidth=1, label=label)
        right.semilogy(
            np.linspace(0, 8, len(path)), [loss(*point) for point in path], color=colour, label=label
        )
    left.set(
        xlim=ws[[0, -1]], ylim=bs[[0, -1]], xlabel="w", ylabel="b", title="Steps across the loss's contours"
    )
    right.set(xlabel="epoch", ylabel="loss on all the data", title=f"Learning rate {lr:g}")
    right.legend(frameon=False)


@explorer(y_hat=[step / 4 for step in range(-8, 13)], sigma=[0.25, 0.5, 1.0, 2.0, 3.0])
def explore_density(gaussian_nll: Function, *, y_hat: float = -0.5, sigma: float = 1.0) -> None:
    """The normal density around one prediction, and how well it explains five targets."""
    targets, grid = np.array([-0.6, 0.3, 0.7, 1.2, 2.1]), np.linspace(-4, 5, 300)

    def density(values: np.ndarray) -> np.ndarray:
        return np.exp([-gaussian_nll(np.array([float(y_hat)]), np.array([value]), sigma) for value in values])

    def total(centre: float) -> float:
        return gaussian_nll(np.full(len(targets), float(centre)), targets, sigma)

    left, right = _panels()
    left.plot(grid, density(grid), color=BLUE, linewidth=2)
    left.vlines(targets, 0, density(targets), color=ORANGE)
    left.plot(targets, density(targets), "o", color=ORANGE)
    left.set(xlabel="y", ylabel="density", title="The likelihood is the product of five heights")
    right.plot(grid, [total(centre) for centre in grid], color=BLUE, linewidth=2)
    right.plot(y_hat, total(y_hat), "o", color=ORANGE)
    right.set(
        xlabel="prediction", ylabel="negative log-likelihood", title=f"{total(y_hat):.2f} at σ = {sigma:g}"
    )


def check_minibatches(minibatches: Function) -> None:
    """Let Hypothesis look for sizes at which the batches go wrong, then try the shuffle."""
    from hypothesis import strategies as st

    def batches(n: int, size: int, state: int = 0) -> list[list[int]]:
        return [list(batch) for batch in call(minibatches, n, size, np.random.default_rng(state))]

    @for_all(n=st.integers(1, 20), size=st.integers(1, 8))
    def partitions(n: int, size: int) -> None:
        yours, case = batches(n, size), f"With n = {n} and batch_size = {size}"
        require(sorted(sum(yours, [])) == list(range(n)), f"{case}, each index should appear exactly once.")
        *full, last = sizes = [len(batch) for batch in yours]
        require(set(full) <= {size} and 0 < last <= size, f"{case}, your batches have sizes {sizes}.")

    print("ok  each index appears once, and only the last batch may be short")
    holds("equal generators give equal batches", batches(99, 9) == batches(99, 9), "Draw only from rng.")
    groups = [sorted(map(sorted, batches(99, 9, state))) for state in (0, 1)]
    holds(
        "another generator groups the indices differently",
        groups[0] != groups[1],
        "Shuffle with rng, then cut.",
    )
