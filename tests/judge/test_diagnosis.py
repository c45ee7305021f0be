"""Mistakes that no check lists get a true symptom or the faulty line, and the marks stay as they were."""

import copy
import re
import textwrap

import numpy as np
import pytest

from grader.judge import cases, diagnose_training, examples, expect, training
from grader.judge.faults import CheckFault
from grader.judge.local import local_student
from tests.judge.diagnosing import (
    DB,
    DW,
    RETURN,
    WRONG,
    batches,
    function,
    gradients,
    judged,
    make,
    notebook,
    power,
    ramps,
    with_power,
)


def noisy(X, p, rng):
    return X * (rng.random(X.shape) >= p)


@cases(count=4)
def masked(draw):
    return np.ones((8, 8)), 0.5, draw.generator()


@pytest.mark.parametrize(("source", "says", "lines"), WRONG)
def test_the_symptom_and_the_line(check, source, says, lines):
    verdict = check.judge(local_student(notebook(source)))
    assert says in " ".join([verdict.mistake, *verdict.clues])
    assert [int(number) for number in re.findall(r"(?m)^line (\d+):", verdict.suspect_lines)] == lines
    assert not verdict.listed
    assert not verdict.attention


@pytest.mark.parametrize("source", [source for source, _, _ in WRONG[:9]])
def test_the_counterexample_is_exact_and_fails_when_pasted(check, source):
    namespace = notebook(source)
    verdict = check.judge(local_student(namespace))
    with pytest.raises(AssertionError):
        exec(verdict.paste, namespace)
    exec(verdict.paste, {"f": gradients})
    shown, pasted = {"np": np, "f": gradients}, {"f": gradients}
    exec(textwrap.dedent(verdict.detail.split("\n", 1)[1].split("  f(")[0]), shown)
    exec(verdict.paste, pasted)
    assert np.array_equal(shown["X"], pasted["X"])


def test_a_diagnosis_changes_no_mark_leaves_no_trace_and_repeats(check, tmp_path):
    log = tmp_path / "log"
    source = "seen = []\n" + function(
        "seen.append(1)", f"if len(seen) > 999: open({str(log)!r}, 'w')", DW, "return dW, 2 * dZ.sum(0)"
    )
    silent = copy.copy(check)
    silent.explains = False
    namespace = notebook(source)
    original = namespace["f"]
    verdict = check.judge(local_student(namespace))
    assert verdict.suspect_lines
    assert verdict == check.judge(local_student(notebook(source)))
    assert verdict.earned == silent.judge(local_student(notebook(source))).earned
    assert namespace["f"] is original
    assert len(namespace["seen"]) <= len(batches.marked) + len(batches.small)
    assert not log.exists()


def test_state_kept_between_calls_is_named():
    masked.draw("seed")
    check = make(noisy)
    check.holds("draws anew", masked, points=1)(
        lambda f, X, p, rng: (f(X, p, rng) != f(X, p, type(rng)(7))).any()
    )
    source = (
        "masks = {}\ndef f(X, p, rng):\n    return X * masks.setdefault(X.shape, rng.random(X.shape) >= p)"
    )
    verdict = check.judge(local_student(notebook(source)))
    assert "from one call to the next" in verdict.mistake
    with pytest.raises(AssertionError, match="draws anew"):
        exec(verdict.paste, notebook(source))
    exec(verdict.paste, {"f": noisy})


def test_an_argument_that_is_left_out_counts_as_its_default():
    inputs = examples(*((np.eye(n), np.eye(n), *scale) for n in range(1, 9) for scale in ((), (2.0 + n,))))
    inputs.draw("seed")
    check = make()
    check.matches("values", inputs, points=1)
    verdict = check.judge(local_student({"f": lambda dZ, X, scale=1.0: gradients(dZ, X, scale**1.5)}))
    assert "`scale` is not 1" in verdict.text("f")


@pytest.mark.parametrize(
    ("answer", "is_named"),
    [
        (lambda x, n: x, True),
        (lambda x, n: x ** (n - 1), False),  # the same as the listed mistake while n is 2
        (lambda x, n: x if n == 2 else x * np.nan, True),
    ],
)
def test_a_listed_mistake_must_fit_the_later_sets_of_cases_too(answer, is_named):
    assert judged(power, answer, ramps(3, 2), ramps(3, 3), mistake=lambda x, n: x).listed == is_named


def test_a_zero_in_place_of_zeros_is_not_called_a_sum():
    def zeros(x):
        return 0 * x

    assert "sum" not in judged(zeros, lambda x: 0.0, ramps(6)).mistake


def test_a_label_of_zero_is_not_an_oddity():
    def following(x):
        return x + 1

    rows = [(np.array([k % 2, 2 + k, 1 + 2 * k]),) for k in range(24)]
    verdict = judged(following, lambda x: x + 1 + (x[0] % 2 == 0), rows)
    assert "holds a zero" not in verdict.text("f")


