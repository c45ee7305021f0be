"""Figures and self-checks for the collapse proof. The figures are drawn by your own functions."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from coursekit import call, explorer, for_all, require

Layer = tuple[np.ndarray, np.ndarray]
Function = Callable[..., Any]

BLUE, RED = "#1f5fa8", "#c2410c"


def random_layers(*widths: int, seed: int = 0) -> list[Layer]:
    """Layers with random weights, from `widths[0]` inputs to `widths[-1]` outputs."""
    rng = np.random.default_rng(seed)
    layers = []
    for n_in, n_out in zip(widths, widths[1:], strict=False):
        left, stretches, right = np.linalg.svd(rng.normal(size=(n_out, n_in)), full_matrices=False)
        mild = np.clip(stretches, 0.9, 1.4)  # so that no layer squashes the picture by accident
        layers.append((left * mild @ right, rng.normal(0, 0.4, n_out)))
    return layers


@explorer(depth=[2, 3, 4, 6], seed=range(8))
def grid_through_layers(linear_stack: Function, collapse: Function, *, depth: int = 3, seed: int = 0) -> None:
    """Where a grid of inputs lands: after the stack, after the collapsed layer, and with tanh in between."""
    import matplotlib.pyplot as plt

    layers = random_layers(*[2] * (depth + 1), seed=seed)
    across, along = np.meshgrid(np.linspace(-1.5, 1.5, 9), np.linspace(-1.5, 1.5, 60), indexing="ij")
    upright = np.stack([across, along], axis=-1).reshape(-1, 2)
    grid = bent = np.concatenate([upright, upright[:, ::-1]])
    for layer in layers[:-1]:
        bent = np.tanh(linear_stack(bent, [layer]))
    panels = {
        "the inputs": grid,
        f"after {depth} affine layers": linear_stack(grid, layers),
        "after your collapsed layer": linear_stack(grid, [collapse(layers)]),
        "with tanh between layers": linear_stack(bent, layers[-1:]),
    }
    _, axes = plt.subplots(1, 4, figsize=(12, 3.3), layout="constrained")
    for ax, (title, points) in zip(axes, panels.items(), strict=True):
        for number, line in enumerate(np.reshape(points, (18, 60, 2))):
            ax.plot(*line.T, color=BLUE if number < 9 else RED, linewidth=1)
        kind = "input" if points is grid else "output"
        ax.set(title=title, xlabel=f"{kind} 1", ylabel=f"{kind} 2")


@explorer(hidden_width=[1, 2, 3, 8], turn=range(0, 180, 15))
def narrow_layer(
    linear_stack: Function, collapse: Function, *, hidden_width: int = 2, turn: int = 30
) -> None:
    """A sphere of inputs after a 3-k-3 stack, and how far the collapsed matrix stretches each direction."""
    import matplotlib.pyplot as plt

    layers = random_layers(3, hidden_width, 3, seed=5)
    sphere = np.random.default_rng(0).normal(size=(900, 3))
    sphere /= np.linalg.norm(sphere, axis=1, keepdims=True)
    outputs = np.asarray(linear_stack(sphere, layers))
    stretches = np.linalg.svd(collapse(layers)[0], compute_uv=False)
    figure = plt.figure(figsize=(12, 3.9), layout="constrained")
    for place, (title, points) in enumerate(
        [("inputs", sphere), (f"outputs of 3-{hidden_width}-3", outputs)], 1
    ):
        ax = figure.add_subplot(1, 3, place, projection="3d")
        ax.scatter(*points.T, c=sphere[:, 2], s=4, cmap="viridis")
        ax.view_init(elev=20, azim=turn)
        ax.locator_params(nbins=3)
        ax.set_box_aspect((1, 1, 1), zoom=0.9)
        limits = points.mean(axis=0)[:, None] + points.std(axis=0).max() * np.array([-2, 2])
        ax.set(xlim=limits[0], ylim=limits[1], zlim=limits[2])
        ax.set_title(title)
    ax = figure.add_subplot(1, 3, 3)
    ax.bar_label(ax.bar(["first", "second", "third"], stretches, color=BLUE), fmt="%.2f")
    ax.margins(y=0.1)
    ax.set(title="singular values of the collapsed $W$", xlabel="direction", ylabel="stretch")


def proof_recorded(**proofs: Any) -> None:
    """Read a proof as the grader will, and set it out. The grader checks the steps."""
    from quiz_reading import FORMS, Unreadable, plain

    for name, proof in proofs.items():
        try:
            FORMS[name].echo(plain(proof))
        except Unreadable as error:
            require(False, f"The grader cannot read {name}. {error}")
        lines = FORMS[name].read(plain(proof))
        require(len(lines) > 1, f"{name} has no steps yet.")
        print(f"Recorded, not marked: {name}")
        width = max(len(text) for text, _ in lines)
        for number, (text, rule) in enumerate(lines, 1):
            print(f"{number:3}  {'=' if number > 1 else ' '} {text:{width}}   {rule}")


def network_recorded(layers: Any, **inputs: Any) -> None:
    """Check that the shapes of a two-layer network and its inputs fit together."""
    require(
        all(value is not ... for value in [layers, *inputs.values()]), "Replace each ... with your answer."
    )
    require(len(layers) == 2 and all(len(pair) == 2 for pair in layers), "Give [(W1, b1), (W2, b2)].")
    incoming = {name: np.size(vector) for name, vector in inputs.items()}
    for k, (W, b) in enumerate(layers, 1):
        for name, size in incoming.items():
            require(
                np.atleast_2d(W).shape == (np.size(b), size),
                f"{name} has length {size} and b{k} has length {np.size(b)}, "
                f"so W{k} should have shape {(np.size(b), size)}.",
            )
        incoming = {"The hidden layer": np.size(b)}
    print("Recorded, not marked: the shapes fit.")


def collapse_equals_stack(collapse: Function, linear_stack: Function) -> None:
    """The theorem as a property: Hypothesis chooses the widths, and shrinks any failure to the smallest."""
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        return  # the grader has checks of its own, and Hypothesis is slow
    from hypothesis.strategies import integers, lists

    @for_all(lists(integers(1, 4), min_size=2, max_size=6))
    def same_outputs(widths: list[int]) -> None:
        layers, X = random_layers(*widths), np.random.default_rng(1).normal(size=(5, widths[0]))
        merged = tuple(map(np.asarray, call(collapse, layers)))
        require(
            np.allclose(call(linear_stack, X, [merged]), call(linear_stack, X, layers)),
            f"For widths {widths}, your collapsed layer and your stack give different outputs.",
        )

    print("ok  the collapsed layer equals the stack, on 40 stacks chosen by Hypothesis")
