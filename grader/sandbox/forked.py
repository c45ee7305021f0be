"""A short-lived copy of this process, for work that must leave no trace in it and may never end."""

import contextlib
import os
import signal
import warnings
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn


class CopyDied(Exception):
    """The copy ran out of time or memory, or crashed."""


class ForkedCopy:
    """`prepare` runs in the copy and returns the function that answers each request there."""

    def __init__(self, prepare: Callable[[], Callable[[bytes], bytes]], *, cpu_seconds: float) -> None:
        self._connection, theirs = Pipe()
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about other threads
            self._pid = os.fork()
        if not self._pid:
            _serve(theirs, prepare, cpu_seconds)
        theirs.close()

    def ask(self, request: bytes) -> bytes:
        try:
            self._connection.send_bytes(request)
            return self._connection.recv_bytes()
        except (EOFError, OSError):
            raise CopyDied from None

    def has_ended(self) -> bool:
        """Between requests, there is nothing to read but the end of the pipe."""
        return self._connection.poll()

    def close(self) -> None:
        if self._connection.closed:
            return
        self._connection.close()
        with contextlib.suppress(ProcessLookupError, ChildProcessError):
            os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)


def close_all_but(descriptor: int) -> None:
    """After a fork, let go of the original's pipes, files and locks. The three standard streams stay."""
    os.closerange(3, descriptor)
    os.closerange(descriptor + 1, os.sysconf("SC_OPEN_MAX"))


def _serve(
    connection: Connection, prepare: Callable[[], Callable[[bytes], bytes]], cpu_seconds: float
) -> NoReturn:
    try:
        close_all_but(connection.fileno())
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        answer = prepare()
        while True:
            connection.send_bytes(answer(connection.recv_bytes()))
    finally:
        os._exit(0)
