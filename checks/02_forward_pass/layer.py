"""Flattening images, and the affine layer."""

import numpy as np

from checks.shared.rounding import SUMS
from grader.judge import Code, Draw, cases, exercise
from solutions import network

# flatten


@cases(
    count=8,
    always=[
        (np.arange(2 * 784).reshape(2, 28, 28) % 251,),
        (np.array([[[3.0], [-1.0]], [[0.0], [400.0]]]),),
        (np.array([[[1, 2]], [[1, 2]]]),),
        (Code("np.arange(12).reshape(3, 2, 2).T"),),  # in memory, it lies column by column
    ],
)
def image_stacks(draw: Draw) -> tuple:
    return (draw.array(*draw.sizes(3)),)


flatten = exercise(network.flatten)
flatten.matches("one row-major row for each image", image_stacks, points=1)


@flatten.mistake(
    "You read each image column by column.",
    hint="Row-major order finishes one row before it starts the next.",
)
def column_major(images: np.ndarray) -> np.ndarray:
    return images.reshape(len(images), -1, order="F")


@flatten.mistake(
    "You join the whole batch into one vector.",
    hint="Each image needs a row of its own: keep the first axis.",
)
def one_vector(images: np.ndarray) -> np.ndarray:
    return images.ravel()


FIXED_SIZE = "You assume that every image has 784 pixels."
READ_SHAPE = "Read the sizes from the shape of the array."


@flatten.mistake(FIXED_SIZE, hint=READ_SHAPE)
def size_fixed(images: np.ndarray) -> np.ndarray:
    return images.reshape(-1, 784)


@flatten.mistake(FIXED_SIZE, hint=READ_SHAPE)
def size_fixed_and_batch_kept(images: np.ndarray) -> np.ndarray:
    return images.reshape(len(images), 784)


@flatten.mistake("You put the images in columns.", hint="In this course, examples are rows.")
def transposed(images: np.ndarray) -> np.ndarray:
    return network.flatten(images).T


@flatten.mistake(
    "You give the two axes in the wrong order.", hint="The first axis of the result counts the images."
)
def axes_swapped(images: np.ndarray) -> np.ndarray:
    return images.reshape(-1, len(images))


# affine


@cases(
    count=12,
    always=[
        (np.array([[1, 0], [2, -3]]), np.array([[0.5, 1.5]]), np.array([0.25])),  # integers, and one unit
        (np.array([[0.0, 0.0], [1e6, 2e6]]), np.array([[0.5, 1.5], [-2.0, 0.0]]), np.array([0.25, 0.0])),
        (np.sin(np.arange(210.0)).reshape(70, 3), np.cos(np.arange(27.0)).reshape(9, 3), np.arange(9.0)),
    ],
)
def layer_inputs(draw: Draw) -> tuple:
    n, fan_in, fan_out = draw.sizes(3)
    return draw.array(n, fan_in), draw.array(fan_out, fan_in), draw.array(fan_out, nonzero=True)


affine = exercise(network.affine)
affine.matches("matches the definition", layer_inputs, points=2, **SUMS)


@affine.mistake(
    "You use W without transposing it.",
    hint="W is (out, in) and X is (n, in). Which axes have to meet in the product?",
)
def not_transposed(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return X @ W + b


@affine.mistake(
    "You treat the examples as columns.", hint="Each row of X is one example, and so is each row of Z."
)
def examples_as_columns(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return W @ X + b


@affine.mistake("Your result is transposed.", hint="Z needs one row for each example.")
def result_transposed(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return network.affine(X, W, b).T


@affine.mistake("You reshape W instead of transposing it.", hint="Which of the two turns rows into columns?")
def reshaped(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return X @ W.reshape(W.shape[::-1]) + b


@affine.mistake("You leave out the bias.", hint="What should the layer give for an input of all zeros?")
def no_bias(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return X @ W.T


@affine.mistake(
    "You add one bias to each example, not to each unit.", hint="b has one entry for each column of Z."
)
def bias_by_row(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return X @ W.T + b[:, None]


@affine.mistake(
    "You multiply entry by entry.", hint="Each unit sums over all its inputs, and `*` does not sum anything."
)
def elementwise(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return X * W.T + b


@affine.mistake(
    "You add the bias before the product.", hint="b has one entry for each output, not for each input."
)
def bias_first(X: np.ndarray, W: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (X + b) @ W.T
