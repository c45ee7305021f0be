"""ipykernel's own shell and an event loop, without the sockets: what they would send goes to `Outputs`."""

import ast
import asyncio
import builtins
import codecs
import contextlib
import contextvars
import getpass
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

import comm
import ipykernel
from ipykernel.displayhook import ZMQShellDisplayHook
from ipykernel.zmqshell import ZMQDisplayPublisher, ZMQInteractiveShell
from IPython.core.compilerop import CachingCompiler
from IPython.core.error import StdinNotImplementedError
from IPython.core.interactiveshell import ExecutionResult
from traitlets.config import Config

from grader.sandbox.authors import Author, Authors
from grader.sandbox.calls import CELL_FILE
from grader.sandbox.outputs import Outputs, OutStream

_MAYBE_IPYTHON = re.compile(r"(?m)[%!?]|^\s*(?:[,;/>.]|In \[)|\A\s")  # magics, prompts, or an indented cell
_NO_AUTOMAGIC = re.compile(
    r"(?:import|from|assert) |[\w.]+(?:\(| = )"
)  # a lone line may be a magic with no %


class _Results(ZMQShellDisplayHook):
    owner: "Kernel"

    def start_displayhook(self) -> None:
        self.msg = None

    def compute_format_data(self, result: Any) -> Any:
        data, metadata = super().compute_format_data(result)
        if data and not self.owner.called_by_student():
            self.owner.outputs.results.append((result, str(data.get("text/plain", ""))))
        return data, metadata

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        self.owner.outputs.show("execute_result", format_dict)

    def finish_displayhook(self) -> None:
        self._is_active = False


class _Displays(ZMQDisplayPublisher):
    owner: "Kernel"

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        kind = "update_display_data" if options.get("update") else "display_data"
        transient = options.get("transient") or {}
        self.owner.outputs.show(kind, data, str(transient.get("display_id", "")))

    def clear_output(self, wait: bool = False) -> None:
        outputs = self.owner.outputs
        if wait:
            outputs.clear_on_next = True
        else:
            outputs.clear()
            outputs.complaint &= self.owner.called_by_student()


class _Compiler(CachingCompiler):
    file = f"{CELL_FILE}0>"
    nested = 0

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        """A cell that a magic runs has the same author as the cell around it, and a name of its own."""
        name = self.file.replace(" ", f" {self.nested} in ", 1) if self.nested else self.file
        self.nested += 1
        inspect.modulesbyfile[name] = ""  # or `inspect` would search every module for it, again and again
        return name


def _no_input(prompt: object = "", stream: object = None) -> NoReturn:
    raise StdinNotImplementedError("raw_input was called, but this frontend does not support input requests.")


def _exit() -> NoReturn:
    raise SystemExit


def _is_plain_python(source: str) -> bool:
    """Whether IPython would leave it as it is."""
    if "\n" not in source.strip() and not _NO_AUTOMAGIC.match(source):
        return False
    if not _MAYBE_IPYTHON.search(source):
        return True
    try:
        ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


