"""Reads a submitted folder: its files, its time, and which file is which notebook."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grader.course import Course
from grader.files import MAX_DEPTH, MAX_FILES, Tree, digest, read_tree, without_clashes
from grader.intake.blueprint import Assignment, Blueprint
from grader.intake.matching import Matching
from grader.intake.reading import Submitted, Unreadable, read_cells
from grader.results import NotebookResult
from grader.sandbox.limits import MB
from grader.times import parse_time

TIMESTAMP, SECRET = "timestamp.txt", "submission_secret.txt"
MAX_CANDIDATES = 50
SURE = 0.8  # a fit this good needs no comparison with the other assignments
UNSURE = 0.3  # a renamed notebook that fits less must at least define an answer


@dataclass
class Found:
    """One of the assignment's notebooks. Without `matching`, `result` says why there is nothing to run."""

    blueprint: Blueprint
    result: NotebookResult = field(default_factory=NotebookResult)
    matching: Matching | None = None
    file: str = ""


@dataclass
class Intake:
    notebooks: list[Found]
    files: dict[str, bytes]  # the student's, with the instructor's in place of theirs
    timestamp: datetime | None
    content: str


def stamp_of(course: Course, folder: Path) -> str:
    """Changes whenever a file in the folder does, and reads none of them."""
    parts: list[str] = []
    waiting = [(str(folder), "")]
    while waiting and len(parts) <= MAX_FILES:
        path, prefix = waiting.pop()
        try:
            for entry in os.scandir(path):
                if not course.ignores(entry.name):
                    status = entry.stat(follow_symlinks=False)
                    parts.append(
                        f"{prefix}{entry.name} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
                    )
                    if entry.is_dir(follow_symlinks=False) and prefix.count("/") < MAX_DEPTH:
                        waiting.append((entry.path, f"{prefix}{entry.name}/"))
        except OSError as error:
            parts.append(f"{prefix} {error.errno}")
    return digest(["\0".join(sorted(parts))])


def _is_notebook_name(name: str) -> bool:
    return ".ipynb" in name.rpartition("/")[2].lower()


def read_folder(course: Course, folder: Path) -> Tree:
    limit, oversize = course.settings.notebook_mb, {}

    def skip(name: str, status: os.stat_result) -> bool:
        if _is_notebook_name(name) and status.st_size > limit * MB:
            oversize[name] = f"at {status.st_size // MB} MB, it is over the size limit of {limit} MB"
        return name in oversize or course.ignores(name)

    tree = read_tree(folder, most=course.settings.submission_mb * MB, skip=skip)
    tree.left_out.update(oversize)
    return tree


def content_of(tree: Tree) -> str:
    return digest([*tree.files, *tree.files.values(), *tree.left_out])


def _candidates(tree: Tree) -> tuple[dict[str, list[Submitted]], list[str]]:
    """The readable notebooks, and what is wrong with the others."""
    names = [
        name
        for name, data in tree.files.items()
        if _is_notebook_name(name) or not name.endswith(".py") and b'"nbformat"' in data[:200] + data[-200:]
    ]
    readable = {}
    faults = [
        f"{name} was not read: {why}"
        for name, why in tree.left_out.items()
        if _is_notebook_name(name) or name == "."
    ]
    for name in sorted(names, key=lambda name: (name.count("/"), len(name)))[:MAX_CANDIDATES]:
        try:
            readable[name] = read_cells(tree.files[name])
        except Unreadable as error:
            faults.append(f"{name} {error}")
    return readable, faults


def identify(
    name: str, cells: list[Submitted], blueprints: list[Blueprint], others: Callable[[], list[Blueprint]]
) -> tuple[Blueprint, Matching] | str:
    """Which of `blueprints` a notebook is, by its content; or, if none, what it is instead."""
    matchings = [(blueprint, Matching(blueprint, cells)) for blueprint in blueprints]
    fits = [
        (m.fit() + 0.01 * (name == f"{b.name}.ipynb"), m.answered() if len(matchings) > 1 else 0)
        for b, m in matchings
    ]
    blueprint, matching = matchings[fits.index(max(fits))]
    fit = matching.fit()
    if fit >= SURE:
        return blueprint, matching
    for other in others():
        if other.assignment != blueprint.assignment and Matching(other, cells).fit() > max(fit + 0.1, 0.5):
            return f"{name} is the wrong assignment: it is {other.name} of {other.assignment}"
    defined = frozenset().union(*(cell.defines for cell in cells))
    defining = [(sum(bool(slot.names & defined) for slot in b.slots), -i) for i, b in enumerate(blueprints)]
    if fit < UNSURE and max(defining)[0]:
        return matchings[-max(defining)[1]]
    unnamed_answers = not any(slot.names for slot in blueprint.slots)
    if fit >= UNSURE and (max(defining)[0] or unnamed_answers or matching.has_familiar_text()):
        return blueprint, matching
    return f"{name} has none of this assignment's answers or tests, so it may be the wrong assignment"


