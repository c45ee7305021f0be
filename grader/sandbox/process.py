"""One child, from the trusted side: requests with a time limit, and a watch on all that it uses."""

import os
import select
import signal
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.common.files import read_tree
from grader.sandbox import syscalls, usage, wire
from grader.sandbox.denials import Denial
from grader.sandbox.endless import SAMPLE
from grader.sandbox.folder import Place
from grader.sandbox.launcher import Sandbox
from grader.sandbox.limits import MB, Limits
from grader.sandbox.stopped import Stopped, TimedOut
from grader.sandbox.supervisor import Supervisor

TICK = 0.1  # seconds between measurements
GRACE = 0.5  # for an interrupted cell to stop
SAMPLES = 20  # looks at a slow request's stack, in the course of its time limit
_SHORTEST_WAIT = 0.02  # between two of them
_PARENT_MB = 256  # what a child holds before it has run anything


@dataclass
class Budget:
    """Seconds of running or sleeping. Waiting for a processor is free, so a busy machine times nobody out."""

    seconds: float
    spent: float = 0.0
    exhausted: Stopped | None = None  # why it ended early


class Process:
    def __init__(
        self, sandbox: Sandbox, files: dict[str, bytes], place: Place, student_id: str, limits: Limits
    ) -> None:
        self.limits = limits
        self._child = child = sandbox.spawn(files, place, student_id, limits)
        self.pid, self.folder, self._channel = child.pid, child.folder, child.channel
        self._given = {name: (self.folder.work / name).stat() for name in files}
        self._disk = usage.disk_needed(files) + limits.disk_mb * MB
        self._channel.setblocking(False)
        self._poller = select.poll()
        self._poller.register(self._channel, select.POLLIN)
        self._supervisor = None
        if child.listener is not None:
            self._supervisor = Supervisor(child, sandbox.readable, self._count_new_task)
            self._poller.register(child.listener, select.POLLIN)
            syscalls.answer_on_same_processor(child.listener)
        self.alive = True
        self._tasks = 1  # at least as many as there are
        self._cpu_seconds = 0.0
        self._supervising = 0.0  # processor time spent on the child's behalf since it was last measured
        self._next_sample = 0.0
        self._has_timed_out = False
        self._cuts = 0  # calls that were stopped early, in a loop that had timed out before
        self._tick = TICK
        self._measured = time.monotonic()

    def request(self, request: dict[str, Any], budget: Budget) -> Any:
        """The child's reply. After `Stopped`, `alive` says whether the child can go on."""
        ticket, started = os.urandom(8), time.monotonic()
        message = wire.encode([ticket, request])
        self._tick = _SHORTEST_WAIT / 2 if self._has_timed_out else TICK
        self._next_sample = budget.spent + self._tick / 2
        try:
            envelope = wire.decode(self._exchange(wire.HEADER.pack(len(message)) + message, budget))
        except wire.WireError:
            raise self._end(Stopped.garbled()) from None
        match envelope:
            case [bytes(returned), reply, str(endless_function)] if returned == ticket:
                pass
            case _:
                raise self._end(Stopped.garbled())
        if self._may_have_written:
            if time.monotonic() - started > 0.005:  # so that files are blamed on the cell that wrote them
                self._check_disk([])
            self.folder.require_space()
        if budget.spent > budget.seconds:
            self._has_timed_out = True
            raise Stopped.timed_out(budget.seconds)
        if endless_function:
            self._cuts += 1
            budget.exhausted = TimedOut(
                "Your code timed out: it was stopped early, in a function whose loop had already run past the "
                "time limit once. Is that loop endless?"
            )
            raise budget.exhausted
        return reply

    def _between_samples(self, budget: Budget) -> float:
        """It halves whenever a loop is cut short, so that all those calls add up to a tenth of the limit."""
        return max(_SHORTEST_WAIT, budget.seconds / SAMPLES / 2**self._cuts)

    @property
    def _may_have_written(self) -> bool:
        return self._supervisor is None or self._supervisor.files.has_written or self._tasks > 1

    def take_denials(self) -> list[Denial]:
        if not self._supervisor:
            return []
        denials = list(self._supervisor.denials)
        self._supervisor.denials.clear()
        return denials

    def _exchange(self, outgoing: bytes, budget: Budget) -> bytes:
        unsent, received = self._send(memoryview(outgoing)), bytearray()
        while True:
            for descriptor, events in self._poller.poll(1000 * self._tick):
                if descriptor == self._child.listener:
                    self._answer_kernel(descriptor, events)
                elif events == select.POLLOUT:
                    unsent = self._send(unsent)
                else:
                    received += self._receive()
            complete = self._is_complete(received)
            if time.monotonic() - self._measured >= self._tick:
                self._measure(budget, finished=complete)
            if complete and unsent:
                raise self._end(Stopped.garbled())
            if complete:
                return bytes(received[wire.HEADER.size :])

    def _is_complete(self, received: bytearray) -> bool:
        if len(received) < wire.HEADER.size:
            return False
        (length,) = wire.HEADER.unpack_from(received)
        if length > wire.MAX_BYTES:
            raise self._end(Stopped(f"Your code sent back more than {wire.MAX_BYTES // MB} MB."))
        return len(received) >= wire.HEADER.size + length

    def _send(self, data: memoryview) -> memoryview:
        try:
            rest = data[self._channel.send(data) :]
        except BlockingIOError:
            rest = data
        except OSError:
            raise self._died() from None
        self._poller.modify(self._channel, select.POLLIN | (select.POLLOUT if rest else 0))
        return rest

    def _receive(self) -> bytes:
        try:
            data = self._channel.recv(2**16)
        except BlockingIOError:
            return b""
        except OSError:
            data = b""
        if not data:
            raise self._died()
        return data

    def _answer_kernel(self, listener: int, events: int) -> None:
        if not events & select.POLLIN or not self._supervisor:
            raise self._died()
        started = time.thread_time()
        self._supervisor.answer(listener)
        self._supervising += time.thread_time() - started

    def _count_new_task(self) -> None:
        if self._tasks >= self.limits.processes:
            self._child.reap_orphans()
            self._tasks = usage.measure(self.pid, usage.members(self.pid)).tasks
        self._tasks += 1
        self._check_tasks(self._tasks)

    def _measure(self, budget: Budget, *, finished: bool) -> None:
        pids = usage.members(self.pid) if self._tasks > 1 or not self._supervisor else [self.pid]
        now, used = time.monotonic(), usage.measure(self.pid, pids)
        if not used.leader_alive:
            raise self._died()
        self._check_tasks(used.tasks)
        self._check_disk(pids)
        if not finished and usage.memory(pids) > (self.limits.memory_mb + _PARENT_MB) * MB:
            raise self._end(
                Stopped(f"Your code used more than the memory limit of {self.limits.memory_mb} MB.")
            )
        elapsed, on_time = now - self._measured, budget.spent <= budget.seconds
        computing = min(elapsed, max(0.0, used.cpu_seconds - self._cpu_seconds) + self._supervising)
        waits_for_us = bool(self._poller.poll(0))
        sleeping = 0.0 if finished or used.runnable or waits_for_us else min(elapsed, 2 * TICK)
        budget.spent += max(computing, sleeping, 0.001)
        self._cpu_seconds, self._supervising, self._measured = used.cpu_seconds, 0.0, now
        if budget.spent > budget.seconds:
            ignored_interrupt = not on_time and budget.spent > budget.seconds + GRACE
            if used.tasks > 1 or ignored_interrupt:
                raise self._end(Stopped.timed_out(budget.seconds))
            os.kill(self.pid, signal.SIGINT)
            self._tick = TICK  # a second signal must not catch it as it replies
        elif budget.spent >= self._next_sample and not finished:
            self._next_sample = budget.spent + self._between_samples(budget)
            os.kill(self.pid, SAMPLE)

    def _check_tasks(self, count: int) -> None:
        if count > self.limits.processes:
            raise self._end(
                Stopped(f"Your code started more than {self.limits.processes} processes or threads.")
            )

    def _check_disk(self, pids: list[int]) -> None:
        if usage.disk_exceeds(self._disk, str(self.folder.path), pids):
            raise self._end(
                Stopped(f"Your code wrote more than the limit of {self.limits.disk_mb} MB of files.")
            )

    def _died(self) -> Stopped:
        self.folder.require_space()
        status = self._child.end()
        if status >= 0:
            return self._end(Stopped(f"Your code made Python exit (status {status}), as `os._exit` does."))
        return self._end(
            Stopped(f"Python crashed or was killed while running your code ({signal.strsignal(-status)}).")
        )

    def _end(self, reason: Stopped) -> Stopped:
        self.close()
        return reason

    def new_files(self) -> dict[str, bytes]:
        """What the notebook wrote into its folder."""
        if not self._may_have_written:
            return {}

        def untouched(name: str, status: os.stat_result) -> bool:
            given = self._given.get(name)
            return bool(given and (given.st_mtime_ns, given.st_size) == (status.st_mtime_ns, status.st_size))

        try:
            with self.folder.entry(str(self.folder.work)) as work:  # the child may have swapped in a link
                return read_tree(Path(work), most=self.limits.disk_mb * MB, skip=untouched).files
        except OSError:
            return {}

    def close(self) -> None:
        """Have the warm parent kill the child and all that it started, and remove its folder."""
        if self.alive:
            self.alive = False
            self._child.close()
            if self._supervisor:
                self._supervisor.close()
