"""Figures and longer self-checks for the XOR notebook. Networks are run by your own functions."""

import re
from collections.abc import Callable
from itertools import pairwise, product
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


def _hidden_layers(hidden_features: Function, hidden: list[Any], X: np.ndarray) -> list[np.ndarray]:
    """`X`, then the values of each hidden layer. Each layer goes to `hidden_features` with a dummy output."""
    values = [X]
    for W, b in hidden:
        dummy_output = (np.zeros((1, len(b))), np.zeros(1))
        values.append(np.asarray(call(hidden_features, values[-1], [(W, b), dummy_output]), dtype=float))
    return values


def _deep_scores(
    hidden_features: Function, network_scores: Function, layers: Any, X: np.ndarray
) -> np.ndarray:
    before_last_hidden = _hidden_layers(hidden_features, layers[:-2], X)[-1]
    return np.asarray(call(network_scores, before_last_hidden, layers[-2:]))


def _random_lines(count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A layer whose units each switch along a random line across the unit square."""
    W, through = rng.normal(size=(count, 2)), rng.uniform(0.2, 0.8, (count, 2))
    return W, -np.sum(W * through, axis=1)


def _colour_regions(ax: Any, hidden_features: Function, hidden: list[Any]) -> None:
    """Give each pattern of units that are on, in the layers `hidden`, a colour of its own."""
    side = (np.arange(320) + 0.5) / 320
    points = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    on = np.hstack(_hidden_layers(hidden_features, hidden, points)[1:]) > 0
    patterns, region = np.unique(on @ 2 ** np.arange(on.shape[1]), return_inverse=True)
    colours = np.random.default_rng(0).uniform(0.45, 0.95, (len(patterns), 3))
    ax.imshow(colours[region].reshape(len(side), len(side), 3), origin="lower", extent=(0, 1, 0, 1))
    depth = "one layer" if len(hidden) == 1 else f"{len(hidden)} layers"
    ax.set(
        xlabel="$x_1$", ylabel="$x_2$", title=f"{on.shape[1]} units in {depth}: {len(patterns)} regions seen"
    )


@explorer(k=[1, 2, 3, 4], seed=range(6))
def depth_and_width(
    sawtooth_network: Function,
    hidden_features: Function,
    network_scores: Function,
    *,
    k: int = 3,
    seed: int = 0,
) -> None:
    """Your sawtooth, and the linear regions of a wide and of a deep network in the plane."""
    layers, x = _arrays(sawtooth_network(k)), np.linspace(0, 1, 257)
    left, middle, right = _axes(3)
    left.plot(x, _deep_scores(hidden_features, network_scores, layers, x[:, None]), color=BLUE, linewidth=2)
    left.set(xlabel="$x$", ylabel="score", title=f"Your sawtooth, with k = {k}")

    # Two copies of the sawtooth, side by side, fold both inputs. Three more units cut up what they leave.
    rng = np.random.default_rng(seed)
    *folds, (W_out, b_out) = [(np.kron(np.eye(2), W), np.tile(b, 2)) for W, b in layers]
    W, b = _random_lines(3, rng)
    deep = [*folds, (W @ W_out, b + b_out @ W.T)]
    _colour_regions(middle, hidden_features, [_random_lines(sum(len(b) for _, b in deep), rng)])
    _colour_regions(right, hidden_features, deep)


def _disc_and_ring() -> tuple[np.ndarray, np.ndarray]:
    """Simulated points, and whether each is in the ring."""
    rng = np.random.default_rng(0)
    in_ring = np.arange(160) % 2 == 1
    radius = np.where(in_ring, rng.uniform(1.5, 2, 160), np.sqrt(rng.random(160)))
    angle = rng.uniform(0, 2 * np.pi, 160)
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), in_ring


def _learn_by_nudges(network_scores: Function, X: np.ndarray, classes: np.ndarray, nudges: int) -> Any:
    """A 2-4-1 network, after trying so many random nudges and keeping those that lower its error."""

    def error(layers: Any) -> float:
        score = np.asarray(network_scores(X, layers))
        return np.sum(np.where(classes, 1 - score, score).clip(0) ** 2)

    rng = np.random.default_rng(1)
    best = _arrays([(rng.normal(0, 0.5, (4, 2)), np.zeros(4)), (rng.normal(0, 0.5, (1, 4)), [0.5])])
    least = error(best)
    for _ in range(nudges):
        trial = [(rng.normal(W, 0.05), rng.normal(b, 0.05)) for W, b in best]
        if error(trial) < least:
            best, least = trial, error(trial)
    return best


@explorer(nudges=[0, 30, 100, 300, 1000])
def representations(ring_feature: Function, network_scores: Function, *, nudges: int = 1000) -> None:
    """The disc and the ring along your feature, in the input plane, and along the learned score."""
    X, in_ring = _disc_and_ring()
    feature = np.asarray(ring_feature(X.copy()), dtype=float)
    layers = _learn_by_nudges(network_scores, X, in_ring, nudges)
    score = np.asarray(network_scores(X, layers))
    grid = np.meshgrid(*[np.linspace(-2.3, 2.3, 120)] * 2)
    surface = np.reshape(network_scores(np.stack(grid, axis=-1).reshape(-1, 2), layers), grid[0].shape)

    made, plane, learned = _axes(3)
    plane.contourf(*grid, surface, levels=[-1e300, 0.5, 1e300], colors=[BLUE, ORANGE], alpha=0.2)
    for (w1, w2), b in zip(*layers[0], strict=True):
        nearest = -b * np.array([w1, w2]) / (w1**2 + w2**2)
        plane.axline(nearest, nearest + [-w2, w1], color="0.4", linestyle="--", linewidth=1)
    for members, colour, marker in [(~in_ring, BLUE, "o"), (in_ring, ORANGE, "s")]:
        made.scatter(feature[members], X[members, 1], s=14, color=colour, marker=marker)
        plane.scatter(*X[members].T, s=14, color=colour, marker=marker)
        learned.scatter(score[members], X[members, 1], s=14, color=colour, marker=marker)
    learned.axvline(0.5, color="0.25", linewidth=1)
    right = np.mean((score > 0.5) == in_ring)
    made.set(xlabel="your feature", ylabel="$x_2$", title="Made by hand")
    plane.set(xlim=(-2.3, 2.3), ylim=(-2.3, 2.3), aspect="equal", xlabel="$x_1$", ylabel="$x_2$")
    plane.set_title("Where the hidden units switch")
    learned.set(
        xlabel="a linear model of the hidden units", ylabel="$x_2$", title=f"Learned: {right:.0%} right"
    )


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


def check_sawtooth(hidden_features: Function, network_scores: Function, layers: Any, k: int) -> None:
    """Check the shapes of a sawtooth network, and its height at every peak and valley."""
    try:
        layers = _arrays(layers)
    except (TypeError, ValueError):
        require(False, "Return a list of pairs of arrays: [(W1, b1), (W2, b2), ...].")
    require(len(layers) == k + 1, f"For k = {k} there should be {k + 1} pairs, and you have {len(layers)}.")
    widths = [1, *(len(b) for _, b in layers[:-1]), 1]
    require(max(widths) <= 2, "A hidden layer may have at most two units.")
    shapes = [(W.shape, b.shape) for W, b in layers]
    wanted = [((units, inputs), (units,)) for inputs, units in pairwise(widths)]
    require(shapes == wanted, f"Your pairs have shapes {shapes}, and should have shapes {wanted}.")
    x = np.linspace(0, 1, 2**k + 1)
    heights = _deep_scores(hidden_features, network_scores, layers, x[:, None])
    holds(
        f"with k = {k}, the score goes 0, 1, 0, ... at the multiples of 1/{2**k}",
        np.abs(heights - np.arange(len(x)) % 2) <= 1e-6,
        f"Yours goes {heights.round(6).tolist()}.",
    )


def check_ring_feature(ring_feature: Function) -> None:
    """Try a feature on some points of the disc and of the ring."""
    X, in_ring = _disc_and_ring()
    feature = np.asarray(call(ring_feature, X))
    require(feature.shape == (len(X),), f"{len(X)} points gave shape {feature.shape}, not {(len(X),)}.")
    disc, ring = feature[~in_ring], feature[in_ring]
    holds(
        "a threshold separates these points",
        disc.max() < ring.min() or ring.max() < disc.min(),
        f"The disc gives {disc.min():.3g} to {disc.max():.3g}, and the ring {ring.min():.3g} to {ring.max():.3g}.",
    )


def check_multipliers(certificate: Any) -> np.ndarray:
    """Check that a certificate is four non-negative numbers, and return them. Nothing is added up."""
    from quiz_reading import Unreadable, plain, read_number

    items = plain(certificate)
    if isinstance(items, str):
        items = re.split(r"[\s,;]+", items.strip("[]() "))
    items = np.ravel(np.array(items, dtype=object)).tolist()
    require(len(items) == 4, "Give a list of 4 numbers, one for each inequality.")
    try:
        multipliers = np.array([read_number(item) for item in items])
    except Unreadable as error:
        require(False, f"The grader cannot read one of your multipliers. {error}")
    require(multipliers >= 0, "No multiplier may be negative.")
    return multipliers


def add_up_xor(certificate: Any) -> None:
    """Show what a certificate leaves of w1, w2 and b in the four demands of XOR."""
    left_sides = np.array([(0, 0, -1), (0, 1, 1), (1, 0, 1), (-1, -1, -1)])
    w1, w2, b = (check_multipliers(certificate) @ left_sides).round(2) + 0.0
    print(f"The left sides add up to  {w1:g} w1 {w2:+g} w2 {b:+g} b")
