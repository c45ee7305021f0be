from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.judge import algebra, distributivity, facts, linearity
from grader.judge.equality import alike, fingerprint, tidy
from grader.judge.expressions import exact
from grader.judge.parsing import Notation
from grader.judge.reading import Unreadable

NOTATION = Notation("x y w1 h h' p_keep", matrices="A B", functions="E")
VALUES = {"x": Fraction(3), "y": Fraction(5), "w1": Fraction(7), "h": 11, "h'": 13, "p_keep": 17}


@pytest.mark.parametrize(
    ("value", "texts"),
    [
        (42, ["2 w1 x", "2w1x", "2*w_1*x", "2·w₁×x", "w_{1} @ x 2", "(2)(w1)[x]", "2 W1 X", "$2 𝑤1 𝑥$"]),
        (9, ["x^2", "x**2", "x²", "x^{2}", "x^(3-1)", "(-x)^2", "1/x⁻²", "1/x^-2", "xx"]),
        (-9, ["-x^2", "−x²", "x*-x", "- - -x x"]),
        (-4, ["2(x-y)", "2[x − y]", "dL/dx = 2(x–y)", "∂L/∂x = 2 e = 2x - 2y", "= 2x -2y\n"]),
        (Fraction(3, 2), ["1/2 x", "x/2", ".5x", "0,5 x", "5e-1x", "½x", "x ÷ 2", "x/4/(1/2)"]),
        (45, ["x^2y", "x²y", "y x^2"]),
        (143, ["h h'", "h′h", "h_prime h", "hh’"]),
        (51, ["p_keep x", "pkeepx"]),
    ],
)
def test_reads_what_people_type(value, texts):
    assert [exact(NOTATION.parse(text), VALUES) for text in texts] == [value] * len(texts)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing at the end"),
        ("x +", "missing at the end"),
        ("x * / y", "missing before /"),
        ("(x", "not closed"),
        ("(x]", "not closed"),
        ("x)", "never opened"),
        ("2 3", "side by side"),
        ("1.2.3", "side by side"),
        ("x2", "'x2' has no meaning"),
        ("w12", "'w12' has no meaning"),
        ("2 xyz", "'xyz' has no meaning"),
        ("print(x)", "'print' has no meaning"),
        ("x; y", "';' has no meaning"),
        ("E x", "needs brackets"),
        ("x^y", "number is needed"),
        ("x^0.5", "whole number"),
        ("x^13", "whole number"),
        ("x^2^2", "needs brackets"),
        ("x^(1/0)", "divides by zero"),
        ("x^((((9^12)^12)^12)^12)", "too large"),
        ("(" * 13 + "x" + ")" * 13, "nested"),
        ("x+" * 150 + "x", "longer"),
        ("\ufdfa" * 300, "longer"),
    ],
)
def test_says_why_it_cannot_read(text, message):
    with pytest.raises(Unreadable, match=message):
        NOTATION.parse(text)


def test_case_matters_only_between_names_that_differ_by_case():
    assert Notation("w W").parse("w") != Notation("w W").parse("W")


def combined(pairs):
    """Each strategy here draws a text together with its value, worked out independently."""
    two = st.tuples(pairs, pairs)
    return st.one_of(
        two.map(lambda p: (f"{p[0][0]} + {p[1][0]}", p[0][1] + p[1][1])),
        two.map(lambda p: (f"{p[0][0]} − [{p[1][0]}]", p[0][1] - p[1][1])),
        two.map(lambda p: (f"({p[0][0]})({p[1][0]})", p[0][1] * p[1][1])),
        pairs.map(lambda p: (f"({p[0]})²", p[1] ** 2)),
        pairs.map(lambda p: (f"({p[0]}) / (2y)", Fraction(p[1], 10))),
    )


ATOMS = [("x", 3), ("y", 5), ("w_1", 7), ("2x", 6), ("-1", -1), ("0", 0), ("0.25", Fraction(1, 4))]
formulas = st.recursive(st.sampled_from(ATOMS), combined, max_leaves=6)


@given(formulas)
def test_a_formula_has_its_value_and_rewriting_keeps_it(formula):
    text, value = formula
    node = NOTATION.parse(text)
    for form in (node, tidy(node, set()), distributivity().applied(node, NOTATION)):
        assert exact(form, VALUES) == value
        assert fingerprint(form) == fingerprint(node)
    assert fingerprint(NOTATION.parse(f"{text} + 1e-30")) != fingerprint(node)


@pytest.mark.parametrize(
    ("a", "b", "equal", "same_look"),
    [
        ("A B", "B A", False, False),
        ("(A + B)^2", "A^2 + 2 A B + B^2", False, False),
        ("(A + B)^2", "A A + A B + B A + B B", True, False),
        ("x A B / 2", "A 0.5 B x", True, True),
        ("A (B A)", "(A B) A", True, False),
        ("A (B A)", "A B A", True, True),
        ("E[x + y]", "E[y + x]", True, True),
        ("E[x + y]", "E[x] + E[y]", False, False),
        ("x / x", "1", True, False),
    ],
)
def test_equal_and_alike(a, b, equal, same_look):
    a, b = NOTATION.parse(a), NOTATION.parse(b)
    assert (fingerprint(a, NOTATION.matrices) == fingerprint(b, NOTATION.matrices)) == equal
    assert alike(a, b, NOTATION.matrices) == same_look


def test_rewriting_refuses_to_grow_without_limit():
    for rule, text in [
        (distributivity(), "(x+y)" * 60),
        (distributivity(), "(x+y)(x+y)(x+y)E[" * 11 + "x" + "]" * 11),
        (facts("h = (x + y)(x - y)"), "h" * 300),
    ]:
        with pytest.raises(Unreadable, match="too large"):
            rule.applied(NOTATION.parse(text), NOTATION)


PIECES = [*"xyhAB019+-*/^()[]=.,' _²₁@", "w1", "E[", "**", "^12", "^-1", "e99", "(x+y)", "(x-x)"]
RULES = [algebra(), distributivity(), facts("h = x + y", "E[x] = y"), linearity("E", varying="x")]


@settings(max_examples=600)
@given(st.text(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_text_is_read_or_refused_and_rules_leave_a_line_equal_to_itself(text):
    with suppress(Unreadable):
        node = NOTATION.parse(text)
        for rule in RULES:
            once = rule.applied(node, NOTATION)
            assert algebra().allows(once, rule.applied(once, NOTATION), NOTATION)
