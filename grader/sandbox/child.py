"""The student's process: runs cells and serves the judge's calls. Nothing it says is trusted."""

import _signal  # `signal.signal` spends its time making enums
import contextlib
import os
import random
import signal
import socket
import sys
import tempfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import numpy.random  # each child seeds it, and would otherwise import it first

from grader.sandbox import calls, errors, figures, libraries, loopback, wire
from grader.sandbox.authors import Authors
from grader.sandbox.endless import SAMPLE, EndlessLoops
from grader.sandbox.limits import Limits
from grader.sandbox.shell import Kernel
from grader.sandbox.tampering import Inspector

_RUNS_TO_SETTLE = 12  # Python rewrites code over its first runs, which in a child would copy every page of it
_TASKS_PER_CORE = 8  # a pool's workers come with helper threads, and all count against the limit


class Runner:
    """Made once in the warm parent; each child has a copy."""

    def __init__(self, preload: list[str]) -> None:
        self.authors = Authors()
        self.painter = figures.Painter()
        self.kernel = Kernel(self.authors)
        self.inspector = Inspector(self.kernel.shell, self.authors)
        self.loops = EndlessLoops(self.authors)
        libraries.unload({"grader"}, set())
        in_any_kernel = {name for name in sys.modules if name.partition(".")[0] != "numpy"}
        loopback.install()
        with self.kernel.shell.builtin_trap:  # pandas looks for `get_ipython` as it is imported
            libraries.preload(preload)
        for package, source in libraries.WARM_UPS.items():
            if package in sys.modules:
                self._warm_up(source)
        for _ in range(_RUNS_TO_SETTLE):
            self._warm_up("def f(x):\n    return x\nassert f(1)")
        self.kernel.forget()
        self.preloaded = set(sys.modules) - in_any_kernel

    def _warm_up(self, source: str) -> None:
        self.kernel.outputs.start(2**20)
        error = self.kernel.run(source, "<warm-up>")
        if error:  # some fail on purpose, so that the files in their tracebacks are read once
            errors.describe(error, "<warm-up>", "")

    def move_into(self, folder: str, work: str, student_id: str, limits: Limits) -> None:
        os.chdir(work)
        os.environ.update(HOME=f"{folder}/home", TMPDIR=f"{folder}/tmp", PWD=work, JUPYTERHUB_USER=student_id)
        tempfile.tempdir = f"{folder}/tmp"
        sys.dont_write_bytecode = True
        os.environ["PYTHONDONTWRITEBYTECODE"] = "1"
        cores = min(os.cpu_count() or 1, max(1, limits.processes // _TASKS_PER_CORE))
        os.cpu_count = lambda: cores
        for descriptor in (1, 2):
            file = os.open(f"{folder}/.output-{descriptor}", os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
            os.dup2(file, descriptor)
            os.close(file)
        os.environ["IPYTHONDIR"] = f"{folder}/home/.ipython"
        self.kernel.move_into(Path(work), Path(os.environ["IPYTHONDIR"]))
        seed = zlib.crc32(student_id.encode(errors="replace"))  # so that a regrade gives the same marks
        random.seed(seed)
        np.random.seed(seed)

    def serve(self, channel: socket.socket) -> None:
        reader, pid = channel.makefile("rb"), os.getpid()
        signal.signal(SAMPLE, self.loops.sample)
        signal.siginterrupt(SAMPLE, False)
        while True:
            _signal.signal(_signal.SIGINT, _signal.SIG_IGN)
            (length,) = wire.HEADER.unpack(reader.read(wire.HEADER.size))
            ticket, request = wire.decode_trusted(reader.read(length))
            try:
                _signal.signal(_signal.SIGINT, self.loops.interrupt)
                reply = wire.encode([ticket, self.handle(request), self.loops.cut_short])
            except KeyboardInterrupt:
                reply = wire.encode([ticket, None, self.loops.cut_short])
            self.loops.start()
            if os.getpid() != pid:  # a copy made by `os.fork()` has run off the end of the cell
                os._exit(0)
            channel.sendall(wire.HEADER.pack(len(reply)) + reply)

    def handle(self, request: dict[str, Any]) -> Any:
        if "modules" in request:
            return self.prepare(request["modules"], hide_preloading=request["hide_preloading"])
        if "source" in request:
            return self.run(request)
        return self.kernel.context.run(self.answer_judge, request)

    def prepare(self, modules: dict[str, bytes], *, hide_preloading: bool) -> None:
        """`modules` has the compiled code of the instructor's Python files, by their relative paths."""
        self.authors.move_into(str(Path.cwd()), modules)
        libraries.use_compiled({Path(name).read_bytes(): code for name, code in modules.items()})
        figures.read_local_settings()
        figures.spare_repeated_work()
        shipped = {name.partition("/")[0].removesuffix(".py") for name in modules}
        shadowed = (shipped & self.preloaded) - sys.stdlib_module_names
        if shadowed or hide_preloading:
            libraries.unload(shadowed, self.preloaded if hide_preloading else set())
        installed = [
            at for at, entry in enumerate(sys.path) if entry.endswith(("site-packages", "dist-packages"))
        ]
        sys.path.insert(min(installed, default=0), "")  # where a kernel has it

    def answer_judge(self, request: dict[str, Any]) -> Any:
        self.painter.is_wanted = False
        with figures.not_drawing():
            return calls.answer(self.kernel.shell.user_ns, request)

    def run(self, request: dict[str, Any]) -> dict[str, Any]:
        outputs, namespace = self.kernel.outputs, self.kernel.shell.user_ns
        outputs.start(request["room"])
        self.painter.is_wanted = request["draw"]
        with self.inspector.noting_returns() if request["watch_returns"] else contextlib.nullcontext():
            error = self.kernel.run(request["source"], request["file"])
        reply = {
            "program_complaint": outputs.collect_descriptors(),
            "outputs": outputs.finish(),
            "complaint": outputs.complaint,
            "value": _as_score(*outputs.results[0]) if outputs.results else None,
            "error": None,
            "replaced": [],
            "wildcard": False,
        }
        if error is not None:
            answers = [namespace[name] for name in request["answers"] if name in namespace]
            reply["error"] = errors.describe(error, request["file"], errors.likely_cause(error, answers))
        if request["file"].startswith(calls.TEST_FILE):
            reply["replaced"] = self.inspector.replaced(request["given"])
            reply["wildcard"] = self.inspector.gave_a_wildcard(request["answers"])
        outputs.start(0)
        return reply


def _as_score(value: Any, text: str) -> float | bool | None:
    """The first value that a test shows, where it states partial credit or says pass or fail."""
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0 and value.dtype.kind in "biuf":
        value = value.item()
        text = repr(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, getattr(sys.modules.get("pytest"), "ExitCode", ())):
        return value == 0
    doctest, unittest = sys.modules.get("doctest"), sys.modules.get("unittest")
    if doctest and isinstance(value, doctest.TestResults):
        return value.failed == 0
    if unittest and isinstance(value, unittest.TestResult):
        return value.wasSuccessful()
    try:
        return float(text)  # as nbgrader reads it
    except ValueError:
        return None
