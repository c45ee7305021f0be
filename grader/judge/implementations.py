"""Calls the instructor's functions on arguments that a student chose, in a copy of the judge with limits."""

import contextlib
import gc
import os
import signal
import threading
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import psutil

from grader.judge.compare import leaves
from grader.judge.faults import CheckFault, fault_text, is_unknown_name
from grader.sandbox import wire
from grader.sandbox.forked import CopyDied, ForkedCopy
from grader.sandbox.relay import GENERATOR, arrays_in

CPU_SECONDS = 5
MEMORY_BYTES = 512 * 2**20


class Implementations:
    """One check's functions. Their copy can serve the next student too, which spares the judge a fork."""

    def __init__(self, check: str, functions: list[Callable[..., Any]]) -> None:
        self._check, self.functions = check, functions
        self._calls: list[int] = []
        self._copy: ForkedCopy | None = None  # a blank answer makes no call
        self._is_new_student = True

    def next_student(self) -> None:
        if self._copy and self._copy.has_ended():  # as when it was killed while idle
            self.close()
            self._copy = None
        self._is_new_student = True

    def call(self, calls: list[Any]) -> list[bytes] | None:
        """Each call's outcome, encoded for the student's process; None once a limit has been passed."""
        self._copy = self._copy or ForkedCopy(self._prepare, cpu_seconds=CPU_SECONDS)
        request, self._is_new_student = wire.encode([self._is_new_student, calls]), False
        try:
            reply = self._copy.ask(request)
        except CopyDied:
            return None
        if len(reply) > wire.MAX_BYTES:
            return None
        outcomes = wire.decode_trusted(reply)
        if isinstance(outcomes, str):
            raise CheckFault(outcomes)
        return outcomes

    def close(self) -> None:
        if self._copy:
            self._copy.close()

    def _prepare(self) -> Callable[[bytes], bytes]:
        import resource

        gc.freeze()  # or a collection would touch, and so copy, every page
        limit = psutil.Process().memory_info().vms + MEMORY_BYTES
        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        warnings.simplefilter("ignore")
        return self._answer

    def _answer(self, request: bytes) -> bytes:
        is_new_student, calls = wire.decode_trusted(request)
        if is_new_student:
            self._calls = [0] * len(self.functions)
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            return wire.encode([self._outcome(*call) for call in calls])
        except CheckFault as fault:
            return wire.encode(str(fault))

    def _outcome(self, index: int, encoded: bytes) -> bytes:
        arguments, keywords = wire.decode(encoded)
        arguments = list(map(_live, arguments))
        keywords = {name: _live(value) for name, value in keywords.items()}
        arrays = arrays_in([arguments, keywords])
        before = [array.tobytes() for array in arrays]
        self._calls[index] += 1
        np.random.seed(self._calls[index])  # for a planted bug that draws from the global generator
        result = raised = None
        try:
            _require_data([arguments, keywords])
            result = _sendable(self.functions[index](*arguments, **keywords))
        except MemoryError:
            raise
        except Exception as error:
            if is_unknown_name(error):
                raise CheckFault(fault_text(self._check, self.functions[index], error)) from error
            builtin = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            raised = [builtin.__name__, str(error)]
        changed = [[i, array] for i, array in enumerate(arrays) if array.tobytes() != before[i]]
        return wire.encode([result, raised, changed])


_idle: dict[tuple[int, int], Implementations] = {}  # the latest of each judge, by its process and thread


@contextlib.contextmanager
def for_one_student(
    check: str, functions: list[Callable[..., Any]], *, may_keep_state: bool
) -> Iterator[Implementations]:
    """A copy is used again only if its functions keep no state, and its last student was served to the end."""
    judge = os.getpid(), threading.get_ident()
    implementations = _idle.pop(judge, None)
    if implementations and implementations.functions != functions:
        implementations.close()
        implementations = None
    implementations = implementations or Implementations(check, functions)
    implementations.next_student()
    with contextlib.ExitStack() as stack:
        stack.callback(implementations.close)
        yield implementations
        if not may_keep_state:
            stack.pop_all()
            _idle[judge] = implementations


def _live(argument: Any) -> Any:
    if isinstance(argument, dict) and GENERATOR in argument:
        return np.random.default_rng(argument[GENERATOR])
    return argument


def _require_data(arguments: Any) -> None:
    for leaf in leaves(arguments):
        if isinstance(leaf, wire.Opaque):
            raise TypeError(f"pass only numbers, text, arrays, lists and generators, not a {leaf.type_name}")


def _sendable(result: Any) -> Any:
    """As data, with its tuples still tuples."""
    if type(result) in (list, tuple):
        return type(result)(map(_sendable, result))
    return wire.plain(result)
