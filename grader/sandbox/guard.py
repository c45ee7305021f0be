"""Keeps plain tests honest against the usual tricks. They share the student's process, so it is no proof."""

import builtins
import inspect
import itertools
import math
import sys
import unittest
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.calls import VET

GIVEN = "__given__"  # where a compiled test finds what the student has since given another meaning
_ASSERTING = ("numpy.testing", "numpy.testing._private.utils", "pandas.testing", "nose.tools", "pytest")
_PLAIN = {int, float, bool, str, bytes, type(None), complex, np.float64, np.int64, np.bool_}
_MISSING = object()
_BUILTINS = dict(vars(builtins))


class EqualToEverything(AssertionError):
    pass


def _is_true(outcome: Any) -> bool:
    """Not merely truthy: a symbolic or lazy `==` gives an object of its own."""
    return isinstance(outcome, int | np.bool_ | np.ndarray) and bool(np.size(outcome) and np.all(outcome))


def _claims_equality(value: Any, depth: int = 0) -> bool:
    kind = type(value)
    if kind in _PLAIN or kind is np.ndarray and value.dtype != object:
        return False
    if kind in (list, tuple, dict, np.ndarray):
        parts = value.values() if kind is dict else value.flat if kind is np.ndarray else value
        items = list(itertools.islice(parts, 1000))
        return (
            depth < 4
            and not _PLAIN.issuperset(map(type, items))
            and any(_claims_equality(item, depth + 1) for item in items)
        )
    try:
        return isinstance(kind.__eq__, FunctionType) and all(_is_true(value == x) for x in (-7e300, 3e-7))
    except Exception:
        return False


class Guard:
    """Remembers what the instructor's cells left in place, so that the tests find it as it was."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._names: dict[
            str, Any
        ] = {}  # the functions, classes and modules that the instructor's cells bound
        self._variables: set[str] = set()  # and the rest, which a student may be meant to change
        self._before: dict[str, Any] = {}
        self._modules: dict[str, ModuleType] = {}
        self._checking: dict[tuple[Any, str], Any] = {}  # no honest test changes these while it runs
        self._others: dict[tuple[Any, str], Any] = {}
        self.last_result: Any = _MISSING
        for owner in (builtins, math, np, np.linalg):
            self._others.update(_callables(owner))
        shell = namespace["get_ipython"]()
        self._others[shell, "showtraceback"] = shell.showtraceback
        for name in ("allclose", "isclose", "array_equal", "testing"):
            self._checking[np, name] = getattr(np, name)
        inner = sys.modules["numpy._core.numeric"]  # where NumPy's own asserts find these
        for key in [(inner, "isclose"), (sys.modules["numpy._core"], "all")]:
            self._checking[key] = getattr(*key)
        self._checking.update(_callables(unittest.TestCase))
        self.watch(["numpy", *_ASSERTING])

    def watch(self, modules: Iterable[str]) -> None:
        for name in modules:
            if name in sys.modules and name not in self._modules:
                module = self._modules[name] = sys.modules[name]
                if name in _ASSERTING:
                    self._checking.update(_callables(module))
                elif module is not np:
                    self._others.update(_callables(module))

    def vet(self, value: Any, from_answer: bool = False, is_new: bool = True) -> Any:
        """Test cells are compiled to pass what they compare, and what the answers return, through here."""
        if from_answer:
            self.last_result = value
        if is_new and _claims_equality(value):
            raise EqualToEverything("the answer gave an object that claims to be equal to everything")
        return value

    def before_trusted(self, uses: list[str], answers: list[str]) -> None:
        for remembered in (self._others, self._checking):
            for owner, name in _changed(remembered):
                setattr(owner, name, remembered[owner, name])
        sys.modules.update(self._modules)
        given = {}
        for name in set(uses) - set(answers) - self._variables:
            theirs = self._namespace.get(name, _MISSING)
            if name in self._names:
                given[name] = self._names[name]
            elif name in _BUILTINS and getattr(theirs, "__module__", "") == "__main__":
                given[name] = _BUILTINS[name]
        vars(builtins)[GIVEN] = {k: v for k, v in given.items() if self._namespace.get(k, _MISSING) is not v}
        vars(builtins)[VET] = self.vet
        self.last_result = _MISSING
        self._before = dict(self._namespace)

    def after_trusted(self, *, is_test: bool) -> bool:
        """Accept what the instructor's cell changed. True if a test's own asserts were replaced under it."""
        for name in self._before.keys() - self._namespace.keys():
            self._names.pop(name, None)
        for name, value in list(self._namespace.items()):
            if self._before.get(name, _MISSING) is not value:
                if inspect.isroutine(value) or isinstance(value, type | ModuleType | np.ufunc):
                    self._names[name] = value
                    self._variables.discard(name)
                else:
                    self._variables.add(name)
        self._before = {}
        if not is_test:
            for remembered in (self._others, self._checking):
                remembered.update({key: getattr(*key, None) for key in _changed(remembered)})
        self.watch(_ASSERTING)
        return is_test and bool(_changed(self._checking))

    def cause(self, error: BaseException) -> str:
        """Why a test failed, in one of a few fixed words, which can carry nothing of a hidden test."""
        result = self.last_result
        if isinstance(error, EqualToEverything):
            return "equal"
        if result is None:
            return "none"
        if (
            isinstance(result, float | np.ndarray)
            and np.asarray(result).dtype.kind == "f"
            and np.isnan(result).any()
        ):
            return "nan"
        shapes = isinstance(error, AssertionError | ValueError) and "shapes" in str(error)
        return "shape" if shapes else ""


def _callables(owner: Any) -> dict[tuple[Any, str], Any]:
    found: dict[tuple[Any, str], Any] = {}
    for name, value in list(vars(owner).items()):
        if callable(value) and not name.startswith("__") and value is getattr(owner, name):
            found[owner, name] = value
            if isinstance(value, FunctionType) and name.startswith(("assert", "check", "test")):
                found[value, "__code__"] = value.__code__
    return found


def _changed(remembered: dict[tuple[Any, str], Any]) -> list[tuple[Any, str]]:
    return [key for key, value in remembered.items() if getattr(key[0], key[1], None) is not value]
