"""A student's own property is marked by the implementations that it accepts and rejects."""

import linecache
import os
import signal

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from grader.judge import implementations, properties
from grader.judge.faults import CheckFault
from grader.judge.local import local_student
from grader.sandbox import calls, property_trial, wire

SETUP = """
import numpy as np
from hypothesis import assume, example, given, note, target, strategies as st
from hypothesis.extra.numpy import arrays
rows = arrays(float, st.tuples(st.integers(1, 3), st.integers(2, 3)), elements=st.floats(-5, 5))
"""
GIVEN = {"X": arrays(float, st.tuples(st.integers(1, 3), st.integers(2, 3)), elements=st.floats(-5, 5))}
SUMS = "assert np.allclose(centre(X.copy()).sum(axis=1), 0)"
GAPS = "assert np.allclose(np.diff(centre(X.copy())), np.diff(X))"
KEEPS = "Y = X.copy(); centre(X=Y); assert (X == Y).all()"


def centre(X):
    return X - X.mean(axis=1, keepdims=True)


def in_place(X):
    X -= X.mean(axis=1, keepdims=True)
    return X


def given_rows(*lines):
    return "\n    ".join(["@given(X=rows)\ndef prop(centre, X):", *lines])


def make(of=centre, given=None):
    check = properties(given_rows(SUMS, GAPS, KEEPS), of=of, points=3, examples=15, given=given)
    check.name = "prop"
    for cases in check.case_sets():
        cases.draw("")
    check.right("rounds otherwise")(lambda X: centre(X + 10))
    check.bug("centres the columns", hint="Rows!")(lambda X: X - X.mean(axis=0))
    check.bug("doubles", hint="Gaps!")(lambda X: 2 * centre(X))
    check.bug("changes its argument")(in_place)
    return check


def judge(source, check=None):
    namespace = {}
    exec(SETUP + source, namespace)
    return (check or make()).judge(local_student(namespace))


@pytest.mark.parametrize(
    ("source", "earned", "says"),
    [
        (given_rows(SUMS, GAPS, KEEPS), 3, "catches: doubles"),
        (given_rows("assume(len(X) > 1)", SUMS, GAPS), 2, "misses: changes its argument"),
        (given_rows("note(X)", "target(len(X))", SUMS, GAPS), 2, "misses: changes its argument"),
        (
            "@example(X=np.full((1, 9), 1.0))\n" + given_rows("assert X.size != 9 or len(X) > 1"),
            0,
            "rejects a right",
        ),
        (given_rows("assert X.shape == (5, 5)", SUMS).replace("rows", "st.just(np.tri(5))"), 1, "Gaps!"),
        (given_rows(SUMS), 1, "Gaps!"),
        (given_rows("pass"), 0, "misses: doubles"),
        (given_rows("assert False"), 0, "rejects a right implementation: the model answer"),
        (given_rows("assert (centre(X.copy()) == X - X.mean(1)[:, None]).all()"), 0, "rounds otherwise"),
        (given_rows("raise NotImplementedError"), 0, "Not answered"),
        (given_rows("centre(np.random.default_rng(0))"), 0, "raised AttributeError"),
        (given_rows("centre(len)"), 0, "pass only numbers"),
        (f"@given(data=st.data())\ndef prop(centre, data):\n X = data.draw(rows)\n {SUMS}\n {GAPS}", 2, ""),
        (f"def prop(centre):\n @given(rows)\n def test(X):\n  {SUMS}\n  {GAPS}\n test()", 2, ""),
        (f"def prop(centre):\n X = np.eye(2, 3) * [1, 2, 3]\n {SUMS}", 1, ""),
        ("", 0, "No function named prop"),
    ],
)
@pytest.mark.parametrize("given", [None, GIVEN], ids=["drawn", "replayed"])
def test_marks_and_messages(source, earned, says, given):
    verdict = judge(source, make(given=given))
    assert verdict.earned == earned
    assert says in verdict.text("prop")


def test_a_test_with_the_given_strategies_meets_each_shared_example_and_draws_none(monkeypatch):
    monkeypatch.delattr(property_trial, "_draw")
    check, namespace = make(given=GIVEN), {"met": []}
    exec(SETUP + given_rows("centre(X.copy())", "met.append(X.tobytes())"), namespace)
    check.judge(local_student(namespace))
    shared = [example["X"].tobytes() for example in check.case_sets()[0].arguments()]
    assert len(shared) == 15
    assert sorted(namespace["met"]) == sorted(5 * shared)


