"""Small copies of the figures' font, with which a PDF is much quicker to write.

matplotlib parses a whole font file for each PDF, and again if the text has a minus sign or a ligature. The
copies have the same glyphs for the common characters. Any other character comes from the whole font.
"""

import io
from dataclasses import replace
from pathlib import Path

import matplotlib as mpl
from matplotlib import font_manager

WHOLE_FONTS = [Path(mpl.get_data_path(), "fonts/ttf", f"STIXGeneral{face}.ttf") for face in ("", "Bol")]
COMMON = "".join(map(chr, (*range(32, 127), *range(160, 256)))) + "−–…≤≥"
_FAMILY = "STIXGeneral common characters"


def small_copy(whole: Path) -> bytes:
    from fontTools import subset

    options = subset.Options(glyph_names=True, notdef_outline=True)
    options.drop_tables += ["FFTM"]  # a timestamp, which fontTools would warn of
    subsetter, content = subset.Subsetter(options), io.BytesIO()
    subsetter.populate(text=COMMON)
    with subset.load_font(whole, options) as font:
        subsetter.subset(font)
        font.save(content)
    return content.getvalue()


def register(copies: list[Path]) -> None:
    """Under a name of their own, so that the user's other figures are not affected."""
    entries = [font_manager.ttfFontProperty(font_manager.get_font(path)) for path in copies]
    font_manager.fontManager.ttflist += [replace(entry, name=_FAMILY) for entry in entries]


def small_family() -> list[str]:
    """The copies' name, if they are registered."""
    return [_FAMILY] if any(entry.name == _FAMILY for entry in font_manager.fontManager.ttflist) else []
