"""One policy for attempts, deadlines and quiz marks, whichever way the work came."""

import re
import shutil
from datetime import timedelta

import pytest

from grader.authoring import cells
from grader.common.files import Tree
from grader.common.times import now
from grader.course import Course
from grader.records import Refusal, receive
from tests.courses import RIGHT, answer_cell, plain_test
from tests.intake import edits
from tests.term.files import work

ON_TIME, LATE = "2021-02-01 10:00:00", "2021-02-02 10:00:00"
PAST = 'c.Grader.deadlines = {"judged": "2021-02-01 12:00"}'
PENALTY = "c.Grader.penalty_per_day = 0.1"


def send(course, student, at, *, right=3, colour="B", **answers):
    course.submit(
        student, "judged", work(course, right, "judged", colour=f"colour = {colour!r}", **answers), at=at
    )
    return course.grader("grade")


def shown(course, student, assignment="judged"):
    return re.search(r'class="score">([^<]*)', course.feedback(student, assignment))[1]


def test_the_limit_for_a_minute_holds_in_whichever_order_submissions_are_kept(course):
    course.configure("c.Grader.submissions_per_minute = 1")
    loaded, moment = Course.load(course.root), now()
    receive(loaded, "judged", "ada", Tree({"a.txt": b"1"}), received=moment)
    with pytest.raises(Refusal, match="a minute"):
        receive(loaded, "judged", "ada", Tree({"a.txt": b"2"}), received=moment - timedelta(milliseconds=1))


def test_a_deleted_deadline_is_gone(course):
    course.configure(PAST, PENALTY)
    send(course, "ada", LATE)
    course.configure("c.Grader.deadlines = {}")
    send(course, "bo", "2022-01-01 00:00:00", colour="A")
    assert course.totals("judged") == {"ada": "7", "bo": "6"}
    assert (shown(course, "ada"), shown(course, "bo")) == ("7 of 7", "6 of 6")
    assert "Red light" not in course.feedback("bo", "judged")
    assert course.sql("SELECT duedate FROM assignment") == [(None,), (None,)]


@pytest.mark.parametrize("times", [(ON_TIME, LATE), (None, None)])
def test_quiz_marks_are_final_once_shown_unless_staff_say_otherwise(course, times):
    course.configure(PAST)
    send(course, "ada", times[0], colour="A")
    assert "Red light" in course.feedback("ada", "judged")
    assert "improves test_colour" in send(course, "ada", times[1])
    assert course.totals("judged") == {"ada": "6"} and "not for your latest" in course.feedback(
        "ada", "judged"
    )
    assert "attempt 2: 7; it counts" in course.grader("count", "judged", "ada", "2")
    assert "Nothing needs attention" in course.grader("grade")
    assert (course.totals("judged"), shown(course, "ada")) == ({"ada": "7"}, "7 of 7")
    assert "chose the submission" in course.grader("history", "ada")
    course.grader("count", "judged", "ada", "auto")
    assert course.gradebook_totals() == {("judged", "ada"): 6}


def test_work_sent_on_time_counts_though_it_is_collected_after_the_quiz_was_shown(course):
    course.configure(PAST)
    send(course, "ada", "2021-01-30 10:00:00", colour="A")
    send(course, "ada", ON_TIME)
    assert course.totals("judged") == {"ada": "7"}


def test_a_late_attempt_counts_only_if_it_is_worth_as_much(course):
    course.configure(PAST, PENALTY)
    send(course, "ada", ON_TIME)
    assert "attempt 2 is late" in send(course, "ada", LATE, double=RIGHT["double"] + "  # tidy")
    send(course, "bo", ON_TIME, right=2)
    send(course, "bo", LATE)
    assert course.gradebook_totals() == {("judged", "ada"): 7, ("judged", "bo"): 6.3}
    assert b"# tidy" in course.submitted("ada", "judged")["judged.ipynb"]


