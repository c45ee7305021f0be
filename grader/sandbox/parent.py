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
from pathlib import Path
from typing import Any, NoReturn

from grader.sandbox import paths, syscalls
from grader.sandbox.child import Runner
from grader.sandbox.limits import MB, Confinement, Limits

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36


def _remove(folder: str) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # unreadable or very deep folders
        for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)


class Parent:
    def __init__(self, requests: socket.socket, confinement: Confinement, scratch: Path) -> None:
        self.requests = requests
        self.children: dict[int, tuple[int, str]] = {}  # by lease: the process and its folder
        self.runner = Runner(confinement.preload)
        self.filter = b""
        self.rules: list[paths.Rule] = []
        self.failure = ""
        if confinement.enabled:
            try:
                self.filter = syscalls.compile_filter()
                self.rules = paths.restrict_parent(confinement.hidden, confinement.readable, scratch)
            except (OSError, RuntimeError) as error:
                self.failure = f"{type(error).__name__}: {error}"
        self.data_size = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        syscalls.prctl(PR_SET_CHILD_SUBREAPER, 1)
        gc.freeze()  # so that a child's collections do not copy the parent's pages

    def serve(self) -> None:
        poller = select.poll()
        poller.register(self.requests, select.POLLIN)
        while True:
            for ready, _ in poller.poll():
                if ready in self.children:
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
            os.closerange(3, descriptor)
            os.closerange(descriptor + 1, os.sysconf("SC_OPEN_MAX"))
            self.requests.detach()
            os.set_inheritable(descriptor, False)
            channel = socket.socket(fileno=descriptor)
            limits = Limits(**request["limits"])
            listeners = []
            try:
                self.runner.move_into(request["folder"], request["student"])
                listeners = self.confine(request["folder"], limits)
            except OSError as error:
                self.failure = self.failure or f"{type(error).__name__}: {error}"
            hello = json.dumps({"pid": os.getpid(), "failure": self.failure}).encode()
            rights = [
                (socket.SOL_SOCKET, socket.SCM_RIGHTS, fd.to_bytes(4, sys.byteorder)) for fd in listeners
            ]
            channel.sendmsg([hello], rights, socket.MSG_DONTROUTE)
            for listener in listeners:
                os.close(listener)
            if not self.failure:
                self.runner.serve(channel)
        finally:
            os._exit(1)

    def confine(self, folder: str, limits: Limits) -> list[int]:
        for kind, most in [
            (resource.RLIMIT_DATA, self.data_size + limits.memory_mb * MB),
            (resource.RLIMIT_FSIZE, limits.disk_mb * MB + 1),
            (resource.RLIMIT_NOFILE, 512),
            (resource.RLIMIT_CORE, 0),
        ]:
            ceiling = resource.getrlimit(kind)[1]
            resource.setrlimit(kind, (most if ceiling < 0 else min(most, ceiling),) * 2)
        if not self.filter:
            return []
        paths.restrict_child(self.rules, folder)
        syscalls.drop_capabilities()
        return [syscalls.load_filter(self.filter)]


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
    finally:
        while parent and parent.children:
            parent.end(next(iter(parent.children)))
        _remove(str(scratch))
    os._exit(0)


if __name__ == "__main__":
    main()
