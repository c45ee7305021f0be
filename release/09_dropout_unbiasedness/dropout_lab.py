"""Explorers and longer self-checks for the notebook on dropout."""

from collections.abc import Callable
from typing import Any

import numpy as np
from coursekit import call, explorer, for_all, holds, require

Function = Callable[..., Any]

COLOURS = ("#0072b2", "#d55e00", "#009e73")
CHANCES = [0.0, 0.1, 0.3, 0.5, 0.7, 0.9]


def _panels(count: int, height: float = 3.4) -> Any:
    import matplotlib.pyplot as plt

    _, axes = plt.subplots(1, count, figsize=(10, height), layout="constrained")
    for ax in np.ravel(axes):
        ax.spines[["top", "right"]].set_visible(False)
    return axes


def check_dropout(dropout: Function) -> None:
    """Apply dropout with p = 0.2 to a large batch of 4s."""
    H = np.full((100, 120), 4.0)
    out, again, other = (np.asarray(call(dropout, H, 0.2, np.random.default_rng(s))) for s in (0, 0, 1))
    holds("the result has the shape of H", out.shape == H.shape, "Return the output alone.")
    dropped = out == 0
    holds("p = 0.2 drops about 20%", abs(dropped.mean() - 0.2) < 0.03, f"You drop {dropped.mean():.0%}.")
    holds("a surviving 4 becomes 5", np.allclose(out[~dropped], 5), f"Yours is {out[~dropped][0]:g}.")
    shared = (dropped == dropped[:1]).all() or (dropped == dropped[:, :1]).all()
    holds("rows and columns have masks of their own", not shared, "Toss one coin for each entry.")
    holds("the same seed gives the same mask", np.array_equal(out, again), "Draw from `rng` alone.")
    holds("another seed gives another mask", not np.array_equal(out, other), "Draw from `rng` alone.")
    tested = call(dropout, H, 0.2, np.random.default_rng(0), False)
    holds("training=False changes nothing", np.array_equal(tested, H), "Neither drop nor rescale then.")


def check_total_probability(mask_probability: Function) -> None:
    """Let Hypothesis look for a size and a p at which the chances of all the masks do not add up to 1."""
    from hypothesis import strategies

    @for_all(strategies.integers(1, 5), strategies.floats(0.01, 0.99))
    def chances_add_up(d: int, p: float) -> None:
        total = sum(call(mask_probability, np.array(bits, dtype=bool), p) for bits in np.ndindex(*[2] * d))
        require(np.isclose(total, 1), f"With {d} entries and p = {p:.3g}, the chances add up to {total}.")

    print("ok  the chances of all masks add up to 1, for 40 choices of size and p")


@explorer(p=CHANCES, seed=range(10))
def masks(dropout: Function, *, p: float = 0.3, seed: int = 0) -> None:
    """One batch, two draws of dropout, and the mean of 200 draws, on one colour scale."""
    rng = np.random.default_rng(seed)
    H = 1.2 + np.outer(np.cos(np.linspace(0, 3, 10)), np.sin(np.linspace(0, 5, 12)))
    draws = np.array([dropout(H, p, rng) for _ in range(200)])
    titles = "$H$", "One draw (dropped: grey)", "Another draw", "Mean of 200 draws"
    axes = _panels(4, 2.5)
    for ax, values, title in zip(axes, (H, draws[0], draws[1], draws.mean(axis=0)), titles, strict=True):
        ax.set_facecolor("#dddddd")
        image = ax.imshow(np.ma.masked_equal(values, 0), vmin=0, vmax=max(draws.max(), H.max()))
        ax.set(xlabel="unit", xticks=[], yticks=[])
        ax.set_title(title, fontsize=10)
    axes[0].set_ylabel("example")
    axes[0].figure.colorbar(image, ax=axes, shrink=0.75, label="activation")


@explorer(p=CHANCES, seed=range(10))
def settling(
    dropout: Function, running_mean: Function, dropout_variance: Function, *, p: float = 0.5, seed: int = 0
) -> None:
    """The running means of three entries, in bands of two predicted standard deviations."""
    h, counts = np.array([3.0, 1.0, -2.0]), np.arange(1, 2001)
    means = np.asarray(
        running_mean(np.asarray(dropout(np.tile(h, (2000, 1)), p, np.random.default_rng(seed))))
    )
    bands = 2 * np.sqrt(np.asarray(dropout_variance(h, p)) / counts[:, None])
    ax = _panels(1, 3.8)
    for value, mean, band, colour in zip(h, means.T, bands.T, COLOURS, strict=True):
        ax.fill_between(counts, value - band, value + band, color=colour, alpha=0.15, linewidth=0)
        ax.axhline(value, color=colour, linestyle=":")
        ax.semilogx(counts, mean, color=colour, label=f"$h = {value:g}$")
    ax.set(xlabel="masks averaged, $T$", ylabel="running mean of $h'$", xlim=(1, 2000), ylim=(-6, 8))
    ax.set_title(f"p = {p:g}; shaded: two standard deviations of the mean")
    ax.legend(frameon=False, ncols=3)


@explorer()
def bias_gap(expected_relu: Function, unit: Any) -> None:
    """The mean output of the student's unit under dropout, and its output without, as the bias moves."""
    if not isinstance(unit, dict):
        print("Fill in biased_unit above, then run this cell again.")
        return
    h, w, b, p = np.atleast_1d(unit["h"]), np.atleast_1d(unit["w"]), unit["b"], unit["p"]
    biases = b + np.linspace(-1.5, 1.5, 121) * (np.abs(h * w).sum() + 1)
    ax = _panels(1)
    for chance, colour, label in (
        (p, COLOURS[1], f"mean under dropout, p = {p:g}"),
        (0.0, COLOURS[0], "p = 0"),
    ):
        yours = expected_relu(h, w, b, chance)
        ax.plot(biases, [expected_relu(h, w, bias, chance) for bias in biases], color=colour, label=label)
        ax.plot(b, yours, "o", color=colour, label=f"at your bias: {yours:.4g}")
    ax.set(xlabel="bias $b$", ylabel="output of the unit", title="Your unit, with and without dropout")
    ax.legend(frameon=False)
