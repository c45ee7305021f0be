"""The student's end of a check: call a function or read a variable, and report what came out."""

import io
import sys
import traceback
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.sandbox import wire

CELL_FILE, TEST_FILE = "<cell ", "<test "  # how the file names of notebook cells begin
GIVEN_FILE = ", given>"  # and how those of the instructor's set-up cells end
VET = "__vet__"  # the name by which a compiled test calls `Guard.vet`


def _contents(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return [_contents(item) for item in value]
    return value if isinstance(value, int | str) else id(value)


def _describe(error: BaseException) -> list[str]:
    """The exception's type, its message, and the notebook line that raised it."""
    frames = traceback.StackSummary.extract(traceback.walk_tb(error.__traceback__), lookup_lines=False)
    line = next((frame.line for frame in reversed(frames) if frame.filename.startswith(CELL_FILE)), "")
    return [type(error).__name__, str(error)[:300], (line or "")[:200]]


def call_each(function: Callable[..., Any], cases: list[bytes]) -> list[list[Any]]:
    """For each case: the result, the exception or None, and the positions of the arguments that changed."""
    outcomes: list[list[Any]] = []
    for case in cases:
        arguments = wire.decode_trusted(case)
        before = _contents(arguments)
        result = raised = None
        try:
            result = wire.plain(function(*arguments))
        except (MemoryError, RecursionError) as error:  # too slow to meet again on every other case
            return outcomes + [[None, _describe(error), []]] * (len(cases) - len(outcomes))
        except (Exception, SystemExit) as error:
            raised = _describe(error)
        after = _contents(arguments)
        outcomes.append([result, raised, [i for i, old in enumerate(before) if old != after[i]]])
    return outcomes


def _read(value: Any) -> Any:
    try:
        return wire.plain(value)
    except Exception:
        return wire.Opaque(type(value).__name__)


def answer(namespace: dict[str, Any], request: dict[str, Any]) -> Any:
    """Serve `{"read": names}` or `{"call": name, "cases": [...]}`; None if there is no such function."""
    if "read" in request:
        return [_read(namespace.get(name)) for name in request["read"]]
    function = namespace.get(request["call"])
    if not callable(function):
        return None
    streams = sys.stdout, sys.stderr
    sys.stdout = sys.stderr = _Discard()  # a debugging print must cost neither marks nor memory
    try:
        return call_each(function, request["cases"])
    finally:
        sys.stdout, sys.stderr = streams


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)
