"""From a description of a figure to its PDF and PNG, each drawn once."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from PIL import Image

from heurlens.design.spreadsheet import to_csv
from heurlens.report.section import Picture
from heurlens.report.style import COLUMN, DPI, RC

_GAP = DPI * 0.04


@dataclass(frozen=True)
class Sketch:
    title: str
    reading: str
    """How to read it."""
    data: pd.DataFrame
    draw: Callable[[Axes], None]
    height: float = 2.5
    """In inches, without the legend."""


def lay_out(sketch: Sketch) -> Figure:
    """To be called under the report's style."""
    figure = Figure(figsize=(COLUMN, sketch.height), dpi=DPI)
    FigureCanvasAgg(figure)
    sketch.draw(figure.add_subplot())
    legends = sum(legend.get_window_extent().height + 2 * _GAP for legend in figure.legends) / DPI
    height = sketch.height + legends
    figure.set_figheight(height)
    # An engine left on the figure would draw it twice for each file.
    above_legend = (0, legends / height, 1, 1 - legends / height)
    ConstrainedLayoutEngine(hspace=0, wspace=0, rect=above_legend).execute(figure)
    for axes in figure.axes:
        _thin_ticks(axes)
    return figure


def _thin_ticks(axes: Axes) -> None:
    """Only the layout shows how much room the horizontal axis has for its numbers."""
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


def paint(sketch: Sketch) -> Picture:
    with mpl.rc_context({**mpl.rcParamsDefault, "backend": "agg", **RC}):  # not the user's matplotlibrc
        figure = lay_out(sketch)
        pdf, png = io.BytesIO(), io.BytesIO()
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Title": sketch.title})
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    image = Image.frombuffer("RGBA", size, pixels).convert("RGB")
    # A palette makes the file a third of the size.
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(png, "png", dpi=(DPI, DPI))
    return Picture(sketch.title, sketch.reading, to_csv(sketch.data), png.getvalue(), pdf.getvalue(), size)
