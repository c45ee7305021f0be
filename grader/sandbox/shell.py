"""An IPython shell that collects a cell's outputs, as a Jupyter kernel would send them."""

import ast
import base64
import io
import sys
import traceback
from types import FrameType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.sandbox.calls import CELL_FILE, GIVEN_FILE, TEST_FILE

MAX_TEXT = 100_000  # characters that one cell may print
MAX_OUTPUTS = 500
MAX_CELL_BYTES = 12 * 2**20
SHOWN_TYPES = {
    "text/plain",
    "text/html",
    "text/markdown",
    "text/latex",
    "image/png",
    "image/jpeg",
    "image/svg+xml",
}


class Outputs:
    """One cell's outputs, capped as they are made: each is a list of kind, name and content."""

    def __init__(self) -> None:
        self.start(0)

    def start(self, room: int) -> None:
        self.items: list[list[Any]] = []
        self.room = min(room, MAX_CELL_BYTES)
        self.text_room = MAX_TEXT
        self.truncated = False
        self.complaint = False  # the test itself wrote to stderr

    def _fits(self, size: int) -> bool:
        fits = size <= self.room and len(self.items) < MAX_OUTPUTS
        self.room -= size * fits
        self.truncated |= not fits
        return fits

    def write(self, name: str, text: str) -> None:
        kept = text[: self.text_room]
        self.truncated |= len(kept) < len(text)
        if kept and self._fits(len(kept)):
            self.text_room -= len(kept)
            if self.items and self.items[-1][:2] == ["stream", name]:
                self.items[-1][2].append(kept)
            else:
                self.items.append(["stream", name, [kept]])

    def show(self, kind: str, data: dict[str, Any]) -> None:
        bundle = {
            mime: base64.b64encode(value).decode() if isinstance(value, bytes) else value
            for mime, value in data.items()
            if mime in SHOWN_TYPES and isinstance(value, str | bytes)
        }
        if bundle and self._fits(sum(len(value.encode(errors="replace")) for value in bundle.values())):
            self.items.append([kind, "", bundle])

    def finish(self) -> list[list[Any]]:
        items = [[kind, name, "".join(body) if kind == "stream" else body] for kind, name, body in self.items]
        return items + [["stream", "stdout", "\n... Output truncated ...\n"]] * self.truncated


class Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, descriptor: int, outputs: Outputs) -> None:
        self.name, self._descriptor, self._outputs = name, descriptor, outputs

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        if self.name == "stderr" and _is_complaint(text, sys._getframe(1)):
            self._outputs.complaint = True
        self._outputs.write(self.name, text)
        return len(text)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def close(self) -> None:
        """The next cell still needs it."""


def _is_complaint(text: str, frame: FrameType | None) -> bool:
    """Whether it is the instructor's code that writes, or unittest as it reports a failure."""
    if frame and frame.f_globals.get("__name__") == "unittest.runner":
        return "FAILED" in text
    while frame and frame.f_globals.get("__name__") in ("traceback", "logging"):
        frame = frame.f_back
    file = frame.f_code.co_filename if frame else ""
    is_shipped = file.endswith(".py") and "/" not in file
    return is_shipped or file.startswith(TEST_FILE) or file.endswith(GIVEN_FILE)


class _Results(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.shell.outputs.show("execute_result", format_dict)  # type: ignore[union-attr]

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        self.shell.outputs.show("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        outputs = self.shell.outputs
        outputs.items.clear()
        outputs.text_room = MAX_TEXT


class _Compiler(CachingCompiler):
    file_name = f"{CELL_FILE}0>"

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        """A magic that runs a cell of its own must not overwrite the source of the cell around it."""
        name, self.file_name = self.file_name, f"<magic {number} {hash(raw_code)}>"
        return name


class Shell(InteractiveShell):
    outputs: Outputs
    system = InteractiveShell.system_raw

    def transform_cell(self, raw_cell: str) -> str:
        """Only IPython's own syntax needs its tokenizer, which takes longer than most cells take to run."""
        try:
            body = ast.parse(raw_cell).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return super().transform_cell(raw_cell)
        may_be_automagic = len(body) == 1 and isinstance(body[0], ast.Expr) and "\n" not in raw_cell.strip()
        may_be_automagic = may_be_automagic and not isinstance(body[0].value, ast.Call)  # type: ignore[attr-defined]
        return super().transform_cell(raw_cell) if may_be_automagic else raw_cell + "\n"

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """The runner reports errors itself, from the cell's result: nothing a cell replaces can hide one."""
        self.outputs.complaint = True  # `%run` and `%%capture` show an error, and do not raise it

    showsyntaxerror = showindentationerror = showtraceback

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> tuple[str, str]:
        """Figures are always inline, whichever backend `%matplotlib` names."""
        return "inline", "module://matplotlib_inline.backend_inline"

    def ask_exit(self) -> None:
        raise SystemExit


def new_shell() -> Shell:
    config = Config({"HistoryManager": {"enabled": False}, "InteractiveShell": {"display_page": True}})
    shell = Shell.instance(
        config=config, displayhook_class=_Results, display_pub_class=_Displays, compiler_class=_Compiler
    )
    shell.outputs = Outputs()
    return shell


def format_error(error: BaseException) -> list[str]:
    """The traceback from the first notebook frame on."""
    trace = error.__traceback__
    while trace and not trace.tb_frame.f_code.co_filename.startswith("<"):
        trace = trace.tb_next
    lines = "".join(traceback.format_exception(type(error), error, trace, limit=-25)).splitlines()
    return [line[:1000] for line in (lines if len(lines) <= 100 else [*lines[:50], "...", *lines[-49:]])]