def test_what_was_shown_stays_shown_and_no_penalty_is_hidden(course):
    course.configure(PAST, PENALTY)
    send(course, "ada", LATE)
    course.configure('c.Grader.deadlines = {"judged": "2021-02-01 12:00"}', "c.Grader.late_days = 0")
    course.sql(
        "INSERT INTO grader_extension VALUES ('judged', 'cy', '2070-01-01 00:00:00.000000')"
    )  # a century
    send(course, "bo", LATE)
    assert (shown(course, "ada"), shown(course, "bo")) == ("6.3 of 7", "5.3 of 6")


def test_solutions_are_shown_only_when_asked_for_and_are_then_final(course):
    course.configure(PAST)
    send(course, "ada", ON_TIME, right=2)
    assert "mean" not in course.page_text("ada", "judged")
    course.configure("c.Grader.show_solutions = True", "c.Grader.late_days = 9999")
    course.grader("grade")
    assert "mean" not in course.page_text("ada", "judged")
    course.configure("c.Grader.late_days = 0")
    course.grader("grade")
    assert "x - x.mean()" in course.page_text("ada", "judged")
    assert "improves test_centre" in send(course, "ada", LATE)
    assert course.totals("judged") == {"ada": "5"}


def test_the_limit_holds_but_a_correction_and_unreadable_work_use_no_attempt(course):
    course.configure("c.Grader.max_attempts = 1")
    send(course, "ada", ON_TIME, right=1)
    send(course, "ada", ON_TIME, right=2)
    assert course.totals("judged") == {"ada": "5"}
    assert "over max_attempts" in send(course, "ada", LATE)
    course.configure("c.Grader.max_attempts = 2")
    course.grader("grade")
    course.configure("c.Grader.max_attempts = 0")
    course.submit("ada", "judged", b"{", at="2021-02-03 10:00:00")
    assert "Attempt 2 stands" in course.grader("grade")
    assert course.totals("judged") == {"ada": "7"}


def test_marks_follow_the_attempts_when_backups_are_restored(course, tmp_path):
    send(course, "ada", ON_TIME, right=1)
    backup = course.copy_to(tmp_path / "backup").root
    send(course, "ada", LATE)
    shutil.copy(backup / "gradebook.db", course.root)
    shutil.copytree(backup / "submitted", course.root / "submitted", dirs_exist_ok=True)
    assert course.totals("judged") == {"ada": "7"}
    said = course.grader("grade")
    assert "Graded 0" in said and "holds an earlier submission" in said
    assert course.gradebook_totals() == {("judged", "ada"): 7} and shown(course, "ada") == "6 of 6"


def test_losing_the_attempts_is_named(course):
    send(course, "ada", ON_TIME)
    shutil.rmtree(course.root / ".grader")
    assert course.totals("judged") == {"ada": ""}
    assert not (course.root / ".grader").exists()
    assert "has lost the attempts" in course.grader("grade")
    assert course.totals("judged") == {"ada": "7"}


def test_a_new_term_starts_clean_and_the_old_one_still_opens(course):
    course.configure("c.Grader.max_attempts = 1")
    send(course, "ada", ON_TIME, right=1)
    course.grader("new-term", "2021-spring")
    assert "exists" in course.grader("new-term", "2021-spring", status=1)
    assert course.totals("judged") == {} and not list(course.root.glob("feedback/*"))
    assert "Nothing needs attention" in send(course, "ada", LATE)
    assert course.totals("judged") == {"ada": "7"}
    assert type(course)(course.root / "archive/2021-spring").totals("judged") == {"ada": "3"}


def test_emptying_a_course_by_hand_is_noticed(course, built_course):
    send(course, "ada", ON_TIME, right=1)
    for step in ("submitted", "autograded", "feedback"):
        shutil.rmtree(course.root / step)
    shutil.copy(built_course.root / "gradebook.db", course.root)
    course.submit("ada", "judged", work(course, 3, "judged"), at=LATE)
    assert "grader new-term" in course.grader("grade", status=1)


