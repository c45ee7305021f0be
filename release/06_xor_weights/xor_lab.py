"""Figures and longer self-checks for the XOR notebook. Networks are run by your own functions."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from coursekit import call, explorer, holds, require

Function = Callable[..., Any]

BLUE, ORANGE, GREEN = "#0072b2", "#e69f00", "#009e73"
CORNERS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
CLASSES = np.array([0, 1, 1, 0])


def _axes(columns: int) -> Any:
    import matplotlib.pyplot as plt

    _, axes = plt.subplots(1, columns, figsize=(3 + 3.5 * columns, 4.2), layout="constrained", squeeze=False)
    for ax in axes[0]:
        ax.spines[["top", "right"]].set_visible(False)
    return axes[0]


def _arrays(layers: Any) -> list[tuple[np.ndarray, np.ndarray]]:
    return [(np.array(W, dtype=float), np.array(b, dtype=float, ndmin=1)) for W, b in layers]


def _grid(points: np.ndarray) -> list[np.ndarray]:
    margin = 0.35 * np.maximum(np.ptp(points, axis=0), 0.1)
    return list(np.meshgrid(*np.linspace(points.min(0) - margin, points.max(0) + margin, 150).T))


def _classes(ax: Any, points: np.ndarray, grid: list[np.ndarray], score: np.ndarray) -> None:
    """Shade each side of the threshold, and mark the four examples."""
    ax.contourf(*grid, score, levels=[-1e300, 0.5, 1e300], colors=[BLUE, ORANGE], alpha=0.2)
    if score.min() < 0.5 < score.max():
        ax.contour(*grid, score, levels=[0.5], colors="0.25", linewidths=1)
    for c, (colour, marker) in enumerate([(BLUE, "o"), (ORANGE, "s")]):
        ax.scatter(*points[c == CLASSES].T, s=110, color=colour, marker=marker, label=f"class {c}", zorder=3)


@explorer(angle=list(range(0, 360, 15)), offset=[-0.9, -0.6, -0.3, 0.0, 0.3, 0.6, 0.9])
def try_a_line(*, angle: int = 45, offset: float = -0.3) -> None:
    """The four XOR inputs, and a line to turn and slide."""

    def score(x1: np.ndarray, x2: np.ndarray) -> np.ndarray:
        turn = np.radians(angle)
        return 0.5 + np.cos(turn) * (x1 - 0.5) + np.sin(turn) * (x2 - 0.5) - offset

    (ax,) = _axes(1)
    grid = _grid(CORNERS)
    _classes(ax, CORNERS, grid, score(*grid))
    right = np.sum((score(*CORNERS.T) > 0.5) == CLASSES)
    ax.set(xlabel="$x_1$", ylabel="$x_2$", title=f"{right} of 4 right", aspect="equal")
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


@explorer()
def two_spaces(xor_network: Function, hidden_features: Function, network_scores: Function) -> None:
    """Input space beside hidden space."""
    layers = _arrays(xor_network())
    H = np.asarray(hidden_features(CORNERS.copy(), layers), dtype=float)
    grid = _grid(CORNERS)
    score = np.asarray(network_scores(np.stack(grid, axis=-1).reshape(-1, 2), layers))
    left, right = _axes(2)
    _classes(left, CORNERS, grid, score.reshape(grid[0].shape))
    left.set(xlabel="$x_1$", ylabel="$x_2$", title="Input space")

    w, b = layers[1][0][0], layers[1][1][0]
    names = ["$h_1$", "$h_2$"]
    if len(w) != 2:  # two directions are all that a page can show
        H, w = np.column_stack([H[:, 0], H[:, 1:] @ w[1:]]), np.array([w[0], 1.0])
        names[1] = "the other units' share of the score"
    grid = _grid(H)
    _classes(right, H, grid, w[0] * grid[0] + w[1] * grid[1] + b)
    right.set(xlabel=names[0], ylabel=names[1], title="Hidden space")
    right.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    for ax, points in [(left, CORNERS), (right, H)]:
        for spot in np.unique(points, axis=0):
            text = ", ".join(f"{x1:g}{x2:g}" for x1, x2 in CORNERS[(points == spot).all(axis=1)])
            ax.annotate(text, spot, xytext=(0, 10), textcoords="offset points", ha="center")


@explorer(bits=list(range(1, 9)))
def zigzag(parity_network: Function, network_scores: Function, *, bits: int = 5) -> None:
    """The score along a walk that turns the bits on, gradually and one after another."""
    layers = _arrays(parity_network(bits))
    walked = np.linspace(0, bits, 40 * bits + 1)
    score = np.asarray(network_scores((walked[:, None] - np.arange(bits)).clip(0, 1), layers))
    (ax,) = _axes(1)
    ax.plot(walked, score, color="0.3")
    ax.plot(walked[::80], score[::80], "o", color=BLUE, markersize=9, label="even")
    ax.plot(walked[40::80], score[40::80], "s", color=ORANGE, markersize=9, label="odd")
    ax.axhline(0.5, color="0.5", linestyle=":", label="threshold")
    ax.set(xlabel="number of ones", ylabel="score", title=f"{bits} bits, {len(layers[0][0])} hidden units")
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


@explorer(line_slope=[-1.0, -0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 0.75, 1.0])
def risk(u_shaped_network: Function, network_scores: Function, *, line_slope: float = 0.5) -> None:
    """Your network's risk, beside the best line of a given slope."""
    x = np.linspace(33, 41, 161)
    y = np.asarray(network_scores(x[:, None].copy(), _arrays(u_shaped_network(36.0, 38.0))))
    line = y.mean() + line_slope * (x - x.mean())
    (ax,) = _axes(1)
    ax.fill_between(x, y, line, color=ORANGE, alpha=0.15)
    ax.plot(x, y, color=BLUE, linewidth=2, label="your network")
    ax.plot(x, line, color=ORANGE, linewidth=2, label="a linear model")
    error = np.mean((y - line) ** 2)
    ax.set(xlabel="temperature (°C)", ylabel="risk", title=f"The line's mean squared error: {error:.2f}")
    ax.legend(frameon=False)


