"""Plain nbgrader tests: asserts that run beside the student's code."""

import ast
import builtins
import math
import re
from collections.abc import Callable
from functools import lru_cache

from grader.assignment.released import ReleasedCell
from grader.common.points import show_points
from grader.common.results import Verdict
from grader.common.syntax import parse, used_names
from grader.sandbox.replies import Error, Ran

_CAUSES = {
    "none": "Your answer is None, or a function returned None. Is a `return` missing?",
    "nan": "Your result contains NaN (not a number).",
    "shape": "An array has the wrong shape.",
}
WILDCARD = "Your answer is an object that claims to be equal to everything."
_TYPES = {
    "NotImplementedError": "Not answered: the code still raises NotImplementedError.",
    "MemoryError": "Your code asked for more memory than the limit allows.",
    "RecursionError": "Your function keeps calling itself without reaching an end.",
}
_HINT = re.compile(r"#\s*HINT:\s*(.+)")
_NAMING = re.compile(r"name '(\w+)' is not defined|No module named '([\w.]+)'")


def message_of(error: Error, shown: str, *, quotable: bool) -> str:
    """The error's own words. Once they could hold a secret, only those that name something in `shown`."""
    named = _NAMING.fullmatch(error.message)
    name = named and (named[1] or named[2])
    return error.message if quotable or (name and re.search(rf"\b{re.escape(name)}\b", shown)) else ""


def error_name(error: Error) -> str:
    """A class of the student's own could spell out a hidden test in its name."""
    known = getattr(builtins, error.type, None)
    return error.type if isinstance(known, type) and issubclass(known, BaseException) else "an exception"


def line_of(source: str, number: int) -> str:
    lines = source.split("\n")
    return lines[number - 1].strip()[:200] if 0 < number <= len(lines) else ""


def why_it_stopped(error: Error, file: str, source: str, *, quotable: bool) -> str:
    """For a cell that is not a test."""
    words = f"This cell stopped with {error_name(error)}"
    if error.place[0] == file and line_of(source, error.place[1]):
        words += f" on line {error.place[1]}"
    message = message_of(error, source, quotable=quotable)[:300]
    return f"{words}: {message}" if message else f"{words}."


def _returns_nothing(names: frozenset[str], sources: dict[str, str]) -> bool:
    """Whether one of these is a function of the notebook's with no `return` or `yield` of a value."""
    latest = {}
    for source in sources.values():
        if any(f"def {name}(" in source for name in names):
            latest.update(
                {node.name: node for node in parse(source).body if isinstance(node, ast.FunctionDef)}
            )
    for name in names & latest.keys():
        ends = [
            node
            for node in ast.walk(latest[name])
            if isinstance(node, ast.Return | ast.Yield | ast.YieldFrom)
        ]
        if not any(end.value for end in ends):
            return True
    return False


@lru_cache(maxsize=1024)
def _values_taken(line: str) -> frozenset[str]:
    """The names in a test's line, unless it only calls something for its effect."""
    return used_names(line) if line.startswith("assert") or "=" in line else frozenset()


def _cause(error: Error, line: str, sources: dict[str, str]) -> str:
    if error.type in _TYPES:
        return _TYPES[error.type]
    if error.cause in _CAUSES:
        return _CAUSES[error.cause]
    is_about_a_result = error.type in ("AssertionError", "TypeError", "AttributeError") and not error.place[0]
    if is_about_a_result and _returns_nothing(_values_taken(line), sources):
        return _CAUSES["none"]
    return _CAUSES["shape"] if error.type == "AssertionError" and re.search(r"\bshape\b", line) else ""


def explain(test: ReleasedCell, error: Error, sources: dict[str, str], quotable: bool) -> str:
    """Lines are quoted from our own copies. The child's words appear only while it knows no hidden test."""
    name, line = error_name(error), line_of(test.source, error.line)
    visible = "" if error.line in test.hidden else line
    subject = "A hidden test" if test.hidden and not visible else "The test"
    lines = [f"{subject} failed with {name}."]
    if visible:
        lines.append(f"  test:  {visible}")
    if place := line_of(sources.get(error.place[0], ""), error.place[1]):
        lines.append(f"  at:    {place}")
    lines.append(message_of(error, f"{visible} {place}", quotable=quotable)[:600])
    lines.append(_cause(error, line, sources))
    return "\n".join(filter(None, lines))


def _hint(test: ReleasedCell, failing_line: int) -> str:
    """The last `# HINT:` comment at or above the line, in the same hidden region."""
    lines = test.source.split("\n")
    while failing_line in test.hidden:
        if found := _HINT.search(lines[failing_line - 1]):
            return found[1].strip()
        failing_line -= 1
    return ""


def mark(test: ReleasedCell, ran: Ran, sources: dict[str, str], quotable: bool) -> Verdict:
    points, value = test.points or 0.0, ran.value
    if ran.stopped:
        return Verdict(0.0, points, detail=ran.stopped, attention=f"{test.grade_id}: {ran.stopped}")
    if ran.error:
        detail = explain(test, ran.error, sources, quotable)
        return Verdict(0.0, points, detail=detail, hint=_hint(test, ran.error.line))
    if ran.complaint:
        return Verdict(0.0, points, detail="The test reported a failure.")
    if ran.program_complaint:
        attention = f"{test.grade_id} got 0 only because a program wrote to stderr. Read it in autograded/."
        return Verdict(
            0.0, points, detail="A program that the test ran reported a failure.", attention=attention
        )
    if value is None or value is True:
        return Verdict(points, points)
    if value is False or not math.isfinite(value) or value < 0:
        return Verdict(0.0, points, detail="The test did not pass.")
    if value > points * 1.001 + 1e-9:
        attention = f"{test.grade_id} ends with the value {value:g}, so it got its maximum of {points:g}."
        return Verdict(points, points, attention=attention)
    detail = f"The test gave {show_points(value)} of its points." if value < points else ""
    return Verdict(min(value, points), points, detail=detail)


def with_tricks(
    test: ReleasedCell, verdict: Verdict, ran: Ran, replaced: list[str], is_assertion: Callable[[str], bool]
) -> Verdict:
    """The verdict on a test that passed, given what its names led to."""
    if ran.wildcard:
        attention = f"{test.grade_id} got 0: the answer is an object that is equal to everything."
        return Verdict(0.0, verdict.possible, detail=WILDCARD, attention=attention)
    if assertions := list(filter(is_assertion, replaced)):
        detail = "Your code replaces a function with which the test checks your answer."
        attention = (
            f"{test.grade_id} got 0: it passed, but the student's code had replaced `{assertions[0]}`."
        )
        return Verdict(0.0, verdict.possible, detail=detail, attention=attention)
    if replaced:
        verdict.attention = (
            f"{test.grade_id} passed using the student's own `{replaced[0]}`. Check that this is fair."
        )
    return verdict
