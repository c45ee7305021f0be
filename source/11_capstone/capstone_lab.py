"""Data, explorers and longer self-checks for the capstone."""

import os
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import Any

import numpy as np
from coursekit import SelfCheckFailed, call, example, explorer, holds
from harder_clothing import few_and_noisy, with_negatives
from spirals import two_spirals

Function = Callable[..., Any]
Examples = tuple[np.ndarray, np.ndarray]

BLUE, ORANGE = "#0072b2", "#d55e00"
CLASSES = ["T-shirt", "trouser", "pullover", "dress", "coat", "sandal", "shirt", "sneaker", "bag", "boot"]


def spirals() -> tuple[Examples, Examples]:
    """(X, labels) of 600 points for training, and of 10,000 for validation."""
    rng = np.random.default_rng(0)
    return two_spirals(600, rng), two_spirals(10_000, rng)


def fashion() -> tuple[Examples, Examples]:
    """(X, labels) of 4,000 images for training, and of 1,000 for validation. Pixels run from 0 to 1."""
    with np.load(Path(__file__).with_name("fashion.npz")) as stored:
        training, validation = (
            (stored[f"{part}_images"] / 255, stored[f"{part}_labels"].astype(int))
            for part in ("training", "validation")
        )
    return training, validation


def negatives() -> tuple[Examples, Examples]:
    """The same images, with pixels from -0.5 to 0.5, and about half of them turned into negatives."""
    rng, (training, validation) = np.random.default_rng(0), fashion()
    return with_negatives(training, rng), with_negatives(validation, rng)


def noisy() -> tuple[Examples, Examples]:
    """1,500 centred training images with unreliable labels, and 1,000 for validation with their true ones."""
    return few_and_noisy(*fashion(), np.random.default_rng(0))


def _is_being_graded() -> bool:
    """The grader has slow checks of its own, so the slow ones here step aside."""
    return os.environ.get("NBGRADER_EXECUTION") == "autograde"


