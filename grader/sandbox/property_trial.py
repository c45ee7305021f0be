"""Tries a student's property on each implementation, drawing as few examples as it can: drawing takes the time."""

import copy
import functools
import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from grader.sandbox import wire
from grader.sandbox.drawing import without_local_constants
from grader.sandbox.loopholes import first_loophole
from grader.sandbox.outcomes import describe_error
from grader.sandbox.relay import side_by_side
from grader.sandbox.search.program import code_of, global_names

Rejection = list[str] | None  # the exception's type, message and line, and the example that raised it
Implementations = list[Callable[..., Any]]

_MOST_AT_ONCE = 12  # examples


def try_all(function: Any, request: dict[str, Any], implementations: Implementations) -> dict[str, Any]:
    """Why the property rejects each implementation, if it does."""
    rejections = None
    if _has_strategies(function, request["given"]):
        rejections = _replay(function.hypothesis.inner_test, request["drawn"], implementations)
    if rejections is None:
        rejections = _draw(function, request["examples"], implementations)
    return {"rejections": rejections, "loophole": first_loophole(function)}


def _has_strategies(function: Any, given: dict[str, str]) -> bool:
    """Whether the strategies that are written as in `given` are all that decides the test's inputs."""
    own = getattr(getattr(function, "hypothesis", None), "_given_kwargs", None)
    if not own or own.keys() != given.keys() or getattr(function, "hypothesis_explicit_examples", None):
        return False
    if _draws_globally(function.hypothesis.inner_test):
        return False
    return all(repr(strategy) == given[name] for name, strategy in own.items())


def _draws_globally(test: Callable[..., Any]) -> bool:
    code = code_of(test)
    names = global_names(code) if code else []
    return "random" in names and "default_rng" not in names


@contextmanager
def _seeded() -> Iterator[None]:
    states = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _rejection(error: BaseException, example: dict[str, Any]) -> Rejection:
    return [*describe_error(error), "\n".join(f"{name} = {value!r}" for name, value in example.items())]


def _replay(
    test: Callable[..., Any], drawn: list[bytes], implementations: Implementations
) -> list[Rejection] | None:
    """Run the examples that the judge drew, more at a time as the bugs drop out.

    None if the test needs Hypothesis while it runs, as it does for `assume`.
    """
    from hypothesis.errors import HypothesisException, HypothesisWarning

    errors: dict[int, dict[int, BaseException]] = {}  # by implementation, and then by example
    needs_hypothesis = False

    def on_one(index: int, number: int) -> None:
        nonlocal needs_hypothesis
        try:
            test(implementations[index], **wire.decode_trusted(drawn[number]))
        except HypothesisException:
            needs_hypothesis = True
        except (Exception, SystemExit) as error:
            errors.setdefault(index, {})[number] = error

    indices, done = range(len(implementations)), 0
    with _seeded(), warnings.catch_warnings(action="error", category=HypothesisWarning):
        while done < len(drawn) and not needs_hypothesis:
            numbers = range(len(drawn))[done : done + min(1 + done // 2, _MOST_AT_ONCE)]
            accepted = [index for index in indices if index not in errors]
            side_by_side([functools.partial(on_one, index, n) for index in accepted for n in numbers])
            done = numbers.stop
    if needs_hypothesis:
        return None
    rejections: list[Rejection] = [None] * len(implementations)
    for index, by_example in errors.items():
        first = min(by_example)
        rejections[index] = _rejection(by_example[first], wire.decode_trusted(drawn[first]))
    return rejections


def _draw(function: Any, examples: int, implementations: Implementations) -> list[Rejection]:
    import hypothesis
    from hypothesis._settings import local_settings

    settings = hypothesis.settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.explicit, hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
    )
    rejections = None
    with local_settings(settings), without_local_constants():
        if hypothesis.is_hypothesis_test(function):
            function._hypothesis_internal_use_settings = settings
            rejections = _try_together(function, implementations)
        if rejections is None:
            rejections = [_try_alone(function, each) for each in implementations]
    return rejections


def _try_alone(function: Callable[..., Any], implementation: Callable[..., Any]) -> Rejection:
    try:
        with _seeded():  # every implementation meets the same inputs, whatever their order
            function(implementation)
    except (Exception, SystemExit) as error:
        return [*describe_error(error), "\n".join(getattr(error, "__notes__", []))]
    return None


def _try_together(function: Any, implementations: Implementations) -> list[Rejection] | None:
    """Draw each example once for all the implementations.

    None if that cannot be done, as when the test draws more while it runs.
    """
    from hypothesis.errors import HypothesisException, UnsatisfiedAssumption

    test = function.hypothesis.inner_test
    if _draws_globally(test):
        return None
    placeholder = object()
    rejections: list[Rejection] = [None] * len(implementations)
    unsatisfied: list[Exception] = []

    def on_one(index: int, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        own_arguments, own_keywords = copy.deepcopy(
            (arguments, keywords), {id(placeholder): implementations[index]}
        )
        try:
            test(*own_arguments, **own_keywords)
        except UnsatisfiedAssumption as error:
            unsatisfied.append(error)
        except HypothesisException:  # `note`, `event` and `target` work only where Hypothesis called the test
            raise
        except (Exception, SystemExit) as error:
            example = {name: value for name, value in keywords.items() if value is not placeholder}
            rejections[index] = _rejection(error, example)

    @functools.wraps(test)
    def on_each(*arguments: Any, **keywords: Any) -> None:
        if any(type(value).__module__.startswith("hypothesis") for value in keywords.values()):
            raise TypeError("this example cannot be shared")
        unsatisfied.clear()
        accepted = [index for index, rejection in enumerate(rejections) if not rejection]
        side_by_side([functools.partial(on_one, index, arguments, keywords) for index in accepted])
        if unsatisfied:
            raise unsatisfied[0]

    function.hypothesis.inner_test = on_each
    try:
        function(placeholder)
    except Exception:
        return None
    finally:
        function.hypothesis.inner_test = test
    return rejections
