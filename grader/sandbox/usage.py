"""Measures, from outside, what a child and everything it started are using."""

import contextlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_TICKS = os.sysconf("SC_CLK_TCK")
_ENTRY = 4096  # what an empty file or a folder counts for
_MAX_DEPTH = 64


@dataclass
class Usage:
    tasks: int = 0
    cpu_seconds: float = 0.0
    runnable: bool = False
    leader_alive: bool = False


def in_session(pid: int, leader: int) -> bool:
    try:
        return os.getsid(pid) == leader
    except OSError:
        return False


def members(leader: int) -> list[int]:
    pids = (int(entry.name) for entry in os.scandir("/proc") if entry.name.isdigit())
    return [pid for pid in pids if in_session(pid, leader)]


def _stat(path: Path) -> list[bytes]:
    return path.read_bytes().rpartition(b")")[2].split()


def measure(leader: int, pids: list[int]) -> Usage:
    usage = Usage()
    for pid in pids:
        with contextlib.suppress(OSError, IndexError):  # it has just ended
            fields = _stat(Path(f"/proc/{pid}/stat"))
            usage.cpu_seconds += sum(map(int, fields[11:15])) / _TICKS
            usage.tasks += int(fields[17])
            usage.leader_alive |= pid == leader and fields[0] != b"Z"
            usage.runnable |= any(
                _stat(task / "stat")[0] == b"R" for task in Path(f"/proc/{pid}/task").iterdir()
            )
    return usage


def memory(pids: list[int]) -> int:
    """Bytes in use, counting a shared page once and leaving out the libraries' own files."""
    total = 0
    for pid in pids:
        with contextlib.suppress(OSError):
            report = Path(f"/proc/{pid}/smaps_rollup").read_bytes()
            total += 1024 * sum(map(int, re.findall(rb"Pss_(?:Anon|Shmem): +(\d+)", report)))
    return total


def _sizes(folder: str, depth: int, most: int) -> Iterator[int]:
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    yield _ENTRY + entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    yield from _sizes(entry.path, depth + 1, most) if depth < _MAX_DEPTH else [most + 1]
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError:
        yield most + 1  # a folder that cannot be read could hold anything


def _unlinked(pids: list[int]) -> Iterator[int]:
    seen = set()
    for pid in pids:
        with contextlib.suppress(OSError):
            for link in Path(f"/proc/{pid}/fd").iterdir():
                status = link.stat()
                if not status.st_nlink and status.st_ino not in seen:
                    seen.add(status.st_ino)
                    yield status.st_size


def disk_exceeds(most: int, folder: str, pids: list[int]) -> bool:
    total = sum(_unlinked(pids))
    for size in _sizes(folder, 0, most):
        total += size
        if total > most:
            return True
    return False


def disk_needed(files: dict[str, bytes]) -> int:
    return sum(len(data) + _ENTRY * (1 + 2 * name.count("/")) for name, data in files.items())
