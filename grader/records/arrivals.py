"""Turns work into attempts: what the site or the exchange hands over, and what appears in `submitted/`."""

import os
import shutil
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import quote, unquote

from grader.common.files import Tree, without_clashes, write_tree
from grader.common.times import now
from grader.course import Course
from grader.intake import folder as submitted
from grader.records.attempts import IN_SUBMITTED, Attempt, Attempts, Key, Source
from grader.records.change_feed import announce
from grader.records.gradebook import Gradebook
from grader.sandbox.limits import MB

MAX_KEPT = 500  # submissions by one student to one assignment
MAX_ID_LENGTH = 128  # the width of nbgrader's column
_MARKUP = set('<>"\\/')


class Refusal(Exception):
    """A submission that is not accepted. The message is for the student."""


def id_problem(student: str) -> str:
    """Why this cannot be a student's id, if it cannot. Formgrader puts ids into its pages unescaped."""
    if not student.isprintable():
        return "it has characters that are not printable UTF-8"
    if marks := sorted(_MARKUP.intersection(student)):
        return f"it has the characters {' '.join(marks)}"
    if student.startswith(".") or not 0 < len(student.encode()) <= MAX_ID_LENGTH:
        return f"it must have 1 to {MAX_ID_LENGTH} bytes, and not begin with a dot"
    return ""


def _refuse_if_over_limits(attempts: Attempts, received: datetime) -> None:
    settings, kept = attempts.course.settings, attempts.kept
    # Of those that are sent at once, a later one may have been kept first.
    recent = [attempt for attempt in kept if abs(received - attempt.arrived) < timedelta(minutes=1)]
    if len(recent) >= settings.submissions_per_minute:
        raise Refusal(
            f"The limit is {settings.submissions_per_minute} submissions a minute. Wait, then submit again."
        )
    if len(kept) >= MAX_KEPT or sum(attempt.size for attempt in kept) >= settings.attempts_mb * MB:
        raise Refusal(
            f"Your submissions to this assignment have reached the limit of {MAX_KEPT}, or of "
            f"{settings.attempts_mb} MB in all. Ask your instructor."
        )


def check_accepted(attempts: Attempts, received: datetime) -> None:
    """Raises `Refusal` unless this student may send one more submission."""
    course, student = attempts.course, attempts.key.student
    must_be_enrolled = not course.option("Autograde", "create_student", True)
    if student in course.excluded_students or (
        must_be_enrolled and student not in Gradebook(course).students()
    ):
        raise Refusal("You are not enrolled in this course. Ask your instructor.")
    _refuse_if_over_limits(attempts, received)


def receive(
    course: Course,
    assignment: str,
    student: str,
    tree: Tree,
    *,
    source: Source = Source.SITE,
    received: datetime | None = None,
    attempt_id: str = "",
    secret: str = "",
    notebook_names: list[str] | None = None,
) -> Attempt:
    """Keep a submission safely on disk and queue it for grading, or raise `Refusal`.

    The caller has checked that the assignment is released. It takes no lock, and giving it one `attempt_id`
    twice keeps one attempt.
    """
    if problem := id_problem(student):
        raise Refusal(f"Your user name cannot be a student's id: {problem}. Ask your instructor.")
    attempts = Attempts(course, Key(assignment, student))
    attempt = attempts.find(attempt_id)
    if attempt is None:
        received = received or now()
        check_accepted(attempts, received)
        own = submitted.own_files(course, tree.files)
        secret = secret or os.urandom(32).hex()
        ours = {submitted.TIMESTAMP: submitted.timestamp_text(received), submitted.SECRET: secret.encode()}
        files = without_clashes(own | ours, keep=ours)
        attempt = Attempt(
            id=attempt_id or os.urandom(8).hex(),
            source=source,
            arrived=received,
            received=received,
            files=Path(),
            secret=secret,
            notebook_names=submitted.notebook_names(own) if notebook_names is None else notebook_names,
            work_hash=submitted.work_hash(course, own),
            content_hash=submitted.content_hash(Tree(files)),
            size=sum(map(len, own.values())),
            left_out=_first_left_out(tree),
        )
        attempts.add(attempt, files, durably=True)
    enqueue(course, attempts.key)
    announce(course, [student])
    return attempt


def _first_left_out(tree: Tree) -> dict[str, str]:
    notebooks_first = sorted(tree.left_out.items(), key=lambda item: ".ipynb" not in item[0])
    return dict(notebooks_first[:20])


def enqueue(course: Course, key: Key) -> None:
    """Only a reminder: a service that starts looks at every attempt."""
    folder = course.state / "queue" / quote(key.assignment, safe="")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / key.student).touch()


