"""The student's process: runs cells and serves the judge's calls. Nothing it says is trusted."""

import linecache
import marshal
import numbers
import os
import random
import signal
import socket
import sys
import tempfile
import traceback
import zlib
from typing import Any

import numpy as np

from grader.sandbox import calls, libraries, wire
from grader.sandbox.guard import Guard
from grader.sandbox.shell import MAX_TEXT, Stream, format_error, new_shell


class Runner:
    """Made once in the warm parent; each child has a copy."""

    def __init__(self, preload: list[str]) -> None:
        self.shell = shell = new_shell()
        self.streams = Stream("stdout", 1, shell.outputs), Stream("stderr", 2, shell.outputs)
        libraries.use_private_semaphores()
        libraries.preload(preload)
        shell.outputs.start(2**20)
        shell.run_cell(libraries.WARM_UP).raise_error()
        if "hypothesis" in sys.modules:
            shell.run_cell(libraries.HYPOTHESIS_WARM_UP).raise_error()
        shell.reset(new_session=False)
        self.guard = Guard(shell.user_ns)
        self.work = ""

    def move_into(self, folder: str, student_id: str) -> None:
        self.work, home = f"{folder}/work", f"{folder}/home"
        os.chdir(self.work)
        os.environ.update(HOME=home, TMPDIR=home, JUPYTERHUB_USER=student_id)
        tempfile.tempdir, sys.dont_write_bytecode = home, True
        raw_output = os.open(f"{home}/.output", os.O_RDWR | os.O_CREAT | os.O_APPEND)
        os.dup2(raw_output, 1)
        os.dup2(raw_output, 2)
        os.close(raw_output)
        sys.stdout, sys.stderr = self.streams
        seed = zlib.crc32(student_id.encode(errors="replace"))  # so that a regrade gives the same marks
        random.seed(seed)
        np.random.seed(seed)

    def serve(self, channel: socket.socket) -> None:
        reader, pid = channel.makefile("rb"), os.getpid()
        while True:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            (length,) = wire.HEADER.unpack(reader.read(wire.HEADER.size))
            ticket, request = wire.decode_trusted(reader.read(length))
            try:
                signal.signal(signal.SIGINT, signal.default_int_handler)
                reply = wire.encode([ticket, self.handle(request)])
            except KeyboardInterrupt:
                reply = wire.encode([ticket, None])
            if os.getpid() != pid:  # a copy made by `os.fork()` has run off the end of the cell
                os._exit(0)
            channel.sendall(wire.HEADER.pack(len(reply)) + reply)

    def handle(self, request: dict[str, Any]) -> Any:
        if "modules" in request:
            sys.meta_path.insert(0, libraries.Shipped(self.work, request["modules"], self.guard.watch))
            sys.path.append(self.work)  # last: a submitted `pandas.py` must not stand in for the real one
            return None
        if "source" not in request:
            return calls.answer(self.shell.user_ns, request)
        outputs, is_test = self.shell.outputs, request["file"].startswith(calls.TEST_FILE)
        outputs.start(request["room"])
        if request["guarded"]:
            self.guard.before_trusted(request["uses"], request["answers"])
        value, error = self.run_compiled(request) if request["code"] else self.run_in_shell(request)
        if request["guarded"] and self.guard.after_trusted(is_test=is_test):
            error = error or AssertionError("an assertion function was replaced while the test ran")
        if os.fstat(1).st_size:  # written by a subprocess or a C library
            outputs.write("stdout", os.pread(1, MAX_TEXT + 1, 0).decode(errors="replace"))
            os.ftruncate(1, 0)
        return {
            "outputs": outputs.finish(),
            "error": error and self.describe(error, is_test),
            "value": _as_score(value) if is_test else None,
            "complaint": outputs.complaint,
        }

    def run_in_shell(self, request: dict[str, Any]) -> tuple[Any, BaseException | None]:
        self.shell.compile.file_name = request["file"]
        result = self.shell.run_cell(request["source"], store_history=True)
        return result.result, result.error_before_exec or result.error_in_exec

    def run_compiled(self, request: dict[str, Any]) -> tuple[Any, BaseException | None]:
        """Run a test that was compiled once for the whole class, out of reach of the shell's transformers."""
        shell, file, source = self.shell, request["file"], request["source"]
        linecache.cache[file] = len(source), None, source.splitlines(True), file
        statements, last = marshal.loads(request["code"])
        value = error = None
        shell.history_manager.store_inputs(shell.execution_count, request["visible"])  # type: ignore[union-attr]
        shell.execution_count += 1
        try:
            with shell.builtin_trap:
                for name in set(request["uses"]) & set(request["answers"]):
                    self.guard.vet(shell.user_ns.get(name))
                exec(statements, shell.user_ns)
                if last and (value := eval(last, shell.user_ns)) is not None:
                    shell.outputs.show("execute_result", shell.display_formatter.format(value)[0])  # type: ignore[union-attr]
        except BaseException as raised:
            error = raised
        shell.events.trigger("post_execute")
        return value, error

    def describe(self, error: BaseException, is_test: bool) -> dict[str, Any]:
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno or 0))
        lines = format_error(error)
        return {
            "type": type(error).__name__,
            "message": "".join(traceback.format_exception_only(error)).partition(": ")[2].strip()[:2000]
            if not isinstance(error, SyntaxError)
            else str(error.msg),
            "traceback": lines,
            "test_line": next((line or 0 for file, line in places if file.startswith(calls.TEST_FILE)), 0),
            "place": next(
                ([f, n or 0] for f, n in reversed(places) if f.startswith(calls.CELL_FILE)), ["", 0]
            ),
            "cause": self.guard.cause(error) if is_test else "",
        }


def _as_score(value: Any) -> float | bool | None:
    """A test's last value, where it states partial credit or says pass or fail."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool):
        return value
    try:
        return float(value) if isinstance(value, numbers.Number) else None  # type: ignore[arg-type]
    except (TypeError, OverflowError):
        return None
