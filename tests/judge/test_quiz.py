"""Quiz answers are read as people type them."""

from fractions import Fraction

import numpy as np
import pytest

from grader.judge import choice, choices, number
from grader.judge.local import local_student

WHY = dict.fromkeys("ABCD", "Because.")


def judge(check, answer):
    check.name = "q"
    return check.judge(local_student({"q": answer}))


@pytest.mark.parametrize("answer", ["B", " b ", "(b)", "b.", ["B"], ("b",), {"B"}, "Option B", "Ｂ"])
def test_one_option(answer):
    assert judge(choice("B", why=WHY), answer).full


@pytest.mark.parametrize("answer", ["AB", "A, B, C, D", 2, True, "", ..., None, "E", "Bad idea"])
def test_anything_but_one_option_earns_nothing_and_is_pointed_out(answer):
    verdict = judge(choice("B", why=WHY), answer)
    assert verdict.earned == 0
    assert verdict.notice


@pytest.mark.parametrize(
    ("answer", "earned"),
    [
        ("a, c", 1),
        (["c", "a"], 1),
        ("CA", 1),
        ("a and c", 1),
        ("A", 0.5),
        ("ABC", 0.5),
        ("AB", 0),
        ("ABCD", 0),
    ],
)
def test_several_options(answer, earned):
    assert judge(choices("AC", why=WHY), answer).earned == earned


@pytest.mark.parametrize(
    "answer",
    [
        1 / 3,
        0.333,
        "0,333",
        "1/3",
        " 1 / 3 ",
        "⅓",
        "33.3%",
        Fraction(1, 3),
        np.float32(1 / 3),
        np.array([0.333]),
    ],
)
def test_a_number(answer):
    assert judge(number(1 / 3, within=0.001, hint="h"), answer).full


@pytest.mark.parametrize(
    "answer", [0.33, -1 / 3, (0, 333), "1/0", "nan", float("nan"), [0.333, 0.5], "__import__('os')"]
)
def test_not_that_number(answer):
    assert judge(number(1 / 3, within=0.001, hint="h"), answer).earned == 0


@pytest.mark.parametrize("answer", [203530, 203530.0, "203,530", "203 530", "203.530"])
def test_a_count_may_have_its_thousands_marked(answer):
    assert judge(number(203530, hint="h"), answer).full


def test_a_known_wrong_value_gets_its_own_explanation():
    check = number(0.25, wrong={0.5: "That is the value, not the slope."}, hint="Differentiate.")
    assert judge(check, "1/2").hint == "That is the value, not the slope."
    assert judge(check, 7).hint == "Differentiate."
