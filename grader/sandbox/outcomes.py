"""Calls a function on encoded cases, and says as data what each call did."""

import linecache
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.sandbox import wire

CELL_FILE, TEST_FILE = "<cell ", "<test "  # how the file names of notebook cells begin
GIVEN_FILE = ", given>"  # and how those of the instructor's set-up cells end


def _contents(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return [_contents(item) for item in value]
    return value if isinstance(value, int | str) else id(value)


def describe_error(error: BaseException) -> list[str]:
    """The exception's type, its message, and the notebook line that raised it."""
    line = ""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(CELL_FILE):
            line = linecache.getline(frame.f_code.co_filename, number or 0)
    return [type(error).__name__, str(error)[:300], line.strip()[:200]]


def call_each(function: Callable[..., Any], cases: list[bytes]) -> list[list[Any]]:
    """For each case: the result, the exception or None, and the positions of the arguments that changed."""
    outcomes: list[list[Any]] = []
    for case in cases:
        try:
            outcomes.append(_call(function, case, retry=True))
        except (MemoryError, RecursionError) as error:  # too slow to meet again on every other case
            return outcomes + [[None, describe_error(error), []]] * (len(cases) - len(outcomes))
    return outcomes


def _call(function: Callable[..., Any], case: bytes, *, retry: bool) -> list[Any]:
    arguments = wire.decode_trusted(case)
    before = _contents(arguments)
    result = raised = None
    try:
        result = wire.plain(function(*arguments))
    except (MemoryError, RecursionError):
        raise
    except (Exception, SystemExit) as error:
        if retry and isinstance(error, FloatingPointError | Warning):
            # The notebook may have made errors of warnings, as `np.seterr(all="raise")` does.
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                return _call(function, case, retry=False)
        raised = describe_error(error)
    after = _contents(arguments)
    return [result, raised, [i for i, old in enumerate(before) if old != after[i]]]
