"""The API for writing checks: see docs/checks.md. The judge alone holds the answers and decides the score."""

from grader.judge.cases import Cases, Draw, cases, examples
from grader.judge.compare import Wrong, close, conform, expect, require
from grader.judge.exercise import Exercise, exercise
from grader.judge.quiz import choice, choices, number, question
from grader.judge.student import Function, Student
from grader.results import Verdict
from grader.sandbox.wire import Code, Rng

__all__ = [
    "Cases",
    "Code",
    "Draw",
    "Exercise",
    "Function",
    "Rng",
    "Student",
    "Verdict",
    "Wrong",
    "cases",
    "choice",
    "choices",
    "close",
    "conform",
    "exercise",
    "examples",
    "expect",
    "number",
    "question",
    "require",
]
