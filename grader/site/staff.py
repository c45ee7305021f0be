"""The class at a glance, for assistants and the instructor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from grader.authoring.release import differences
from grader.grading import change
from grader.grading.problems import course_problems
from grader.records import Edit, Flag
from grader.site.base import Page, problem, query_string
from grader.site.class_marks import ClassMarks, OneStudent, StudentRow, Summary, open_records, read_student
from grader.site.login import Route
from grader.site.paging import ROWS, Paged, first_row, one_page, page_number
from grader.site.roles import Role

T = TypeVar("T")

# What the list of an assignment's students can be narrowed to. None is a student who has not submitted.
FILTERS: dict[str, Callable[[Summary | None], bool]] = {
    "Not submitted": lambda work: work is None,
    "Submitted": lambda work: work is not None,
    "Late": lambda work: work is not None and work.days_late > 0,
    "To be marked": lambda work: work is not None and work.needs_marking,
    "Needs attention": lambda work: work is not None and bool(work.attention),
}


@dataclass(frozen=True)
class Progress:
    """How far the class is with one assignment."""

    submitted: int
    waiting: int
    to_mark: int
    flags: int
    marked: int  # the submissions with a mark on every question, which the mean is over
    mean: float | None

    @classmethod
    def of(cls, marks: ClassMarks, assignment: str) -> "Progress":
        work = [row.work[assignment] for row in marks.students.values() if assignment in row.work]
        totals = [one.total for one in work if one.has_mark]
        return cls(
            submitted=len(work),
            waiting=sum(one.is_waiting for one in work),
            to_mark=sum(one.needs_marking for one in work),
            flags=sum(len(one.attention) for one in work),
            marked=len(totals),
            mean=sum(totals) / len(totals) if totals else None,
        )


def not_built(assignment: str) -> Exception:
    return problem(404, f"No assignment {assignment!r} has been built.")


class StaffPage(Page):
    role = Role.ASSISTANT

    async def class_marks(self) -> ClassMarks:
        return await self.site.class_cache.current(self.course)

    async def assignment_names(self, marks: ClassMarks) -> list[str]:
        """Built or not."""
        return sorted({*marks.maxima, *await self.read(self.course.source_assignments)})

    async def change(self, work: Callable[[Edit], T], students: list[str]) -> T:
        """Make a change under the name of whoever is logged in. These students' gradebook rows and pages follow."""

        def write() -> T:
            with change(self.course, by=self.person.name, students=students) as edit:
                return work(edit)

        return await self.site.writing(write)

    async def find_student(self, student: str) -> OneStudent:
        def read() -> OneStudent | None:
            records = open_records(self.course)
            return read_student(records, student) if records else None

        if found := await self.read(read):
            return found
        raise problem(404, f"There is no student {student!r} in this course.")

    async def built_assignments(self) -> list[str]:
        def read() -> list[str]:
            records = open_records(self.course)
            return list(records.assignments) if records else []

        return await self.read(read)

    async def check_built(self, assignment: str) -> None:
        if assignment not in await self.built_assignments():
            raise not_built(assignment)

    def course_problems(self) -> list[str]:
        return [*course_problems(self.course), *self.site.receiver.inbox.set_aside_reasons()]

    def students_page(self, rows: list[StudentRow]) -> Paged[StudentRow]:
        """Searched and sorted as the query says. Those with no mark to sort by come last."""
        words, order = self.query("q").casefold().split(), self.query("sort")
        rows = [row for row in rows if all(word in f"{row.id} {row.name}".casefold() for word in words)]
        sign = -1 if self.query("order") == "down" else 1

        def mark(row: StudentRow) -> float | None:
            if order == "/total":  # which no assignment can be called
                return row.total
            work = row.work.get(order)
            return work.total if work and work.has_mark else None

        if order:
            rows.sort(key=lambda row: (mark(row) is None, sign * (mark(row) or 0)))
        return one_page(rows, self.query("page"))

    def page(self, template: str, **values: Any) -> None:
        def this_page(**changes: object) -> str:
            """This page's address with other values in its query, from the top of its list."""
            query = {name: self.query(name) for name in ("q", "show", "sort", "order", "assignment")}
            return self.request.path + query_string(query | changes)

        super().page(template, this_page=this_page, **values)


class Overview(StaffPage):
    section = "assignments"

    async def get(self) -> None:
        marks = await self.class_marks()
        names = await self.assignment_names(marks)
        self.page(
            "staff/overview.html",
            marks=marks,
            progress=await self.read(lambda: {name: Progress.of(marks, name) for name in names}),
            released=(await self.site.offer()).folders,
            problems=await self.read(self.course_problems),
        )


class Assignment(StaffPage):
    section = "assignments"

    async def get(self, assignment: str) -> None:
        marks = await self.class_marks()
        if assignment not in await self.assignment_names(marks):
            raise problem(404, "There is no such assignment.")
        copy = (await self.site.offer()).folders.get(assignment)
        built = self.course.path("release", assignment)
        rows = list(marks.students.values())
        if is_wanted := FILTERS.get(self.query("show")):
            rows = [row for row in rows if is_wanted(row.work.get(assignment))]
        self.page(
            "staff/assignment.html",
            name=assignment,
            marks=marks,
            progress=Progress.of(marks, assignment),
            paged=self.students_page(rows),
            filters=list(FILTERS),
            is_released=bool(copy),
            is_outdated=copy and await self.read(lambda: bool(differences(built, copy))),
            build=self.site.builds.latest.get(assignment),
        )


class Building(StaffPage):
    def get(self, assignment: str) -> None:
        self.finish({"waiting": self.site.builds.is_running(assignment)})


class Students(StaffPage):
    section = "students"

    async def get(self) -> None:
        marks = await self.class_marks()
        self.page("staff/students.html", marks=marks, paged=self.students_page(list(marks.students.values())))


class Item(NamedTuple):
    assignment: str
    student: StudentRow
    flag: Flag


class Attention(StaffPage):
    section = "attention"

    async def get(self) -> None:
        marks, only = await self.class_marks(), self.query("assignment")
        items, to_mark = [], 0
        for row in marks.students.values():
            for name, work in row.work.items():
                if only in ("", name):
                    items += [Item(name, row, flag) for flag in work.attention]
                    to_mark += work.needs_marking
        items.sort(key=lambda item: (not item.flag.not_graded, item.assignment))
        self.page(
            "staff/attention.html",
            marks=marks,
            paged=one_page(items, self.query("page")),
            to_mark=to_mark,
            problems=await self.read(self.course_problems),
        )


class Changes(StaffPage):
    section = "changes"

    async def get(self) -> None:
        def read() -> Paged[Any]:
            if not (records := open_records(self.course)):
                return Paged(rows=[], number=1, count=0)
            count = records.count_changes()
            number = page_number(self.query("page"), count)
            return Paged(rows=records.latest_changes(first_row(number), ROWS), number=number, count=count)

        self.page("staff/changes.html", paged=await self.read(read))


ROUTES: list[Route] = [
    ("staff", Overview),
    ("staff/assignments/(?P<assignment>[^/]+)", Assignment),
    ("staff/assignments/(?P<assignment>[^/]+)/building", Building),
    ("staff/students", Students),
    ("staff/attention", Attention),
    ("staff/changes", Changes),
]
