"""Every attempt, whichever way it came, kept in `.grader/attempts/<assignment>/<student>/`.

Each change there is one atomic rename. docs/development.md lists the files and their keys.
"""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from grader.common.errors import GraderError
from grader.common.files import sync, write_atomically, write_tree
from grader.common.results import Graded, NotebookResult
from grader.course import Course
from grader.records import stored

Notebooks = dict[str, Any]  # by name, each as `stored.dump_notebook` writes it

# The notes, each a small text file beside a student's attempts.
QUIZ_SHOWN = "quiz-shown"  # when the student could first see quiz marks
SOLUTIONS_SHOWN = "solutions-shown"  # likewise, worked solutions
CHOSEN = "chosen"  # the attempt that staff chose to count, and when they did
CLEARED = "cleared"  # the ids of the flags that staff have dealt with
IN_SUBMITTED = "in-submitted"  # the stat hash of the folder in submitted/, and the attempt that it holds
_NOTES = {QUIZ_SHOWN, SOLUTIONS_SHOWN, CHOSEN, CLEARED, IN_SUBMITTED}


class Key(NamedTuple):
    assignment: str
    student: str


class Source(StrEnum):
    FOLDER = "folder"  # found in submitted/, where `nbgrader collect`, `grader import` or a person put it
    EXCHANGE = "exchange"
    SITE = "site"
    GRADEBOOK = "gradebook"  # not kept: only its marks are known, as when stock nbgrader graded it


@dataclass(frozen=True, slots=True)
class NotebookScores:
    """The part of a `NotebookResult` that marks depend on. Dictionaries are keyed by grade id."""

    scores: dict[str, float | None]
    answers: dict[str, str] = field(default_factory=dict)
    quizzes: frozenset[str] = frozenset()
    problem: str = ""
    attention: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    file: str = ""


@dataclass(frozen=True)
class Result:
    """One grading of an attempt."""

    id: str
    assignment_hash: str
    autograded: Path
    notebooks: dict[str, NotebookScores]
    read_stored: Callable[[], Notebooks]  # the verdicts are long, and only pages need them
    unproved_tests: list[str] = field(default_factory=list)  # which marked nobody at the time

    def details(self) -> dict[str, NotebookResult]:
        return {name: stored.load_notebook(notebook) for name, notebook in self.read_stored().items()}


def scores_of(notebooks: Notebooks) -> dict[str, NotebookScores]:
    return {
        name: NotebookScores(
            scores=notebook["scores"],
            answers=notebook["answers"],
            quizzes=frozenset(cell for cell, verdict in notebook["verdicts"].items() if verdict["held"]),
            problem=notebook["problem"],
            attention=notebook["attention"],
            notes=notebook["notes"],
            file=notebook.get("file", ""),
        )
        for name, notebook in notebooks.items()
    }


class Failure(NamedTuple):
    """The grader, and not the student, failed on an attempt."""

    assignment_hash: str
    message: str


@dataclass(eq=False)
class Attempt:
    id: str
    source: Source
    arrived: datetime  # when it reached us, by our own clock
    received: datetime | None  # the time that lateness goes by
    files: Path
    secret: str = ""  # with a notebook's name, it gives the address of a page in the exchange
    notebook_names: list[str] = field(default_factory=list)  # as submitted, without ".ipynb"
    work_hash: str = ""  # the same when the same work is sent again
    content_hash: str = ""  # of every byte
    stat_hash: str = ""  # of the folder in submitted/ that it was taken from
    size: int = 0
    left_out: dict[str, str] = field(default_factory=dict)  # files, each with the reason
    time_problem: str = ""
    corrects: str = ""  # the attempt whose files or time a person changed in submitted/
    attempts_before: int = 0  # made under format 1, which kept only the last of those in submitted/
    folder: Path | None = None  # None until it is kept
    result: Result | None = None
    failure: Failure | None = None

    @property
    def notebooks(self) -> dict[str, NotebookScores]:
        return self.result.notebooks if self.result else {}


