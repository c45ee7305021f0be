"""Keeps plain tests honest against the usual tricks. They share the student's process, so it is no proof."""

import builtins
import math
import sys
import unittest
from collections.abc import Iterable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from grader.sandbox.calls import VET

_ASSERTING = ("numpy.testing", "numpy.testing._private.utils", "pandas.testing", "nose.tools", "pytest")
_PLAIN = {int, float, bool, str, bytes, type(None), complex, np.float64, np.int64, np.bool_}
_MISSING = object()


class EqualToEverything(AssertionError):
    pass


def _claims_equality(value: Any, depth: int = 0) -> bool:
    kind = type(value)
    if kind in _PLAIN or kind is np.ndarray and value.dtype != object:
        return False
    if kind in (list, tuple, dict, np.ndarray):
        items = list(value.values()) if kind is dict else value.ravel() if kind is np.ndarray else value
        return (
            depth < 4
            and not _PLAIN.issuperset(map(type, items[:1000]))
            and any(_claims_equality(item, depth + 1) for item in items[:1000])
        )
    try:
        return isinstance(kind.__eq__, FunctionType) and all((value == x) is True for x in (-7e300, 3e-7))
    except Exception:
        return False


class Guard:
    """Remembers what the instructor's cells left in place, and puts it back before each of them runs."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._names: dict[str, Any] = {}
        self._before: dict[str, Any] = {}
        self._modules: dict[str, ModuleType] = {}
        self._checking: dict[tuple[Any, str], Any] = {}  # no honest test changes these while it runs
        self._others: dict[tuple[Any, str], Any] = {}
        self.last_result: Any = _MISSING
        for owner in (builtins, math, np, np.linalg):
            self._others.update(_callables(owner))
        for name in ("allclose", "isclose", "array_equal", "testing"):
            self._checking[np, name] = getattr(np, name)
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

    def vet(self, value: Any, from_answer: bool = False) -> Any:
        """Test cells are compiled to pass what they compare, and what the answers return, through here."""
        if from_answer:
            self.last_result = value
        if _claims_equality(value):
            raise EqualToEverything("the answer gave an object that claims to be equal to everything")
        return value

    def before_trusted(self, uses: list[str], answers: list[str]) -> None:
        for remembered in (self._others, self._checking):
            for owner, name in _changed(remembered):
                setattr(owner, name, remembered[owner, name])
        sys.modules.update(self._modules)
        for name in set(uses) - set(answers):
            if name in self._names:
                self._namespace[name] = self._names[name]
            elif (
                hasattr(builtins, name) and getattr(self._namespace.get(name), "__module__", "") == "__main__"
            ):
                del self._namespace[name]
        vars(builtins)[VET] = self.vet
        self.last_result = _MISSING
        self._before = dict(self._namespace)

    def after_trusted(self, *, is_test: bool) -> bool:
        """Accept what the instructor's cell changed. True if a test's own asserts were replaced under it."""
        for name, value in self._namespace.items():
            if self._before.get(name, _MISSING) is not value:
                if callable(value) or isinstance(value, ModuleType):
                    self._names[name] = value
                else:
                    self._names.pop(name, None)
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
