"""How a code exercise is marked."""

import numpy as np
import pytest
from hypothesis.internal.conjecture import providers

from grader.judge import Student, cases, exercise, expect
from grader.judge.counterexample import literal
from grader.judge.local import local_student
from grader.judge.mistakes import inherited_from
from grader.sandbox import wire


def centre(X):
    return X - X.mean(axis=1, keepdims=True)


def matrices(draw):
    return (draw.array(*draw.sizes(2)),)


@pytest.fixture(scope="module")
def check():
    inputs = cases(matrices)
    inputs.draw("seed")
    check = exercise(centre)
    check.name = "centre"
    check.matches("values", inputs, points=2)
    check.keeps_arguments(points=1)
    check.holds("ignores a shift", inputs, points=1)(lambda f, X: expect(f(X + 1), f(X)))
    check.mistake("Columns.", hint="Rows!")(lambda X: X - X.mean(axis=0))
    return check


def in_place(X):
    X -= X.mean(axis=1, keepdims=True)
    return X


@pytest.mark.parametrize(
    ("function", "earned", "says"),
    [
        (centre, 4, "passed   values, ignores a shift, arguments unchanged"),
        (lambda X: X**2, 0, "The points for unchanged arguments are given once another part passes."),
        (lambda X: [[x - sum(row) / len(row) for x in row] for row in X], 4, ""),
        (in_place, 3, "the caller's X had changed"),
        (lambda X: X - X.mean(axis=0), 2, "Columns. Rows!"),
        (lambda X: -centre(X), 2, "opposite sign"),
        (lambda X: 3 * centre(X), 2, "3 times the expected"),
        (lambda X: X - X.mean(axis=1), 0, "should have shape (2, 1)"),
        (lambda X: X.mean(axis=2), 0, "raised AxisError"),
        (lambda X: centre(X).squeeze(), 0, "should have shape"),
        (lambda X: X * 0, 0, "expected"),
        (lambda X: X * np.nan, 0, "NaN"),
        (lambda X: None, 0, "Is a `return` missing?"),
        (lambda X: object(), 0, "an object of type object"),
        (None, 0, "No function named centre"),
    ],
)
def test_marks_and_messages(check, function, earned, says):
    verdict = check.judge(local_student({"centre": function}))
    assert verdict.earned == earned
    assert says in verdict.text("centre")


def test_a_reused_output_buffer_is_judged_by_what_it_held_at_the_time(check):
    buffers = {}

    def reusing(X):
        out = buffers.setdefault(X.shape, np.empty(X.shape))
        out[:] = centre(X)
        return out

    assert check.judge(local_student({"centre": reusing})).full


def test_a_notebook_that_makes_errors_of_warnings_loses_nothing(check):
    ask = local_student({"centre": lambda X: centre(X) + np.exp(-1000.0)}).ask

    def strictly(request):
        with np.errstate(all="raise"), np.printoptions(precision=1, legacy="1.13"):
            return ask(request)

    assert check.judge(Student("s", strictly)).full


def test_a_changed_argument_can_be_seen_by_pasting(check):
    paste = check.judge(local_student({"centre": in_place})).paste
    exec(paste, {"centre": centre})
    with pytest.raises(AssertionError):
        exec(paste, {"centre": in_place})


@pytest.mark.parametrize(
    "value",
    [
        np.array([[0.1 + 0.2, -np.inf], [np.nan, 1e-300]]),
        np.array([True, False]),
        np.zeros((0, 3), dtype=int),
        np.ones((40, 50)),
        np.tile(np.arange(9), (9, 1)),
        np.random.default_rng(0).normal(size=(3, 4, 9)),
        [(np.eye(2), (1,)), {"a": "text with spaces " * 9}, [1.0, 0.99995] * 30, ["a b"] * 40],
    ],
)
def test_an_input_is_written_exactly(value):
    assert wire.encode(eval(literal(value), {"np": np})) == wire.encode(value)


def test_the_solution_is_set_only_when_marks_are_lost_and_is_never_in_the_text(check):
    verdict = check.judge(local_student({}))
    assert verdict.solution.startswith("def centre(X):")
    assert "keepdims" not in verdict.text("centre")
    assert not check.judge(local_student({"centre": centre})).solution


def test_a_lambda_cannot_be_a_model_answer():
    with pytest.raises(TypeError, match="def"):
        exercise(lambda x: x)


def test_the_cases_do_not_depend_on_the_modules_that_are_loaded(monkeypatch):
    def drawn():
        inputs = cases(count=80)(lambda draw: (draw.integer(0, 10**6),))
        inputs.draw("seed")
        return inputs.marked

    before = drawn()
    constants = {"integers": set(range(4321, 4400))}
    monkeypatch.setattr(providers, "_get_local_constants", lambda: providers.Constants(**constants))
    providers.CONSTANTS_CACHE.cache.clear()
    assert drawn() == before


def test_a_mistake_is_not_named_when_it_fits_only_some_cases(check):
    verdict = check.judge(local_student({"centre": lambda X: X - X.mean(axis=0) + (X.shape[0] > 3)}))
    assert not verdict.full
    assert not verdict.listed


@pytest.mark.parametrize("seed", range(5))
def test_every_seed_has_a_batch_of_one_and_square_and_unequal_shapes(seed):
    inputs = cases(matrices)
    inputs.draw(str(seed))
    shapes = {wire.decode_trusted(case)[0].shape for case in inputs.marked}
    assert any(n == 1 < k for n, k in shapes)
    assert any(n == k > 1 for n, k in shapes)
    assert any(1 < n != k > 1 for n, k in shapes)


def test_the_seed_alone_decides_the_cases():
    drawn = [cases(matrices) for _ in range(3)]
    for inputs, seed in zip(drawn, "aab", strict=True):
        inputs.draw(seed)
    assert drawn[0].marked == drawn[1].marked
    assert set(drawn[0].marked).isdisjoint(drawn[2].marked)


def test_several_earlier_exercises_are_listed_as_in_a_sentence():
    assert inherited_from(["a", "b", "c"]) == "`a`, `b` and `c`, which lost marks too. Mend those first."
