"""What surrounds a judge check: its self-check, the student's plotting, and a function that never returns."""

from dataclasses import replace

import pytest

from grader.common.results import Verdict
from grader.engine.notebook import Job, grade_notebook
from grader.engine.self_checks import needed_self_checks
from grader.intake.changes import RepairedCell
from grader.sandbox import process, wire
from grader.sandbox.limits import Limits
from grader.sandbox.stopped import Stopped
from tests.courses import answer_cell, plain_test
from tests.idioms.bench import bench_for
from tests.idioms.writing import RIGHT, Answer, Check, Given, case


def judged(name, self_check):
    region = f'from grader import check\ncheck("module", "{name}")'
    return Check(f"{self_check}\n### BEGIN HIDDEN TESTS\n{region}\n### END HIDDEN TESTS", name=name)


JUDGED = case(
    "judged",
    Given("import matplotlib.pyplot as plt"),
    Answer(RIGHT),
    judged("triple", "factor = 3\nassert triple(1) == factor"),
    Answer("def again(n):\n    return triple(n)"),
    judged("again", "pass"),
)
LOOPS = case(
    "loops",
    Answer(RIGHT),
    *(Check(f"assert triple({n}) == {3 * n}", name=f"test_{n}") for n in (-1, -2, 5, -3)),
)


class Triples:
    """A check that makes 500 calls."""

    seconds = None

    def __init__(self, name):
        self.name = name.name

    def judge(self, student):
        try:
            outcomes = student.call(self.name, [wire.encode((n,)) for n in range(500)])
        except Stopped as reason:
            return Verdict(0, 1, detail=str(reason))
        return Verdict(float([outcome.value for outcome in outcomes] == list(range(0, 1500, 3))), 1)


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    with bench_for(tmp_path_factory.mktemp("judged"), [JUDGED, LOOPS]) as bench:
        yield bench


@pytest.mark.parametrize(
    "answers",
    [
        {"cell_3": "def again(n):\n    return factor * n"},
        {"cell_3": "factor += 0\nagain = triple"},
        {"cell_3": "class Kept:\n    by = factor\nagain = lambda n: sum(Kept.by for _ in range(n))"},
        {"cell_3": "def again(n):\n    return eval('fac' + 'tor') * n"},
        {"cell_3": "def again(n):\n    return globals()['factor'] * n"},
        {"cell_3": "%time by = factor\ndef again(n):\n    return by * n"},
        {"cell_1": "def triple(n):\n    return factor * n"},
    ],
)
def test_an_answer_may_use_a_name_that_a_self_check_set(bench, answers):
    assert bench.grade(JUDGED, answers, find_check=Triples).result.scores == {"triple": 1, "again": 1}


@pytest.mark.parametrize(
    ("self_checks", "answer", "needed"),
    [
        (["x = 1"], "def f(x):\n    return x", set()),
        (["x = 1"], "def f(y):\n    return x", {1}),
        (["x = 1", "y = x", "z = y"], "f = y", {1, 2}),
        (["lab.check(f)"], "f = lab.data", set()),
        (["lab.items.append(1)", "np.random.seed(0)"], "f = lab.items, np.random.rand()", {1, 2}),
        (["from math import *"], "f = pi", {1}),
    ],
)
def test_only_the_self_checks_whose_names_are_used_run(bench, self_checks, answer, needed):
    (released,) = bench.assignments["judged"].notebooks
    given, answer_cell, self_check = released.cells[:3]
    originals = [
        replace(given, source="import my_lab as lab, numpy as np"),
        *(replace(self_check, visible=source) for source in self_checks),
        replace(answer_cell, source=answer),
    ]
    cells = [RepairedCell(index, "code", cell.source) for index, cell in enumerate(originals)]
    job = Job(replace(released, cells=originals), cells, {}, ["my_lab.py"], "ada", Limits())
    assert needed_self_checks(job) == needed


def test_a_right_function_may_also_plot(bench):
    plots = "def triple(n):\n    _, (a, b) = plt.subplots(1, 2)\n    a.plot([n])\n    plt.show()\n    return 3 * n"
    assert bench.grade(JUDGED, {"cell_1": plots}, find_check=Triples).result.scores == {
        "triple": 1,
        "again": 1,
    }


def test_an_endless_function_costs_one_time_limit_and_only_the_tests_that_loop(bench, monkeypatch):
    budgets = []
    request = process.Process.request

    def noting(self, message, budget):
        budgets.append(budget)
        return request(self, message, budget)

    monkeypatch.setattr(process.Process, "request", noting)
    monkeypatch.setattr(bench.course.settings, "cell_seconds", 1.5)
    counts_down = (
        "def triple(n):\n    total = 0\n    while n:\n        n, total = n - 1, total + 3\n    return total"
    )
    result = bench.grade(LOOPS, {"cell_0": counts_down}).result
    assert result.scores == {"test_-1": 0, "test_-2": 0, "test_5": 1, "test_-3": 0}
    assert sum(budget.spent > budget.seconds for budget in budgets) == 1
    assert len(result.attention) == 3


@pytest.mark.slow
def test_what_a_killed_test_defined_is_there_for_later_ones(course):
    killed = plain_test("double", 1, "import json\nfactor = 2\nassert double(1) == factor")
    later = plain_test("later", 1, "assert json.loads('2') == factor")
    course.add_notebook("killed", [answer_cell("double"), killed, later])
    course.generate_unproved("killed")
    course.submit("ada", "killed", course.notebook("killed", {"double": "import os\ndouble = os._exit"}))
    course.grader("grade")
    assert course.marks("killed") == {"ada": {"test_double": 0, "test_later": 1}}


def test_a_task_is_known_by_the_students_work_alone(bench):
    (released,) = bench.assignments["loops"].notebooks

    def task_hash(answer, test):
        task = replace(released.cells[2], kind="markdown", is_task=True)
        notebook = replace(released, cells=[released.cells[0], replace(released.cells[1], source=test), task])
        sources = [answer, test, "Discuss."]
        cells = [
            RepairedCell(at, cell.kind, sources[at], origin=at) for at, cell in enumerate(notebook.cells)
        ]
        job = Job(notebook, cells, {}, [], "ada", Limits())
        return grade_notebook(job, bench.sandbox, Triples).result.answers[task.grade_id]

    assert task_hash("a = 1", "pass") == task_hash("a = 1", "assert a") != task_hash("a = 2", "pass")
