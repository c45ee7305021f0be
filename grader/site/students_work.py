"""One student's marks, attempts and history, as staff see them."""

from grader.site.base import problem
from grader.site.login import Route
from grader.site.roles import Role
from grader.site.staff import StaffPage, not_built
from grader.site.work import find_work


class Student(StaffPage):
    section = "students"

    async def get(self, student: str) -> None:
        row, overview, records = await self.find_student(student)
        history = await self.read(lambda: records.history(student))
        changes = await self.read(lambda: records.changes(student=student))
        self.page("staff/student.html", row=row, overview=overview, history=history, changes=changes)


class Submission(StaffPage):
    """Shows the attempt in the query, or else the one that counts."""

    section = "students"

    async def get(self, student: str, assignment: str) -> None:
        row, overview, _ = await self.find_student(student)
        if assignment not in overview.maxima:
            raise not_built(assignment)
        grade = overview.grades.get(assignment)
        shown = grade and (grade.counted or grade.attempts[-1])
        if grade and (wanted := self.query("attempt")):
            shown = next((one for one in grade.attempts if one.attempt.id == wanted), None)
            if not shown:
                raise problem(404, "There is no such attempt.")
        self.page(
            "staff/submission.html", row=row, name=assignment, overview=overview, grade=grade, shown=shown
        )


class Feedback(StaffPage):
    async def get(self, student: str, assignment: str, attempt: str) -> None:
        def render() -> str:
            work = find_work(self.course, assignment, student, attempt)
            return work.feedback(self.query("notebook"), for_staff=True)

        self.sandboxed(await self.read(render))


class Files(StaffPage):
    async def get(self, student: str, assignment: str, attempt: str) -> None:
        data = await self.read(lambda: find_work(self.course, assignment, student, attempt).zipped())
        self.download(f"{student}-{assignment}.zip", data)


class Clear(StaffPage):
    role_to_change = Role.ASSISTANT

    async def post(self, student: str, assignment: str) -> None:
        await self.find_student(student)
        flag_id = self.get_body_argument("flag")
        await self.change(lambda edit: edit.clear_attention(assignment, student, flag_id), [student])
        self.done(f"Cleared, for {student} on {assignment}.", self.came_from())


_WORK = "staff/students/(?P<student>[^/]+)/(?P<assignment>[^/]+)"
ROUTES: list[Route] = [
    ("staff/students/(?P<student>[^/]+)", Student),
    (_WORK, Submission),
    (f"{_WORK}/clear", Clear),
    (f"{_WORK}/attempts/(?P<attempt>[^/]+)/feedback", Feedback),
    (f"{_WORK}/attempts/(?P<attempt>[^/]+)/files", Files),
]