def _dump_receipt(attempt: Attempt) -> bytes:
    receipt = {
        "id": attempt.id,
        "source": attempt.source,
        "arrived": attempt.arrived,
        "received": attempt.received,
        "secret": attempt.secret,
        "names": attempt.notebook_names,
        "work": attempt.work_hash,
        "content": attempt.content_hash,
        "stat": attempt.stat_hash,
        "size": attempt.size,
        "left_out": attempt.left_out,
        "time_problem": attempt.time_problem,
        "corrects": attempt.corrects,
        "attempts_before": attempt.attempts_before,
    }
    return json.dumps(receipt, default=str).encode()


def _read_json(folder: Path | str, name: str) -> Any:
    with open(f"{folder}/{name}", "rb", buffering=0) as file:  # noqa: PTH123 - a Path would cost more than the reading
        return json.loads(file.read())


def _read_attempt(folder: Path) -> Attempt:
    """Format 1 wrote only the keys that are read here without a default."""
    try:
        receipt = _read_json(folder, "receipt.json")
    except (FileNotFoundError, ValueError):
        raise GraderError(
            f"{folder} has no readable receipt.json. Restore it, or move that folder away."
        ) from None
    attempt = Attempt(
        id=receipt["id"],
        source=Source(receipt.get("source", Source.EXCHANGE)),
        arrived=datetime.fromisoformat(receipt.get("arrived", receipt["received"])),
        received=receipt["received"] and datetime.fromisoformat(receipt["received"]),
        files=folder / "files",
        secret=receipt["secret"],
        notebook_names=receipt["names"],
        work_hash=receipt["work"],
        content_hash=receipt.get("content", ""),
        stat_hash=receipt.get("stat", ""),
        size=receipt["size"],
        left_out=receipt["left_out"],
        time_problem=receipt.get("time_problem", ""),
        corrects=receipt.get("corrects", ""),
        attempts_before=receipt.get("attempts_before", 0),
        folder=folder,
    )
    names = os.listdir(folder)  # noqa: PTH208
    try:
        if "failure.json" in names:
            failure = _read_json(folder, "failure.json")
            attempt.failure = Failure(assignment_hash=failure["version"], message=failure["message"])
        if "result.json" in names:
            result = _read_json(folder, "result.json")
            attempt.content_hash = attempt.content_hash or result.get("content", "")
            attempt.result = _load_result(folder, result)
    except (FileNotFoundError, ValueError):
        pass  # without a result, it is graded again
    return attempt


def _load_result(folder: Path, result: dict[str, Any]) -> Result:
    result_id = result.get("id", result["version"])
    return Result(
        id=result_id,
        assignment_hash=result["version"],
        autograded=folder / f"autograded-{result_id}",
        notebooks=scores_of(result["notebooks"]),
        read_stored=lambda: _read_json(folder, "result.json")["notebooks"],
        unproved_tests=result.get("unproved", []),
    )


def attempts_folder(course: Course) -> Path:
    return course.state / "attempts"


def students_with_attempts(course: Course, assignment: str) -> list[str]:
    folder = attempts_folder(course) / assignment
    return os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208


