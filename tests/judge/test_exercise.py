"""How a code exercise is marked."""

import numpy as np
import pytest

from grader.judge import cases, exercise, expect
from grader.judge.local import local_student
from grader.sandbox import wire


def centre(X):
    return X - X.mean(axis=1, keepdims=True)


def matrices(draw):
    return (draw.array(*draw.sizes(2)),)


@pytest.fixture(scope="module")
def check():
    inputs = cases(matrices)
    inputs.draw("seed")
    check = exercise(centre)
    check.name = "centre"
    check.matches("values", inputs, points=2)
    check.keeps_arguments(points=1)
    check.holds("ignores a shift", inputs, points=1)(lambda f, X: expect(f(X + 1), f(X)))
    check.mistake("Columns.", hint="Rows!")(lambda X: X - X.mean(axis=0))
    return check


def in_place(X):
    X -= X.mean(axis=1, keepdims=True)
    return X


@pytest.mark.parametrize(
    ("function", "earned", "says"),
    [
        (centre, 4, "passed   values, ignores a shift, arguments unchanged"),
        (lambda X: [[x - sum(row) / len(row) for x in row] for row in X], 4, ""),
        (in_place, 3, "the caller's X had changed"),
        (lambda X: X - X.mean(axis=0), 2, "Columns. Rows!"),
        (lambda X: -centre(X), 2, "opposite sign"),
        (lambda X: 3 * centre(X), 2, "3 times the expected"),
        (lambda X: X - X.mean(axis=1), 0, "should have shape (2, 1)"),
        (lambda X: X.mean(axis=2), 0, "raised AxisError"),
        (lambda X: centre(X).squeeze(), 0, "should have shape"),
        (lambda X: X * 0, 0, "expected"),
        (lambda X: X * np.nan, 0, "NaN"),
        (lambda X: None, 0, "Is a `return` missing?"),
        (lambda X: object(), 0, "an object of type object"),
        (None, 0, "No function named centre"),
    ],
)
def test_marks_and_messages(check, function, earned, says):
    verdict = check.judge(local_student({"centre": function}))
    assert verdict.earned == earned
    assert says in verdict.text("centre")


def test_a_mistake_is_not_named_when_it_fits_only_some_cases(check):
    verdict = check.judge(local_student({"centre": lambda X: X - X.mean(axis=0) + (X.shape[0] > 3)}))
    assert not verdict.full
    assert not verdict.mistake


@pytest.mark.parametrize("seed", range(5))
def test_every_seed_has_a_batch_of_one_and_square_and_unequal_shapes(seed):
    inputs = cases(matrices)
    inputs.draw(str(seed))
    shapes = {wire.decode_trusted(case)[0].shape for case in inputs.marked}
    assert any(n == 1 < k for n, k in shapes)
    assert any(n == k > 1 for n, k in shapes)
    assert any(1 < n != k > 1 for n, k in shapes)


def test_the_seed_alone_decides_the_cases():
    drawn = [cases(matrices) for _ in range(3)]
    for inputs, seed in zip(drawn, "aab", strict=True):
        inputs.draw(seed)
    assert drawn[0].marked == drawn[1].marked
    assert set(drawn[0].marked).isdisjoint(drawn[2].marked)
