"""Tries edits to a student's function, in a forked copy of their process. It never learns what is expected."""

import contextlib
import signal
import sys
import zlib
from collections.abc import Callable, Iterator, Set
from types import CodeType
from typing import Any

import numpy as np

from grader.sandbox import wire
from grader.sandbox.outcomes import call_each
from grader.sandbox.search.adjustments import Adjust, variables_in
from grader.sandbox.search.arguments import maker_of
from grader.sandbox.search.flow import flow
from grader.sandbox.search.isolation import isolate
from grader.sandbox.search.observation import Observation
from grader.sandbox.search.program import Change, Endless, Program, Rewrite, compiled, hook_call
from grader.sandbox.search.rounds import ADJUST, Edit, edits_of
from grader.sandbox.search.switches import can_switch, switched

WRITING = 25  # the work of writing one rewrite into the program
PATIENCE = 0.02  # CPU-seconds; a screening call that outlasts one such period is taken to be endless


class EditRunner:
    """Work is counted in units of roughly a microsecond, from counts alone, so that a search is reproducible."""

    def __init__(self, namespace: dict[str, Any], name: str, graded: Set[str]) -> None:
        isolate()
        self._program = Program(namespace, name, graded)
        self._namespace = namespace
        self._edits = [Edit([])]
        self._codes: dict[str, CodeType | None] = {}  # by the switch of an edit
        self._switch = _switch(self._edits[0].changes)  # the one that is on
        self._defined: int | None = None  # the edit whose function is in the namespace, and keeps its state
        self._call_work = self._turns = 0
        self._observed = b""  # the case on which the loops' turns were counted
        self._is_screening = self._is_overdue = False
        signal.signal(signal.SIGVTALRM, self._stop_if_overdue)
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE, PATIENCE)

    def _stop_if_overdue(self, *_: Any) -> None:
        if self._is_screening and self._is_overdue:
            self._is_screening = False
            raise Endless
        self._is_overdue = True

    def answer(self, request: bytes) -> bytes:
        method, *arguments = wire.decode_trusted(request)
        return wire.encode(getattr(self, method)(*arguments))

    def observe(self, case: bytes) -> int | None:
        """Note what each expression is worth on a failing case. Gives the work of one call; None if too much."""
        self._seen, self._observed, self._defined = Observation(self._program), case, None
        work = self._seen.run(case)
        self._call_work, self._turns = work or 0, 30 + 4 * self._seen.turns
        self._spots = self._seen.reached()
        return work

    def flow(self) -> list[list[Any]]:
        return flow(self._program)

    def events(self) -> list[list[Any]]:
        return self._seen.events()

    def propose(self, round_: int, work: int, calls: int) -> list[Any]:
        """Make a round's edits, as many as `work` pays for at `calls` each. Gives their numbers, and the work."""
        first, spent = len(self._edits), 0
        rewrites = {}
        for edit in edits_of(round_, self._program, self._spots, self._seen.samples):
            is_new = edit.changes is not self._edits[-1].changes
            spent += calls * self._call_work + (WRITING if is_new else 0)
            if spent > work:
                break
            self._edits.append(edit)
            if is_new and can_switch(edit.changes):
                rewrites[_switch(edit.changes)] = edit.changes
        if code := rewrites and compiled(switched(self._program.tree, rewrites)):
            self._namespace.update(dict.fromkeys(rewrites, False))
            self._codes.update(dict.fromkeys(rewrites, code))
        return [first, len(self._edits), spent]

    def _turned_on(self, number: int) -> CodeType | None:
        """The program that makes this edit. One that has no place behind a switch is compiled alone."""
        changes, adjust = self._edits[number]
        self._namespace[self._switch] = False
        self._switch = _switch(changes)
        self._namespace[self._switch] = True
        if adjust:
            self._namespace[ADJUST] = _hook(adjust)
        if self._switch not in self._codes:
            self._codes[self._switch] = self._program.compiled(changes)
        return self._codes[self._switch]

    def call(self, number: int, cases: list[bytes], afresh: bool) -> list[list[Any]]:
        """The outcomes under one edit. With `afresh`, no call finds anything that an earlier one left."""
        if afresh and len(cases) > 1:
            return [self.call(number, [case], afresh)[0] for case in cases]
        code = self._turned_on(number)
        self._program.turns_left = len(cases) * (10_000 + 50 * self._turns)
        with contextlib.suppress(Exception, Endless):
            if code and (afresh or self._defined != number):
                self._program.define(code)
            self._defined = None if afresh else number
            if code:
                return call_each(self._namespace[self._program.name], cases)
        return [[None, ["Stopped", "", ""], []]] * len(cases)

    def _result(self, number: int, case: bytes, read: Callable[[Any], Any]) -> Any:
        """What `read` makes of the result under one edit; None if there is none."""
        code = self._turned_on(number)
        self._program.turns_left = self._turns if case == self._observed else 50 * self._turns
        self._defined = None
        try:
            self._is_overdue, self._is_screening = False, True
            result = code and read(self._program.define(code)(*maker_of(case)()))
        except (Exception, SystemExit, Endless):
            result = None
        self._is_screening = False
        return result

    def entries(self, numbers: list[int], case: bytes, path: list[Any]) -> np.ndarray:
        """Under each edit, the number that `path` leads to in the result; NaN if there is none."""

        def entry(result: Any) -> float | None:
            for key in path:
                result = (wire.plain(result) if isinstance(result, Iterator | Set) else result)[key]
            return None if getattr(result, "ndim", 0) else float(result)

        return np.array([self._result(number, case, entry) for number in numbers], dtype=float)

    def checksums(self, numbers: list[int], cases: list[bytes]) -> list[int]:
        """Under each edit, a checksum of the results; -1 if a call fails or gives NaN."""
        found = []
        for number in numbers:
            parts = [self._result(number, case, _checksum) for case in cases]
            found.append(-1 if None in parts else zlib.crc32(wire.encode(parts)))
        return found

    def lines(self, numbers: list[int]) -> list[list[list[Any]]]:
        """For each edit, the number and the text of the lines that it changes."""
        found = []
        for number in numbers:
            changes = self._edits[number].changes
            lines = sorted({change.spot.node.lineno for change in changes if not change.only_watches})
            found.append([list(self._program.lines[line - 1]) for line in lines])
        return found

    def keep(self, number: int) -> None:
        """Build later edits on this one."""
        edit = self._edits[number]
        if edit.adjust:
            name = f"__kept_{number}__"
            self._namespace[name] = _hook(edit.adjust)
            edit = Edit([Change(spot, [hook_call(name, [spot.node], spot.node)]) for spot, _ in edit.changes])
        self._program.keep(edit.changes)
        self._codes.clear()


def _switch(changes: Rewrite) -> str:
    return f"__on_{id(changes)}__"


def _hook(adjust: Adjust) -> Callable[[Any], Any]:
    return lambda value: adjust(value, variables_in(sys._getframe(1)))


def _checksum(result: Any) -> int | None:
    """This raises if the result is too large to encode, which rules out the edit."""
    plain = wire.plain(result)
    return None if _is_void(plain) else zlib.crc32(wire.encode(plain))


def _is_void(result: Any) -> bool:
    if isinstance(result, list):
        return any(map(_is_void, result[:8]))
    return result is None or (isinstance(result, np.ndarray | float) and bool(np.isnan(result).any()))
