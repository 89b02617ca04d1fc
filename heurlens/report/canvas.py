"""From a description of a figure to its PDF and PNG, each drawn once."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from heurlens.design.errors import InputError
from heurlens.design.spreadsheet import to_csv
from heurlens.report.fonts import small_family
from heurlens.report.section import Picture
from heurlens.report.style import COLUMN, DPI, RC

_GAP = DPI * 0.04
_NEARLY_WHITE = 250
"""Lighter shades are reset to white, since quantising tints the background."""
_LEAST_HEIGHT, _LEAST_WIDTH, _LARGEST = 0.8, 2.5, 30
_METADATA: dict[str, Any] = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
"""By file format. The date is left out, so that the same figure always gives the same file."""


@dataclass(frozen=True)
class Sketch:
    title: str
    reading: str
    """The caption, which says how to read it."""
    data: pd.DataFrame
    draw: Callable[[Axes], None]
    height: float = 2.5
    """In inches, without the legend."""


def lay_out(sketch: Sketch, width: float = COLUMN, height: float | None = None) -> Figure:
    """To be called under the report's style. A `height` includes the legend."""
    figure = Figure(figsize=(width, sketch.height), dpi=DPI)
    FigureCanvasAgg(figure)
    sketch.draw(figure.add_subplot())
    legends = sum(legend.get_window_extent().height + 2 * _GAP for legend in figure.legends) / DPI
    height = height or sketch.height + legends
    if height < legends + _LEAST_HEIGHT:
        raise InputError(f"this figure needs a height of {legends + _LEAST_HEIGHT:.1f} inches or more")
    figure.set_figheight(height)
    # An engine left on the figure would draw it twice for each file.
    above_legend = (0, legends / height, 1, 1 - legends / height)
    ConstrainedLayoutEngine(hspace=0, wspace=0, rect=above_legend).execute(figure)
    for axes in figure.axes:
        _thin_ticks(axes)
    return figure


def _thin_ticks(axes: Axes) -> None:
    """Drops horizontal tick labels that overlap, which is only known after the layout."""
    low, high = axes.get_xlim()
    labels = [label for label in axes.get_xticklabels() if low <= label.get_position()[0] <= high]
    labels = sorted(
        (label for label in labels if not label.get_rotation()), key=lambda label: label.get_position()
    )
    boxes = [label.get_window_extent() for label in labels]
    step = 1
    while any(left.x1 + _GAP > right.x0 for left, right in zip(boxes, boxes[step:], strict=False)):
        step += 1
    if step > 1:
        places = [label.get_position()[0] for label in labels]
        kept = slice(places.index(0) % step if 0 in places else 0, None, step)
        axes.set_xticks(places[kept], [label.get_text() for label in labels[kept]])


def _styled() -> AbstractContextManager[None]:
    """The report's style. It ignores the user's matplotlibrc, and leaves the backend alone."""
    defaults: dict[Any, Any] = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return mpl.rc_context({**defaults, **RC, "font.family": [*small_family(), *RC["font.family"]]})


def _saved(figure: Figure, kind: str, title: str) -> bytes:
    figure.savefig(file := io.BytesIO(), format=kind, metadata=_METADATA[kind] | {"Title": title})
    return file.getvalue()


def paint(sketch: Sketch) -> Picture:
    with _styled():
        figure = lay_out(sketch)
        pdf, png = _saved(figure, "pdf", sketch.title), io.BytesIO()
        # The canvas that made the layout remembers the sizes of the texts.
        pixels, size = figure.canvas.print_to_buffer()  # type: ignore[attr-defined]
    image = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    # A palette makes the file a third of the size.
    image = image.quantize(256, Image.Quantize.FASTOCTREE)
    image.putpalette([255 if shade > _NEARLY_WHITE else shade for shade in image.getpalette() or ()])
    image.save(png, "png", dpi=(DPI, DPI))
    return replace(unpainted(sketch), csv=to_csv(sketch.data), png=png.getvalue(), pdf=pdf, size=size)


def unpainted(sketch: Sketch) -> Picture:
    """A picture with no image yet, which only supports `Picture.save`."""
    return Picture(sketch.title, sketch.reading, "", b"", b"", (0, 0), partial(_redraw, sketch))


def _redraw(sketch: Sketch, kind: str, width: float | None, height: float | None) -> bytes:
    if kind not in _METADATA:
        raise InputError("a figure's file must end in .pdf, .svg or .png")
    width = COLUMN if width is None else width
    if not _LEAST_WIDTH <= width <= _LARGEST or not (height is None or 0 < height <= _LARGEST):
        raise InputError(
            f"give the size in inches: a width of {_LEAST_WIDTH} to {_LARGEST}, and a height up to {_LARGEST}"
        )
    with _styled():
        return _saved(lay_out(sketch, width, height), kind, sketch.title)