def test_large_calls_are_spread_over_trips():
    source = given_rows("assert centre(np.ones((250, 250))).shape == (250, 250)", SUMS)
    assert judge(source, make(given=GIVEN)).earned == 1


def test_examples_that_the_pipe_would_change_are_refused():
    with pytest.raises(TypeError, match="given"):
        make(given={"X": arrays(np.float32, 2)})


def test_the_verdict_is_the_same_every_time():
    source = given_rows("assert np.abs(centre(X.copy())).max() < 3")
    assert judge(source) == judge(source)


def test_a_generator_is_relayed():
    check = properties("", of=lambda rng: rng.random())
    check.name = "prop"
    check.bug("ignores the generator")(lambda rng: np.random.random())
    source = "def prop(f):\n a, b = np.random.default_rng(1), np.random.default_rng(1)\n assert f(a) == f(b) != f(a)"
    assert judge(source, check).full


def test_the_students_process_is_told_nothing_but_results(monkeypatch):
    requests, answer = [], calls.answer
    monkeypatch.setattr(
        calls, "answer", lambda names, request: requests.append(request) or answer(names, request)
    )
    judge("def prop(centre): centre(np.array([[1.0, 3.0]]))")
    assert requests[0] == {"property": "prop", "count": 5, "examples": 15, "given": {}, "drawn": []}
    assert [wire.decode_trusted(request["resume"][0])[0].shape for request in requests[1:]] == [(1, 2)] * 5


@pytest.mark.parametrize("greedy", [lambda X: np.ones(10**9), lambda X: sum(range(10**12))])
def test_a_call_that_needs_too_much_is_stopped(greedy, monkeypatch):
    monkeypatch.setattr(implementations, "CPU_SECONDS", 0.2)
    verdict = judge(given_rows(SUMS), make(of=greedy))
    assert verdict.earned == 0
    assert verdict.attention


def test_a_typo_in_an_implementation_is_not_the_students_fault():
    with pytest.raises(CheckFault, match="meen"):
        judge(given_rows(SUMS), make(of=lambda X: X - np.meen(X)))


@pytest.mark.parametrize(
    ("line", "says"),
    [
        (GAPS.removeprefix("assert "), "never asserted"),
        (GAPS.replace("assert", "return"), "never asserted"),
        (GAPS.replace("assert ", "assert (") + ", 'gaps')", "asserts a tuple"),
        (f"{GAPS} or len(X) > 0", "one side of `or`"),
    ],
)
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_a_line_that_tests_nothing_is_shown_in_place_of_the_bugs_hints(line, says):
    source, file, namespace = given_rows(SUMS, KEEPS, line), f"{calls.CELL_FILE}{says}>", {}
    linecache.cache[file] = len(source), None, source.splitlines(True), file
    exec(SETUP, namespace)
    exec(compile(source, file, "exec"), namespace)
    verdict = make(given=GIVEN).judge(local_student(namespace))
    assert verdict.earned == 2
    assert says in verdict.clues[0]
    assert verdict.suspect_lines == f"line 5:  {line}"
    assert verdict.hint == ""


def centre_or_report(X):
    """A single entry asks for this process's id, or for a loop that never ends."""
    if X.size > 1:
        return centre(X)
    return sum(range(10**12)) if X.item() else os.getpid()


def serving_process(check):
    namespace = {"seen": []}
    exec(SETUP + given_rows("seen.append(centre(np.zeros((1, 1))))"), namespace)
    check.judge(local_student(namespace))
    (pid,) = {value for value in namespace["seen"] if isinstance(value, int)}
    return pid


@pytest.mark.parametrize(("given", "copies"), [(None, 3), (GIVEN, 1)], ids=["drawn", "replayed"])
def test_only_implementations_that_keep_no_state_share_a_copy_between_students(given, copies):
    check = make(of=centre_or_report, given=given)
    assert len({serving_process(check) for _ in range(3)}) == copies


def test_a_shared_copy_that_was_overrun_or_killed_costs_the_next_student_nothing(monkeypatch):
    monkeypatch.setattr(implementations, "CPU_SECONDS", 0.5)
    check, right = make(of=centre_or_report, given=GIVEN), given_rows(SUMS, GAPS, KEEPS)
    assert judge(given_rows("centre(np.ones((1, 1)))"), check).attention
    assert judge(right, check).full
    pid = serving_process(check)
    os.kill(pid, signal.SIGKILL)
    os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert judge(right, check).full
