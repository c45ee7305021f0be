"""The instructor's side of an assignment: the released layout, with the gradebook's tests in it."""

import json
import os
import re
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.course import Course
from grader.errors import GraderError
from grader.files import digest
from grader.hidden import DELIMITERS, MARK_SCHEME, CheckName, hidden_lines, named_check, without
from grader.intake.reading import Unreadable, load_cells, normal, source_of
from grader.intake.unsupported import config_warnings, missing_libraries
from grader.notebooks import Cell, grade_id, role, text_of
from grader.results import RegisteredCell, RegisteredNotebook
from grader.scheme import scheme_files
from grader.syntax import defined_names, statements


@dataclass(frozen=True)
class Slot:
    """One of the instructor's cells."""

    id: str
    kind: str
    source: str  # as it runs, hidden tests included; for an answer, the blank that students received
    visible: str
    metadata: dict[str, Any]
    grade_id: str = ""
    is_answer: bool = False
    locked: bool = False
    points: float | None = None
    is_task: bool = False
    hidden: frozenset[int] = frozenset()  # the lines of hidden tests and of the mark scheme
    check: CheckName | None = None
    names: frozenset[str] = frozenset()  # what an answer must define
    model_names: frozenset[str] = frozenset()  # all that the model answer defines
    tested_by: int | None = None  # the slot of the first test of an answer
    attachments: Any = None

    @property
    def is_test(self) -> bool:
        return self.points is not None and self.kind == "code" and not self.is_answer and not self.is_task

    @cached_property
    def text(self) -> str:
        return normal(self.visible[:20_000])

    @cached_property
    def defines(self) -> frozenset[str]:
        return defined_names(self.source) if self.kind == "code" else frozenset()


@dataclass(frozen=True)
class Blueprint:
    assignment: str
    name: str
    slots: list[Slot]
    metadata: dict[str, Any]
    ignored_stderr: str = ""  # nbgrader's IgnorePattern

    @cached_property
    def answer_names(self) -> list[str]:
        return sorted({name for slot in self.slots for name in slot.model_names})

    @cached_property
    def required_names(self) -> frozenset[str]:
        return frozenset().union(*(slot.names for slot in self.slots))

    @cached_property
    def reused_names(self) -> frozenset[str]:
        """Those that the instructor sets in more than one place, so that a name alone identifies no answer."""
        counts = Counter(
            name for slot in self.slots if not slot.is_test for name in slot.model_names or slot.defines
        )
        return frozenset(name for name, count in counts.items() if count > 1)

    @cached_property
    def blanks(self) -> frozenset[str]:
        """The statements of the answer cells as they were released, by `Statement.key`."""
        return frozenset(s.key for slot in self.slots if slot.names for s in statements(slot.visible))

    @cached_property
    def released(self) -> frozenset[str]:
        """The statements of the read-only cells, by `Statement.key`."""
        given = (slot for slot in self.slots if slot.locked and slot.kind == "code")
        return frozenset(s.key for slot in given for s in statements(slot.source) if s.binds)

    @cached_property
    def texts(self) -> frozenset[str]:
        """The text by which a copy of this notebook is known."""
        return frozenset(slot.text for slot in self.slots if slot.text and not slot.is_answer)

    @cached_property
    def test_texts(self) -> frozenset[str]:
        return frozenset(slot.text for slot in self.slots if slot.text and slot.is_test)

    @cached_property
    def has_plain_tests(self) -> bool:
        return any(slot.is_test and not slot.check for slot in self.slots)


@dataclass(frozen=True)
class Scheme:
    """One module of checks with all that it needs, as files that can be sent to another machine."""

    module: str
    version: str
    files: dict[str, bytes]


@dataclass(frozen=True)
class Assignment:
    name: str
    notebooks: list[Blueprint]
    files: dict[str, bytes]  # what ships beside the notebooks
    schemes: dict[str, Scheme]
    version: str  # changes with anything that could change a mark
    warnings: list[str] = field(default_factory=list)


def _cells_of(path: Path) -> tuple[list[Cell], dict[str, Any]]:
    try:
        cells, metadata = load_cells(path.read_bytes())
    except Unreadable as error:
        raise GraderError(f"{path} {error}.") from None
    return [{"metadata": {}, **cell} for cell in cells], metadata


