"""How every figure looks."""

from typing import Any, NamedTuple

COLUMN = 3.5
"""A journal's column, in inches."""
DPI = 220
LINES = 1.0
"""The spacing of a label's lines."""
INK, GREY, PALE, FAINT = "#222222", "#6b6b6b", "#c0c0c0", "#e6e6e6"
BLUE, RED = "#0072b2", "#d55e00"

# Okabe and Ito's colours, with Tol's indigo for their yellow, which is lost on white.
_COLOURS = (BLUE, RED, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#332288", "#000000")
_MARKERS = ("o", "s", "^", "D", "v", "P", "X", "<")
_LONGEST_LABEL = 30

RC: dict[Any, Any] = {
    # Both come with matplotlib. The first embeds in a PDF several times faster.
    "font.family": ["STIXGeneral", "DejaVu Sans"], "font.size": 8.5, "axes.labelsize": 9.5,
    "figure.labelsize": 9.5, "figure.titlesize": 8.5, "axes.titlesize": 8,
    "text.color": INK, "axes.labelcolor": INK, "xtick.labelcolor": INK, "ytick.labelcolor": INK,
    "axes.edgecolor": GREY, "xtick.color": GREY, "ytick.color": GREY, "grid.color": FAINT,
    "axes.linewidth": 0.6, "xtick.major.width": 0.6, "ytick.major.width": 0.6, "grid.linewidth": 0.5,
    "xtick.major.size": 2.5, "ytick.major.size": 2.5, "lines.linewidth": 1.1, "lines.markersize": 3.8,
    "axes.spines.top": False, "axes.spines.right": False, "axes.axisbelow": True,
    "axes.formatter.useoffset": False, "axes.formatter.limits": (-4, 7),
    "legend.frameon": False, "legend.columnspacing": 1.2, "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.3, "legend.borderaxespad": 0.2,
    "text.parse_math": False,  # a level named $x$ is text
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
}  # fmt: skip


class Look(NamedTuple):
    colour: str
    marker: str = "o"
    hollow: bool = False

    @property
    def point(self) -> dict[str, Any]:
        """As keywords of matplotlib's `plot`."""
        fill = "white" if self.hollow else self.colour
        return {"color": self.colour, "marker": self.marker, "markerfacecolor": fill, "markeredgewidth": 0.8}


def look(position: int) -> Look:
    """The look of a factor's nth level, in every figure. The marker tells levels apart without colour."""
    lap, place = divmod(position, len(_COLOURS))
    marker = _MARKERS[(place + 3 * lap) % len(_MARKERS)]
    return Look(_COLOURS[place], marker, hollow=lap % 2 == 1)


def neutral_look(position: int) -> Look:
    """For series that are not levels, so that each colour keeps its meaning."""
    return Look((INK, GREY)[position % 2], _MARKERS[position % len(_MARKERS)], hollow=position % 2 == 1)


def shorten(text: object, length: int = _LONGEST_LABEL) -> str:
    """One line that fits a label. Names tend to differ at their ends, so the middle is cut."""
    line = " ".join(str(text).split())
    half = length // 2
    return line if len(line) <= length else f"{line[:half]}…{line[half + 1 - length :]}"
