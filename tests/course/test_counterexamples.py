"""Pasted code fails after the wrong answer that it was made for, and passes after every right answer."""

import pytest

from grader.judge.aspects import Holds
from grader.judge.exercise import Exercise
from grader.judge.local import local_student
from tests import bank
from tests.course.test_bank import STUDENT, beside_notebook, checks_for, exercises, run_up_to

pytestmark = pytest.mark.filterwarnings("ignore")

TOO_LARGE = {"dropout", "spiral_softmax", "spiral_mlp", "fashion_softmax", "fashion_mlp", "noisy_mlp"}


def error_from(paste, namespace):
    try:
        exec(paste, dict(namespace))
    except Exception as error:
        return error
    return None


def assert_pastes_tell_wrong_from_right(assignment, name, wrong_answers, monkeypatch):
    check = checks_for(assignment, 0)[name]
    right_answers = [answer for answer in bank.answers(assignment)[name] if isinstance(answer, bank.Right)]
    identities = [aspect.label for aspect in check.aspects if isinstance(aspect, Holds)]
    with beside_notebook(assignment, monkeypatch) as cells:
        model = next("".join(cell["source"]) for cell in cells if cell["id"] == name)
        right_notebooks = [run_up_to(cells, name, code) for code in [model, *map(bank.code, right_answers)]]
        for answer in wrong_answers:
            verdict = check.judge(local_student(run_up_to(cells, name, bank.code(answer)), STUDENT))
            if not verdict.paste:
                assert name in TOO_LARGE or not verdict.failed, answer
                continue
            error = error_from(verdict.paste, run_up_to(cells, name, bank.code(answer)))
            assert error, f"{answer}\n{verdict.paste}"
            if verdict.failed[0] in identities:
                first_line = str(error).partition("\n")[0]
                is_own_error = f"raised {type(error).__name__}" in verdict.detail
                assert is_own_error or verdict.failed[0] in first_line or "equal arguments" in first_line
            for namespace in right_notebooks:
                assert not error_from(verdict.paste, namespace), f"{answer}\n{verdict.paste}"


def wrong_answers_to(assignment, name):
    return [answer for answer in bank.answers(assignment)[name] if isinstance(answer, bank.Wrong)]


@pytest.mark.parametrize(
    ("assignment", "name"),
    [
        ("01_linear_regression", "minibatches"),
        ("06_xor_weights", "xor_network"),
        ("08_init_variance", "he_normal"),
        ("12_autodiff", "topological_order"),
    ],
)
def test_a_sample_of_broken_identities(assignment, name, monkeypatch):
    sample = wrong_answers_to(assignment, name)[::5]
    assert_pastes_tell_wrong_from_right(assignment, name, sample, monkeypatch)


@pytest.mark.slow
@pytest.mark.parametrize(("assignment", "name"), exercises())
def test_every_wrong_function(assignment, name, monkeypatch):
    if not isinstance(checks_for(assignment, 0)[name], Exercise):
        pytest.skip("only code exercises have counterexamples to paste")
    assert_pastes_tell_wrong_from_right(assignment, name, wrong_answers_to(assignment, name), monkeypatch)