@pytest.mark.parametrize(("failing", "passing", "is_named"), [(8, 2, True), (2, 0, False), (5, 12, False)])
def test_a_constant_factor_needs_most_inputs_to_show_it(failing, passing, is_named):
    verdict = judged(power, lambda x, n: x**n / (n - 1), ramps(failing, 3) + ramps(passing, 2))
    assert ("0.5 times" in verdict.mistake) == is_named


@pytest.mark.parametrize(("failing", "is_named"), [(2, False), (6, True)])
def test_one_returned_value_is_singled_out_only_by_several_inputs(failing, is_named):
    verdict = judged(with_power, lambda x, n: (x, np.cos(x)), ramps(failing, 2))
    assert ("only the second" in verdict.text("f")) == is_named


def total(x, axis=None):
    return x.sum(axis)


def test_a_condition_names_a_value_that_the_passing_inputs_have():
    tables = [np.arange(n * 3.0).reshape(n, 3) for n in range(2, 9)]
    rows = [(x, *axis) for x in tables for axis in [(), (0,), (1,), (-1,)]]
    verdict = judged(total, lambda x, axis=None: x.sum() if axis is None else x.max(axis), rows)
    assert "`axis` is not None" in verdict.text("f")


def test_a_typo_in_an_identity_is_not_the_students_fault(check):
    faulty = make()
    faulty.holds("typo", batches, points=1)(lambda f, *case: np.isclos(f(*case)[1], 0))
    with pytest.raises(CheckFault, match="isclos"):
        faulty.judge(local_student({"f": gradients}))


def test_another_error_in_an_identity_is_flagged(check):
    faulty = make()
    faulty.holds("slip", batches, points=1)(lambda f, *case: expect(f(*case)[2], 0))
    assert "IndexError" in faulty.judge(local_student({"f": gradients})).attention


@pytest.mark.parametrize("kind", ["mistake", "symptom"])
def test_a_typo_in_a_listed_mistake_is_flagged_and_changes_no_mark(check, kind):
    faulty = make()
    faulty.matches("values", batches, points=1)
    faulty.holds("shape", batches, points=1)(lambda f, *case: len(f(*case)) == 2)
    getattr(faulty, kind)("Typo.", hint="")(lambda *arguments: np.isclos(1, 2))
    verdict = faulty.judge(local_student(notebook(WRONG[1][0])))
    assert verdict.earned == 1
    assert "isclos" in verdict.attention


@pytest.mark.parametrize(
    ("weight", "on_training", "held_out", "found"),
    [
        (1e9, 0.5, 0.5, training.DIVERGED),
        (1, 0.2, 0.2, training.WORSE_THAN_CHANCE),
        (1, 0.51, 0.5, training.LEARNT_NOTHING),
        (1, 0.8, 0.79, training.UNDERFITS),
        (1, 1.0, 0.8, training.OVERFITS),
        (1, 0.91, 0.89, None),
        (1, 1.0, 0.95, None),
    ],
)
def test_training_that_misses_its_target(weight, on_training, held_out, found):
    scores = {"training": on_training, "held_out": held_out, "chance": 0.5, "target": 0.9}
    assert diagnose_training(parameters=[np.full(2, weight)], **scores) == found
    as_losses = {name: 1 - score for name, score in scores.items()}
    assert diagnose_training(parameters=[np.full(2, weight)], **as_losses) == found


def test_what_failures_share_is_not_claimed_of_an_identity_that_failed_too(check):
    both, two_rows = copy.deepcopy(check), examples((np.ones((2, 1)), np.ones((2, 1))))
    two_rows.draw("seed")

    @both.holds("sums two rows", two_rows, points=1)
    def sums(f, dZ, X):
        expect(f(dZ[:1], X[:1])[1] + f(dZ[1:], X[1:])[1], dZ.sum(axis=0))

    source = function(DW, DB, "if len(X) == 1:", "    db = 0 * db", RETURN)
    text = both.judge(local_student(notebook(source))).text("f")
    assert 'Among the inputs tested for "values", your function fails only when' in text


def column_sums(X, flat=False):
    return X.sum(axis=0, keepdims=not flat).ravel()


def test_a_flag_that_right_results_do_not_need_is_not_missed():
    inputs = examples(
        *((np.arange(2.0 * n).reshape(n, 2), flat) for n in (1, 2, 3) for flat in (True, False))
    )
    inputs.draw("seed")
    sums = make(column_sums)
    sums.matches("values", inputs, points=1)
    verdict = sums.judge(local_student(notebook("def f(X, flat=False):\n    return X[:2].sum(axis=0)")))
    assert not verdict.full
    assert "never uses" not in verdict.text("f")
