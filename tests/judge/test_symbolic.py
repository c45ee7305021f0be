import pytest

from grader.judge import symbolic
from grader.judge.local import local_student

SLOPE = symbolic(
    "2 e x",
    symbols="w x y",
    where={"z": "w x", "e": "z - y"},
    wrong={"e x": "A factor is missing."},
    hint="Use the chain rule.",
    points=2,
)


def judge(check, answer):
    check.name = "slope"
    return check.judge(local_student({"slope": answer}))


@pytest.mark.parametrize("text", ["2ex", "2(z - y)x", "2 w x^2 - 2xy", "dL/dw = 2 e z / w", "x (e + wx - y)"])
def test_every_equal_form_is_right(text):
    verdict = judge(SLOPE, text)
    assert verdict.earned == 2 and verdict.held and not verdict.notice


def test_a_known_wrong_formula_is_explained_in_any_form_and_nothing_shows_early():
    known, other = judge(SLOPE, "w x x - y x"), judge(SLOPE, "2.000001 e x")
    assert (known.earned, known.hint, known.wrong_options) == (0, "A factor is missing.", ["e x"])
    assert (other.earned, other.hint) == (0, "Use the chain rule.")
    assert known.held and other.held and not known.notice and not other.notice


@pytest.mark.parametrize("answer", [..., " ", -8, ["2ex"], "2 e q", "2ex / (z - wx)", "open('file')"])
def test_an_unreadable_answer_gets_a_notice(answer):
    verdict = judge(SLOPE, answer)
    assert verdict.earned == 0 and verdict.notice


def test_a_constant_needs_no_quotes():
    half = symbolic("1/2", symbols="x", hint="")
    assert [judge(half, answer).earned for answer in (0.5, "x / (2x)", 1)] == [1, 1, 0]


def test_matrices_keep_their_order():
    product = symbolic("A (B + C)", matrices="A B C", hint="")
    assert [judge(product, answer).earned for answer in ("A@C + A@B", "(B + C) A")] == [1, 0]


@pytest.mark.parametrize(("wrong", "message"), [(["x + x"], "equals the key"), (["x^2", "x x"], "are equal")])
def test_wrong_answers_must_differ(wrong, message):
    with pytest.raises(ValueError, match=message):
        symbolic("2 x", symbols="x", wrong=dict.fromkeys(wrong, ""), hint="")
