"""A gradebook written in format 1 must open whole in every later version. Never regenerate format_1.sql."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from nbgrader.api import Gradebook as StockGradebook

from grader.course import Course
from grader.records.gradebook import Gradebook
from tests.term.files import Term


@pytest.fixture
def old(tmp_path):
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    course = Term(tmp_path)
    course.configure("c.Grader.penalty_per_day = 0.1")
    return course


def test_everything_in_it_is_read(old):
    book = Gradebook(Course.load(old.root))
    assert tuple(book.students()["ada"]) == ("ada", "Ada", "Öz", "ada@example.edu", "101")
    assert book.due_dates() == {"judged": datetime(2021, 2, 1, 12)}
    assert book.extensions() == {("judged", "ada"): timedelta(days=1), ("judged", "cy"): timedelta(hours=36)}
    ada, bo = book.standings()
    assert (ada.score, ada.penalty, ada.timestamp, ada.record.attempt) == (
        6.5,
        0.7,
        datetime(2021, 2, 3, 11),
        1,
    )
    notebook = ada.notebooks["judged"]
    assert (notebook.by_hand, notebook.comments) == ({"test_total": (1.5, None)}, {"total": "Nearly there."})
    assert bo.unresolved and "not valid JSON" in bo.notebooks["judged"].problem
    verdicts = book.results([ada])[ada.key]["judged"].verdicts
    assert verdicts["test_total"].mistake == "You take the mean." and verdicts["test_colour"].held
    assert [(entry.reason, entry.score, entry.penalty) for entry in book.history("ada")] == [
        ("first grading", 5, 0),
        ("late penalty changed", 5, 1.4),
        ("late penalty changed", 5, 0.7),
        ("marked by hand", 6.5, 0.7),
    ]


def test_the_commands_and_nbgrader_use_it_and_invent_no_change(old):
    history = old.sql("SELECT * FROM grader_history")
    assert old.totals("judged") == {"ada": "5.8", "bo": "", "cy": ""}
    assert "test_total: 0 -> 1.5" in old.grader("history", "ada")
    assert old.sql("SELECT * FROM grader_history") == history
    with StockGradebook(f"sqlite:///{old.root}/gradebook.db") as book:
        assert book.find_submission("judged", "ada").score == 6.5


def test_a_later_format_is_refused(old):
    old.sql("UPDATE grader_format SET version = 99")
    assert "has format 99" in old.grader("export", status=1)
