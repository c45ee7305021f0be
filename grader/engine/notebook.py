"""Grades one notebook: plain data in, plain data out. Every way of grading comes through `grade_notebook`."""

import marshal
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from grader.assignment.hidden import CheckName
from grader.common.notebooks import new_notebook
from grader.common.syntax import definitions
from grader.engine import shown
from grader.engine.job import Executed as Executed
from grader.engine.job import Job as Job
from grader.engine.run import Run as Run
from grader.engine.stored import original_of
from grader.engine.stored import stored_cell as stored_cell
from grader.judge.check import Check
from grader.sandbox.launcher import Sandbox
from grader.sandbox.session import Session


@lru_cache(maxsize=128)
def _compiled(name: str, source: bytes) -> bytes:
    try:
        with warnings.catch_warnings(action="ignore"):
            return marshal.dumps(compile(source, name, "exec", dont_inherit=True, optimize=0))
    except (SyntaxError, ValueError):
        return b""


def open_session(job: Job, sandbox: Sandbox) -> Session:
    names = [name for name in job.shipped if name.endswith(".py") and name in job.files]
    modules = {name: _compiled(name, job.files[name]) for name in names}
    return Session(sandbox, job.files, modules, job.student, job.limits, job.place)


def _as_students_have_it(job: Job, marked: Run) -> Job:
    """The job without its hidden lines, and without the statements that were stopped."""
    originals = [replace(cell, source=cell.visible, hidden=frozenset()) for cell in job.released.cells]
    cells = []
    for position, cell in enumerate(job.cells):
        if cell.released_index is not None and job.released.cells[cell.released_index].locked:
            cell = replace(cell, source=originals[cell.released_index].source)
        if position in marked.stopped:
            cell = replace(cell, source=definitions(cell.source))
        cells.append(cell)
    files = job.files if job.public_files is None else job.public_files
    released = replace(job.released, cells=originals)
    return replace(job, released=released, cells=cells, files=files, public_files=None)


def _key(job: Job, position: int) -> tuple[str, ...]:
    original = original_of(job.released, job.cells[position])
    return (job.released.assignment, job.released.name, original.id) if original else ()


def _run_visible_lines(
    job: Job, sandbox: Sandbox, marked: Run, wanted: list[int], last: int
) -> dict[str, bytes]:
    """Run the cells up to `last`, and clear what the `wanted` ones show. Returns the files that they wrote."""
    visible = _as_students_have_it(job, marked)
    with open_session(visible, sandbox) as session:
        clean = Run(visible, session, find_check=None, drawn=set(wanted))
        for position, cell in enumerate(visible.cells[: last + 1]):
            clean.cell(position, cell)
        for position in clean.traces.keys() & wanted:
            trace = clean.traces[position]
            shown.clear(marked.traces[position], trace)
            if trace.original:
                shown.remember_clean(_key(job, position), trace.ran)
        return session.new_files() if job.has_sequel else {}


def grade_notebook(job: Job, sandbox: Sandbox, find_check: Callable[[CheckName], Check]) -> Executed:
    """A fault of the machine raises `OSError` or `GraderError`, so that no mark comes of it."""
    drawn = {position for position in range(len(job.cells)) if shown.is_recurring(_key(job, position))}
    with open_session(job, sandbox) as session:
        run = Run(job, session, find_check, drawn)
        cells = [run.cell(position, cell) for position, cell in enumerate(job.cells)]
        new_files = session.new_files()
    wanted = []
    for position, trace in run.traces.items():
        if not trace.has_something_to_show(with_set_up_text=job.released.has_plain_tests):
            continue
        is_complete = position in drawn or not trace.has_display
        if is_complete and shown.is_known_clean(_key(job, position), trace.ran):
            shown.clear(trace, trace)
        else:
            wanted.append(position)
    public_files: dict[str, bytes] | None = None if run.is_public else {}
    if new_files and job.has_sequel and not run.is_public:
        public_files = _run_visible_lines(job, sandbox, run, wanted, last=len(job.cells) - 1)
    elif wanted:
        public_files = _run_visible_lines(job, sandbox, run, wanted, last=max(wanted))
    return Executed(new_notebook(cells, job.released.metadata), run.result, new_files, public_files)
