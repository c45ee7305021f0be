"""Matplotlib in the child."""

import base64
import contextlib
import functools
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from IPython.core import pylabtools

# pyplot's functions that only draw. Those whose results hold data, such as `hist`, stay as they are.
_DRAWING = """
    annotate axhline axis axvline bar clf close colorbar contour contourf figure fill_between gca gcf grid imshow
    legend matshow pause savefig scatter show subplot suptitle text tight_layout title xlabel xlim xscale xticks
    ylabel ylim yscale yticks
""".split()
_DRAWING_LINES = ["plot", "loglog", "semilogx", "semilogy", "step"]
_MARGIN = 0.2  # of a figure's size: how far its labels may stick out and still be drawn in one go
_PADDING_INCHES = 0.1


class Painter:
    """Makes the picture of a displayed figure, in place of IPython's `print_figure`."""

    def __init__(self) -> None:
        self.is_wanted = True  # if not, the figure is displayed as text alone
        self._print_figure = pylabtools.print_figure
        pylabtools.print_figure = self.print_figure  # type: ignore[assignment]

    def print_figure(self, figure: Any, fmt: str = "png", **options: Any) -> Any:
        if not self.is_wanted:
            return None
        is_usual = fmt == "png" and options == {"bbox_inches": "tight", "base64": True}
        picture = _drawn_once(figure) if is_usual and figure.axes else None
        return picture or self._print_figure(figure, fmt, **options)


def _loose_parts(figure: Any) -> Iterator[Any]:
    """What may lie apart from the rest of a figure."""
    yield from [*figure.legends, *figure.texts]
    for axes in figure.axes:
        yield from filter(None, [axes, axes.get_legend(), *axes.texts, *axes.tables, *axes.child_axes])


class _Sheet(io.RawIOBase):
    """A file that looks at the renderer's pixels where they are. Each copy would cost a tenth of the drawing."""

    pixels = np.empty((0, 0, 4), np.uint8)

    def write(self, data: Any) -> int:
        self.pixels = np.asarray(data)
        return self.pixels.size


def _cropped(pixels: np.ndarray, padding: int) -> np.ndarray | None:
    """None if the sheet is blank, or is inked up to its edge."""
    colours = pixels.view(np.uint32)[:, :, 0]
    is_inked = colours != colours[2, 2]
    spans = []
    for axis in (1, 0):
        lines = is_inked.any(axis=axis)
        inked = np.flatnonzero(lines)
        if not inked.size or inked[0] < padding or inked[-1] + padding >= len(lines):
            return None
        spans.append(slice(inked[0] - padding, inked[-1] + 1 + padding))
    return pixels[tuple(spans)]


def _drawn_once(figure: Any) -> str | None:
    """Matplotlib crops a figure by laying it out three times. Draw it on a wider sheet, and crop the pixels.

    None if something may lie beyond the sheet.
    """
    from matplotlib.layout_engine import PlaceHolderLayoutEngine
    from matplotlib.transforms import Bbox
    from PIL import Image

    size, dpi = figure.get_size_inches(), figure.dpi
    margin = np.ceil(_MARGIN * size * dpi)
    width, height = map(int, np.ceil(size * dpi) + 2 * margin)
    sheet = Bbox.from_bounds(-margin[0] / dpi, -margin[1] / dpi, (width + 0.01) / dpi, (height + 0.01) / dpi)
    engine, file = figure.get_layout_engine(), _Sheet()
    if isinstance(engine, PlaceHolderLayoutEngine):  # left by `tight_layout`, it would cost a second drawing
        figure.set_layout_engine(None)
    try:
        colours = {"facecolor": figure.get_facecolor(), "edgecolor": figure.get_edgecolor()}
        figure.canvas.print_figure(file, format="rgba", dpi=dpi, bbox_inches=sheet, **colours)
    finally:
        if isinstance(engine, PlaceHolderLayoutEngine):
            figure.set_layout_engine(engine)
    reach = sheet.transformed(figure.dpi_scale_trans)
    corners = [point for part in _loose_parts(figure) for point in part.get_window_extent().get_points()]
    is_opaque = figure.get_facecolor()[3] == 1
    is_whole = file.pixels.shape == (height, width, 4) and reach.count_contains(corners) == len(corners)
    cropped = _cropped(file.pixels, int(_PADDING_INCHES * dpi)) if is_opaque and is_whole else None
    if cropped is None:
        return None
    png = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(cropped)).convert("RGB").save(png, "png", compress_level=1)
    return base64.b64encode(png.getvalue()).decode()


def spare_repeated_work() -> None:
    """Call this after the fork: what is cached holds open font files."""
    if not {"matplotlib.pyplot", "matplotlib.backends.backend_agg"} <= sys.modules.keys():
        return
    pyplot, agg = sys.modules["matplotlib.pyplot"], sys.modules["matplotlib.backends.backend_agg"]
    draw_all = pyplot.draw_all

    def draw_unless_inline(force: bool = False) -> None:
        """After each cell pyplot draws for a screen. An inline figure is drawn again as it is displayed."""
        if force or "inline" not in pyplot.get_backend():
            draw_all(force)

    vars(pyplot)["draw_all"] = draw_unless_inline
    vars(agg)["MathTextParser"] = functools.cache(
        agg.MathTextParser
    )  # each renderer would typeset the ticks anew


class _Inert:
    """Stands for a figure or any part of one."""

    def __getattr__(self, name: str) -> "_Inert":
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> "_Inert":
        return self

    def __getitem__(self, index: Any) -> "_Inert":
        return self

    def __iter__(self) -> Iterator["_Inert"]:
        yield self


def _subplots(nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **options: Any) -> tuple[_Inert, Any]:
    axes = np.empty((nrows, ncols), dtype=object)
    axes.fill(_Inert())
    return _Inert(), axes.squeeze()[()] if squeeze else axes


_STAND_INS = {**dict.fromkeys(_DRAWING + _DRAWING_LINES, _Inert()), "subplots": _subplots}


@contextlib.contextmanager
def not_drawing() -> Iterator[None]:
    """For a judge's hundreds of calls to a function that also plots."""
    pyplot = vars(sys.modules["matplotlib.pyplot"]) if "matplotlib.pyplot" in sys.modules else {}
    real = {name: pyplot[name] for name in _STAND_INS if name in pyplot}
    pyplot.update(_STAND_INS)
    try:
        yield
    finally:
        pyplot.update(real)


def read_local_settings() -> None:
    """Matplotlib looks for a `matplotlibrc` in the working folder as it is imported, which was before the fork."""
    matplotlib = sys.modules.get("matplotlib")
    if matplotlib and Path("matplotlibrc").is_file():
        settings = dict(matplotlib.rc_params_from_file("matplotlibrc", use_default_template=False))
        settings.pop("backend", None)
        matplotlib.rcParams.update(settings)
        matplotlib.rcParamsOrig.update(settings)
