"""The whole class's marks, kept in memory. Only the students whose grades have changed are read again."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from grader.course import Course
from grader.records import ChangeFeed, Flag, Key, Overview, Records, SubmissionGrade, course_total, id_problem
from grader.records.deadlines import policy_of
from grader.records.facts import AssignmentFacts
from grader.site.versions import Version, file_version

BATCH = 250  # students whose grades are in memory whole at one time


def has_gradebook(course: Course) -> bool:
    """A course in which nothing has been built yet has none."""
    return course.database_file is None or course.database_file.exists()


def open_records(course: Course) -> Records | None:
    return Records(course) if has_gradebook(course) else None


class Summary(NamedTuple):
    """What class-wide pages show of a `SubmissionGrade`."""

    total: float
    penalty: float
    has_counted: bool  # whether any attempt counts yet
    has_mark: bool
    is_waiting: bool
    is_final: bool
    not_graded: bool
    days_late: int
    attempts_used: int
    timestamp: datetime | None
    attention: tuple[Flag, ...]

    @classmethod
    def of(cls, grade: SubmissionGrade) -> "Summary":
        return cls(
            total=grade.total,
            penalty=grade.penalty,
            has_counted=grade.counted is not None,
            has_mark=grade.has_mark,
            is_waiting=grade.is_waiting,
            is_final=grade.is_final,
            not_graded=bool(grade.problem),
            days_late=grade.days_late,
            attempts_used=grade.attempts_used,
            timestamp=grade.timestamp,
            attention=tuple(grade.attention),
        )

    @property
    def needs_marking(self) -> bool:
        return not (self.has_mark or self.is_waiting or self.not_graded)


class StudentRow(NamedTuple):
    id: str
    name: str
    work: dict[str, Summary]  # by assignment

    @property
    def total(self) -> float | None:
        return course_total(self.work.values())


@dataclass(frozen=True)
class ClassMarks:
    """Once it is read it never changes, so a page can be made from it in any thread."""

    assignments: dict[str, AssignmentFacts] = field(default_factory=dict)  # those that are built
    deadlines: dict[str, datetime | None] = field(default_factory=dict)
    extensions: dict[Key, timedelta] = field(default_factory=dict)
    students: dict[str, StudentRow] = field(default_factory=dict)

    @cached_property
    def maxima(self) -> dict[str, float]:
        return {name: facts.maximum for name, facts in self.assignments.items()}


class ClassCache:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "class")
        self._course: Course | None = None
        self._feed: ChangeFeed | None = None
        self._gradebook: Version = None
        self._marks = ClassMarks()

    async def current(self, course: Course) -> ClassMarks:
        """It shows every change that was made before this call. With none, it is the same object as before."""
        return await asyncio.wrap_future(self._thread.submit(self._refresh, course))

    def _refresh(self, course: Course) -> ClassMarks:
        feed, self._feed = self._feed, None  # after an error below, everything is read again
        is_reloaded = course is not self._course
        if is_reloaded and self._course and _shared_terms(course) != _shared_terms(self._course):
            feed = None
        if feed:
            changed = feed.take()
        else:
            feed, changed = ChangeFeed(course), None
        gradebook = file_version(course.database_file) if course.database_file else None
        is_changed = is_reloaded or changed != set()
        if is_changed or gradebook != self._gradebook or not gradebook:
            records = open_records(course)
            marks = _read(records, self._marks, changed) if records else ClassMarks()
            if is_changed or marks != self._marks:
                self._marks = marks
        self._course, self._feed, self._gradebook = course, feed, gradebook
        return self._marks


def _shared_terms(course: Course) -> object:
    """All that the settings say about marks, apart from what is in each assignment's facts."""
    return policy_of(course), course.root, course.config.get("CourseDirectory", {})


def _read(records: Records, old: ClassMarks, changed: set[str] | None) -> ClassMarks:
    """`changed` is the students to read again, or None for all."""
    assignments = records.assignment_facts
    marks = ClassMarks(
        assignments=assignments,
        deadlines=records.deadlines(),
        extensions=records.extensions(),
    )
    altered = {
        name for name in assignments | old.assignments if assignments.get(name) != old.assignments.get(name)
    }
    if changed is None or (altered and records.policy.late_days):  # late days tie the assignments together
        altered, changed = {*marks.maxima, *old.maxima}, set()
    names = {row.id: full_name(row.first_name, row.last_name) for row in records.students().values()}
    work = {student: row.work for student, row in old.students.items() if student not in changed}
    if altered:
        others = sorted({*names, *records.submitters()} - changed)
        afresh = _summaries(records, others, altered)
        for student in {*work, *afresh}:
            kept = {name: one for name, one in work.get(student, {}).items() if name not in altered}
            work[student] = kept | afresh.get(student, {})
    work |= _summaries(records, sorted(changed), set(marks.maxima))
    everyone = {*names, *(student for student, theirs in work.items() if theirs)}
    for student in sorted(everyone):
        marks.students[student] = StudentRow(
            id=student, name=names.get(student, ""), work=work.get(student, {})
        )
    return marks


def _summaries(records: Records, students: list[str], assignments: set[str]) -> dict[str, dict[str, Summary]]:
    """By student and assignment."""
    found: dict[str, dict[str, Summary]] = {}
    for start in range(0, len(students), BATCH):
        for grade in records.grades(assignments, students[start : start + BATCH]):
            found.setdefault(grade.student, {})[grade.assignment] = Summary.of(grade)
        records.forget_attempts()
    return found


class OneStudent(NamedTuple):
    """For a page that need not wait for the rest of the class."""

    row: StudentRow
    overview: Overview
    records: Records


def read_student(records: Records, student: str) -> OneStudent | None:
    enrolled = records.book.student(student)
    if not enrolled and id_problem(student):  # it may come from an address, and is the name of a folder
        return None
    overview = records.overview(student)
    if not enrolled and not overview.grades:
        return None
    row = StudentRow(
        id=student,
        name=full_name(enrolled.first_name, enrolled.last_name) if enrolled else "",
        work={name: Summary.of(grade) for name, grade in overview.grades.items()},
    )
    return OneStudent(row=row, overview=overview, records=records)


def full_name(*parts: str | None) -> str:
    return " ".join(filter(None, parts))
