"""Where in a partly right result the wrong values lie."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.judge.diagnosis.results import ENOUGH_CASES, Part, Result
from grader.judge.mistakes import Diagnosis

CHANCE = 1e-4  # a region is named only if the wrong values would fall in it by chance less often than this
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth"]


def wrong_parts(results: list[Result]) -> Diagnosis | None:
    """Which of several returned values are wrong, if the others are right on every case."""
    if len(results) < ENOUGH_CASES or any(result.outcome.raised or not result.parts for result in results):
        return None
    paths = [part.path for result in results for part in result.wrong_parts]
    expected = results[0].expected
    if isinstance(expected, tuple):
        return _of_positions({path[0] for path in paths}, len(expected), "that you return")
    if isinstance(expected, list) and paths and all(paths):
        return _of_items(results) or _within_items(results)
    return None


def _of_positions(wrong: set[int | str], count: int, among: str) -> Diagnosis | None:
    if not 0 < len(wrong) < count <= len(_ORDINALS):
        return None
    named = " and ".join(ordinal for position, ordinal in enumerate(_ORDINALS) if position in wrong)
    verb = "was" if len(wrong) == 1 else "were"
    mistake = f"Of the {count} values {among}, only the {named} {verb} wrong on the inputs tested."
    return Diagnosis(
        mistake, "Follow that part back through your code. The fault may reach the rest on other inputs."
    )


def _within_items(results: list[Result]) -> Diagnosis | None:
    items = [item for result in results for item in result.expected]
    if not all(isinstance(item, tuple) and len(item) == len(items[0]) for item in items):
        return None
    wrong = {part.path[1] for result in results for part in result.wrong_parts}
    return _of_positions(wrong, len(items[0]), "in each item of your list")


def _of_items(results: list[Result]) -> Diagnosis | None:
    lists = [(len(result.expected), {part.path[0] for part in result.wrong_parts}) for result in results]
    if sum(count > 1 for count, _ in lists) < 3:
        return None
    hint = "How does that item differ from the others, in the task and in your code?"
    if all(wrong == {0} for _, wrong in lists):
        return Diagnosis("On the inputs tested, only the first item of your list was wrong.", hint)
    if all(wrong == {count - 1} for count, wrong in lists):
        return Diagnosis("On the inputs tested, only the last item of your list was wrong.", hint)
    hint = "What does each item need from its neighbour?"
    if all(count - 1 not in wrong for count, wrong in lists):
        return Diagnosis("On the inputs tested, the wrong items of your list came before the last.", hint)
    if all(0 not in wrong for _, wrong in lists):
        return Diagnosis("On the inputs tested, the wrong items of your list came after the first.", hint)
    return None


def _regions(part: Part) -> Iterator[tuple[str, Any]]:
    shape = part.expected.shape
    for name, value in part.result.arguments.items():
        if not isinstance(value, np.ndarray) or value.shape != shape:
            continue
        if value.dtype == bool:
            yield from ((f"where `{name}` is True", value), (f"where `{name}` is False", ~value))
            continue
        yield f"where `{name}` is exactly 0", value == 0
        yield f"where `{name}` is negative", value < 0
        yield f"where `{name}` is positive", value > 0
        yield f"where `{name}` is close to 0", np.abs(value) < 0.1
        yield f"where `{name}` is large and positive", value > 4
        yield f"where `{name}` is large and negative", value < -4
        yield f"where `{name}` is far from 0", np.abs(value) > 4
    nouns = {1: ["entry"], 2: ["row", "column"]}.get(len(shape), [])
    for noun, index, length in zip(nouns, np.indices(shape), shape, strict=False):
        yield f"in the first {noun}", index == 0
        yield f"in the last {noun}", index == length - 1
        yield f"after the first {noun}", index > 0
        yield f"before the last {noun}", index < length - 1


def wrong_entries(results: list[Result]) -> Diagnosis | None:
    """The region, by position or by an argument's value there, that holds every wrong entry."""
    parts = [part for result in results for part in result.wrong_parts]
    if not parts or not all(part.has_shape and part.expected.ndim for part in parts):
        return None
    surprise: dict[str, float] = {}
    telling = set()  # the regions outside which there is something to get wrong
    sizes: Counter[str] = Counter()
    for turn, part in enumerate(reversed(parts)):
        found = {}
        for name, region in _regions(part):
            if (not turn or name in surprise) and region[part.wrong].all():
                if part.expected[~region].any():
                    telling.add(name)
                found[name] = surprise.get(name, 0.0) - part.wrong.sum() * math.log(region.mean())
                sizes[name] += int(region.sum())
        surprise = found
        if not surprise:
            return None
    region_name = max(surprise, key=surprise.__getitem__)
    fills_region = sum(part.wrong.sum() for part in parts) >= 0.6 * sizes[region_name]
    is_unlikely = surprise[region_name] >= -math.log(CHANCE)
    if not is_unlikely or not fills_region or region_name not in telling:
        return None
    return Diagnosis(
        f"In the results examined, your values are wrong only {region_name}.",
        "Work one such value out by hand.",
    )
