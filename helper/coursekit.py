"""Self-checks and explorers for the course notebooks. There are no answers in here.

A self-check tries your function on a few inputs that you can work by hand. The grader tries many more.
"""

import copy
import functools
import os
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np


class SelfCheckFailed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        """Jupyter shows the message alone: the helper's own lines would only distract."""
        return [f"Self-check failed. {self}"]


def require(condition: Any, message: str) -> None:
    """Fail the self-check with `message` unless `condition` holds everywhere."""
    if not np.all(condition):
        raise SelfCheckFailed(message)


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(_same, a, b))
    return np.array_equal(a, b, equal_nan=True) if isinstance(a, np.ndarray) else True


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a function that must be written, return something and leave its arguments unchanged."""
    name = getattr(function, "__name__", "Your function")
    copies = copy.deepcopy(arguments)
    try:
        result = function(*copies)
        result = list(result) if isinstance(result, Iterator) else result
    except NotImplementedError:
        raise SelfCheckFailed(f"{name}, or a function that it calls, is not written yet.") from None
    require(result is not None, f"{name} returned None. Is a `return` missing?")
    require(_same(arguments, copies), f"{name} changed its arguments. Build a new array instead.")
    return result


def _show(value: Any) -> str:
    if isinstance(value, list | tuple):
        inside = ", ".join(map(_show, value))
        return f"({inside})" if isinstance(value, tuple) else f"[{inside}]"
    if isinstance(value, np.ndarray | np.generic | float):
        return " ".join(np.array2string(np.asarray(value), precision=5, separator=", ", threshold=40).split())
    return getattr(value, "__name__", type(value).__name__) if callable(value) else repr(value)


def _difference(result: Any, expected: Any, tolerance: float, what: str = "the result") -> str:
    """What is wrong with `result`, or "". A tuple, or a list of arrays or tuples, is compared part by part."""
    nested = isinstance(expected, list) and any(isinstance(part, np.ndarray | tuple) for part in expected)
    if nested or isinstance(expected, tuple):
        if not isinstance(result, list | tuple | np.ndarray) or len(result) != len(expected):
            return f"{what} should have {len(expected)} parts"
        parts = enumerate(zip(result, expected, strict=True))
        return next(filter(None, (_difference(a, b, tolerance, f"{what}[{i}]") for i, (a, b) in parts)), "")
    try:
        result = np.asarray(result, dtype=float)
    except (TypeError, ValueError):
        return f"{what} should be numbers"
    if result.shape != np.shape(expected):
        return f"{what} has shape {result.shape}, and should have shape {np.shape(expected)}"
    return "" if np.allclose(result, expected, rtol=0, atol=tolerance) else f"{what} has the wrong values"


def example(
    function: Callable[..., Any], *arguments: Any, gives: Any, hint: str = "", within: float = 1e-4
) -> None:
    """Check one worked example."""
    result = call(function, *arguments)
    shown = f"{function.__name__}({', '.join(map(_show, arguments))})"
    problem = _difference(result, gives, within)
    require(
        not problem,
        f"In {shown}, {problem}.\n  expected  {_show(gives)}\n  yours     {_show(result)}\n{hint}",
    )
    print(f"ok  {shown}" if len(shown) < 100 else f"ok  {function.__name__}")


def holds(claim: str, condition: Any, hint: str = "") -> None:
    """Check one property, such as "each row sums to 1"."""
    require(condition, f"This should hold, and does not: {claim}. {hint}")
    print(f"ok  {claim}")


def for_all(*strategies: Any, **named: Any) -> Callable[[Callable[..., None]], None]:
    """Decorate a test, to run it at once on inputs that Hypothesis chooses. A failure is shrunk first."""
    from hypothesis import given, seed, settings

    quiet = settings(database=None, deadline=None, max_examples=40, report_multiple_bugs=False)
    return lambda test: seed(0)(quiet(given(*strategies, **named)(test)))()


def find_counterexample(claim: Callable[..., Any], names: Sequence[str], *, low: float, high: float) -> None:
    """Let Hypothesis look for matrices of one shape, named `names`, on which `claim` is false."""
    if os.environ.get("NBGRADER_EXECUTION"):
        return
    from hypothesis import errors, find, settings
    from hypothesis import strategies as st
    from hypothesis.extra.numpy import arrays

    shapes = st.tuples(st.just(len(names)), st.integers(1, 3), st.integers(2, 4))
    numbers = (
        st.integers(low, high) if isinstance(low, int) and isinstance(high, int) else st.floats(low, high)
    )
    inputs, quiet = arrays(float, shapes, elements=numbers), settings(database=None)
    try:
        with np.errstate(all="ignore"):
            found = find(inputs, lambda case: not claim(*case.copy()), settings=quiet, random=Random(0))
    except errors.NoSuchExample:
        print(f"Hypothesis found no counterexample to {claim.__name__}.")
    except NotImplementedError:
        print("This search uses your own functions. Write them above, then run this cell again.")
    except Exception as error:
        print(f"The search stopped at an error in your functions ({type(error).__name__}: {error}).")
    else:
        case = ", ".join(f"{name} = {matrix.tolist()}" for name, matrix in zip(names, found, strict=True))
        print(f"{claim.__name__} is false for {case}")


def answered(**answers: Any) -> None:
    """Read quiz answers as the grader will. Whether they are right is for the grader to say."""
    from quiz_reading import FORMS, Form, Unreadable, is_blank, plain

    missing = [name for name, value in answers.items() if is_blank(plain(value))]
    require(not missing, f"Not answered yet: {', '.join(missing)}. Replace the three dots with your answer.")
    recorded = []
    for name, value in answers.items():
        try:
            reading = FORMS.get(name, Form()).echo(plain(value))
        except Unreadable as error:
            raise SelfCheckFailed(f"The grader cannot read {name}. {error}") from None
        recorded.append(f"{name} = {_show(value)}")
        if reading and reading != str(value):
            recorded[-1] += f" (read as {reading})"
    print("Recorded, not marked:", ", ".join(recorded))


def explorer(**controls: Sequence[Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Decorate `draw(*functions, **settings)`, which draws one figure from the student's functions.

    Each keyword lists the values of one slider, which starts at that parameter's default. Without ipywidgets
    the figure is still, and a setting can be passed by hand. Nothing is drawn while a notebook is graded.
    """

    def decorate(draw: Callable[..., None]) -> Callable[..., None]:
        @functools.wraps(draw)
        def explore(*functions: Any, **chosen: Any) -> None:
            if os.environ.get("NBGRADER_EXECUTION"):
                return
            show = functools.partial(_show_figure, draw, functions)
            try:
                import ipywidgets  # noqa: F401
            except ImportError:
                show(**chosen)
            else:
                _show_with_sliders(show, controls, {**(draw.__kwdefaults__ or {}), **chosen})

        return explore

    return decorate


