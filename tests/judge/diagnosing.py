"""Small exercises, wrong answers to them, and notebook cells, for the tests of diagnoses."""

import linecache
from itertools import count

import numpy as np

from grader.judge import cases, examples, exercise
from grader.judge.local import local_student
from grader.sandbox import calls

CELLS = count()


def gradients(dZ, X, scale=1.0):
    dW = scale * dZ.T @ X
    db = dZ.sum(axis=0)
    return dW, db


@cases
def batches(draw):
    n, k, d = draw.sizes(3)
    return draw.array(n, k), draw.array(n, d), draw.choice([0.5, 1.0, 3.0])


def make(reference=gradients):
    check = exercise(reference)
    check.name = "f"
    return check


def notebook(source, earlier=None):
    """A namespace in which `source` has run as a notebook's cell, after those of the `earlier` one."""
    file, namespace = f"{calls.CELL_FILE}{next(CELLS)}>", earlier or {"np": np}
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    exec(compile(source, file, "exec"), namespace)
    return namespace


def function(*lines):
    return "\n    ".join(["def f(dZ, X, scale=1.0):", *lines])


DW, DB, RETURN = "dW = scale * dZ.T @ X", "db = dZ.sum(axis=0)", "return dW, db"


LOOP = ["dW = scale * dZ.T @ X", "db = np.zeros(dZ.shape[1])"]


WRONG = [  # the source, part of the diagnosis, and the lines to look at
    (function("dW = scale * X.T @ dZ", DB, RETURN), "transposed", [2, 4]),
    (function(DW, "db = dZ.mean(axis=0)", RETURN), "divided by `len(dZ)`", [3]),
    (function("dW = dZ.T @ X", DB, RETURN), "never uses `scale`", [2, 4]),
    (function(DW, "db = -dZ.sum(axis=0)", RETURN), "only the second was wrong", [3]),
    (function(DW, "db = dZ.sum(axis=0).astype(int)", RETURN), "whole numbers", [3]),
    (function(DW, "db = dZ.sum(axis=0)[::-1]", RETURN), "reverse order", [3]),
    (function(DW, "db = dZ.sum(axis=0, keepdims=True)", RETURN), "axis of length 1", [3]),
    (function(DW, DB, "return db, dW"), "wrong order", [4]),
    (function(DW, "db = dZ.sum(axis=0) + 1e-4", RETURN), "too large by 0.0001", [3]),
    (function(DW, "db = np.log(np.exp(900 * dZ.sum(axis=0))) / 900", RETURN), "NaN or infinity", [3]),
    (function(DW, DB, "if len(X) == 1:", "    db = 0 * db", RETURN), "only one row", [4, 5]),
    (function(*LOOP, "for i in range(1, len(dZ)):", "    db += dZ[i]", RETURN), "second", [4]),
    (function(*LOOP, "i = 0", "while i < len(dZ) - 1:", "    db += dZ[i]", "    i += 1", RETURN), "", [5]),
    (function("dW = scale * dZ.T @ X / 2", "db = dZ.max(axis=0)", RETURN), "", [2, 3]),
    (function(DW, "db = np.cos(dZ).prod(axis=0) ** 3", RETURN), "could not be matched", [3]),
]


def judged(reference, answer, *case_sets, mistake=None):
    """The verdict on `answer`, a function or its source, with one `matches` for each list of cases."""
    check = make(reference)
    for number, rows in enumerate(case_sets):
        inputs = examples(*rows)
        inputs.draw("seed")
        check.matches(f"set {number}", inputs, points=1)
    if mistake:
        check.mistake("Listed.", hint="")(mistake)
    return check.judge(local_student(notebook(answer) if isinstance(answer, str) else {"f": answer}))


def power(x, n):
    return x**n


def with_power(x, n):
    return x, x**n


def ramps(count, *others):
    return [(np.arange(2.0, 5 + length) / 3, *others) for length in range(count)]
