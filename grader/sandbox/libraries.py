"""Readies the libraries in the warm parent, and decides what an `import` finds in a child."""

import _multiprocessing
import contextlib
import ctypes
import importlib
import marshal
import mmap
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

# Safe to import and then fork. Each is preloaded if the instructor's notebook imports it.
_LIBRARIES = """
    IPython PIL hypothesis ipywidgets matplotlib mpl_toolkits networkx nose numpy pandas pytest scipy seaborn
    skimage sklearn statsmodels sympy tqdm
""".split()
PRELOADABLE = {*_LIBRARIES, *sys.stdlib_module_names} - {
    "antigravity",
    "idlelib",
    "this",
    "tkinter",
    "turtle",
}

WARM_UP = """
import matplotlib.pyplot as plt, numpy as np, numpy.random, numpy.testing
np.testing.assert_allclose(np.random.default_rng(0).normal(size=(2, 2)) @ np.eye(2), 0, atol=9)
plt.plot([0, 1], label="a"); plt.title("a"); plt.legend()
np.eye(2)
"""

HYPOTHESIS_WARM_UP = """
import hypothesis.extra.numpy
from hypothesis import given, settings, strategies as st
@settings(max_examples=2, database=None)
@given(hypothesis.extra.numpy.arrays(float, 2, elements=st.floats(0, 1)), st.integers())
def test(a, n): pass
test()
"""


def preload(names: list[str]) -> None:
    for name in names:
        while name.split(".")[0] in PRELOADABLE:  # `from a import b` is listed as a.b, and b may be no module
            with contextlib.suppress(Exception):
                importlib.import_module(name)
                break
            name = name.rpartition(".")[0]


class Shipped:
    """Imports the instructor's modules from code compiled once, ahead of any file that a student adds."""

    def __init__(self, folder: str, modules: dict[str, bytes], loaded: Callable[[list[str]], None]) -> None:
        self._folder, self._modules, self._loaded = folder, modules, loaded

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        spec = ModuleSpec(name, self, origin=str(Path(self._folder, f"{name}.py")))  # type: ignore[arg-type]
        spec.has_location = True
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(marshal.loads(self._modules[module.__name__]), vars(module))
        self._loaded([module.__name__])


def use_private_semaphores() -> None:
    """Let `multiprocessing` work without /dev/shm, which every student's code would share."""
    named, libc = _multiprocessing.SemLock, ctypes.CDLL(None)
    pages = []

    class SemLock(named):  # type: ignore[misc,valid-type]
        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            pages.append(mmap.mmap(-1, mmap.PAGESIZE))
            address = ctypes.addressof(ctypes.c_char.from_buffer(pages[-1]))
            libc.sem_init(ctypes.c_void_p(address), 1, value)
            return named._rebuild(address, kind, maxvalue, None)

    _multiprocessing.SemLock = SemLock