def check_toolbox(notebook: dict[str, Any]) -> None:
    """Try each pasted function on one example, and say which need attention."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    X, Z, first = np.array([[1.0, 2.0]]), np.zeros((2, 2)), np.array([0, 0])
    layers = [(np.array([[1.0, 1.0], [0.0, -1.0]]), np.zeros(2)), (np.array([[2.0, 5.0]]), np.ones(1))]
    grads = [([[2.0, 4.0], [0.0, 0.0]], [2.0, 0.0]), ([[3.0, 0.0]], [1.0])]
    worked = {
        "mlp_forward": ((X, layers), [[7.0]]),
        "cross_entropy": ((Z, first), 0.69315),
        "cross_entropy_gradient": ((Z, first), [[-0.25, 0.25], [-0.25, 0.25]]),
        "mlp_backward": ((X, layers, np.ones((1, 1))), grads),
        "sgd_step": ((layers[1:], layers[1:], 0.1, 1.0), [([[1.6, 4.0]], [0.9])]),
    }

    def trial(name: str) -> None:
        function, rng = notebook[name], np.random.default_rng(0)
        if name == "he_normal":
            holds("the shape is (fan_out, fan_in)", np.shape(call(function, 2, 3, rng)) == (3, 2))
        elif name == "minibatches":
            holds("5 rows make batches of 2, 2 and 1", list(map(len, call(function, 5, 2, rng))) == [2, 2, 1])
        else:
            example(function, *worked[name][0], gives=worked[name][1])

    for name in [*worked, "he_normal", "minibatches"]:
        if name not in notebook:
            print(f"    {name} is not defined, which is fine if none of your code calls it")
            continue
        try:
            with redirect_stdout(StringIO()):
                trial(name)
        except SelfCheckFailed as failure:
            print(f"--  {name}: {failure}")
        except Exception as error:
            print(f"--  {name}: {type(error).__name__}: {error}")
        else:
            print(f"ok  {name}")


def check_init_layers(init_layers: Function) -> None:
    layers = call(init_layers, [50, 200, 40], np.random.default_rng(0))
    shapes = [(np.shape(W), np.shape(b)) for W, b in layers]
    wanted = [((200, 50), (200,)), ((40, 200), (40,))]
    holds(f"sizes [50, 200, 40] give the shapes {wanted}", shapes == wanted, f"Yours are {shapes}.")
    holds("the biases are 0", not any(np.any(b) for _, b in layers))
    spreads = [np.std(W) for W, _ in layers]
    holds("the standard deviations are near 0.2 and 0.1", np.allclose(spreads, [0.2, 0.1], rtol=0.08))


def check_shuffling(train_network: Function) -> None:
    """With two examples in batches of one, two epochs can run in four orders."""
    if _is_being_graded():
        return
    X, labels, layers = np.array([[1.0], [2.0]]), np.array([0, 1]), [(np.zeros((2, 1)), np.zeros(2))]
    runs = [call(train_network, X, labels, layers, 1.0, 2, 1, np.random.default_rng(s)) for s in range(100)]
    results = {round(float(run[0][0][0][0]), 6) for run in runs}
    holds("two epochs of two steps have four possible results", len(results) == 4, "Shuffle in every epoch.")


def check_trainer(
    trainer: Function,
    predict_classes: Function,
    problem: Callable[[], tuple[Examples, Examples]],
    *,
    widest: int,
    floor: float,
    loss_and_gradients: Function | None = None,
) -> None:
    """Train once and print the scores. `floor` is so low that only a broken run falls below it."""
    if _is_being_graded():
        return
    data = problem()
    layers = call(trainer, *data[0], np.random.default_rng(0))
    widths = [len(b) for _, b in layers][:-1]
    if widest:
        holds("there are 1 to 5 hidden layers", 1 <= len(widths) <= 5)
        holds(f"no hidden layer has more than {widest} units", max(widths) <= widest)
    else:
        holds("there is one layer", not widths)
    finite = all(np.isfinite(part).all() for layer in layers for part in layer)
    holds("the weights are finite", finite, "Try a lower learning rate.")
    training, validation = (_accuracy(predict_classes, layers, examples) for examples in data)
    print(f"    accuracy: {training:.1%} in training, {validation:.1%} in validation")
    if loss_and_gradients:
        print(f"    validation cross-entropy: {loss_and_gradients(*data[1], layers)[0]:.3f}")
    holds(f"validation accuracy is above {floor:.0%}", validation > floor, "Try other settings.")


def _accuracy(predict_classes: Function, layers: Any, examples: Examples) -> float:
    X, labels = examples
    return float(np.mean(np.equal(call(predict_classes, X, layers), labels)))


def _panels(rows: int, columns: int, height: float) -> Any:
    import matplotlib.pyplot as plt

    return plt.subplots(rows, columns, figsize=(10, height), layout="constrained")[1]


def _draw_regions(ax: Any, name: str, predict_classes: Function, layers: Any) -> None:
    (X, labels), validation = spirals()
    across, up = np.linspace(-3.8, 3.8, 160), np.linspace(-1.5, 1.5, 160)
    grid = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    regions = np.reshape(predict_classes(grid, layers), (160, 160))
    ax.contourf(across, up, regions, [-0.5, 0.5, 1.5], colors=[BLUE, ORANGE], alpha=0.18)
    ax.scatter(*X.T, c=np.where(labels, ORANGE, BLUE), s=7)
    right = _accuracy(predict_classes, layers, validation)
    ax.set(xlabel="$x_1$", ylabel="$x_2$", title=f"{name}: {right:.1%} in validation")


@explorer(hidden_layers=[0, 1, 2, 3], width=[2, 4, 8, 16, 32, 64], lr=[0.003, 0.03, 0.1, 0.3, 3.0])
def spiral_training(
    init_layers: Function,
    train_network: Function,
    loss_and_gradients: Function,
    predict_classes: Function,
    *,
    hidden_layers: int = 1,
    width: int = 8,
    lr: float = 0.1,
) -> None:
    """Train for 150 epochs in batches of 32."""
    rng, data = np.random.default_rng(0), spirals()
    layers = list(init_layers([2, *[width] * hidden_layers, 2], rng))
    losses = [[loss_and_gradients(*part, layers)[0] for part in data]]
    for _ in range(30):
        layers = list(train_network(*data[0], layers, lr, 5, 32, rng))
        losses.append([loss_and_gradients(*part, layers)[0] for part in data])
    left, right = _panels(1, 2, 4)
    left.plot(np.arange(0, 151, 5), losses, label=["training", "validation"])
    left.axhline(np.log(2), color="grey", linestyle=":", label="tossing a coin")
    has_diverged = not losses[-1][0] < 1  # above the plot, or NaN
    title = "Learning curves: the training diverged" if has_diverged else "Learning curves"
    left.set(xlabel="epoch", ylabel="cross-entropy", xlim=(0, 150), ylim=(0, 1), title=title)
    left.spines[["top", "right"]].set_visible(False)
    left.legend(frameon=False)
    _draw_regions(right, "After 150 epochs", predict_classes, layers)


def _trained(data: Examples, softmax: Function, mlp: Function) -> dict[str, Any]:
    trainers = {"Softmax regression": softmax, "MLP": mlp}
    return {name: list(trainer(*data, np.random.default_rng(0))) for name, trainer in trainers.items()}


@explorer()
def spiral_regions(softmax: Function, mlp: Function, predict_classes: Function) -> None:
    """The class that each of the student's two models gives to every point of the plane."""
    models = _trained(spirals()[0], softmax, mlp)
    for ax, (name, layers) in zip(_panels(1, 2, 3.8), models.items(), strict=True):
        _draw_regions(ax, name, predict_classes, layers)


