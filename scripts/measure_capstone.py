"""Trains with every corner of the settings that the capstone suggests, and prints the held-out scores.

Run it from the course's folder, as `python -m scripts.measure_capstone`.
"""

import argparse
from itertools import product
from typing import Any

import numpy as np

from checks.held_out import fashion, spirals
from solutions.capstone import init_layers, train_network
from solutions.classification import cross_entropy
from solutions.network import mlp_forward

# The problem, then the choices of sizes, learning rate, epochs and batch size.
SUGGESTED: dict[str, tuple[Any, ...]] = {
    "spiral_softmax": (spirals, [[2, 2]], [0.05, 0.2], [20, 50], [32, 64]),
    "spiral_mlp": (spirals, [[2, 32, 32, 2], [2, 64, 64, 2]], [0.05, 0.2], [200], [32, 64]),
    "fashion_softmax": (fashion, [[196, 10]], [0.05, 0.2], [25, 50], [32, 64]),
    "fashion_mlp": (fashion, [[196, 32, 10], [196, 128, 10]], [0.05, 0.1], [25, 50], [32, 64]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10, help="runs for each corner")
    count = parser.parse_args().seeds
    for name, (problem, *choices) in SUGGESTED.items():
        accuracies, losses = [], []
        for seed, (sizes, lr, epochs, batch_size) in enumerate(list(product(*choices)) * count):
            (X_train, labels_train), (X, labels) = problem(seed)
            rng = np.random.default_rng(seed)
            layers = train_network(
                X_train, labels_train, init_layers(sizes, rng), lr, epochs, batch_size, rng
            )
            Z = mlp_forward(X, layers)
            accuracies.append(np.mean(Z.argmax(axis=1) == labels))
            losses.append(cross_entropy(Z, labels))
        low, middle, high = np.quantile(accuracies, [0, 0.5, 1])
        print(
            f"{name}: {len(losses)} runs; accuracy {low:.1%} to {high:.1%}, median {middle:.1%}; "
            f"highest loss {max(losses):.3f}"
        )


if __name__ == "__main__":
    main()