def _choose(found: Found, options: dict[str, Matching]) -> None:
    """The copy with the most answers counts; of equals, the one with the released name, then the last by name."""
    expected = f"{found.blueprint.name}.ipynb"
    found.file = next(iter(options))
    if len(options) > 1:
        found.file = max(
            options, key=lambda name: (options[name].answered(), name == expected, name.rpartition(".")[0])
        )
    found.matching = options[found.file]
    texts = {name: [cell.source for cell in matching.cells] for name, matching in options.items()}
    if differing := [name for name in options if texts[name] != texts[found.file]]:
        note = (
            f"Graded {found.file}, not {', '.join(differing[:5])}: of differing copies, the one with the most "
            "answers counts, then the one with the released name."
        )
        found.result.notes.append(note)
        found.result.attention.append(note)
    elif found.file != expected:
        found.result.notes.append(f"Graded {found.file} as {expected}.")


def take_in(
    course: Course, assignment: Assignment, folder: Path, others: Callable[[], list[Blueprint]]
) -> Intake:
    tree = read_folder(course, folder)
    readable, faults = _candidates(tree)
    options: dict[str, dict[str, Matching]] = {blueprint.name: {} for blueprint in assignment.notebooks}
    strangers = []
    for name, cells in readable.items():
        match identify(name, cells, assignment.notebooks, others):
            case str(fault):
                strangers.append(fault)
            case (blueprint, matching):
                options[blueprint.name][name] = matching

    notebooks = [Found(blueprint) for blueprint in assignment.notebooks]
    for found in notebooks:
        result = found.result
        if options[found.blueprint.name]:
            _choose(found, options[found.blueprint.name])
            result.notes += [f"{fault}." for fault in faults[:5]]
            result.attention += [f"{fault}; graded {found.file}." for fault in faults[:5]]
        elif faults or strangers or not any(options.values()):
            result.problem = "; ".join([*faults, *strangers][:5]) or "The folder holds no notebook"
            result.problem += "."
        else:
            result.notes.append(f"{found.blueprint.name}.ipynb was not submitted, so it earns 0.")
            result.attention += result.notes
        skipped = [(name, why) for name, why in tree.left_out.items() if not _is_notebook_name(name)]
        result.notes += [f"Left out {name}: {why}." for name, why in skipped[:5]]

    timestamp = None
    if text := tree.files.get(TIMESTAMP, b"")[:200].decode("utf-8-sig", errors="replace").strip():
        try:
            timestamp = parse_time(text)
        except ValueError:
            notebooks[0].result.attention.append(
                f"{TIMESTAMP} holds {text!r}, which is no time, so lateness is unknown."
            )
    return Intake(
        notebooks, _files(course, assignment, tree, notebooks, set(readable)), timestamp, content_of(tree)
    )


def _files(
    course: Course, assignment: Assignment, tree: Tree, notebooks: list[Found], used: set[str]
) -> dict[str, bytes]:
    files = {
        name: data for name, data in tree.files.items() if not _is_notebook_name(name) and name not in used
    }
    for found in notebooks:  # what lies beside a notebook in a subfolder comes up with it
        if folder := found.file.rpartition("/")[0]:
            beside = {
                name[len(folder) + 1 :]: data for name, data in files.items() if name.startswith(f"{folder}/")
            }
            files = {name: data for name, data in beside.items() if name not in (TIMESTAMP, SECRET)} | files
    theirs = course.option("Autograde", "exclude_overwriting", {}).get(assignment.name, [])
    given = {name: data for name, data in assignment.files.items() if name not in theirs or name not in files}
    return without_clashes(files | given, keep=given)