def _slot(course: Course, cell: Cell, position: int, stored: RegisteredCell | None, where: Path) -> Slot:
    cell_id = (
        cell["id"] if re.fullmatch(r"[\w-]{1,64}", str(cell.get("id", "")), re.ASCII) else f"cell-{position}"
    )
    metadata = {key: value for key, value in cell["metadata"].items() if key != "nbgrader"}
    if stored is None:
        source = source_of(cell)
        if course.option("ClearSolutions", "begin_solution_delimeter", "BEGIN SOLUTION") in source:
            source = ""  # read from source/, for want of a release: it must not be restored for a student
        return Slot(cell_id, cell["cell_type"], source, source, metadata, attachments=cell.get("attachments"))

    def region(section: str, word: str, usual: tuple[str, str]) -> set[int]:
        begin, end = (
            course.option(section, f"{side}_{word}_delimeter", text)
            for side, text in zip(("begin", "end"), usual, strict=True)
        )
        return hidden_lines(stored.source, (begin, end))

    hidden = region("ClearHiddenTests", "test", DELIMITERS)
    secret = hidden | region("ClearMarkScheme", "mark_scheme", MARK_SCHEME)
    metadata["nbgrader"] = {
        "cell_type": stored.kind,
        "checksum": stored.checksum or "",
        "grade": stored.points is not None and not stored.is_task,
        "grade_id": stored.name,
        "locked": stored.locked,
        "schema_version": 3,
        "solution": stored.is_answer,
        "task": stored.is_task,
        **({} if stored.points is None else {"points": stored.points}),
    }
    return Slot(
        cell_id,
        stored.kind,
        stored.source,
        without(stored.source, secret),
        metadata,
        grade_id=stored.name,
        is_answer=stored.is_answer,
        locked=not stored.is_answer,
        points=stored.points,
        is_task=stored.is_task,
        hidden=frozenset(secret),
        check=named_check(stored.source, hidden, f"{where}, cell {stored.name}") if hidden else None,
        attachments=cell.get("attachments"),
    )


def _with_names(slots: list[Slot], models: dict[str, str]) -> list[Slot]:
    """An answer is known by the names that the model adds to its blank, and that the blank or later cells use."""
    used: set[str] = set()
    first_test: dict[str, int] = {}  # by the names that it uses; under "", the next test of any kind
    named = list(slots)
    for index, slot in reversed(list(enumerate(slots))):
        if slot.kind != "code":
            continue
        body = statements(models.get(slot.grade_id, slot.source) if slot.is_answer else slot.source)
        if slot.is_answer:
            blank = {s.key: s.binds for s in statements(slot.visible) if not s.is_import}
            offered = frozenset().union(*blank.values())
            written = frozenset().union(*(s.binds for s in body if not s.is_import and s.key not in blank))
            names = written & (used | offered) or written or offered
            tests = [first_test.pop(name) for name in names if name in first_test]
            tested_by = min(tests, default=first_test.get(""))
            named[index] = replace(slot, names=names, model_names=written | offered, tested_by=tested_by)
        uses = {slot.check.name} if slot.check else set()
        local: set[str] = set()
        for statement in body:
            uses |= statement.uses - local
            local |= statement.binds
        used |= uses
        if slot.is_test:
            first_test.update(dict.fromkeys([*uses, ""], index))
    return named


def _with_own_ids(slots: list[Slot]) -> list[Slot]:
    """A header notebook may bring an id that the assignment has too."""
    counts = Counter(slot.id for slot in slots)
    return [slot if counts[slot.id] == 1 else replace(slot, id=f"cell-{i}") for i, slot in enumerate(slots)]


def _paths(course: Course, assignment: str, notebook: str) -> list[Path]:
    return [course.path(step, assignment) / f"{notebook}.ipynb" for step in ("source", "release")]


def _language(metadata: dict[str, Any]) -> str:
    return (metadata.get("language_info") or {}).get("name") or "python"


