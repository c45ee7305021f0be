"""Readies the libraries in the warm parent, and keeps a child from noticing that they are ready."""

import _imp
import contextlib
import importlib
import marshal
import sys
from collections.abc import Iterable
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# Safe to import and then fork. Each is preloaded if the instructor's notebook imports it.
_LIBRARIES = """
    IPython PIL hypothesis ipywidgets matplotlib mpl_toolkits nbformat networkx nose numpy pandas pytest
    scipy seaborn skimage sklearn statsmodels sympy tqdm
""".split()
PRELOADABLE = {*_LIBRARIES, *sys.stdlib_module_names} - {
    "antigravity",
    "idlelib",
    "this",
    "tkinter",
    "turtle",
}

# Each is run once if its package was preloaded, for the modules that it imports and the caches that it fills.
WARM_UPS = {
    "numpy.testing": """
import numpy as np
for _ in range(20): np.testing.assert_allclose(np.random.default_rng(0).normal(size=(2, 2)) @ np.eye(2), 0, atol=9)
np.testing.assert_allclose(np.eye(2), 0)
""",
    "IPython": """
import numpy as np
%pwd
display(np.eye(2), [1.0], "a")
raise ValueError
""",
    "matplotlib": """
import matplotlib.pyplot as plt
plt.semilogy([1, 10], "o-", label="a"); plt.title("a"); plt.legend();
""",
    "pandas": """
import io, pandas as pd
table = pd.read_csv(io.StringIO("a,b\\n1.5,x\\n2,y"))
display(table, table.describe(include="all"), table.groupby("b")["a"].mean(), table[table.a > 1].sort_values("a"))
""",
    "hypothesis": """
import hypothesis.extra.numpy
from hypothesis import given, settings, strategies as st
examples = []
@settings(max_examples=20, database=None, derandomize=True, phases=["generate"])
@given(hypothesis.extra.numpy.arrays(float, 4, elements=st.floats(0, 1)), st.integers())
def test(a, n):
    examples.append(n)
    assert len(examples) < 15
test()
""",
}


def preload(names: list[str]) -> None:
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]  # optional, and a second of nbformat's import
    for name in names:
        while name.split(".")[0] in PRELOADABLE:  # `from a import b` is listed as a.b, and b may be no module
            with contextlib.suppress(Exception):
                importlib.import_module(name)
                break
            name = name.rpartition(".")[0]


def _package(name: str) -> str:
    return name.partition(".")[0]


class Unloaded:
    """Modules taken out of `sys.modules`. Importing one puts it back, unless the working folder has its own."""

    def __init__(self, names: Iterable[str]) -> None:
        self._modules = {name: sys.modules.pop(name) for name in names}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self._modules:
            return None
        local = PathFinder.find_spec(_package(name), [""])
        if local and local.has_location:
            return None
        original = getattr(self._modules[name], "__spec__", None)
        return ModuleSpec(name, self, origin=original and original.origin)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        """With it come the modules that it holds something of, as they would if it ran."""
        waiting = [module.__name__]
        while waiting:
            name = waiting.pop()
            if name not in self._modules:
                continue
            sys.modules[name] = restored = self._modules.pop(name)
            waiting.append(name.rpartition(".")[0])
            for value in list(vars(restored).values()):
                if not isinstance(value, ModuleType):
                    waiting.append(str(getattr(value, "__module__", "") if callable(value) else ""))
                elif not value.__name__.startswith(f"{name}."):  # importing a part adds it to its package
                    waiting.append(value.__name__)


def unload(packages: set[str], modules: set[str]) -> None:
    """Make these look as if nothing had imported them yet."""
    names = [name for name in sys.modules if name in modules or _package(name) in packages]
    sys.meta_path.insert(0, Unloaded(names))


def use_compiled(compiled: dict[bytes, bytes]) -> None:
    """Spare the instructor's modules, known by their text, from being compiled for every notebook."""
    compile_source = SourceFileLoader.source_to_code

    def source_to_code(loader: Any, data: Any, path: Any, *arguments: Any, **options: Any) -> Any:
        if not isinstance(data, bytes) or not compiled.get(data):
            return compile_source(loader, data, path, *arguments, **options)
        code = marshal.loads(compiled[data])
        _imp._fix_co_filename(code, str(path))  # type: ignore[attr-defined]
        return code

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]