@explorer()
def learned_features(
    spiral_mlp: Function,
    init_layers: Function,
    mlp_forward: Function,
    train_network: Function,
    predict_classes: Function,
) -> None:
    """Softmax regression on the inputs, on the last hidden layer before training, and on it after training."""
    rng, data = np.random.default_rng(0), spirals()
    trained = list(spiral_mlp(*data[0], rng))[:-1]
    untrained = list(init_layers([2, *(len(b) for _, b in trained)], rng))
    views = {
        "The inputs": data,
        "Untrained hidden layer": [(np.clip(mlp_forward(X, untrained), 0, None), y) for X, y in data],
        "Trained hidden layer": [(np.clip(mlp_forward(X, trained), 0, None), y) for X, y in data],
    }
    for ax, (name, ((H, labels), validation)) in zip(_panels(1, 3, 3.5), views.items(), strict=True):
        line = list(train_network(H, labels, list(init_layers([H.shape[1], 2], rng)), 0.03, 100, 32, rng))
        W, b = map(np.asarray, line[0])
        # The view is along the boundary, and shows the direction in which the points spread the most.
        normal = (W[1] - W[0]) / np.linalg.norm(W[1] - W[0])
        flattened = H - np.outer(H @ normal, normal)
        along = np.linalg.svd(flattened - flattened.mean(axis=0), full_matrices=False)[2][0]
        ax.scatter(H @ (W[1] - W[0]) + b[1] - b[0], H @ along, c=np.where(labels, ORANGE, BLUE), s=6)
        ax.axvline(0, color="black", linewidth=1)
        title = f"{name}: {_accuracy(predict_classes, line, validation):.0%}"
        ax.set(xlabel="logit of class 1, less that of class 0", yticks=[], title=title)


def _draw_images(axes: Any, rows: np.ndarray, **style: Any) -> None:
    for ax, row in zip(np.ravel(axes), rows, strict=True):
        ax.imshow(np.reshape(row, (14, 14)), **style)
        ax.set(xticks=[], yticks=[])
    for ax, name in zip(np.ravel(axes), CLASSES, strict=False):
        ax.set_title(name, fontsize=10)


@explorer()
def clothing() -> None:
    """Three training images of each class."""
    X, labels = fashion()[0]
    rows = np.array([X[labels == c][i] for i in range(3) for c in range(10)])
    _draw_images(_panels(3, 10, 3.3), rows, cmap="gray_r")


