"""The marks that are kept in memory are always those that a fresh reading gives."""

import asyncio
from datetime import timedelta

import pytest

from grader.common.files import Tree
from grader.common.times import now
from grader.course import Course
from grader.grading import change
from grader.records import Records, receive, schema, student_details, submission_rows
from grader.site.class_marks import ClassCache, read_student
from tests.courses import RIGHT


@pytest.fixture(scope="module")
def graded(built_course, tmp_path_factory):
    folder = built_course.copy_to(tmp_path_factory.mktemp("graded") / "course")
    for name in ("judged", "plain"):
        folder.submit("ada", name, folder.notebook(name, RIGHT), at=f"{now():%Y-%m-%d %H:%M:%S}")
    folder.grader("grade")
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("late_days", [0, 3])
def test_each_kind_of_change_shows_at_once(graded, tmp_path, late_days):
    folder = graded.copy_to(tmp_path / "course")
    folder.configure("c.Grader.penalty_per_day = 0.1", f"c.Grader.late_days = {late_days}")
    course, cache = Course.load(folder.root), ClassCache()

    def current():
        marks = asyncio.run(cache.current(course))
        assert marks == asyncio.run(ClassCache().current(course))
        return marks

    first = current()
    assert first.students["ada"].total == 12
    assert current() is first
    for name, hours, totals in [("plain", 60, (10.2, 12)), ("judged", 84, (7.4, 9.5))]:
        with change(course, by="ines", students=[]) as edit:
            edit.set_deadline(name, now() - timedelta(hours=hours))
        assert current().students["ada"].total == totals[bool(late_days)]
    with change(course, by="ines", students=["ada"]) as edit:
        edit.extend("judged", "ada", 10)
        edit.extend("plain", "ada", 10)
        edit.set_mark("plain", "ada", "plain", "test_double", manual=0.5)
    assert current().students["ada"].total == 10.5
    with change(course, by="ines", students=[]) as edit:
        edit.enrol({"bob": student_details("Bob", "Ng", None, None)})
    assert current().students["bob"].name == "Bob Ng"
    with Records(course).book.writing() as db:  # as stock nbgrader would, which announces nothing
        db.execute(schema.grade_cell.update().values(max_score=schema.grade_cell.c.max_score / 10))
    assert current().students["ada"].work["plain"].attention  # the mark by hand is now over the maximum
    receive(course, "plain", "cleo", Tree({"plain.ipynb": b"{}"}))
    assert current().students["cleo"].total is None
    for student, row in current().students.items():
        assert read_student(Records(course), student).row == row


@pytest.mark.slow
def test_a_change_of_settings_reads_only_what_it_bears_on(graded, tmp_path):
    folder, cache = graded.copy_to(tmp_path / "course"), ClassCache()

    def work_after(*settings):
        folder.configure(*settings)
        course = Course.load(folder.root)
        marks = asyncio.run(cache.current(course))
        assert marks == asyncio.run(ClassCache().current(course))
        return marks.students["ada"].work

    first = work_after("c.Grader.penalty_per_day = 0.1")
    assert work_after("c.Grader.memory_mb = 999")["plain"] is first["plain"]
    late = work_after(f"c.Grader.deadlines = {{'plain': '{now() - timedelta(hours=36):%Y-%m-%d %H:%M}'}}")
    assert late["judged"] is first["judged"]
    assert late["plain"].penalty == 1.2
    assert work_after("c.Grader.reveal_quizzes = ['judged']")["judged"] is not first["judged"]
    assert work_after("c.Grader.penalty_per_day = 0.2")["plain"].penalty == 2.4
    assert work_after("c.Grader.late_days = 1")["plain"].penalty == 1.2
    assert work_after("c.Grader.grace_minutes = 1440")["plain"].penalty == 0


@pytest.mark.slow
def test_the_index_finds_the_same_marks_as_reading_the_whole_table(graded, tmp_path, monkeypatch):
    course = Course.load(graded.copy_to(tmp_path / "course").root)
    with change(course, by="ines", students=["ada"]) as edit:
        for name, (notebook,) in edit.records.assignments.items():
            for cell in notebook.cells.values():
                if cell.grade_key:
                    edit.set_mark(name, "ada", notebook.name, cell.name, manual=0.5)
                if cell.comment_key:
                    edit.set_mark(name, "ada", notebook.name, cell.name, comment="Seen.")

    def read():
        return submission_rows.read_submissions(Records(course).book, ["judged", "plain"], ["ada"])

    by_index = read()
    assert all(rows.hand_marks and rows.comments for rows in by_index.values())
    monkeypatch.setattr(submission_rows, "FEW_NOTEBOOKS", 0)
    assert repr(read()) == repr(by_index)  # in the same order too
