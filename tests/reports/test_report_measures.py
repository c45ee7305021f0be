import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.reports.measures import distribution, item_measures


def measure(points, rows):
    """`rows` has a mark for each item, or None."""
    students = [{i: mark for i, mark in enumerate(row) if mark is not None} for row in rows]
    return list(item_measures(dict(enumerate(points)), students).values())


def test_an_example_worked_on_paper():
    first, second, third = measure([2, 2, 4], [[2, 2, 4], [2, 1, 1], [0, 2, 2], [0, 0, 1]])
    assert [m.difficulty for m in (first, second, third)] == [1 / 2, 3 / 8, 1 / 2]
    assert [m.full for m in (first, second, third)] == [2, 2, 1]
    # Deviations 1, 1, -1, -1 against those of the rest scores 6, 2, 4, 1, which are 2.75, -1.25, 0.75, -2.25.
    assert first.discrimination == pytest.approx(3 / math.sqrt(4 * 14.75))
    # Deviations 2, -1, 0, -1 against those of 4, 3, 2, 0, which are 1.75, 0.75, -0.25, -2.25.
    assert third.discrimination == pytest.approx(5 / math.sqrt(6 * 8.75))


@given(st.lists(st.tuples(*(st.integers(0, 2 * n) for n in (1, 2, 3, 7))), min_size=3, max_size=40))
def test_the_measures_agree_with_numpy(halves):
    points, marks = [1, 2, 3, 7], np.array(halves) / 2
    for i, measured in enumerate(measure(points, marks.tolist())):
        item, rest = marks[:, i], np.delete(marks, i, axis=1).sum(axis=1)
        assert measured.difficulty == pytest.approx((points[i] - item).sum() / (points[i] * len(item)))
        if np.ptp(item) and np.ptp(rest):
            assert measured.discrimination == pytest.approx(np.corrcoef(item, rest)[0, 1], abs=1e-6)
        else:
            assert measured.discrimination is None


def test_an_item_is_not_correlated_with_itself():
    assert measure([10, 1], [[10, 0], [10, 0], [0, 1]])[0].discrimination == pytest.approx(-1)


@pytest.mark.parametrize(
    ("points", "rows", "difficulty", "why"),
    [
        ([1, 1], [], None, "too few students"),
        ([1, 1], [[None, 1]] * 3, None, "too few students"),
        ([4, 1], [[1, 1]], 0.75, "too few students"),
        ([1, 1], [[1, 1], [0, 0]], 0.5, "too few students"),
        ([1, 1], [[0.1, 1], [0.1, 0], [0.1, 0]], 0.9, "all scored the same"),
        ([1, 1], [[0.1 + 0.2, 1], [0.3, 0], [0.3, 0]], 0.7, "all scored the same"),
        ([1, 1], [[0.1, 0.3], [0.7, 0.3], [1, 0.3]], 0.4, "the rest did not vary"),
        ([1], [[1], [0], [0], [0]], 0.75, "nothing to compare with"),
    ],
)
def test_where_there_is_no_correlation_it_says_why(points, rows, difficulty, why):
    measured = measure(points, rows)[0]
    assert measured.difficulty == pytest.approx(difficulty)
    assert (measured.discrimination, measured.why_none) == (None, why)


def test_a_missing_mark_is_not_a_zero():
    code, _, essay = measure([1, 1, 8], [[1, 1, None], [1, 1, 8], [0, 0, 0], [0, 0, None]])
    assert (essay.marked, essay.difficulty) == (2, 0.5)
    assert code.discrimination == pytest.approx(1)


def test_bands_hold_their_lower_edge_and_the_last_holds_extra_credit():
    scores = distribution([0, 0.0999, 0.1, 0.7 - 0.4, 0.7, 0.9, 1, 1.2, -0.1])
    assert scores.bands == [3, 1, 0, 1, 0, 0, 0, 1, 0, 3]
    assert (scores.count, scores.full, scores.median) == (9, 2, 0.3)
    assert scores.mean == pytest.approx(4.1999 / 9)
    assert distribution([]) is None