class Kernel:
    """Runs cells as `ipykernel.ipkernel.IPythonKernel` does. It is also the shell's `kernel` attribute."""

    def __init__(self, authors: Authors) -> None:
        self.authors, self.outputs = authors, Outputs()
        self.comm_manager = comm.get_comm_manager()
        self.context = contextvars.Context()  # holds NumPy's and decimal's settings from cell to cell
        self._loop: asyncio.AbstractEventLoop | None = None
        config = Config()
        config.HistoryManager.enabled = False
        config.InteractiveShell.display_page = True
        config.IPKernelApp.connection_file = "kernel.json"
        self.shell: Any = ZMQInteractiveShell.instance(
            config=config,
            kernel=self,
            displayhook_class=_Results,
            display_pub_class=_Displays,
            compiler_class=_Compiler,
        )
        self._adapt(self.shell)
        self.shell.run_line_magic("load_ext", "storemagic")
        self._store = self.shell.db
        sys.setrecursionlimit(3000)  # as Jedi leaves it in most kernels
        sys.stdout = OutStream("stdout", self.outputs, authors)
        sys.stderr = OutStream("stderr", self.outputs, authors)
        sys.displayhook = self.shell.displayhook
        launcher = Path(ipykernel.__file__).parent.with_name("ipykernel_launcher.py")
        sys.argv = [str(launcher), "-f", "kernel.json"]
        builtins.input = getpass.getpass = _no_input

    def _adapt(self, shell: Any) -> None:
        """Notebooks tell that they are in Jupyter by the shell's class, so it is not subclassed."""
        shell.displayhook.owner = shell.display_pub.owner = self
        shell.showsyntaxerror = shell.showindentationerror = self._show_error
        shell.system = shell.system_piped = self._system
        shell.ask_exit = _exit
        shell.enable_gui = lambda gui=None: None
        enable_matplotlib = shell.enable_matplotlib
        shell.enable_matplotlib = lambda gui=None: enable_matplotlib(gui if gui == "agg" else "inline")
        self._transform_with_ipython = shell.transform_cell
        shell.transform_cell = self._transform
        should_run_async = shell.should_run_async
        shell.should_run_async = lambda cell, **options: (
            ("await" in cell or "async" in cell) and should_run_async(cell, **options)
        )
        # IPython 9 keeps every output, and a fully formatted traceback, for `%notebook` alone.
        shell._tee = lambda channel: contextlib.nullcontext()
        shell._format_exception_for_storage = lambda error: {}

    def move_into(self, work: Path, profile: Path) -> None:
        self.outputs.pid = os.getpid()
        self.shell.user_ns["_dh"][:] = [work]
        self._store.root = profile  # where `%cd` and `%store` write

    def get_parent(self, channel: str | None = None) -> dict[str, Any]:
        """Widgets ask which request is being served."""
        return {"header": {"msg_id": str(self.shell.execution_count)}}

    def called_by_student(self) -> bool:
        return self.authors.of_stack(sys._getframe()) is Author.STUDENT

    def _show_error(self, exc_tuple: Any = None, *_: Any, **options: Any) -> None:
        error = exc_tuple[1] if isinstance(exc_tuple, tuple) else sys.exception()
        if error is not None:
            sys.last_type, sys.last_value, sys.last_traceback = type(error), error, error.__traceback__
            self.outputs.shown_error = self.outputs.shown_error or error

    def _transform(self, source: str) -> str:
        """Only IPython's own syntax needs its tokenizer, which takes longer than most cells take to run."""
        shell = self.shell
        is_extended = shell.input_transformers_post or len(shell.input_transformers_cleanup) > 4
        if not is_extended and _is_plain_python(source):
            return source + "\n"
        leading = source[: len(source) - len(source.lstrip())]
        return "\n" * leading.count("\n") + self._transform_with_ipython(source)  # lines keep their numbers

    def _system(self, command: str) -> None:
        """`!command`. A kernel runs it on a terminal, which joins the two streams and ends lines in CR LF."""
        if command.rstrip().endswith("&"):
            raise OSError("Background processes not supported.")
        command = self.shell.var_expand(command, depth=1)
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        with subprocess.Popen(
            command,
            shell=True,
            executable=os.environ.get("SHELL"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process:
            assert process.stdout
            while data := os.read(process.stdout.fileno(), 2**16):
                sys.stdout.write(decoder.decode(data).replace("\n", "\r\n"))
        self.shell.user_ns["_exit_code"] = process.returncode

    def run(self, source: str, file: str) -> BaseException | None:
        """Run a cell on the event loop, and return the error that it raised or showed."""
        if self._loop is None:
            self._loop = asyncio.new_event_loop()
            asyncio.set_event_loop(self._loop)
        self.shell.compile.file, self.shell.compile.nested = file, 0
        self.shell.showtraceback = self._show_error  # no cell can hide the errors of those after it
        task = self._loop.create_task(self._execute(source), context=self.context)
        try:
            result = self._loop.run_until_complete(task)
        except (Exception, SystemExit, asyncio.CancelledError) as stop:  # the cell stopped the loop
            return stop
        finally:
            task.cancel()
        for error in (result.error_before_exec, result.error_in_exec, self.outputs.shown_error):
            if error is not None:
                return error
        return None

    async def _execute(self, source: str) -> ExecutionResult:
        shell = self.shell
        may_await = "await" in source or "async" in source
        transformed = shell.transform_cell(source) if may_await else source
        if not may_await or not shell.should_run_async(source, transformed_cell=transformed):
            return shell.run_cell(source, store_history=True)
        result = await shell.run_cell_async(source, store_history=True, transformed_cell=transformed)
        shell.events.trigger("post_execute")
        shell.events.trigger("post_run_cell", result)
        return result

    def forget(self) -> None:
        """After a warm-up: leave no name, no history, and no loop for the children to share."""
        self.shell.reset(new_session=True)
        self.shell.user_ns.update(__spec__=None, __loader__=None, __package__=None)
        if self._loop:
            self._loop.close()
        self._loop = None
        self.context = contextvars.Context()
