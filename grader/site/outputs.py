"""The pages of the class report and of the export."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from grader.common.errors import GraderError
from grader.lms import export_grades
from grader.site.base import FORM_BYTES, problem
from grader.site.instructor import InstructorPage
from grader.site.login import Route
from grader.site.products import Export
from grader.site.staff import StaffPage


class ReportPage(StaffPage):
    section = "report"

    async def get(self) -> None:
        marks, assignment = await self.class_marks(), self.query("assignment")
        if assignment:
            await self.check_built(assignment)
        report = self.site.products.reports.get(self.query("made"))
        is_outdated = report is not None and report.marks is not marks
        if (
            report and is_outdated and report.was_shown
        ):  # the first time it is shown anyway, or a busy class has none
            report = None
        has_work = any(assignment in row.work if assignment else row.work for row in marks.students.values())
        if has_work and not report:
            report = self.site.products.report_for(assignment, marks, self.site.login.prefix)
            self.redirect(self.url("staff", "report", assignment=assignment, made=report.id))
            return
        if report and report.html:
            report.was_shown = True
        self.page("staff/report.html", names=list(marks.maxima), report=report, is_outdated=is_outdated)


class ReportWaiting(StaffPage):
    def get(self, report: str) -> None:
        found = self.site.products.reports.get(report)
        self.finish({"waiting": bool(found and not found.html and not found.error)})


class ReportDocument(StaffPage):
    def get(self, report: str) -> None:
        found = self.site.products.reports.get(report)
        if not found or not found.html:
            raise problem(404, "This report is no longer kept. Open the Report page again.")
        self.sandboxed(found.html, links_leave_frame=True)


def _filled_name(uploaded: str) -> str:
    """As `grader export` names it, in characters that any file system takes."""
    stem = re.sub(r"[^\w-]+", "_", Path(uploaded).stem)
    return f"{stem[:50]}-filled.csv"


class ExportPage(InstructorPage):
    section = "export"

    async def get(self) -> None:
        await self._show(None)

    async def post(self) -> None:
        export = await asyncio.to_thread(self._export)
        self.site.products.keep_export(export)
        await self._show(export)

    async def _show(self, export: Export | None) -> None:
        names = await self.built_assignments()
        self.page("staff/export.html", names=names, export=export, most_bytes=FORM_BYTES)

    def _export(self) -> Export:
        assignment = self.get_body_argument("assignment", "") or None
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)

            def tidy(text: str) -> str:
                return text.replace(f"{folder}{os.sep}", "")

            into, output = None, folder / "grades.csv"
            for file in self.request.files.get("into", [])[:1]:
                into = folder / "your file.csv"
                into.write_bytes(file.body)
                output = folder / _filled_name(file.filename)
            try:
                outcome = export_grades(
                    self.course,
                    assignment,
                    into=into,
                    output=output,
                    feedback=folder / "feedback.zip" if self.get_body_argument("feedback", "") else None,
                    column=self.get_body_argument("column", "") or None,
                    questions=bool(self.get_body_argument("questions", "")),
                )
            except GraderError as error:
                raise problem(400, tidy(str(error))) from None
            sections = outcome.listing.sections().items()
            return Export(
                summary=list(map(tidy, outcome.summary)),
                sections={heading: list(map(tidy, lines)) for heading, lines in sections},
                files={path.name: path.read_bytes() for path in outcome.files},
            )


class ExportFile(InstructorPage):
    def get(self, export: str, number: str) -> None:
        found = self.site.products.exports.get(export)
        files = list(found.files.items()) if found else []
        if not 1 <= int(number) <= len(files):
            raise problem(404, "This export is no longer kept. Export again.")
        self.download(*files[int(number) - 1])


ROUTES: list[Route] = [
    ("staff/report", ReportPage),
    ("staff/report/(?P<report>[^/]+)/waiting", ReportWaiting),
    ("staff/report/(?P<report>[^/]+)/page", ReportDocument),
    ("staff/export", ExportPage),
    ("staff/export/(?P<export>[^/]+)/(?P<number>[0-9]{1,3})", ExportFile),
]