@pytest.mark.parametrize(
    ("zone", "stamp", "total"),
    [
        ("US/Pacific", "2021-02-01 04:00:00.000000 PST", "7"),
        ("US/Pacific", "2021-02-01 04:00:01.000000 PST", "6.3"),
        ("Europe/Berlin", "2021-06-01 10:00:00.000000 CEST", "0"),
        ("Asia/Kolkata", "2021-02-01 17:31:00.000000 IST", "6.3"),
    ],
)
def test_a_timestamp_is_read_in_the_exchanges_zone(course, zone, stamp, total):
    course.configure(PAST, PENALTY, f"c.Exchange.timezone = {zone!r}")
    course.write("submitted/ada/judged/timestamp.txt", stamp)
    assert "Nothing needs attention" in send(course, "ada", None)
    assert course.totals("judged") == {"ada": total}


def test_marks_by_hand_are_flagged_only_when_they_may_be_wrong(course):
    def essay(points, task_points):
        task = cells._cell("markdown", "style", "Is it tidy?", task=True, points=task_points)
        test = plain_test("double", points, "assert double(1) == 2")
        course.add_notebook("essay", [answer_cell("double"), test, edits.written("why", 4), task])
        course.grader("build", "essay")

    essay(2, 4)
    course.submit("ada", "essay", course.notebook("essay", RIGHT | {"why": "Because."}))
    course.grader("grade")
    course.mark_by_hand("ada", "essay", "style", 3.5)
    course.mark_by_hand("ada", "essay", "why", 0.625)
    course.grader("grade")
    assert (course.totals("essay"), shown(course, "ada", "essay")) == ({"ada": "6.13"}, "6.13 of 10")
    essay(3, 4)
    assert "Nothing needs attention" in course.grader("grade")
    essay(3, 2)
    assert "style has a mark of 3.5 by hand, but is worth 2" in course.grader("grade")
    assert "style has a mark of 3.5" in course.grader("export")


def test_work_that_is_late_by_an_unknown_time_is_flagged_once_there_is_a_penalty(course):
    course.roster(b"id,lms_user_id\nada,101\n")
    course.take({"ada_LATE_101_7_judged.ipynb": work(course, 3, "judged")}, assignment="judged")
    assert "Nothing needs attention" in course.grader("grade")
    course.configure(PAST, PENALTY)
    assert "not how late" in course.grader("grade")


def test_a_later_time_on_the_same_files_lowers_no_mark_unless_staff_choose_it(course):
    course.configure(PAST, PENALTY)
    send(course, "ada", ON_TIME)
    assert "the first time stands" in send(course, "ada", LATE)
    assert course.totals("judged") == {"ada": "7"}
    course.grader("count", "judged", "ada", "2")
    assert course.totals("judged") == {"ada": "6.3"}
    course.sql("UPDATE submitted_notebook SET late_submission_penalty = 0")
    assert "to waive one" in course.grader("grade")


@pytest.mark.parametrize("time", [None, ON_TIME])
def test_earlier_files_that_come_back_with_no_new_time_are_flagged(course, time):
    for right in (1, 3):
        assert "Nothing needs attention" in send(course, "ada", time, right=right)
    assert "holds earlier files again" in send(course, "ada", time, right=1)


def test_a_student_is_told_that_a_mark_by_hand_was_for_another_answer(course):
    send(course, "ada", ON_TIME, right=2)
    course.mark_by_hand("ada", "judged", "test_centre", 1)
    assert "It is 1, and the new answer earns 2" in send(course, "ada", LATE)
    assert "another version of your answer" in course.feedback("ada", "judged")


def test_a_late_attempt_that_mends_an_overridden_answer_is_flagged(course):
    course.configure(PAST, PENALTY)
    send(course, "ada", ON_TIME, right=2)
    course.mark_by_hand("ada", "judged", "test_centre", 1)
    assert "changes work marked by hand" in send(course, "ada", LATE)
    assert "Only the one that counts includes the marks given by hand" in course.grader(
        "count", "judged", "ada"
    )
