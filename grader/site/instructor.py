"""Changes to the course, which only the instructor may make."""

from datetime import datetime

from grader.common.times import now, parse_duration, parse_time, show_time
from grader.course import choose
from grader.records import Edit
from grader.site import releases
from grader.site.base import problem
from grader.site.builds import Build
from grader.site.login import Route
from grader.site.roles import Role
from grader.site.staff import StaffPage

YEARS = range(2000, 2100)  # any other is a slip of the keyboard


class InstructorPage(StaffPage):
    role = Role.INSTRUCTOR
    section = "assignments"


class StartBuild(InstructorPage):
    async def post(self, assignment: str) -> None:
        if assignment not in await self.read(self.course.source_assignments):
            raise problem(404, f"There is no assignment {assignment!r} in source/.")
        then_release = bool(self.get_body_argument("release", ""))
        build = Build(assignment=assignment, by=self.person.name, then_release=then_release)
        self.site.builds.start(self.course, build)
        self.redirect(self.url("staff", "assignments", assignment), status=303)


class Withdraw(InstructorPage):
    async def post(self, assignment: str) -> None:
        if assignment not in (await self.site.offer()).folders:
            raise problem(404, f"{assignment} is not released.")

        def withdraw(edit: Edit) -> None:
            edit.log("withdrew it", assignment=assignment)
            releases.withdraw(self.course, assignment)

        await self.change(withdraw, [])
        self.site.builds.forget(assignment)
        self.done(f"Students can no longer fetch or submit {assignment}.", self.came_from())


class Deadline(InstructorPage):
    async def post(self, assignment: str) -> None:
        await self.check_built(assignment)
        text = self.get_body_argument("deadline")
        deadline = self._read_deadline(text) if text else None
        if deadline and deadline < now() and not self.get_body_argument("confirmed", ""):
            self.page("staff/past_deadline.html", name=assignment, deadline=deadline, typed=text)
            return
        # It bears on everyone. The grading loop rewrites their pages, which would hold up other changes here.
        await self.change(lambda edit: edit.set_deadline(assignment, deadline), [])
        told = f"is due on {show_time(deadline, self.course.timezone)}" if deadline else "has no deadline"
        self.done(f"{assignment} {told}.", self.url("staff", "assignments", assignment))

    def _read_deadline(self, text: str) -> datetime:
        try:
            deadline = parse_time(text[:100], self.course.timezone)
        except (ValueError, OverflowError) as error:
            raise problem(400, f"The deadline was not changed: {error}.") from None
        if deadline.year not in YEARS:
            raise problem(400, f"The deadline was not changed: the year {deadline.year} cannot be meant.")
        return deadline


class Extension(InstructorPage):
    async def post(self, assignment: str) -> None:
        await self.check_built(assignment)
        students = list((await self.class_marks()).students)
        typed = self.get_body_argument("student")[:200]
        (student,) = await self.read(lambda: choose(typed, students, "student", "this course"))
        try:
            days, rest = parse_duration(self.get_body_argument("duration")[:100])
        except ValueError as error:
            raise problem(400, f"No extension was given: {error}.") from None
        deadline = await self.change(lambda edit: edit.extend(assignment, student, days, rest), [student])
        when = show_time(deadline, self.course.timezone)
        self.done(f"{assignment} is due for {student} on {when}.", self.came_from())

    def show_error(self, message: str, error: BaseException | None) -> None:
        is_from_our_form = self._is_navigation() and self.came_from() != self.url()
        if is_from_our_form and self.get_status() in (400, 409):
            self.back_to_form(message, "student", "duration")
        else:
            super().show_error(message, error)


class Count(InstructorPage):
    async def post(self, student: str, assignment: str) -> None:
        await self.find_student(student)
        attempt_id = self.get_body_argument("attempt") or None
        await self.change(lambda edit: edit.count_attempt(assignment, student, attempt_id), [student])
        notice = "That attempt now counts." if attempt_id else "The course's rules choose the attempt again."
        self.done(notice, self.url("staff", "students", student, assignment))


_ASSIGNMENT = "staff/assignments/(?P<assignment>[^/]+)"
ROUTES: list[Route] = [
    (f"{_ASSIGNMENT}/build", StartBuild),
    (f"{_ASSIGNMENT}/withdraw", Withdraw),
    (f"{_ASSIGNMENT}/deadline", Deadline),
    (f"{_ASSIGNMENT}/extension", Extension),
    ("staff/students/(?P<student>[^/]+)/(?P<assignment>[^/]+)/count", Count),
]
