"""Runs and marks a notebook's cells, one at a time, in one session."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property, lru_cache

from grader.assignment.hidden import CheckName
from grader.assignment.released import ReleasedCell
from grader.common import sanitize
from grader.common.files import digest
from grader.common.notebooks import Cell
from grader.common.results import NotebookResult, Verdict
from grader.common.syntax import global_names
from grader.engine import flags, plain
from grader.engine.job import Job
from grader.engine.names import Names
from grader.engine.self_checks import needed_self_checks
from grader.engine.shown import Trace
from grader.engine.stored import NOT_RERUN, Displays, original_of, printed, saved_outputs, stored_cell
from grader.engine.workspace import students_code
from grader.intake.changes import RepairedCell
from grader.judge.check import Check
from grader.judge.mistakes import inherited_from
from grader.judge.student import Student
from grader.sandbox.calls import CELL_FILE, GIVEN_FILE, TEST_FILE
from grader.sandbox.replies import Ran
from grader.sandbox.session import Session, Step

_OWN_EQUALITY = re.compile(r"__eq__|\bANY\b|\bapprox\b")


@lru_cache(maxsize=1024)
def _reads_figures(source: str) -> bool:
    return bool(
        re.search(r"\.get_(?!loc|dummies|group|cmap)\w+\(|getp\(|\.canvas|\.lines|\.patches|capture", source)
    )


class Run:
    """A second run, for what may be shown, has no `find_check`. The `drawn` cells' figures are always drawn."""

    def __init__(
        self,
        job: Job,
        session: Session,
        find_check: Callable[[CheckName], Check] | None,
        drawn: Collection[int] = (),
    ) -> None:
        self.job, self.session, self.find_check = job, session, find_check
        self.result = NotebookResult()
        self.traces: dict[int, Trace] = {}  # by position
        self.stopped: set[int] = set()
        self._names = Names(job.released, job.shipped)
        self._displays = Displays()
        self._sources: dict[str, str] = {}  # of the cells that may be quoted, by file name
        self._drawn = drawn
        self._self_checks = needed_self_checks(job)
        self._count = 0
        self._met_hidden_test = job.public_files is not None
        self._met_hidden_cases = False
        self._answers: list[str] = []  # the student's work since the last test
        self._after_test = False
        self._latest_answer = ""
        self._failed_checks: set[str] = set()  # quizzes apart, whose marks may be held

    @property
    def is_public(self) -> bool:
        return not self._met_hidden_test and not self._met_hidden_cases

    def cell(self, position: int, cell: RepairedCell) -> Cell:
        original = original_of(self.job.released, cell)
        stored = stored_cell(self.job.released, position, cell)
        has_code = cell.kind == "code" and bool(cell.source.strip())
        if original and original.is_test:
            self._count += 1
            self._test(position, original, cell.source, stored)
        elif has_code and not cell.skipped:
            self._count += 1
            self._code(position, original, cell, stored)
        if original is None:
            if has_code and not self._after_test:
                self._answers.append(cell.source)
        elif original.is_answer:
            self._answer(original, cell)
        elif original.points is not None and not original.is_test:
            self.result.scores[original.grade_id] = None
            self.result.answers[original.grade_id] = self._all_their_work
        return stored

    @cached_property
    def _all_their_work(self) -> str:
        """A task may be done in any cell that the student could write in."""
        parts = []
        for cell in self.job.cells:
            original = original_of(self.job.released, cell)
            is_theirs = original is None or (not original.locked and cell.origin is not None)
            if is_theirs and not cell.blank:
                parts += [cell.source.strip(), repr(sanitize.attachments(cell.attachments))]
        return digest(parts)

    @cached_property
    def _has_own_equality(self) -> bool:
        cells = [cell for cell in self.job.cells if not self._is_instructors(cell)]
        return bool(_OWN_EQUALITY.search(students_code(cells, self.job.files, self.job.shipped)))

    @cached_property
    def _last_look_at_figures(self) -> int:
        """Drawing settles a figure's ticks, colours and layout, so code that reads those could tell."""
        modules = [
            data.decode(errors="replace") for name, data in self.job.files.items() if name.endswith(".py")
        ]
        if not any(
            map(_reads_figures, [*modules, *(cell.source for cell in self.job.cells if cell.kind == "code")])
        ):
            return -1
        originals = [original_of(self.job.released, cell) for cell in self.job.cells]
        return max(
            (at for at, cell in enumerate(originals) if cell and cell.is_test and not cell.check), default=-1
        )

    def _must_draw(self, position: int, step: Step) -> bool:
        """A figure is drawn in the run whose output is shown, and wherever a mark could depend on it."""
        if position in self._drawn or position < self._last_look_at_figures:
            return True
        if self.find_check is None:
            return False
        # A figure that cannot be drawn fails its test.
        return self.is_public or step.file.startswith(TEST_FILE) or step.file not in self._sources

    def _is_instructors(self, cell: RepairedCell) -> bool:
        original = original_of(self.job.released, cell)
        return (
            original is not None
            and not original.is_answer
            and (original.locked or cell.source == original.source)
        )

    def _flag(self, *lines: str) -> None:
        self.result.attention += [line for line in lines if line and line not in self.result.attention]

    def _answer(self, original: ReleasedCell, cell: RepairedCell) -> None:
        work = digest([cell.source, cell.elsewhere, repr(sanitize.attachments(cell.attachments))])
        self.result.answers[original.grade_id] = "" if cell.blank else work
        self._latest_answer = cell.source
        self._answers = [work] if self._after_test else [*self._answers, work]
        self._after_test = False
        if original.points is not None:
            self.result.scores[original.grade_id] = 0.0 if cell.blank else None

    def _run(self, position: int, step: Step, where: str, stored: Cell) -> Ran:
        if not self.is_public:
            self._displays.forget()
        ran = self.session.run(replace(step, draw=self._must_draw(position, step)))
        if ran.stopped:
            self.stopped.add(position)
        self._flag(*flags.denied(where, self.session.take_denials(), ran, step.source))
        stored.update(outputs=self._displays.outputs(ran, self._count), execution_count=self._count)
        stored["metadata"]["grader"]["public"] = self.is_public
        return ran

    def _code(self, position: int, original: ReleasedCell | None, cell: RepairedCell, stored: Cell) -> None:
        is_instructors = self._is_instructors(cell)
        file = f"{CELL_FILE}{self._count}{GIVEN_FILE if is_instructors else '>'}"
        where = original.grade_id if original and original.grade_id else f"cell {self._count}"
        if original and original.hidden and is_instructors:
            self._met_hidden_test = True
        else:
            self._sources[file] = cell.source
        if original and original.locked and self.job.released.has_plain_tests:
            self._names.note_given(cell.source)
        flags_before = len(self.result.attention)
        ran = self._run(position, Step(file, cell.source), where, stored)
        words = ""
        notes = stored["metadata"]["grader"]
        if ran.stopped:
            notes["error"] = ran.stopped
            self._flag(f"{where}: {ran.stopped}")
            if saved := saved_outputs(cell):
                stored["outputs"] = [printed(NOT_RERUN), *saved, *stored["outputs"]]
                notes.update(not_rerun=True, public=True)
        elif ran.error and ran.error.type != "NotImplementedError" and file in self._sources:
            notes["error"] = plain.why_it_stopped(ran.error, file, cell.source, quotable=self.is_public)
            words = plain.why_it_stopped(ran.error, file, cell.source, quotable=True)
        self.traces[position] = Trace(original, stored, ran, is_instructors, words=words)
        is_explained = len(self.result.attention) > flags_before
        if is_instructors and not is_explained and ran.error and ran.error.type == "FileNotFoundError":
            self._flag(f"Your cell {where} stopped with FileNotFoundError. Is its data beside the notebook?")

    def _test(self, position: int, test: ReleasedCell, source: str, stored: Cell) -> None:
        """`source` matters only in a second run, where a test that was stopped has been cut down."""
        if test.check:
            if self.find_check is None:
                self._self_check(position, test, source, self.job.limits.cell_seconds)
                return
            check = self.find_check(test.check)
            self._self_check(position, test, test.visible, check.seconds or self.job.limits.check_seconds)
            verdict = self._judged(test, test.check, check, stored)
        else:
            verdict = self._asserted(position, test, test.source if self.find_check else source, stored)
        self.result.verdicts[test.grade_id] = verdict
        self.result.scores[test.grade_id] = verdict.earned
        self.result.answers[test.grade_id] = digest(self._answers)
        self._after_test = True
        self._flag(verdict.attention)

    def _asserted(self, position: int, test: ReleasedCell, source: str, stored: Cell) -> Verdict:
        self._met_hidden_test |= bool(test.hidden)
        given, theirs = self._names.in_test(source)
        step = Step(f"{TEST_FILE}{test.grade_id}>", source, given, theirs, self._has_own_equality)
        ran = self._run(position, step, test.grade_id, stored)
        if pattern := self.job.released.ignored_stderr:
            texts = [output["text"] for output in ran.outputs if output.get("name") == "stderr"]
            if texts and all(re.search(pattern, text) for text in texts):
                ran = replace(ran, complaint=False, program_complaint=False)
        verdict = plain.mark(test, ran, self._sources, quotable=self.is_public)
        if ran.wildcard and not verdict.earned:
            verdict.detail += f"\n{plain.WILDCARD}"
        if verdict.earned:
            sources = list(self._sources.values())
            replaced = [name for name in ran.replaced if not self._names.is_copy(name, sources)]
            verdict = plain.with_tricks(test, verdict, ran, replaced, self._names.is_assertion)
        self._names.note_given(source)
        words = plain.explain(test, ran.error, self._sources, quotable=True) if ran.error else ""
        self.traces[position] = Trace(test, stored, ran, is_instructors=True, verdict=verdict, words=words)
        return verdict

    def _self_check(self, position: int, test: ReleasedCell, source: str, seconds: float) -> None:
        if position in self._self_checks:
            step = Step(f"{TEST_FILE}{test.grade_id}>", source)
            if self.session.run(step, seconds).stopped:
                self.stopped.add(position)

    def _judged(self, test: ReleasedCell, name: CheckName, check: Check, stored: Cell) -> Verdict:
        self._met_hidden_cases = True
        with self.session.budget(check.seconds or self.job.limits.check_seconds) as budget:
            student = Student(
                self.job.student,
                lambda request: self.session.ask(request, budget),
                lost_marks=self._failed_checks,
            )
            verdict = check.judge(student)
        self._flag(*flags.denied(test.grade_id, self.session.take_denials(), Ran(), self._latest_answer))
        if self._met_hidden_test:  # they quote what the student's code returned or raised
            verdict.detail = verdict.suspect_lines = ""
        if not verdict.full and not verdict.held:
            if called := sorted(self._failed_checks & global_names(self._latest_answer).anywhere):
                verdict.notice += f" This uses {inherited_from(called)}"
            self._failed_checks.add(name.name)
        share, points = verdict.earned / verdict.possible, test.points or 0.0
        verdict.earned = points if share >= 1 else round(max(0.0, share) * points, 4)
        verdict.possible = points
        score = {"data": {"text/plain": repr(float(verdict.earned))}, "metadata": {}}
        stored["execution_count"] = self._count
        stored["outputs"] = [
            printed(verdict.text(name.name) + "\n"),
            {"output_type": "execute_result", "execution_count": self._count, **score},
        ]
        stored["metadata"]["grader"]["check"] = name.name
        return verdict
