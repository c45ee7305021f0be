from itertools import permutations

import pytest

from grader.judge import ordering
from grader.judge.local import local_student

PROOF = ordering({"C": "", "A": "", "D": "A", "E": "CD"}, distractors={"B": "This is circular."})
PROOF.name = "order"


def judge(answer):
    return PROOF.judge(local_student({"order": answer}))


def test_exactly_the_valid_orders_pass():
    orders = ["".join(order) for length in range(1, 6) for order in permutations("ABCDE", length)]
    assert {order for order in orders if judge(order).full} == {"CADE", "ACDE", "ADCE"}
    assert judge(PROOF.model().split('"')[1]).full


@pytest.mark.parametrize(
    "answer", ["c, a, d and e", "C → A -> D then E", ["c", "A", "d", "e"], "(C)(A)(D)(E)"]
)
def test_an_order_is_read_as_typed(answer):
    assert judge(answer).full


@pytest.mark.parametrize(
    ("answer", "why"), [("CABDE", "circular"), ("CDAE", "D relies on A"), ("ADE", "left out")]
)
def test_the_reason_is_held(answer, why):
    verdict = judge(answer)
    assert verdict.held and why in verdict.hint and not verdict.notice


@pytest.mark.parametrize("answer", ["CADEE", "CADZ", [1, 2], ...])
def test_an_unreadable_order_gets_a_notice(answer):
    assert judge(answer).notice and judge(answer).earned == 0


@pytest.mark.parametrize(
    ("needs", "message"),
    [({"A": "C", "C": "A"}, "cycle"), ({"A": "Z"}, "refers to"), ({"B": ""}, "letter of its own")],
)
def test_a_faulty_declaration_is_refused(needs, message):
    with pytest.raises(ValueError, match=message):
        ordering(needs, distractors={"B": ""})
