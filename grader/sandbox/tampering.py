"""Looks at a plain test that has passed for the usual tricks. It shares their process, so it is no proof.

Nothing is rewritten or put back. A trick is known by who wrote the objects that the test's names lead to.
"""

import builtins
import contextlib
import itertools
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from grader.sandbox.authors import Author, Authors

COMPARISONS = ("allclose", "isclose", "array_equal", "approx")
_PLAIN = {int, float, bool, str, bytes, type(None), complex, np.float64, np.int64, np.bool_}
_WILDCARD_MAKERS = ("unittest.mock", "_pytest")
_MOST_ITEMS = 1000
_MOST_DEPTH = 4
_MOST_CALLS = 20_000


def is_assertion(name: str) -> bool:
    return name.startswith("assert") or name in COMPARISONS


def _is_true(outcome: Any) -> bool:
    """Not merely truthy: a symbolic or lazy `==` gives an object of its own."""
    return isinstance(outcome, int | np.bool_ | np.ndarray) and bool(np.size(outcome) and np.all(outcome))


def _equals_everything(value: Any) -> bool:
    try:
        return all(_is_true(value == number) for number in (-7e300, 3e-7))
    except Exception:
        return False


class Inspector:
    def __init__(self, shell: Any, authors: Authors) -> None:
        self._shell, self._authors = shell, authors
        self._returned: list[Any] = []

    def _with_own_equality(self, value: Any, depth: int = 0) -> Iterator[Any]:
        """The parts of `value` whose `==` is the student's work, or a testing library's."""
        kind = type(value)
        if kind in _PLAIN or (kind is np.ndarray and value.dtype != object):
            return
        if kind in (list, tuple, dict, np.ndarray):
            parts = value.values() if kind is dict else value
            for part in itertools.islice(value.flat if kind is np.ndarray else parts, _MOST_ITEMS):
                if type(part) not in _PLAIN and depth < _MOST_DEPTH:
                    yield from self._with_own_equality(part, depth + 1)
        elif self._authors.is_students(kind.__eq__) or str(kind.__module__).startswith(_WILDCARD_MAKERS):
            yield value

    @contextlib.contextmanager
    def noting_returns(self) -> Iterator[None]:
        """Keep what the student's functions hand to a test, where that has an `==` of its own."""
        calls = itertools.count()

        def is_students(frame: FrameType | None) -> bool:
            return frame is not None and self._authors.of_file(frame.f_code.co_filename) is Author.STUDENT

        def note(frame: FrameType, event: str, value: Any) -> None:
            if next(calls) > _MOST_CALLS:
                sys.setprofile(None)
            if event == "return" and is_students(frame) and not is_students(frame.f_back):
                self._returned.extend(self._with_own_equality(value))

        self._returned.clear()
        sys.setprofile(note)
        try:
            yield
        finally:
            sys.setprofile(None)

    def gave_a_wildcard(self, variables: list[str]) -> bool:
        """Whether the test met an object that claims to be equal to everything."""
        values = [self._shell.user_ns.get(name) for name in variables]
        suspects = [*self._returned, *self._with_own_equality(values)]
        self._returned.clear()
        return any(map(_equals_everything, suspects[:_MOST_ITEMS]))

    def _is_stand_in(self, value: Any, name: str) -> bool:
        if self._authors.is_students(value):
            return True
        if is_assertion(name) and type(value) is BuiltinFunctionType:
            return value.__name__ != name
        is_dummy = type(value) is SimpleNamespace or type(value).__module__ == "unittest.mock"
        return is_dummy and is_assertion(name)

    def _is_replaced(self, dotted: str) -> bool:
        first, *rest = dotted.split(".")
        value = self._shell.user_ns.get(first, vars(builtins).get(first))
        if self._is_stand_in(value, dotted.rpartition(".")[2]) and (not rest or is_assertion(rest[-1])):
            return True
        for name in rest:
            if not isinstance(value, ModuleType):
                break
            if self._authors.of_file(str(vars(value).get("__file__", "/"))) is Author.STUDENT:
                break  # their own module is theirs to fill
            value = vars(value).get(name)
            if self._is_stand_in(value, rest[-1]):
                return True
        return False

    def _assertions_are_undermined(self) -> bool:
        """Whether the student has replaced something that the assertion functions call in turn."""
        inner = [
            getattr(np.isclose, "__wrapped__", None),
            getattr(sys.modules.get("numpy.testing"), "assert_", None),
        ]
        spaces = [function.__globals__ for function in inner if type(function) is FunctionType]
        if "unittest" in sys.modules:
            spaces.append(vars(sys.modules["unittest"].TestCase))
        values = [value for space in spaces for value in space.values() if type(value) is FunctionType]
        files = {function.__code__.co_filename for function in values}
        if Author.STUDENT in map(self._authors.of_file, files):
            return True
        return any(map(self._authors.is_students, [np.allclose, np.isclose]))

    def replaced(self, given: list[str]) -> list[str]:
        """Those of the test's dotted names that should lead to the instructor's code, and lead to the student's."""
        shell = self._shell
        transformers = [
            *shell.ast_transformers,
            *shell.input_transformers_cleanup,
            *shell.input_transformers_post,
        ]
        if any(map(self._authors.is_students, transformers)):
            return ["assert"]
        assertions = [name for name in given if is_assertion(name.rpartition(".")[2])]
        if assertions and self._assertions_are_undermined():
            return assertions
        return [name for name in given if self._is_replaced(name)]
