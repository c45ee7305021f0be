"""Code to paste for a broken identity, in the situations that the course's own checks do not meet."""

import numpy as np
import pytest

from grader.judge import Rng, Wrong, examples, exercise, require
from grader.judge.fingerprint import fingerprint
from grader.judge.local import local_student
from grader.sandbox import wire


def root(x):
    if x < 0:
        raise ValueError("x is negative")
    return x**0.5


def roll(rng=None):
    return np.random.default_rng(rng).random()


def paste_for(function, reference, identity, *arguments):
    check = exercise(reference)
    check.name = "f"
    cases = examples(arguments)
    cases.draw("seed")
    check.holds("the rule", cases, points=1)(identity)
    verdict = check.judge(local_student({"f": function}))
    assert verdict.failed == ["the rule"]
    return verdict.paste


def squares_back(f, x):
    require(abs(f(x) ** 2 - x) < 1e-9, "Its square is not x.")


def refuses(f, x):
    try:
        f.raw(x)
    except Wrong:
        return True
    return False


@pytest.mark.parametrize(
    ("wrong", "reference", "identity", "arguments", "message"),
    [
        (lambda x: x / 2, root, squares_back, (2.0,), "Its square is not x"),
        (lambda x: abs(x) ** 0.5, root, refuses, (-2.0,), "the rule"),
        (lambda: 0.5, roll, lambda f: f() != f.again(), (), "the rule"),
        (lambda rng: roll(), roll, lambda f, rng: f(rng) == f.again(rng), (Rng(1),), "equal arguments"),
    ],
)
def test_it_fails_until_the_function_is_right(wrong, reference, identity, arguments, message):
    paste = paste_for(wrong, reference, identity, *arguments)
    with pytest.raises(AssertionError, match=message):
        exec(paste, {"f": wrong})
    exec(paste, {"f": reference})


def test_it_holds_no_expected_value():
    assert "1.414" not in paste_for(lambda x: x / 2, root, squares_back, 2.0)


def test_the_functions_own_error_comes_again():
    paste = paste_for(lambda x: x / 0, root, squares_back, 2.0)
    with pytest.raises(ZeroDivisionError):
        exec(paste, {"f": lambda x: x / 0})


def test_a_cache_fails_whatever_it_holds():
    paste = paste_for(lambda rng: 0.25, roll, lambda f, rng: f(Rng(3)) != f(Rng(8)), Rng(3))
    with pytest.raises(AssertionError):
        exec(paste, {"f": lambda rng: 0.75})
    exec(paste, {"f": roll})


def test_a_fault_of_the_check_gets_no_code():
    assert not paste_for(root, root, lambda f, x: f(x) / 0, 2.0)


def test_a_fingerprint_survives_the_pipe_and_tells_apart_what_the_judge_can():
    values = [1, 1.0, True, 1e-300, 0.0, np.nan, None, "1", [1], [[1]], {"a": 1}, {2: (3,)}, range(3), print]
    values += [
        np.ones(1),
        np.ones((1, 1)),
        np.ones(1, np.int8),
        np.float32(0.1),
        np.array(2),
        np.array(["a"]),
    ]
    assert len(set(map(fingerprint, values))) == len(values)
    for value in values:
        assert fingerprint(wire.decode(wire.encode(wire.plain(value)))) == fingerprint(value)
    assert fingerprint(0.1 + 0.2) == fingerprint(0.3) != fingerprint(0.3 + 1e-9)
