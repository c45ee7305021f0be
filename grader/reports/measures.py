"""The class report's statistics. Work with no mark is left out of each, and never counts as 0."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import correlation, fmean, median
from typing import TypeVar

K = TypeVar("K", bound=Hashable)

BANDS = 10
FEWEST = 3  # two students always correlate perfectly
DIGITS = 9  # marks that differ only by rounding error are equal


@dataclass(frozen=True)
class Distribution:
    """Of scores as shares of the maximum. A band holds its lower edge, and the last also all above it."""

    count: int
    mean: float
    median: float
    full: int
    bands: list[int]


@dataclass(frozen=True)
class ItemMeasures:
    marked: int
    full: int
    difficulty: float | None  # the share of its points that was lost
    discrimination: float | None
    why_none: str = ""  # why there is no discrimination


def distribution(shares: Iterable[float]) -> Distribution | None:
    if not (values := [round(share, DIGITS) for share in shares]):
        return None
    bands = [0] * BANDS
    for value in values:
        bands[min(max(int(value * BANDS), 0), BANDS - 1)] += 1
    return Distribution(len(values), fmean(values), median(values), sum(v >= 1 for v in values), bands)


def _discrimination(item: list[float], rest: list[float]) -> tuple[float | None, str]:
    if len(item) < FEWEST:
        return None, "too few students"
    if len(set(item)) == 1:
        return None, "all scored the same"
    if len(set(rest)) == 1:
        return None, "the rest did not vary"
    return correlation(item, rest), ""


def item_measures(points: Mapping[K, float], students: Sequence[Mapping[K, float]]) -> dict[K, ItemMeasures]:
    """`points` are all positive. Each of `students` holds only the items on which they have a mark.

    A student's rest score is their share of the points of their other marked items. With everything marked,
    that gives the usual item-rest correlation.
    """
    totals = [(sum(marks.values()), sum(points[key] for key in marks)) for marks in students]
    measures = {}
    for key, most in points.items():
        scores, paired, rest = [], [], []
        for marks, (earned, possible) in zip(students, totals, strict=True):
            if key in marks:
                scores.append(score := round(marks[key], DIGITS))
                if len(marks) > 1:
                    paired.append(score)
                    rest.append(round((earned - marks[key]) / (possible - most), DIGITS))
        measures[key] = ItemMeasures(
            len(scores),
            sum(score >= most for score in scores),
            max(0.0, 1 - fmean(scores) / most) if scores else None,
            *(_discrimination(paired, rest) if paired or not scores else (None, "nothing to compare with")),
        )
    return measures