@explorer(points=[2, 3, 5, 8, 12, 20, 40])
def approximation(interpolating_network: Function, network_scores: Function, *, points: int = 8) -> None:
    """A network through points of a smooth curve, inside their interval and beyond it."""

    def target(x: np.ndarray) -> np.ndarray:
        return np.sin(2 * x) + 0.3 * x

    xs, x = np.linspace(-3, 3, points), np.linspace(-5, 5, 501)
    layers = _arrays(interpolating_network(xs.copy(), target(xs)))
    y = np.asarray(network_scores(x[:, None].copy(), layers))
    gap = np.abs(y - target(x))[np.abs(x) <= 3].max()
    (ax,) = _axes(1)
    ax.axvspan(-3, 3, color="0.94")
    ax.plot(x, target(x), color=GREEN, linestyle="--", label="target")
    ax.plot(x, y, color=BLUE, linewidth=2, label=f"your network, {len(layers[0][0])} units")
    ax.plot(xs, target(xs), "o", color=BLUE)
    ax.set(xlabel="$x$", ylabel="$y$", ylim=(-3.5, 3.5), title=f"Largest error on [-3, 3]: {gap:.3f}")
    ax.legend(frameon=False, loc="upper left")


def _run(network_scores: Function, layers: Any, X: np.ndarray) -> np.ndarray:
    try:
        (W1, b1), (W2, b2) = layers = _arrays(layers)
    except (TypeError, ValueError):
        require(False, "Return exactly two pairs of arrays: [(W1, b1), (W2, b2)].")
    units, inputs = len(b1), X.shape[1]
    shapes, wanted = [W1.shape, b1.shape, W2.shape, b2.shape], [(units, inputs), (units,), (1, units), (1,)]
    require(shapes == wanted, f"W1, b1, W2 and b2 have shapes {shapes}, and should have shapes {wanted}.")
    require(all(np.isfinite(part).all() for part in (W1, b1, W2, b2)), "Every weight must be finite.")
    return np.asarray(call(network_scores, X, layers))


def check_parity(network_scores: Function, layers: Any, bits: int) -> None:
    """Run `layers` on every string of so many bits."""
    X = np.array(list(product([0.0, 1.0], repeat=bits)))
    score = _run(network_scores, layers, X)
    wrong = (score > 0.5) != (X.sum(axis=1) % 2 == 1)
    at = np.argmax(wrong)
    holds(f"all {len(X)} inputs get the right class", ~wrong, f"{X[at].tolist()} scores {score[at]:g}.")


def check_outputs(network_scores: Function, layers: Any, xs: list[float], ys: list[float]) -> None:
    """Run a network of one input at `xs`."""
    outputs = _run(network_scores, layers, np.array(xs, dtype=float)[:, None])
    right = np.abs(outputs - ys) <= 1e-6
    holds(f"the outputs at {xs} are {ys}", right, f"Yours are {outputs.round(6).tolist()}.")


def add_up(multipliers: Any, left_sides: list[tuple[int, int, int]]) -> None:
    """Show what a certificate leaves of w1, w2 and b, given their coefficients in each inequality."""
    try:
        weights = np.array(multipliers, dtype=float).reshape(len(left_sides))
    except (TypeError, ValueError):
        print(f"Write a list of {len(left_sides)} numbers, without quotes, to see their sum here.")
        return
    w1, w2, b = (weights @ np.array(left_sides)).round(2) + 0.0
    print(f"The left sides add up to  {w1:g} w1 {w2:+g} w2 {b:+g} b")