def load_blueprint(course: Course, assignment: str, registered: RegisteredNotebook) -> Blueprint:
    source, release = _paths(course, assignment, registered.name)
    if not source.is_file() and not release.is_file():
        raise GraderError(
            f"{source} is in the gradebook but does not exist. Restore it, or run `grader build`."
        )
    cells, metadata = _cells_of(release if release.is_file() else source)
    kernel = json.loads(registered.kernelspec or "{}") or metadata.get("kernelspec", {})
    if not (language := kernel.get("language") or _language(metadata)).lower().startswith("python"):
        raise GraderError(
            f"{source} is for the {language} kernel. grader runs Python only: use stock nbgrader."
        )
    waiting = dict(registered.cells)
    slots = [
        _slot(course, cell, position, waiting.pop(grade_id(cell), None), source)
        for position, cell in enumerate(cells)
        if not grade_id(cell) or grade_id(cell) in waiting or release.is_file()
    ]
    slots += [
        _slot(course, {"metadata": {}}, len(cells) + i, cell, source)
        for i, cell in enumerate(waiting.values())
    ]
    models = {grade_id(cell): source_of(cell) for cell in _cells_of(source)[0]} if source.is_file() else {}
    kept = {"kernelspec": kernel, "language_info": metadata.get("language_info")}
    ignoring = course.option("IgnorePattern", "enabled", False)
    return Blueprint(
        assignment,
        registered.name,
        _with_names(_with_own_ids(slots), models),
        {key: value for key, value in kept.items() if value},
        course.option("IgnorePattern", "pattern", "") if ignoring else "",
    )


def _unbuilt(course: Course, assignment: str, registered: RegisteredNotebook) -> list[str]:
    source, release = _paths(course, assignment, registered.name)
    if source.is_file() and release.is_file() and source.stat().st_mtime > release.stat().st_mtime:
        for cell in _cells_of(source)[0]:
            stored, text = registered.cells.get(grade_id(cell)), text_of(cell["source"])
            changed = (
                stored is None or not stored.is_answer and "AUTOTEST" not in text and text != stored.source
            )
            if changed and any(role(cell).get(key) for key in ("grade", "solution", "locked", "task")):
                return [
                    f"{source} has changed since it was built. Run `grader build {assignment}` to use it."
                ]
    return []


def load_assignment(course: Course, name: str, notebooks: list[RegisteredNotebook]) -> Assignment:
    blueprints = [load_blueprint(course, name, registered) for registered in notebooks]
    folder = course.path("source", name)
    files = _shipped_files(course, folder)
    schemes = {}
    for module in sorted({slot.check.module for b in blueprints for slot in b.slots if slot.check}):
        found = scheme_files(course.root, module)
        schemes[module] = Scheme(module, digest([course.seed, *found, *found.values()]), found)
    settings = course.settings
    version = digest(
        [
            *(repr((b.name, s.kind, s.source, s.grade_id, s.points)) for b in blueprints for s in b.slots),
            *files,
            *files.values(),
            *(scheme.version for scheme in schemes.values()),
            repr((settings.limits(), settings.notebook_mb, settings.submission_mb)),
            repr((settings.readable, settings.environment)),
            repr([course.option("Autograde", "exclude_overwriting", {}).get(name)]),
            *(blueprint.ignored_stderr for blueprint in blueprints),
        ]
    )
    warnings = [warning for registered in notebooks for warning in _unbuilt(course, name, registered)]
    code = [s.source for b in blueprints for s in b.slots if s.kind == "code" and not s.is_test]
    if missing := missing_libraries(code, files):
        warnings.append(
            f"{name} imports {', '.join(missing)}, but that is not installed in {sys.prefix}, where student code "
            f"runs. Install it, then run `grader grade {name} --force`."
        )
    return Assignment(name, blueprints, files, schemes, version, warnings + config_warnings(course))


def _shipped_files(course: Course, folder: Path) -> dict[str, bytes]:
    """As nbgrader does, follow the instructor's links to files."""
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not course.ignores(name))
        for path in (Path(parent, name) for name in sorted(names)):
            if path.suffix != ".ipynb" and not course.ignores(path.name) and path.is_file():
                files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files
