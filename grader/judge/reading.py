"""Reads quiz answers as people type them."""

import math
import re
import unicodedata
from typing import Any

import numpy as np

from grader.judge.compare import describe


class Unreadable(Exception):
    """The answer is not of the kind asked for. The message says nothing of the key, so it is always shown."""


def _tidy(text: str) -> str:
    if len(text) > 200:
        raise Unreadable("Your answer is longer than 200 characters.")
    return unicodedata.normalize("NFKC", text).translate({0x2212: "-", 0x2044: "/"}).strip()


def read_options(value: Any, options: str) -> set[str]:
    """`"B"`, `" b "`, `"(b)"`, `"a, c"`, `"a and c"`, `"AC"` or `["c", "a"]`, as a set of capitals."""
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise Unreadable(f'Your answer is {describe(value)}. Give option letters in quotes, such as "A".')
    text = _tidy(" ".join(parts))
    letters = set(re.sub(r"\bAND\b|\bOPTIONS?\b|[\s,;.+&/()\[\]{}'\"]", "", text.upper()))
    if not letters <= set(options):
        raise Unreadable(f"{text!r} is not among the options {', '.join(options)}.")
    return letters


_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"


def read_number(value: Any, *, whole: bool = False) -> float:
    """`1/3`, `0.333`, `"0,333"`, `"1/3"` or `"25%"`. In a `whole` number, `"1,000"` is a thousand."""
    if isinstance(value, np.ndarray):
        value = value.ravel()[:3].tolist()
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, list) and len(value) == 2 and all(type(part) is int for part in value):
        raise Unreadable("Python reads a comma as a pair of numbers. Use a decimal point, or add quotes.")
    if isinstance(value, str):
        value = _parse(_tidy(value).lower(), whole)
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise Unreadable("Your answer is not a finite number.")
    return float(value)


def _parse(typed: str, whole: bool) -> float:
    text = re.sub(r"(?<=\d)[ _'](?=\d{3}\b)", "", typed)
    if whole and re.fullmatch(r"[-+]?[1-9]\d{0,2}([,.]\d{3})+", text):
        text = re.sub("[,.]", "", text)
    elif re.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+\.\d*", text):
        text = text.replace(",", "")
    match = re.fullmatch(rf"({_NUMBER})\s*(?:/\s*({_NUMBER})|(%))?", text.replace(",", "."))
    if not match or match[2] and not float(match[2]):
        raise Unreadable(f"{typed!r} could not be read as a number. Write it like 0.25 or 1/4.")
    return float(match[1]) / float(match[2] or (100 if match[3] else 1))
