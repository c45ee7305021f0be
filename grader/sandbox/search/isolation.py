"""Prepares the forked copy in which a student's function is edited."""

import contextlib
import random
import sys
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np

SPARE_MEMORY = 32 * 2**20  # bytes; an edit that asks for more has made some array far too large
_CHANGES_FILES = (
    "os.remove",
    "os.rename",
    "os.mkdir",
    "os.rmdir",
    "os.system",
    "os.fork",
    "subprocess.Popen",
)


def isolate() -> None:
    """Make this copy quick and repeatable, and keep it from the files, which it shares with the notebook."""

    def refuse_writing(event: str, arguments: tuple[Any, ...]) -> None:
        writes = event == "open" and isinstance(arguments[1], str) and not set(arguments[1]) <= set("rbt")
        if writes or event in _CHANGES_FILES:
            raise PermissionError(event)

    sys.addaudithook(refuse_writing)
    time.sleep = lambda seconds: None
    random.seed(0)  # forking has reseeded it from the system
    np.seterr(all="ignore")
    warnings.simplefilter("ignore")
    with contextlib.suppress(OSError, ValueError, ImportError):  # where there is no /proc, there is no limit
        _limit_memory()


def _limit_memory() -> None:
    """Make a huge array fail at once. Filling it is one operation, which nothing could interrupt."""
    import resource  # Windows has none

    np.linalg.solve([[1.0]], [1.0])  # BLAS must have its buffer first, since it cannot do without
    pages = int(Path("/proc/self/statm").read_bytes().split()[5])
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (pages * resource.getpagesize() + SPARE_MEMORY, ceiling))