def _show_with_sliders(
    show: Callable[..., None], controls: dict[str, Sequence[Any]], start: dict[str, Any]
) -> None:
    """The figure is an ordinary output that is replaced in place, so it also shows where widgets do not."""
    import ipywidgets
    from IPython.display import display
    from IPython.utils.capture import capture_output

    sliders = {
        name: ipywidgets.SelectionSlider(
            options=list(values) if start[name] in values else [start[name], *values],
            value=start[name],
            description=name.replace("_", " "),
            continuous_update=False,
            style={"description_width": "initial"},
        )
        for name, values in controls.items()
    }

    def drawn() -> list[dict[str, Any]]:
        with capture_output() as captured:
            show(**{**start, **{name: slider.value for name, slider in sliders.items()}})
        figure = captured.outputs[0].data if captured.outputs else {"text/plain": ""}
        return [figure, {"text/plain": captured.stdout.rstrip()}]

    # A page that is reloaded keeps its sliders, but forgets which output they replace.
    advice = "If the figure does not follow the sliders, run this cell again."
    status = ipywidgets.Label(advice)
    if sliders:
        display(ipywidgets.VBox([*sliders.values(), status]))
    places = [display(part, raw=True, display_id=True) for part in drawn()]

    def redraw(change: object) -> None:
        status.value = "Drawing..."  # a figure that trains a network takes seconds
        try:
            for place, part in zip(places, drawn(), strict=True):
                if place:
                    place.update(part, raw=True)
        finally:
            status.value = advice

    for slider in sliders.values():
        slider.observe(redraw, "value")


def _show_figure(draw: Callable[..., None], functions: tuple[Any, ...], **settings: Any) -> None:
    import matplotlib.pyplot as plt

    try:
        with np.errstate(all="ignore"):
            draw(*functions, **settings)
    except NotImplementedError:
        plt.close()
        print("This figure uses your own functions. Write them above, then run this cell again.")
    except Exception as error:
        plt.close()
        print(f"This figure could not be drawn from your functions ({type(error).__name__}: {error}).")
        print("Do their self-checks pass?")
    else:
        plt.show()
