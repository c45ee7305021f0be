"""Recognises a result without holding it. Counterexamples get a copy of the function and its imports."""

import hashlib
from collections.abc import Iterator, Mapping

import numpy as np


def fingerprint(value: object) -> str:
    """A short code for a result's form and its numbers, to ten digits."""
    if isinstance(value, (np.ndarray, np.generic)) and (value.ndim == 0 or value.dtype.kind in "OU"):
        value = value.tolist()
    if isinstance(value, (np.ndarray, float)) and np.isrealobj(value):
        array = np.asarray(value)
        fractions, exponents = np.frexp(array.astype(float))
        rounded = np.ldexp(fractions.round(10), exponents)
        value = array.shape, array.dtype.kind, hashlib.sha256(rounded.tobytes()).digest()
    elif isinstance(value, Mapping):
        value = {str(key): fingerprint(item) for key, item in value.items()}
    elif isinstance(value, (list, tuple, set, frozenset, range, Iterator)):
        value = [fingerprint(item) for item in value]
    elif not isinstance(value, (int, str, type(None))):
        value = "an object"
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
