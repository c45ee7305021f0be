"""Serves the judge's requests about a search. All but reading the function's code happens in a forked copy."""

import dis
import gc
import inspect
import linecache
import os
from collections.abc import Callable, Set
from types import CodeType
from typing import Any

from grader.sandbox import wire
from grader.sandbox.forked import CopyDied, ForkedCopy
from grader.sandbox.outcomes import CELL_FILE
from grader.sandbox.search.program import code_of, global_names
from grader.sandbox.search.runner import EditRunner

CPU_SECONDS = 0.8  # only for an edit whose one operation never ends: the search's own bound is a count

_copies: list[ForkedCopy] = []


def unused_parameters(code: CodeType) -> list[int]:
    """The positions of the parameters that the code never reads."""
    read = set(code.co_cellvars)
    for instruction in dis.get_instructions(code):
        if "LOAD_FAST" in instruction.opname:
            names = instruction.argval
            read.update(names if isinstance(names, tuple) else [names])
    if not {"locals", "eval", "vars"}.isdisjoint(code.co_names):
        return []
    return [i for i, name in enumerate(code.co_varnames[: code.co_argcount]) if name not in read]


def _codes_in(value: Any) -> list[CodeType]:
    """The code of one of the notebook's functions, or of the methods of one of its classes."""
    parts = vars(value).values() if inspect.isclass(value) else [value]
    return [code for code in map(code_of, parts) if code and code.co_filename.startswith(CELL_FILE)]


def _names_reached(code: CodeType, namespace: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The names that a call of `code` can reach: those in its own cell, and those in other cells."""
    near: set[str] = set()
    far: set[str] = set()
    waiting = [code]
    while waiting:
        each = waiting.pop()
        names = set(global_names(each))
        for name in names - near - far:
            waiting += _codes_in(namespace.get(name))
        (near if each.co_filename == code.co_filename else far).update(names)
    return sorted(near), sorted(far)


def outline(namespace: dict[str, Any], name: str) -> list[Any]:
    """The names that a function reaches near and far, its unused parameters, and whether it can be searched."""
    function = namespace.get(name)
    code = code_of(function)
    if not code:
        return [[], [], [], False]
    has_text = code.co_filename.startswith(CELL_FILE) and bool(linecache.getlines(code.co_filename))
    unused = unused_parameters(code) if inspect.isfunction(function) else []
    return [*_names_reached(code, namespace), unused, has_text and hasattr(os, "fork")]


def start(namespace: dict[str, Any], name: str, graded: Set[str]) -> bool:
    def prepare() -> Callable[[bytes], bytes]:
        gc.disable()  # a collection would touch, and so copy, every page
        return EditRunner(namespace, name, graded).answer

    stop()
    try:
        _copies.append(ForkedCopy(prepare, cpu_seconds=CPU_SECONDS))
    except OSError:
        return False
    return True


def ask(request: list[Any]) -> bytes | None:
    """The encoded reply of one of `EditRunner`'s methods; None once the copy has ended."""
    try:
        reply = _copies[0].ask(wire.encode(request)) if _copies else None
    except CopyDied:
        reply = None
    except KeyboardInterrupt:
        stop()
        raise
    return reply if reply and len(reply) < wire.MAX_BYTES // 2 else None


def stop() -> None:
    while _copies:
        _copies.pop().close()
