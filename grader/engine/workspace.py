"""The folder in which a submission's notebooks run: where it seems to be, and what is in it."""

import importlib.util
import json
import os
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from grader.assignment.loading import Assignment
from grader.assignment.released import ReleasedNotebook
from grader.assignment.scheme import imported_modules
from grader.assignment.shared_data import instructors_code, shared_data, upward_paths
from grader.common.notebooks import new_cell, new_notebook
from grader.common.syntax import parse
from grader.course import Course
from grader.intake.changes import RepairedCell
from grader.sandbox.folder import Place

_LOOKS_OUTSIDE = re.compile(r"""\.\./|['"]\.\.['"]|tmp|/shm|\.parent|expanduser|\.home\(""")
_ASKS_FOR_MODULES = re.compile(r"sys\.modules|import modules")
_PROGRAM_STARTS = (b"#!", b"\x7fELF")


@dataclass(frozen=True)
class Needs:
    """What the instructor's code for one assignment asks of its surroundings."""

    shared: list[str]
    levels_up: int
    imports: frozenset[str]
    text: str


_needs: dict[tuple[Path, str], tuple[str, Needs]] = {}  # with the version that each was read for


def needs_of(course: Course, assignment: Assignment) -> Needs:
    version, needs = _needs.get((course.root, assignment.name), ("", None))
    if needs is None or version != assignment.hash:
        code = instructors_code(course, assignment.name, assignment.files)
        paths = list(upward_paths(code))
        imports = [imported_modules(parse(text)) for text in code if "import" in text]
        needs = Needs(
            shared=shared_data(course, assignment.name, paths),
            levels_up=max((path.count("../") for path in paths), default=0),
            imports=frozenset().union(*imports),
            text="\n".join(code),
        )
        _needs[course.root, assignment.name] = assignment.hash, needs
    return needs


def named_readable(course: Course) -> list[str]:
    return [os.path.normpath(course.root / Path(path).expanduser()) for path in course.settings.readable]


@lru_cache(maxsize=64)
def _mentions(pattern: re.Pattern[str], text: str) -> bool:
    return bool(pattern.search(text))


def own_modules(files: dict[str, bytes], shipped: list[str]) -> list[str]:
    """The text of the student's own Python files."""
    modules = [data for name, data in files.items() if name.endswith(".py") and name not in shipped]
    return [data.decode(errors="replace") for data in modules]


def students_code(cells: list[RepairedCell], files: dict[str, bytes], shipped: list[str]) -> str:
    texts = [cell.source for cell in cells if cell.kind == "code"]
    return "\n".join([*texts, *own_modules(files, shipped)])


def place_for(
    course: Course,
    assignment: Assignment,
    student: str,
    files: dict[str, bytes],
    shipped: list[str],
    code: str,
) -> Place:
    """As under nbgrader, the folder is the submission's in `autograded/`. `code` is the student's."""
    needs = needs_of(course, assignment)
    folder = Path(os.path.normpath(course.path("autograded", assignment.name, student)))
    highest = os.path.normpath(folder.joinpath(*[".."] * needs.levels_up))
    root = os.path.commonpath([course.root, folder.parent, highest])
    source = course.path("source", assignment.name)
    executable = {name for name in shipped if os.access(source / name, os.X_OK)}
    for name, data in files.items():  # an upload loses its mode
        if name not in shipped and data.startswith(_PROGRAM_STARTS):
            executable.add(name)
    return Place(
        root=root,
        path=str(folder.relative_to(root)),
        shared=(*needs.shared, *named_readable(course)),
        executable=frozenset(executable),
        looks_outside=_mentions(_LOOKS_OUTSIDE, needs.text) or bool(_LOOKS_OUTSIDE.search(code)),
        hide_preloading=_mentions(_ASKS_FOR_MODULES, needs.text),
    )


def without_impostors(files: dict[str, bytes], shipped: list[str], needs: Needs) -> dict[str, bytes]:
    """A submitted `pandas.py` must not stand in for a library that the instructor's code imports."""
    packages = {name.partition(".")[0] for name in needs.imports}

    def is_impostor(name: str) -> bool:
        package = name.removesuffix("/__init__.py").removesuffix(".py")
        if name in shipped or package == name or package not in packages:
            return False
        spec = importlib.util.find_spec(package)
        return spec is not None and "-packages/" in str(spec.origin) and package != "grader"

    return {name: data for name, data in files.items() if not is_impostor(name)}


def as_submitted(released: ReleasedNotebook, cells: list[RepairedCell]) -> bytes:
    """The repaired notebook with no hidden line and no output, for code that opens or runs its file."""
    stored = []
    for position, cell in enumerate(cells):
        if cell.released_index is None:
            stored.append(new_cell(cell.kind, cell.source, f"student-{position}"))
            continue
        original = released.cells[cell.released_index]
        source = original.visible if original.locked else cell.source
        stored.append(new_cell(cell.kind, source, original.id, original.metadata))
    return json.dumps(new_notebook(stored, released.metadata)).encode()
