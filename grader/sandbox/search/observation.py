"""Runs a student's function once, and notes what each of its expressions is worth."""

import ast
import contextlib
import sys
from typing import Any

import numpy as np

from grader.common.mutations import Spot
from grader.sandbox import wire
from grader.sandbox.search import trace
from grader.sandbox.search.adjustments import Sample, is_adjustable, variables_in
from grader.sandbox.search.program import Change, Endless, Program, hook_call

MAX_STEPS = 20_000  # calls and expressions in one call of the function, beyond which it is too slow to search
_NOTE = "__note__"


class Observation:
    def __init__(self, program: Program) -> None:
        self.samples: dict[Spot, Sample] = {}
        self.turns = 0  # of all its loops
        self._program = program
        self._watched = list(filter(is_adjustable, program.spots))
        self._visits = [0] * len(self._watched)
        self._steps = self._numbers = 0
        self._followed = trace.followed(program)
        self._values: list[tuple[Any, Any]] = []  # of the followed expressions, in order
        self._code = program.compiled(
            [
                Change(spot, [hook_call(_NOTE, [ast.Constant(i), spot.node], spot.node)])
                for i, spot in enumerate(self._watched)
            ]
        )

    def run(self, case: bytes) -> int | None:
        """Gives the work of one call, in units of roughly a microsecond; None if it is too much."""
        if not self._code or not self._watched:
            return None
        self._program.namespace[_NOTE] = self._note
        self._program.turns_left = MAX_STEPS
        with contextlib.suppress(Exception, SystemExit, Endless):
            result = self._program.define(self._code)(*wire.decode_trusted(case))
            sys.setprofile(None)
            wire.plain(result)  # a generator runs only now
        sys.setprofile(None)
        self.turns = MAX_STEPS - self._program.turns_left
        if self._steps > MAX_STEPS:
            return None
        return 6 + self._steps // 8 + sum(self._visits) // 4 + self._numbers // 300 + len(case) // 300

    def _step(self, *_: Any) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise Endless

    def _note(self, index: int, value: Any) -> Any:
        sys.setprofile(None)
        self._steps -= 2  # this call, and that of `setprofile`
        spot = self._watched[index]
        self._visits[index] += 1
        if isinstance(value, np.ndarray):
            self._numbers += value.size
        if self._visits[index] <= 2:  # a loop's second turn has all its variables
            self.samples[spot] = Sample(value, variables_in(sys._getframe(1)))
        if spot.node in self._followed and len(self._values) <= trace.MAX_EVENTS:
            self._values.append((spot.node, _snapshot(value)))
        sys.setprofile(self._step)
        return value

    def events(self) -> list[list[Any]]:
        """The values that the statements gave, in order; none if there were too many."""
        if len(self._values) > trace.MAX_EVENTS:
            return []
        return [trace.event(self._program, self._followed[node], node, value) for node, value in self._values]

    def reached(self) -> list[Spot]:
        """The places outside the statements that did not run, which no edit there could change."""
        spots = self._program.spots
        ran = {spot.node.lineno for spot in self.samples}
        watched = {spot.node.lineno for spot in self._watched}
        skipped = set()
        for node in (spot.node for spot in spots if isinstance(spot.node, ast.stmt)):
            lines = set(range(node.lineno, (node.end_lineno or 0) + 1))
            if lines & watched and not lines & ran and not isinstance(node, ast.Return):
                skipped |= lines
        return [spot for spot in spots if spot.node.lineno not in skipped]


def _snapshot(value: Any) -> Any:
    """A copy as data, without using up an iterator."""
    is_data = isinstance(value, np.ndarray | np.generic | int | float | list | tuple)
    return wire.plain(value) if is_data else None
