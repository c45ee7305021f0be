"""Mistakes that no check lists get a true symptom or the faulty line, and the marks stay as they were."""

import copy
import linecache
import re
import sys
import textwrap
from itertools import count

import numpy as np
import pytest

from grader.judge import Student, cases, diagnose_training, examples, exercise, expect, training
from grader.judge.diagnosis import related
from grader.judge.faults import CheckFault
from grader.judge.local import local_student
from grader.sandbox import calls, wire
from grader.sandbox.launcher import Sandbox
from grader.sandbox.limits import Confinement, Limits
from grader.sandbox.search.flow import flow
from grader.sandbox.search.program import Program
from grader.sandbox.session import Session, Step

CELLS = count()


def gradients(dZ, X, scale=1.0):
    dW = scale * dZ.T @ X
    db = dZ.sum(axis=0)
    return dW, db


def noisy(X, p, rng):
    return X * (rng.random(X.shape) >= p)


@cases
def batches(draw):
    n, k, d = draw.sizes(3)
    return draw.array(n, k), draw.array(n, d), draw.choice([0.5, 1.0, 3.0])


@cases(count=4)
def masked(draw):
    return np.ones((8, 8)), 0.5, draw.generator()


def make(reference=gradients):
    check = exercise(reference)
    check.name = "f"
    return check


@pytest.fixture(scope="module")
def check():
    batches.draw("seed")
    check = make()
    check.matches("values", batches, points=1)
    return check


def notebook(source):
    """A namespace in which `source` has run as a notebook's cell."""
    file, namespace = f"{calls.CELL_FILE}{next(CELLS)}>", {"np": np}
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


def test_no_request_holds_an_expected_value(check):
    namespace, requests = notebook(WRONG[1][0]), []
    student = local_student(namespace)
    check.judge(Student("s", lambda request: requests.append(wire.encode(request)) or student.ask(request)))
    sent = b"".join(requests)
    for arguments in batches.arguments():
        assert gradients(*arguments)[0].flat[0].tobytes() not in sent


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


def test_the_lines_that_feed_a_blamed_line_are_shown():
    source = "def f(x, n):\n    spare = 1\n    y = np.cos(x).cumsum()\n    return y**n"
    rows = judged(power, source, ramps(6, 2)).suspect_lines.splitlines()
    assert any("line 3:" in row for row in rows)
    assert not any("line 2:" in row for row in rows)
    source = "def f(x, n):\n    _, y = np.unique(x, return_inverse=True)\n    return y**n"
    rows = judged(power, source, ramps(6, 2)).suspect_lines.splitlines()
    assert rows == [
        "line 3:  return y**n",
        "which depends on",
        "  line 2:  _, y = np.unique(x, return_inverse=True)",
    ]


RELATED = """def f(x, n):
    def half(v):
        return v / 2
    total, step = 0, 1
    if n < 0:
        return None
    for v in x:
        if v > 1:
            total += step
        elif v > 0:
            total += half(v)
        step = v
    scale = 1 / n
    result = total * scale
    return result
"""


@pytest.mark.parametrize(
    ("line", "sources", "affected"),
    [
        (11, [3, 4, 5, 7, 8, 9, 10], [14]),
        (9, [4, 5, 7, 8, 10, 11, 12], [14]),  # a loop's earlier turn set `step`
        (10, [5, 7, 8], [11]),
        (13, [5], [14]),  # the only line that computes with `scale`
        (14, [4, 5, 7, 8, 9, 10, 11, 13], []),
    ],
)
def test_conditions_bodies_and_few_readers_are_related_to_a_line(line, sources, affected, monkeypatch):
    monkeypatch.setattr(related, "MAX_RELATED", 9)
    described = flow(Program(notebook(RELATED), "f", set()))
    statements = [related.Statement(tuple(first), *rest) for first, *rest in described]
    found = related.related_to([each.line for each in statements if each.number == line], statements)
    assert [number for number, _ in found.sources] == sources
    assert [number for number, _ in found.affected] == affected


def test_a_wrong_condition_is_shown_when_an_edit_below_it_makes_up_for_it():
    def both(x, y):
        return np.abs(x), np.abs(y)

    source = "def f(x, y):\n    if x < 0:\n        x = -x\n    elif y < 0:\n        y = -y\n    return x, y"
    rows = [(x, y) for x in (-2.0, -1.0, 3.0) for y in (-5.0, -4.0, 6.0)]
    assert "line 4:  elif y < 0:" in judged(both, source, rows).suspect_lines