class Attempts:
    """One student's attempts at one assignment in the order of their arrival, and the notes kept beside them."""

    def __init__(self, course: Course, key: Key) -> None:
        self.course, self.key = course, key
        self.folder = course.state.joinpath("attempts", *key)
        try:
            names = sorted(os.listdir(self.folder))  # noqa: PTH208
        except FileNotFoundError:
            names = []
        self.kept = [_read_attempt(self.folder / name) for name in names if name[0].isdigit()]
        self.notes = {name: (self.folder / name).read_text() for name in names if name in _NOTES}

    @property
    def chosen(self) -> str:
        """The id of the attempt that staff chose to count, if they did."""
        return self.notes.get(CHOSEN, "").partition(" ")[0]

    def find(self, attempt_id: str) -> Attempt | None:
        return next((attempt for attempt in self.kept if attempt.id == attempt_id), None)

    def add(self, attempt: Attempt, files: dict[str, bytes], *, durably: bool = False) -> None:
        """With `durably`, it would outlast a power cut by the time that this returns."""
        self.course.make_state()
        partial = self.folder / f".partial-{attempt.id}"
        shutil.rmtree(partial, ignore_errors=True)
        write_tree(partial / "files", files, self.course.kept_mode, store=self.course.file_store)
        (partial / "receipt.json").write_bytes(_dump_receipt(attempt))
        if durably:
            sync([*partial.rglob("*"), partial])
        attempt.folder = partial.rename(self.folder / f"{attempt.arrived:%Y-%m-%dT%H%M%S.%f}-{attempt.id}")
        attempt.files = attempt.folder / "files"
        if durably:
            sync([self.folder, *self.folder.parents[:3]])
        self.insert(attempt)

    def insert(self, attempt: Attempt) -> None:
        """In memory only."""
        self.kept.append(attempt)
        self.kept.sort(key=lambda kept: (kept.arrived, kept.id))

    def keep_result(self, attempt: Attempt, graded: Graded, unproved_tests: list[str]) -> None:
        assert attempt.folder
        result: dict[str, Any] = {
            "id": os.urandom(8).hex(),
            "version": graded.assignment_hash,
            "content": attempt.content_hash,
            "unproved": unproved_tests,
            "notebooks": {name: stored.dump_notebook(one) for name, one in graded.notebooks.items()},
        }
        earlier = attempt.result
        attempt.result = _load_result(attempt.folder, result)
        graded.staged.rename(attempt.result.autograded)
        write_atomically(attempt.folder / "result.json", json.dumps(result).encode(), self.course.file_mode)
        if attempt.failure:
            attempt.failure = None
            (attempt.folder / "failure.json").unlink(missing_ok=True)
        if earlier:
            shutil.rmtree(earlier.autograded, ignore_errors=True)

    def keep_failure(self, attempt: Attempt, failure: Failure) -> None:
        assert attempt.folder
        attempt.failure = failure
        text = json.dumps({"version": failure.assignment_hash, "message": failure.message})
        write_atomically(attempt.folder / "failure.json", text.encode(), self.course.file_mode)

    def set_aside(self, folder: Path) -> None:
        """Keep a folder that is no attempt of this student's."""
        self.folder.mkdir(parents=True, exist_ok=True)
        shutil.move(folder, self.folder / f"replaced-{os.urandom(4).hex()}")

    def note(self, name: str, text: str) -> None:
        self.notes[name] = text
        write_atomically(self.folder / name, text.encode(), self.course.file_mode)

    def noted_time(self, name: str) -> datetime | None:
        return datetime.fromisoformat(self.notes[name]) if self.notes.get(name) else None


class SupposedAttempts(Attempts):
    """For a dry run: a copy in which what is added and graded stays in memory."""

    def __init__(self, real: Attempts) -> None:
        self.course, self.key, self.folder = real.course, real.key, real.folder
        self.kept = [replace(attempt) for attempt in real.kept]
        self.notes = dict(real.notes)

    def add(self, attempt: Attempt, files: dict[str, bytes], *, durably: bool = False) -> None:
        self.insert(attempt)

    def keep_result(self, attempt: Attempt, graded: Graded, unproved_tests: list[str]) -> None:
        notebooks = {name: stored.dump_notebook(one) for name, one in graded.notebooks.items()}
        attempt.result = Result(
            id=graded.staged.name,
            assignment_hash=graded.assignment_hash,
            autograded=graded.staged,
            notebooks=scores_of(notebooks),
            read_stored=lambda: notebooks,
        )
        shutil.rmtree(graded.staged)

    def keep_failure(self, attempt: Attempt, failure: Failure) -> None:
        attempt.failure = failure

    def note(self, name: str, text: str) -> None:
        self.notes[name] = text
