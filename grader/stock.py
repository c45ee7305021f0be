"""Plugs into nbgrader's own commands and Formgrader's buttons. `grader.use_engine` names these classes."""

import re
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import Exporter, NotebookExporter
from nbgrader.converters.base import BaseConverter
from nbgrader.preprocessors import ClearSolutions, SaveCells

from grader.course import Course
from grader.engine.batch import open_engine, publish
from grader.errors import GraderError
from grader.intake.blueprint import load_assignment
from grader.intake.submission import SECRET, TIMESTAMP
from grader.records.deadlines import settle
from grader.records.gradebook import Gradebook
from grader.records.registering import RegisterCells
from grader.reports.pages import write_pages
from grader.reports.summary import needs_attention
from grader.results import Submission

Converted = tuple[str, dict[str, Any]]


def _course_of(converter: BaseConverter) -> Course:
    """The course as nbgrader sees it, with whatever was given on its command line."""
    directory = converter.coursedir
    course = Course(converter.config, Path(directory.root), Path.cwd())
    return course.with_directory(**directory.trait_values(config=True))


class _Bridge(Exporter):
    """nbgrader calls an exporter for each notebook. Ours does a whole submission, and hands back its files."""

    step = suffix = ""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.file_extension = self.suffix
        self._done: tuple[str, str] | None = None

    def work(self, book: Gradebook, assignment: str, student: str) -> None:
        raise NotImplementedError

    def from_filename(self, filename: str, resources: Any = None, **options: Any) -> Converted:  # type: ignore[override]
        course, names = _course_of(self.parent), resources["nbgrader"]
        which = names["assignment"], names["student"]
        if self._done != which:
            book = Gradebook(course)
            with course.lock():
                self.work(book, *which)
            self._done = which
        path = course.path(self.step, *which) / f"{names['notebook']}{self.suffix}"
        path.chmod(0o664 if course.shared else 0o644)  # nbgrader writes it again, then sets its permissions
        return path.read_text(encoding="utf-8"), {**resources, "output_extension": self.suffix}


class Autograder(_Bridge):
    step, suffix = "autograded", ".ipynb"

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._warm: tuple[str, Any] | None = None
        self._stack = stack = ExitStack()
        converter: Any = self.parent
        convert = converter.convert_notebooks

        def convert_then_stop() -> None:  # an exporter is not told when the converter has finished
            with stack:
                convert()

        converter.convert_notebooks = convert_then_stop

    def work(self, book: Gradebook, assignment: str, student: str) -> None:
        course = book.course
        if self._warm is None or self._warm[0] != assignment:  # one engine serves the whole class
            loaded = load_assignment(course, assignment, book.registered[assignment])
            self._warm = (
                assignment,
                self._stack.enter_context(open_engine(book, [loaded], jobs=1, fork=False)),
            )
        submission = Submission(assignment, student, course.path("submitted", assignment, student))
        graded = self._warm[1].submit(submission).result()
        for standing in publish(book, [graded]):
            for line in [
                *(note for result in graded.notebooks.values() for note in result.notes),
                *needs_attention(standing),
            ]:
                self.log.warning("%s, %s: %s", student, assignment, line)


class FeedbackPage(_Bridge):
    step, suffix = "feedback", ".html"

    def work(self, book: Gradebook, assignment: str, student: str) -> None:
        standings = [standing for standing in settle(book, [student]) if standing.assignment == assignment]
        if not standings:
            raise GraderError(f"{student} has no marks for {assignment}. Run `grader grade {assignment}`.")
        # nbgrader has just copied in the files that the student's code wrote, and they could hold a hidden test.
        folder = book.course.path("feedback", assignment, student)
        for copied in book.course.path("autograded", assignment, student).iterdir():
            if copied.is_dir():
                shutil.rmtree(folder / copied.name, ignore_errors=True)
            elif copied.name not in (TIMESTAMP, SECRET):
                (folder / copied.name).unlink(missing_ok=True)
        write_pages(book, standings, force=True)


class BlankAnswers(ClearSolutions):
    """As stock, but a quiz cell that offers `name = ...` lines to fill in does not also raise."""

    def preprocess_cell(self, cell: nbformat.NotebookNode, resources: Any, cell_index: int) -> Any:
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        stub = "\n" + self.code_stub[resources["language"]]
        if cell.cell_type == "code" and re.search(r'^\w+ = (\.\.\.|""|\[)', cell.source, re.MULTILINE):
            cell.source = (
                cell.source.removesuffix(stub).rstrip() if cell.source.endswith(stub) else cell.source
            )
        return cell, resources


class Release(NotebookExporter):
    """nbgrader's steps for generating an assignment, with ours in place of two of them."""

    def register_preprocessor(self, preprocessor: Any, enabled: bool = False) -> Any:
        ours = {ClearSolutions: BlankAnswers, SaveCells: RegisterCells}
        return super().register_preprocessor(
            ours.get(preprocessor, preprocessor) if isinstance(preprocessor, type) else preprocessor, enabled
        )
