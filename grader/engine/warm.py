"""Starts a course's sandbox. This module is quick to import, so that the parent warms while the rest loads."""

import ast
from collections.abc import Iterable

from grader.assignment.loading import Assignment
from grader.assignment.scheme import imported_modules
from grader.assignment.shared_data import source_cells
from grader.common.syntax import parse
from grader.course import Course
from grader.engine.workspace import named_readable, needs_of
from grader.sandbox.launcher import Sandbox
from grader.sandbox.limits import Confinement

# What a library imports only once it is used in a certain way, by the text that shows such use.
_IMPORTED_LATE = {
    "matplotlib": "matplotlib.pyplot",
    "%pylab": "matplotlib.pylab",
    ".plot": "matplotlib.pyplot",
    ".hist(": "matplotlib.pyplot",
    ".testing": "numpy.testing",
    ".fft": "numpy.fft",
    ".ipynb": "nbformat",
}


def _imports(course: Course, assignment: Assignment) -> set[str]:
    """What the source notebooks import anywhere, and what the shipped modules import at once."""
    imports: set[str] = set()
    for source in source_cells(course, assignment.name):
        if "import" in source:
            imports |= imported_modules(parse(source))
    for name, data in assignment.files.items():
        if name.endswith(".py"):
            body = parse(data.decode(errors="replace")).body
            top = [node for node in body if isinstance(node, ast.Import | ast.ImportFrom)]
            imports |= imported_modules(ast.Module(list(top), []))
    needs = needs_of(course, assignment)
    return imports | {module for sign, module in _IMPORTED_LATE.items() if sign in needs.text}


def confinement_for(course: Course, assignments: Iterable[Assignment]) -> Confinement:
    imports: set[str] = set()
    readable = named_readable(course)
    for assignment in assignments:
        imports |= _imports(course, assignment)
        readable += needs_of(course, assignment).shared
    return Confinement(
        hidden=course.private_paths(),
        readable=readable,
        environment=dict(course.settings.environment),
        preload=sorted(imports),
        enabled=not course.settings.unconfined,
    )


def start_sandbox(course: Course, assignments: Iterable[Assignment]) -> Sandbox:
    return Sandbox(confinement_for(course, assignments))
