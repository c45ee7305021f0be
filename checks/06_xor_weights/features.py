"""A hidden layer's features, the score made from them, and a feature made by hand."""

import numpy as np

from checks.shared.stacks import draw_layers
from grader.judge import Draw, Function, cases, close, examples, exercise, require
from solutions import constructions
from solutions.network import Layers, affine

X_MIXED = np.array([[1.0, -2.0], [0.5, 3.0], [-1.0, 0.25], [4.0, 0.0], [0.0, 0.0]])
SMALL_NETWORK = [
    (np.array([[1.0, 2.0], [-1.0, 0.5], [3.0, -1.0]]), np.array([0.5, -1.0, 2.0])),
    (np.array([[2.0, 1.0, -3.0]]), np.array([1.5])),
]


@cases(count=20, always=[(X_MIXED, SMALL_NETWORK), (1000 * X_MIXED, SMALL_NETWORK)])
def inputs_and_network(draw: Draw) -> tuple:
    n, inputs, units = draw.sizes(3)
    return draw.array(n, inputs), draw_layers(draw, [inputs, units, 1])


hidden_features = exercise(constructions.hidden_features)
hidden_features.matches("matches the definition", inputs_and_network, points=1, atol=2e-5)


@hidden_features.mistake("You leave out the ReLU.", hint="A hidden unit is never negative.")
def no_relu(X: np.ndarray, layers: Layers) -> np.ndarray:
    return affine(X, *layers[0])


@hidden_features.mistake("You add the bias after the ReLU.", hint="The bias decides where a unit turns on.")
def late_bias(X: np.ndarray, layers: Layers) -> np.ndarray:
    return np.maximum(X @ layers[0][0].T, 0) + layers[0][1]


@hidden_features.mistake("You do not transpose W1.", hint="Each row of W1 belongs to one hidden unit.")
def untransposed(X: np.ndarray, layers: Layers) -> np.ndarray:
    return np.maximum(X @ layers[0][0] + layers[0][1], 0)


network_scores = exercise(constructions.network_scores)
network_scores.matches("matches the definition", inputs_and_network, points=1, atol=1e-4)


@network_scores.mistake("Your scores form a column.", hint="Shape (n, 1) is not shape (n,).")
def column(X: np.ndarray, layers: Layers) -> np.ndarray:
    return constructions.network_scores(X, layers)[:, None]


@network_scores.mistake("You apply ReLU to the output.", hint="A score may be negative.")
def rectified(X: np.ndarray, layers: Layers) -> np.ndarray:
    return np.maximum(constructions.network_scores(X, layers), 0)


@network_scores.mistake("You leave out the output's bias.", hint="The second layer is a (W, b) pair too.")
def no_output_bias(X: np.ndarray, layers: Layers) -> np.ndarray:
    return constructions.network_scores(X, layers) - layers[1][1]


# ring_feature


def circles(*radii: float) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    return np.vstack([radius * np.column_stack([np.cos(angles), np.sin(angles)]) for radius in radii])


# Just inside each edge, so that rounding cannot move a point across it.
DISC, RING = circles(0.01, 0.25, 0.5, 0.75, 0.999), circles(1.501, 1.75, 1.999)

ring_feature = exercise(constructions.ring_feature)
ring_feature.leaves_open("any feature that separates the classes")


@ring_feature.holds(
    "one threshold separates the disc from the ring", examples((np.vstack([DISC, RING]),)), points=1
)
def separates(f: Function, X: np.ndarray) -> None:
    parts = [slice(None, None, -5), slice(0, len(DISC), 7), slice(len(DISC), None, 7)]
    feature, *of_parts = f.each([(X,), *((X[part],) for part in parts)])
    require(
        close(of_parts, [feature[part] for part in parts]),
        "A point's feature changed with the other rows of its batch.",
    )
    in_disc, in_ring = np.split(feature, [len(DISC)])
    require(
        in_disc.max() < in_ring.min() or in_ring.max() < in_disc.min(),
        f"Your feature runs from {in_disc.min():.3g} to {in_disc.max():.3g} in the disc, and from "
        f"{in_ring.min():.3g} to {in_ring.max():.3g} in the ring. No threshold lies between those ranges.",
    )


@ring_feature.symptom(
    "Your feature is linear in the inputs, so the boundary is still a straight line.",
    hint="The ring lies on every side of the disc. What do opposite points of the ring have in common?",
)
def still_linear(f: Function) -> bool:
    here, opposite, centre = np.array(f.each([(RING,), (-RING,), (0 * RING,)]), dtype=float)
    return np.ptp(here) > 0 and close(here + opposite, 2 * centre) and close(f(2 * RING) + centre, 2 * here)
