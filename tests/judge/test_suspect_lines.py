"""The search for an edit shows the faulty line and those related to it, and nothing that it does can do harm."""

import sys

import numpy as np
import pytest

from grader.judge import Student
from grader.judge.diagnosis import related
from grader.judge.local import local_student
from grader.sandbox import calls, wire
from grader.sandbox.launcher import Sandbox
from grader.sandbox.limits import Confinement, Limits
from grader.sandbox.search.flow import flow
from grader.sandbox.search.program import Program
from grader.sandbox.session import Session, Step
from tests.judge.diagnosing import (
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
)


def test_no_request_holds_an_expected_value(check):
    namespace, requests = notebook(WRONG[1][0]), []
    student = local_student(namespace)
    check.judge(Student("s", lambda request: requests.append(wire.encode(request)) or student.ask(request)))
    sent = b"".join(requests)
    for arguments in batches.arguments():
        assert gradients(*arguments)[0].flat[0].tobytes() not in sent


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


def test_no_line_is_blamed_for_a_value_that_could_not_be_followed():
    def distinct(x):
        y = np.sin(x)
        return len(np.unique(y.round())) + 1

    source = "def f(x):\n    y = np.sin(x)\n    kinds = {(v, 1) for v in y}\n    return len(kinds) + 1"
    assert not judged(distinct, source, ramps(9)[4:]).suspect_lines.startswith("line 4")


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


def suspects_beside(helper, source, check):
    return check.judge(local_student(notebook(source, notebook(helper)))).suspect_lines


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
