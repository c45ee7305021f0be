"""Turns what a child says about a cell into values of known types and bounded size."""

from dataclasses import dataclass, field
from typing import Any

from grader.sandbox.stopped import Stopped

_SLACK = 200_000  # an error or a notice of truncation is kept even when no room is left


@dataclass(frozen=True)
class Error:
    type: str
    message: str
    traceback: list[str]
    test_line: int = 0
    place: tuple[str, int] = ("", 0)  # the innermost line in one of the notebook's other cells
    cause: str = ""


@dataclass(frozen=True)
class Ran:
    outputs: list[dict[str, Any]] = field(default_factory=list)  # in notebook format, not yet made safe
    error: Error | None = None
    value: float | bool | None = None
    complaint: bool = False
    stopped: str = ""  # the grader's own words, so safe to show
    size: int = 0

    @classmethod
    def stopped_by(cls, reason: Stopped) -> "Ran":
        name = "CellTimeoutError" if "timed out" in str(reason) else "CellStopped"
        return cls(error=Error(name, str(reason), [f"{name}: {reason}"]), stopped=str(reason))


def _output(item: Any) -> tuple[dict[str, Any], int]:
    match item:
        case ["stream", str(name), str(text)] if name in ("stdout", "stderr"):
            return {"output_type": "stream", "name": name, "text": text}, len(text)
        case [str(kind), _, dict(data)] if kind in ("display_data", "execute_result") and all(
            isinstance(part, str) for pair in data.items() for part in pair
        ):
            return {"output_type": kind, "data": data, "metadata": {}}, sum(map(len, data.values()))
    raise Stopped.garbled()


def _error(item: Any) -> Error | None:
    match item:
        case None:
            return None
        case {
            "type": str(kind),
            "message": str(message),
            "traceback": list(lines),
            "test_line": int(line),
            "place": [str(file), int(number)],
            "cause": str(cause),
        } if all(isinstance(text, str) for text in lines):
            return Error(
                kind[:100], message[:2000], [text[:1000] for text in lines[:100]], line, (file, number), cause
            )
    raise Stopped.garbled()


def read_reply(reply: Any, room: int) -> Ran:
    match reply:
        case {
            "outputs": list(items),
            "error": error,
            "value": None | bool() | float() as value,
            "complaint": bool(complaint),
        }:
            outputs = [_output(item) for item in items[:1000]]
            size = sum(length for _, length in outputs)
            if size <= max(room, 0) + _SLACK:
                return Ran([output for output, _ in outputs], _error(error), value, complaint, size=size)
    raise Stopped.garbled()
