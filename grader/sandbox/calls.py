"""The student's end of a check: serves each of the judge's requests."""

import io
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from typing import Any

from grader.sandbox import relay, wire
from grader.sandbox.outcomes import CELL_FILE as CELL_FILE
from grader.sandbox.outcomes import GIVEN_FILE as GIVEN_FILE
from grader.sandbox.outcomes import TEST_FILE as TEST_FILE
from grader.sandbox.outcomes import call_each
from grader.sandbox.property_trial import try_all
from grader.sandbox.search import requests as search

_graded: set[str] = set()  # the functions that the judge has called


def answer(namespace: dict[str, Any], request: dict[str, Any]) -> Any:
    """The reply to one request; None if the request names a function that the notebook does not define."""
    with redirect_stdout(_DISCARD), redirect_stderr(_DISCARD):  # a debugging print must cost nothing
        match request:
            case {"read": names}:
                return [_read(namespace.get(name)) for name in names]
            case {"call": name, "cases": cases} if callable(namespace.get(name)):
                _graded.add(name)
                return call_each(namespace[name], cases)
            case {"property": name, "count": count} if callable(namespace.get(name)):
                return relay.start(partial(try_all, namespace[name], request), count)
            case {"resume": outcomes}:
                return relay.resume(outcomes)
            case {"outline": name}:
                return search.outline(namespace, name)
            case {"search": str(name)}:
                return search.start(namespace, name, _graded)
            case {"edits": runner_request}:
                return search.ask(runner_request)
            case {"search": None}:
                search.stop()
    return None


def _read(value: Any) -> Any:
    try:
        return wire.plain(value)
    except Exception:
        return wire.Opaque(type(value).__name__)


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


_DISCARD: Any = _Discard()