def take_queue(course: Course) -> list[Key]:
    """Who has submitted since the last call, the earliest first."""
    reminders = sorted((course.state / "queue").glob("*/*"), key=lambda path: path.stat().st_mtime_ns)
    for path in reminders:
        path.unlink()
    return [Key(unquote(path.parent.name), path.name) for path in reminders]


class SubmittedFolder:
    """A student's folder in `submitted/`, and which of their attempts it holds."""

    def __init__(self, attempts: Attempts, path: Path | None = None) -> None:
        self.attempts, self.course = attempts, attempts.course
        self.path = path or self.course.path("submitted", *attempts.key)
        self.exists = self.path.is_dir()
        self.status = submitted.folder_status(self.course, self.path)

    def known_by_status(self) -> Attempt | None:
        stat_hash, _, attempt_id = self.attempts.notes.get(IN_SUBMITTED, "").partition(" ")
        if stat_hash == self.status.stat_hash:
            return self.attempts.find(attempt_id)
        return next((one for one in self.attempts.kept if one.stat_hash == self.status.stat_hash), None)

    def _known_by_content(self, found: Attempt) -> Attempt | None:
        """Earlier files with no time that come back are sent again, since nothing shows that they are old."""
        kept = self.attempts.kept
        corrected = {attempt.corrects for attempt in kept}
        for attempt in reversed(kept):
            is_same = (attempt.content_hash, attempt.received) == (found.content_hash, found.received)
            if is_same and attempt.id not in corrected and (attempt.received or attempt is kept[-1]):
                return attempt
        return None

    def _read(self) -> tuple[Attempt, Tree]:
        tree = submitted.read_folder(self.course, self.path)
        received, time_problem = submitted.received_time(self.course, tree)
        own = submitted.own_files(self.course, tree.files)
        found = Attempt(
            id=os.urandom(8).hex(),
            source=Source.FOLDER,
            arrived=self.status.changed,
            received=received,
            files=self.path,
            secret=submitted.secret_of(tree),
            notebook_names=submitted.notebook_names(own),
            work_hash=submitted.work_hash(self.course, own),
            content_hash=submitted.content_hash(tree),
            stat_hash=self.status.stat_hash,
            size=sum(map(len, own.values())),
            left_out=_first_left_out(tree),
            time_problem=time_problem,
        )
        return found, tree

    def holds(self) -> Attempt | None:
        """The kept attempt that lies here. This writes nothing."""
        if not self.exists or not self.attempts.kept:
            return None
        return self.known_by_status() or self._known_by_content(self._read()[0])

    def is_put_back(self, held: Attempt) -> bool:
        """Whether a later submission has lain here, as when an old backup of the folder is restored."""
        later = self.attempts.kept[self.attempts.kept.index(held) + 1 :]
        came_this_way = held.source is Source.FOLDER and not self.attempts.chosen
        return came_this_way and any(attempt.source is Source.FOLDER for attempt in later)

    def take(self) -> Attempt | None:
        """Keep what lies here as an attempt, unless it is one already, and return that attempt."""
        if not self.exists:
            return None
        if known := self.known_by_status():
            return known
        found, tree = self._read()
        if known := self._known_by_content(found):
            self.attempts.note(IN_SUBMITTED, f"{self.status.stat_hash} {known.id}")
            return known
        for earlier in self.attempts.kept:
            if earlier.source is Source.FOLDER:  # a folder that is moved here keeps its files' times
                found.arrived = max(found.arrived, earlier.arrived + timedelta(microseconds=1))
            if _is_correction(found, earlier):
                found.corrects = earlier.id
        self.attempts.add(found, tree.files)
        return found

    def replace_with(self, attempt: Attempt) -> None:
        """Put an attempt that came another way here, for nbgrader's tools.

        What lay here is kept first. If a person put it here after that attempt came, it stays.
        """
        held = self.take()
        if held and not held.result:
            enqueue(self.course, self.attempts.key)
        if held is attempt or (held and held.source is Source.FOLDER and held.arrived > attempt.arrived):
            return
        staged = self.attempts.folder / ".for-submitted"
        shutil.rmtree(staged, ignore_errors=True)
        write_tree(staged / "new", submitted.read_folder(self.course, attempt.files).files)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if self.exists:
            shutil.move(self.path, staged / "old")
        shutil.move(staged / "new", self.path)
        self.attempts.note(
            IN_SUBMITTED, f"{submitted.folder_status(self.course, self.path).stat_hash} {attempt.id}"
        )
        shutil.rmtree(staged)


def _is_correction(found: Attempt, earlier: Attempt) -> bool:
    """A person changed its files or its time, and not both. A new submission has a new time and a new secret."""
    same_time = found.received is not None and found.received == earlier.received
    retimed = found.work_hash == earlier.work_hash and found.received != earlier.received
    return found.secret == earlier.secret and (same_time or retimed)
