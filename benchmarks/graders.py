"""Each grader, run as its users run it on a copy of one course. Each returns its seconds and its marks."""

import json
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from benchmarks import plain
from benchmarks.measure import BIN, timed

OTTER = Path(__file__).parents[1] / ".venv-otter" / "bin"
Timing = tuple[float, dict[str, float]]

_OTTER_SCRIPT = """
import glob, json, sys
from otter.execute import grade_notebook
tests = sorted(glob.glob("tests/*.py"))
marks = {
    student: grade_notebook(f"submitted/{student}/hw/hw.ipynb", tests_glob=tests, test_dir="tests", cwd=".").total
    for student in sys.argv[1:]
}
json.dump(marks, open("marks.json", "w"))
"""


def marks_in(root: Path) -> dict[str, float]:
    query = """SELECT s.student_id, sum(g.auto_score) FROM grade g JOIN submitted_notebook n ON n.id = g.notebook_id
        JOIN submitted_assignment s ON s.id = n.assignment_id GROUP BY 1"""
    with closing(sqlite3.connect(root / "gradebook.db")) as db:
        return dict(db.execute(query))


def _copy(root: Path, suffix: str) -> Path:
    return shutil.copytree(root, root.with_name(f"{root.name}-{suffix}"))


def ours(root: Path) -> Timing:
    copy = _copy(root, "ours")
    return timed(copy, [BIN / "grader", "grade"]), marks_in(copy)


def stock(root: Path, processes: int) -> Timing:
    """`autograde` then `generate_feedback`. Each process has its share of the class in a course of its own."""
    copies = [_copy(root, f"stock-{processes}-{i}") for i in range(processes)]
    for i, copy in enumerate(copies):
        for position, student in enumerate(sorted((copy / "submitted").iterdir())):
            if position % processes != i:
                shutil.rmtree(student)
    commands = [[str(BIN / "nbgrader"), step, plain.NAME] for step in ("autograde", "generate_feedback")]
    started = time.perf_counter()
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(lambda copy: timed(copy, *commands), copies))
    return time.perf_counter() - started, {s: mark for copy in copies for s, mark in marks_in(copy).items()}


def otter(root: Path, students: list[str], *, heavy: bool) -> Timing:
    """`grade_notebook` in one process, with no container."""
    copy = _copy(root, "otter")
    plain.write_otter_tests(copy / "tests", heavy=heavy)
    seconds = timed(
        copy, ["env", f"PATH={OTTER}:/usr/bin:/bin", OTTER / "python", "-c", _OTTER_SCRIPT, *students]
    )
    return seconds, json.loads((copy / "marks.json").read_text())
