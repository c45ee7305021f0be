"""Marks a training function by how the layers that it returns do on examples that stay with the judge."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from grader.judge import Cases, Exercise, Function, Rng, Wrong, close, exercise, require
from grader.judge.compare import as_array, describe
from grader.judge.mistakes import numbers_in
from grader.sandbox import wire
from helper.spirals import two_spirals
from solutions.classification import cross_entropy
from solutions.network import Layers, mlp_forward

Examples = tuple[np.ndarray, np.ndarray]
Problem = Callable[[int], tuple[Examples, Examples]]  # from a seed to training and held-out examples


def spirals(seed: int) -> tuple[Examples, Examples]:
    """Successive seeds turn the spirals by about a third of a circle, so that no fixed weights fit all."""
    rng, rotation = np.random.default_rng([seed, 1]), 2.1 * seed % (2 * np.pi)
    return two_spirals(600, rng, rotation), two_spirals(3000, rng, rotation)


@cache
def _images(part: str) -> Examples:
    with np.load(Path(__file__).with_name("11_capstone.npz")) as stored:
        return stored[f"{part}_images"] / 255, stored[f"{part}_labels"]


def fashion(seed: int) -> tuple[Examples, Examples]:
    """The seed renumbers the classes, so that weights which were trained elsewhere do not fit."""
    numbers = np.random.default_rng([seed, 1]).permutation(10)
    (X, labels), (X_held, labels_held) = _images("training"), _images("held_out")
    return (X, numbers[labels]), (X_held, numbers[labels_held])


class Runs(Cases):
    """A few whole training sets. There are no small cases: nothing could be learnt from one."""

    def __init__(self, problem: Problem, count: int) -> None:
        super().__init__(None, count, ())
        self.problem = problem

    def draw(self, seed: str) -> None:
        first = int.from_bytes(hashlib.sha256(seed.encode()).digest()[:3])
        seeds = range(first, first + self._count)
        self.marked = [wire.encode((*self.problem(s)[0], Rng(s))) for s in seeds]


def read_layers(result: Any, inputs: int, classes: int) -> Layers:
    """The student's result as layers that lead from `inputs` features to `classes` logits."""
    pairs = isinstance(result, list) and all(isinstance(pair, list) and len(pair) == 2 for pair in result)
    require(pairs and len(result), f"Your result is {describe(result)}, not a list of (W, b) pairs.")
    layers, width = [], inputs
    for i, pair in enumerate(result):
        W, b = (as_array(part, f"Part of layer {i}").astype(float) for part in pair)
        fits = b.ndim == 1 and W.shape == (len(b), width)
        require(fits, f"Layer {i} has shapes {W.shape} and {b.shape}, not (out, {width}) and (out,).")
        require(1 <= len(b) <= 2000 and i < 20, "The limits are 20 layers, of 1 to 2,000 units each.")
        require(np.isfinite(W).all() and np.isfinite(b).all(), f"Layer {i} contains NaN or infinity.")
        layers.append((W, b))
        width = len(b)
    require(width == classes, f"Your last layer has {width} outputs, and there are {classes} classes.")
    return layers


def is_affine(layers: Layers, X: np.ndarray) -> bool:
    """Whether the logits halfway between two examples are always halfway between theirs."""
    A, B = X[:100], X[100:200]
    return close(mlp_forward((A + B) / 2, layers), (mlp_forward(A, layers) + mlp_forward(B, layers)) / 2)


class Trainer:
    """An exercise `f(X, labels, rng) -> layers`. With `hidden` it must give an MLP; without, one layer."""

    def __init__(self, reference: Callable[..., Layers], runs: Runs, *, hidden: bool) -> None:
        self.check: Exercise = exercise(reference, same_form=False, seconds=60)
        self._runs, self._hidden = runs, hidden
        self._know_mistakes()

    def _held_out(self, f: Function, X: np.ndarray, labels: np.ndarray, rng: Rng) -> Examples:
        """The logits that the student's network gives the held-out examples, and their labels."""
        layers = read_layers(f(X, labels, rng), X.shape[1], labels.max() + 1)
        X_held, labels_held = self._runs.problem(rng.seed)[1]
        if not self._hidden and len(layers) > 1:
            raise Wrong(f"You returned {len(layers)} layers, and the task asks for one.")
        if self._hidden and is_affine(layers, X_held):
            raise Wrong("Your logits are an affine function of the input: no hidden unit ever switches.")
        return mlp_forward(X_held, layers), labels_held

    def accuracy(self, at_least: float, *, points: float) -> None:
        @self.check.holds(f"held-out accuracy of {at_least:.0%}", self._runs, points=points)
        def accurate(f: Function, *arguments: Any) -> None:
            Z, labels = self._held_out(f, *arguments)
            share = np.mean(Z.argmax(axis=1) == labels)
            require(share >= at_least, f"Your network gets {share:.2%} of the held-out examples right.")

    def loss(self, at_most: float, *, points: float) -> None:
        @self.check.holds(f"held-out loss of at most {at_most}", self._runs, points=points)
        def fits(f: Function, *arguments: Any) -> None:
            loss = cross_entropy(*self._held_out(f, *arguments))
            require(loss <= at_most, f"Your network's held-out cross-entropy is {loss:.4f}.")

    def _know_mistakes(self) -> None:
        def results(f: Function) -> list[Any]:
            return [outcome.result() for outcome in f.outcomes(self._runs.marked)]

        def networks(f: Function) -> list[Layers]:
            X, labels = self._runs.problem(0)[0]
            return [read_layers(result, X.shape[1], labels.max() + 1) for result in results(f)]

        @self.check.symptom(
            "Your training diverged.",
            hint="Weights overflow when each step overshoots. Which setting decides the length of a step?",
        )
        def diverged(f: Function) -> bool:
            return not (np.abs(numbers_in(results(f))) < 1e6).all()

        if not self._hidden:
            self.check.symptom(
                "Your softmax regression has hidden layers.", hint="It maps inputs straight to logits."
            )(lambda f: all(len(layers) > 1 for layers in networks(f)))
            return

        self.check.symptom(
            "Your MLP has no hidden layer.", hint="Which entries of `sizes` are the hidden widths?"
        )(lambda f: all(len(layers) == 1 for layers in networks(f)))

        @self.check.symptom(
            "Your hidden units are all identical.",
            hint="Units that start equal get equal gradients. What did yours start from?",
        )
        def identical(f: Function) -> bool:
            return all(len(W) > 1 and np.allclose(W, W[0]) for (W, _), *_ in networks(f))