@explorer()
def templates(softmax: Function) -> None:
    """The weights that softmax regression has learnt for each class: blue is for it, and red against."""
    ((W, _),) = softmax(*fashion()[0], np.random.default_rng(0))
    reach = np.abs(W).max() * 0.7
    _draw_images(_panels(1, 10, 1.4), W, cmap="RdBu", vmin=-reach, vmax=reach)


@explorer()
def shuffled_pixels(init_layers: Function, train_network: Function, predict_classes: Function) -> None:
    """The same training on the images as they are, and with their pixels in one fixed random order."""
    orders = {"As they are": np.arange(196), "Shuffled": np.random.default_rng(0).permutation(196)}
    axes = _panels(2, 10, 2.6)
    for row, (name, order) in zip(axes, orders.items(), strict=True):
        (X, labels), validation = ((X[:, order], labels) for X, labels in fashion())
        rng = np.random.default_rng(0)
        layers = list(train_network(X, labels, list(init_layers([196, 32, 10], rng)), 0.05, 40, 32, rng))
        _draw_images(row, np.array([X[labels == c][0] for c in range(10)]), cmap="gray_r")
        row[0].set_ylabel(f"{name}\n{_accuracy(predict_classes, layers, validation):.0%} right")


@explorer()
def some_negatives() -> None:
    """Two training images of each class."""
    X, labels = negatives()[0]
    rows = np.array([X[labels == c][i] for i in range(2) for c in range(10)])
    _draw_images(_panels(2, 10, 2.3), rows, cmap="gray_r")


@explorer(weight_decay=[0.0, 0.003, 0.01, 0.03, 0.1, 0.3], lr=[0.01, 0.02, 0.05, 0.1])
def memorising(
    init_layers: Function,
    train_network: Function,
    predict_classes: Function,
    *,
    weight_decay: float = 0.0,
    lr: float = 0.05,
) -> None:
    """An MLP with 64 hidden units learns from unreliable labels for 80 epochs."""
    (X, labels), validation = noisy()
    is_true = labels == fashion()[0][1][: len(labels)]
    parts = {
        "training images with true labels": (X[is_true], labels[is_true]),
        "training images with wrong labels": (X[~is_true], labels[~is_true]),
        "validation images": validation,
    }
    rng = np.random.default_rng(0)
    layers, history = list(init_layers([196, 64, 10], rng)), []
    for _ in range(81):
        history.append([100 * _accuracy(predict_classes, layers, part) for part in parts.values()])
        layers = list(train_network(X, labels, layers, lr, 1, 32, rng, weight_decay))
    ax = _panels(1, 1, 4)
    for name, curve, colour in zip(parts, np.transpose(history), (BLUE, ORANGE, "black"), strict=True):
        ax.plot(curve, color=colour, label=name)
    ax.set(xlabel="epoch", ylabel="predictions that match the label (%)", ylim=(0, 102))
    ax.set_title(f"Weight decay {weight_decay:g}")
    ax.spines[["top", "right"]].set_visible(False)
    ax.figure.legend(frameon=False, loc="outside lower center", ncols=3)


@explorer()
def confusions(
    softmax: Function, mlp: Function, predict_classes: Function, confusion_matrix: Function
) -> None:
    """What each model makes of the 100 validation images of each class, when half are negatives."""
    training, (X, labels) = negatives()
    models = _trained(training, softmax, mlp)
    for ax, (name, layers) in zip(_panels(1, 2, 4.9), models.items(), strict=True):
        counts = np.asarray(confusion_matrix(labels, np.asarray(predict_classes(X, layers)), 10))
        ax.imshow(counts, cmap="Blues", vmin=0, vmax=100)
        for i, j in np.argwhere(counts):
            colour = "white" if counts[i, j] > 50 else "black"
            ax.text(j, i, f"{counts[i, j]:g}", ha="center", va="center", fontsize=8, color=colour)
        ax.set_xticks(range(10), CLASSES, rotation=45, ha="right")
        ax.set_yticks(range(10), CLASSES)
        ax.set(xlabel="predicted", ylabel="true", title=f"{name}: {np.trace(counts) / len(X):.1%}")