def test_values_are_not_matched_with_the_models_where_others_are_right_too():
    batches.draw("seed")
    check = make()
    check.holds("sums", batches, points=1)(lambda f, dZ, *rest: np.allclose(f(dZ, *rest)[1], dZ.sum(axis=0)))
    assert not check.judge(local_student(notebook(WRONG[-1][0]))).suspect_lines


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


def test_no_line_is_blamed_for_a_value_that_could_not_be_followed():
    def distinct(x):
        y = np.sin(x)
        return len(np.unique(y.round())) + 1

    source = "def f(x):\n    y = np.sin(x)\n    kinds = {(v, 1) for v in y}\n    return len(kinds) + 1"
    assert not judged(distinct, source, ramps(9)[4:]).suspect_lines.startswith("line 4")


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


def test_a_function_that_calls_a_failed_one_is_not_searched(check):
    namespace = notebook("def total(A): return A.mean(0)\n" + function(DW, "return dW, total(dZ)"))
    verdict = check.judge(Student("s", local_student(namespace).ask, lost_marks={"total"}))
    assert not verdict.mistake
    assert not verdict.suspect_lines


def test_a_failed_function_is_found_behind_those_of_other_cells(check):
    given = notebook("def total(A): return A.mean(0)\nclass Rules:\n    def db(self, A): return total(A)")
    namespace = notebook(function(DW, "return dW, Rules().db(dZ)"))
    namespace.update(total=given["total"], Rules=given["Rules"])
    verdict = check.judge(Student("s", local_student(namespace).ask, lost_marks={"total", "other"}))
    assert "this uses `total`, which" in verdict.notice
    assert not verdict.suspect_lines


@pytest.mark.parametrize("lie", [None, b"", b"\xc1", wire.encode([1, 10**9, 0]), wire.encode(7), "text"])
def test_lies_about_the_edits_cost_only_the_line(check, lie):
    honest = local_student(notebook(WRONG[1][0]))
    verdict = check.judge(Student("s", lambda request: lie if "edits" in request else honest.ask(request)))
    assert (verdict.earned, verdict.suspect_lines, verdict.attention) == (0, "", "")


@pytest.mark.slow
def test_the_search_works_in_the_sandbox_and_survives_an_edit_that_never_ends(check):
    endless = function(
        DW, "n = 9", "n = n ** 9 ** (2 - 1) if len(X) else 0", "n = 9 ** (n - n)", "return dW, dZ.min(0) ** 3"
    )
    with Sandbox(Confinement()) as sandbox, Session(sandbox, {}, {}, "s", Limits()) as session:
        session.run(Step(f"{calls.CELL_FILE}0>", "import numpy as np"))
        for number, source in enumerate([endless, WRONG[1][0]], 1):
            session.run(Step(f"{calls.CELL_FILE}{number}>", source))
            with session.budget(30) as budget:
                verdict = check.judge(Student("s", lambda request: session.ask(request, budget)))
            assert not verdict.attention
    assert verdict.suspect_lines == "line 3:  db = dZ.mean(axis=0)"


@pytest.mark.skipif(sys.platform != "linux", reason="the limit on memory needs /proc")
def test_an_edit_that_makes_a_huge_array_does_not_end_the_search():
    source = "def f(x, n):\n    np.random.normal(size=np.minimum([12000, 12000], 2))\n    return x**n - x[0]"
    assert "line 3:" in judged(power, source, ramps(6, 2)).suspect_lines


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


def suspects_beside(helper, source, check):
    namespace = notebook(helper)
    file = f"{calls.CELL_FILE}{next(CELLS)}>"
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    exec(compile(source, file, "exec"), namespace)
    return check.judge(local_student(namespace)).suspect_lines


def test_a_helper_in_another_cell_is_blamed_only_if_no_own_line_would_do(check):
    negated = "def total(dZ):\n    db = -dZ.sum(axis=0)\n    return db"
    lines = suspects_beside(negated, function(DW, "db = total(dZ)", RETURN), check)
    assert lines.startswith("line 3:  db = total(dZ)")
    assert "sum" not in lines
    largest = "def total(dZ):\n    return dZ.max(axis=0)"
    lines = suspects_beside(largest, function(DW, "db = total(dZ)", RETURN), check)
    assert lines == "in another cell:  return dZ.max(axis=0)"


def test_two_functions_variables_of_one_name_are_not_related(check):
    helper = "def weights(db, X, scale):\n    return scale * db.T @ X"
    source = function("db = dZ.mean(axis=0)", "return weights(dZ, X, scale), db")
    late_helper = f"{source}\n{helper}"
    lines = check.judge(local_student(notebook(late_helper))).suspect_lines
    assert (
        lines == "line 2:  db = dZ.mean(axis=0)\nwhich affects\n  line 3:  return weights(dZ, X, scale), db"
    )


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
