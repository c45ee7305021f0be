import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.judge import steps
from grader.judge.local import local_student


def numbers(student_id):
    return {"side": len(student_id), "rate": 0.1}


def measure(side):
    area = side**2
    volume = area * side
    faces = 6 * area
    return area, volume, faces


def price(rate, volume, faces):
    cost = rate * faces
    per_unit = cost / volume
    return cost, per_unit


MEASURE = steps(measure, numbers=numbers, slips={"faces": {"4 area": "Count the faces."}})
PRICE = steps(price, numbers=numbers, after=MEASURE, within=0.005, points=1)
TRUE = {"area": 9, "volume": 27, "faces": 54, "cost": 5.4, "per_unit": 0.2}


def judge(student_id="ada", **changes):
    return [check.judge(local_student(TRUE | changes, student_id)) for check in (MEASURE, PRICE)]


def marks(**changes):
    return [verdict.earned for verdict in judge(**changes)]


def test_true_values_earn_everything_however_they_are_typed():
    assert marks() == marks(area="3^2", volume=" 27,0", cost="27/5", per_unit=0.204) == [3, 1]
    assert all(verdict.held and not verdict.notice for verdict in judge())


@given(st.integers(-50, 50).filter(lambda area: area not in (0, 9)))
def test_one_slip_costs_one_mark_whether_or_not_later_steps_use_it(area):
    assert marks(area=area, volume=3 * area, faces=6 * area, cost=0.6 * area) == [2, 1]
    assert marks(area=area) == [2, 1]


def test_a_slip_is_followed_past_a_step_that_was_skipped():
    assert marks(area=10, faces=..., cost=6) == [1, 1]


def test_a_second_slip_costs_a_second_mark_and_is_explained_from_the_students_own_values():
    first, second = judge(area=10, volume=30, faces=40, cost=4, per_unit=0.13)
    assert (first.earned, second.earned) == (1, 1)
    assert first.passed == ["volume (follows from your earlier values)"]
    assert "faces: Count the faces." in first.hint and not first.notice


def test_nothing_follows_from_filler():
    assert marks(**dict.fromkeys(TRUE, 0)) == marks(**dict.fromkeys(TRUE, 1e-9)) == [0, 0]
    assert marks(area=10, volume=10, faces=10, cost=1, per_unit=0.1) == [0, 0]


@pytest.mark.parametrize("value", [..., "nine", "1/0", float("inf"), [1, 2], {"a": 1}, True])
def test_an_unreadable_value_costs_only_its_own_mark(value):
    assert marks(volume=value) == [2, 1]
    assert judge(volume=value)[0].notice.startswith("volume")


def test_extreme_values_are_merely_wrong():
    assert marks(area=1e308, volume=5e-324, faces="(9^12)^12") == [0, 1]


def test_the_gradebooks_id_decides_and_another_typed_id_is_flagged():
    def verdict(typed, gradebook, answers=TRUE):
        return MEASURE.judge(local_student(answers | {"student_id": typed}, gradebook))

    for typed in ("", " ADA ", ...):
        assert verdict(typed, "ada").full
        assert not verdict(typed, "ada").attention and not verdict(typed, "ada").notice
    for flagged in (verdict("ada", "grace"), verdict("ada", "grace", {})):
        assert not flagged.full
        assert all("'ada'" in text and "'grace'" in text for text in (flagged.attention, flagged.notice))


def test_a_faulty_declaration_is_refused():
    with pytest.raises(ValueError, match="does not set"):
        steps(measure, numbers=numbers, slips={"cost": {}})
    with pytest.raises(ValueError, match="already has a value"):
        steps(measure, numbers=numbers, after=MEASURE)
