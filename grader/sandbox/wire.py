"""The pipe's format: MessagePack, plus numeric arrays. What a child sends is only ever data."""

import math
import numbers
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import msgpack
import numpy as np

MAX_BYTES = 16 * 2**20
MAX_ITEMS = 1_000_000
MAX_CONTAINERS = 100_000
MAX_DEPTH = 16
MAX_AXES = 8
HEADER = struct.Struct("<I")

_ARRAY, _OPAQUE, _TUPLE, _RNG, _CODE = range(5)
_DTYPES = {ord(kind): np.dtype(name) for kind, name in {"b": "?", "i": "i8", "u": "u8", "f": "f8"}.items()}
_SHAPES = [struct.Struct(f"<{axes}I") for axes in range(MAX_AXES + 1)]


class WireError(Exception):
    """Bytes that are not a message, or a value too large to be one."""


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not data, of which only the type's name crosses the pipe."""

    type_name: str


@dataclass(frozen=True)
class Rng:
    """An argument that arrives as `numpy.random.default_rng(seed)`."""

    seed: int

    def __repr__(self) -> str:
        return f"default_rng({self.seed})"


@dataclass(frozen=True)
class Code:
    """An argument that arrives as the value of an expression, such as `"lambda x: np.sum(x**2)"`."""

    source: str

    def __repr__(self) -> str:
        return self.source


def plain(value: Any, depth: int = 0) -> Any:
    """A student's value as data: sequences and generators become lists, and other objects `Opaque`."""
    kind = type(value)
    if value is None or kind in (bool, float, str):
        return value
    if value is Ellipsis:
        return None
    if isinstance(value, np.ndarray | np.generic):
        array = np.asarray(value)
        if array.ndim and array.dtype.kind in "biuf" and array.ndim <= MAX_AXES:
            return array
        if array.dtype.kind in "biuf" and not array.ndim:
            return float(array) if array.dtype.kind == "f" else plain(array.item())
        if array.dtype.kind in "OU" and depth < MAX_DEPTH:
            return plain(array.tolist(), depth + 1)
        return Opaque(f"array of {array.dtype}")
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        return float(value)  # type: ignore[arg-type]
    if depth < MAX_DEPTH and isinstance(value, Mapping):
        return {str(key): plain(item, depth + 1) for key, item in value.items()}
    if depth < MAX_DEPTH and isinstance(value, list | tuple | set | frozenset | range | Iterator):
        items = [plain(item, depth + 1) for item in islice(value, MAX_CONTAINERS + 1)]
        if len(items) > MAX_CONTAINERS:
            raise WireError(f"the result has more than {MAX_CONTAINERS:,} items")
        return items
    return Opaque(kind.__name__)


def _pack(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        kind = ord(value.dtype.kind)
        head = bytes((kind, value.ndim)) + _SHAPES[value.ndim].pack(*value.shape)
        return msgpack.ExtType(_ARRAY, head + value.astype(_DTYPES[kind], copy=False).tobytes())
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple):
        return msgpack.ExtType(_TUPLE, encode(list(value)))
    if isinstance(value, Opaque):
        return msgpack.ExtType(_OPAQUE, value.type_name.encode(errors="replace"))
    if isinstance(value, Rng):
        return msgpack.ExtType(_RNG, encode(value.seed))
    if isinstance(value, Code):
        return msgpack.ExtType(_CODE, value.source.encode())
    raise TypeError(f"a {type(value).__name__} cannot be passed to a student's function")


def encode(value: Any) -> bytes:
    return msgpack.packb(value, default=_pack, strict_types=True, unicode_errors="replace")


def _array(data: bytes) -> np.ndarray:
    layout = _SHAPES[data[1]]
    shape = layout.unpack_from(data, 2)
    if 0 in shape and math.prod(filter(None, shape)) > MAX_ITEMS:
        raise WireError("an empty array with a huge axis")
    return np.frombuffer(data, _DTYPES[data[0]], offset=2 + layout.size).reshape(shape).copy()


def decode_trusted(data: bytes, *, live: bool = True) -> Any:
    """Read what the judge wrote. With `live`, each `Rng` and `Code` becomes the object it stands for."""

    def extension(code: int, body: bytes) -> Any:
        if code == _ARRAY:
            return _array(body)
        if code == _TUPLE:
            return tuple(decode_trusted(body, live=live))
        if code == _RNG:
            return (np.random.default_rng if live else Rng)(msgpack.unpackb(body))
        return eval(body, {"np": np}) if live else Code(body.decode())

    return msgpack.unpackb(data, ext_hook=extension)


def decode(data: bytes) -> Any:
    """Read what a child wrote, in bounded time and memory. Raises `WireError` and nothing else."""
    items = containers = 0

    def count(container: Any) -> Any:
        nonlocal items, containers
        items += len(container)
        containers += 1
        if items > MAX_ITEMS or containers > MAX_CONTAINERS:
            raise WireError("too many items")
        return container

    def extension(code: int, body: bytes) -> Any:
        count(())
        if code == _ARRAY:
            return _array(body)
        if code == _OPAQUE:
            return Opaque(body[:60].decode(errors="replace"))
        raise WireError("not data")

    try:
        # Skipping allocates nothing, and proves that each list is as long as it claims to be.
        structure = msgpack.Unpacker(max_buffer_size=MAX_BYTES, read_size=4096)
        structure.feed(data)
        structure.skip()
        return msgpack.unpackb(
            data,
            ext_hook=extension,
            list_hook=count,
            object_hook=count,
            max_array_len=MAX_CONTAINERS,
            max_map_len=MAX_CONTAINERS,
        )
    except (
        ValueError,
        LookupError,
        TypeError,
        OverflowError,
        struct.error,
        msgpack.UnpackException,
    ) as error:
        raise WireError(str(error) or type(error).__name__) from None
