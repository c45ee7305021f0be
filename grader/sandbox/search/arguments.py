"""Fresh arguments for each of many calls on one case, at less cost than decoding it every time."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import numpy as np

from grader.sandbox import wire


@lru_cache(maxsize=16)
def maker_of(case: bytes) -> Callable[[], Any]:
    return _maker(wire.decode_trusted(case, live=False))


def _maker(value: Any) -> Callable[[], Any]:
    if isinstance(value, np.ndarray):
        return value.copy
    if isinstance(value, list | tuple):
        kind, makers = type(value), [_maker(item) for item in value]
        return lambda: kind([make() for make in makers])
    if isinstance(value, int | float | str | None):
        return lambda: value
    return partial(wire.decode_trusted, wire.encode(value))
