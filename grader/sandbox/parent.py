"""The warm parent: imports the libraries once, then forks a fresh child for each notebook.

It never sees a notebook, so a child inherits nothing of another student's. When the grader lets go of a
child, or dies, the parent kills everything that child started and removes its folder.
"""

import contextlib
import gc
import json
import os
import resource
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, NoReturn

import psutil

from grader.sandbox import obstacles, paths, syscalls, usage
from grader.sandbox.child import Runner
from grader.sandbox.forked import close_all_but
from grader.sandbox.limits import MB, READABLE_LIST, Confinement, Limits
from grader.sandbox.memory import open_memory

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def _remove(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # unreadable or very deep folders
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)


def _reap_orphans(leader: int) -> None:
    while ended := os.waitid(os.P_PGID, leader, os.WEXITED | os.WNOHANG | os.WNOWAIT):
        if ended.si_pid == leader:
            return
        os.waitpid(ended.si_pid, 0)


def _send_memory(connection: socket.socket, thread: int, leader: int) -> None:
    descriptors = []
    with contextlib.suppress(OSError):
        if usage.in_session(thread, leader):
            descriptors.append(open_memory(thread))
    try:
        socket.send_fds(connection, [b"done"], descriptors)
    finally:
        for descriptor in descriptors:
            os.close(descriptor)


def _limit(kind: int, most: int) -> None:
    ceiling = resource.getrlimit(kind)[1]
    most = most if ceiling < 0 else min(most, ceiling)
    resource.setrlimit(kind, (most, most))


class Parent:
    def __init__(self, requests: socket.socket, confinement: Confinement, scratch: Path) -> None:
        self.requests = requests
        self.children: dict[int, tuple[int, str]] = {}  # by lease: the process and its folder
        gc.disable()  # nearly all that is made now is kept
        self.runner = Runner(confinement.preload)
        self.filters: dict[bool, bytes] = {}  # by whether lookups are supervised
        self.rules: list[paths.Rule] = []
        self.failure = ""
        if confinement.enabled:
            self.restrict(confinement, scratch)
        self.data_size = psutil.Process().memory_info().data
        syscalls.prctl(PR_SET_CHILD_SUBREAPER, 1)
        gc.freeze()  # so that a child's collections do not copy the parent's pages
        gc.enable()

    def restrict(self, confinement: Confinement, scratch: Path) -> None:
        try:
            self.filters = {lookups: syscalls.compile_filter(lookups=lookups) for lookups in (False, True)}
        except (OSError, RuntimeError, ImportError) as error:
            self.failure = obstacles.libseccomp(error)
            return
        try:
            self.rules, readable = paths.restrict_parent(confinement.hidden, confinement.readable, scratch)
        except (OSError, RuntimeError) as error:
            self.failure = obstacles.landlock(error)
            return
        (scratch / READABLE_LIST).write_text(json.dumps(readable))

    def serve(self) -> None:
        poller = select.poll()
        poller.register(self.requests, select.POLLIN)
        while True:
            for ready, _ in poller.poll():
                if ready in self.children:
                    if not self.serve_lease(ready):
                        poller.unregister(ready)
                        self.end(ready)
                    continue
                message, descriptors, _, _ = socket.recv_fds(self.requests, 2**16, 2)
                if not message:
                    return
                channel, lease = descriptors
                request = json.loads(message)
                pid = os.fork()
                if pid == 0:
                    self.become_child(channel, request)
                os.close(channel)
                self.children[lease] = pid, request["folder"]
                poller.register(lease, select.POLLIN)

    def serve_lease(self, lease: int) -> bool:
        """Do what only a child's ancestor can. False once the grader wants the child ended."""
        pid, _ = self.children[lease]
        with contextlib.suppress(OSError), socket.socket(fileno=os.dup(lease)) as connection:
            match connection.recv(64).split():
                case [b"reap"]:
                    _reap_orphans(pid)
                    connection.send(b"done")
                    return True
                case [b"memory", thread]:
                    _send_memory(connection, int(thread), pid)
                    return True
        return False

    def end(self, lease: int) -> None:
        pid, folder = self.children.pop(lease)
        os.kill(pid, signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-pid, 0)
        with contextlib.suppress(OSError):
            os.write(lease, str(status).encode())
        os.close(lease)
        _remove(folder)

    def become_child(self, descriptor: int, request: dict[str, Any]) -> NoReturn:
        try:
            os.setsid()
            syscalls.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
            close_all_but(descriptor)
            self.requests.detach()
            os.set_inheritable(descriptor, False)
            channel = socket.socket(fileno=descriptor)
            limits = Limits(**request["limits"])
            self.runner.move_into(request["folder"], request["work"], request["student"], limits)
            listeners = self.confine(request) if self.filters and not self.failure else []
            socket.send_fds(
                channel, [json.dumps({"pid": os.getpid(), "failure": self.failure}).encode()], listeners
            )
            for listener in listeners:
                os.close(listener)
            _limit(resource.RLIMIT_DATA, self.data_size + limits.memory_mb * MB)
            _limit(resource.RLIMIT_FSIZE, limits.disk_mb * MB + 1)
            _limit(resource.RLIMIT_NOFILE, 512)
            _limit(resource.RLIMIT_CORE, 0)
            if not self.failure:
                self.runner.serve(channel)
        finally:
            os._exit(1)

    def confine(self, request: dict[str, Any]) -> list[int]:
        """Returns the filter's listener. Until the supervisor has it, opening a file would wait for ever."""
        paths.restrict_child(self.rules, request["folder"])
        try:
            syscalls.drop_capabilities()
            return [syscalls.load_filter(self.filters[request["lookups"]])]
        except OSError as error:
            self.failure = obstacles.seccomp(error)
            return []


def main() -> None:
    requests = socket.socket(fileno=int(sys.argv[1]))
    scratch = Path(sys.argv[2])
    parent = None
    try:
        setup = json.loads(requests.recv(2**20))
        os.environ.update(setup["startup"], IPYTHONDIR=tempfile.mkdtemp(dir=scratch))
        parent = Parent(requests, Confinement(**setup["confinement"]), scratch)
        for name in setup["startup"]:
            del os.environ[name]
        parent.serve()
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)  # `sys.stderr` is the notebook's
    finally:
        while parent and parent.children:
            parent.end(next(iter(parent.children)))
        _remove(str(scratch))
    os._exit(0)


if __name__ == "__main__":
    main()
