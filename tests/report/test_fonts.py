import matplotlib as mpl
import pandas as pd
import pytest
from matplotlib import font_manager

from heurlens.report import fonts
from heurlens.report.canvas import Sketch, paint
from heurlens.stages.reporting import _load_small_fonts, _small_font


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache folder, with no small font registered."""
    listed = [entry for entry in font_manager.fontManager.ttflist if entry.name not in fonts.small_family()]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", listed)
    monkeypatch.setattr(mpl, "get_cachedir", lambda: str(tmp_path / "cache"))
    return tmp_path / "cache"


def painted():
    def draw(axes):
        axes.set_xlim(-1, 1)
        axes.set_xlabel("AVA coefficient × größe ≥ 2…")
        axes.set_ylabel("λ and Δ of Łódź")
        axes.set_title("effect", weight="bold")

    return paint(Sketch("Title", "", pd.DataFrame(), draw))


def test_the_small_fonts_give_the_same_picture(cache):
    whole = painted()
    _load_small_fonts()
    assert fonts.small_family()
    assert len(list(cache.rglob("*.ttf"))) == len(fonts.WHOLE_FONTS)
    assert painted().png == whole.png


def test_figures_are_drawn_if_the_cache_cannot_be_written(cache):
    cache.write_text("a file in the folder's place")
    _load_small_fonts()
    assert not fonts.small_family()
    assert painted().pdf.startswith(b"%PDF")


def test_a_damaged_copy_is_made_again(cache):
    sound = (copy := _small_font(fonts.WHOLE_FONTS[0])).read_bytes()
    copy.write_bytes(sound[:1000])
    assert _small_font(fonts.WHOLE_FONTS[0]).read_bytes() == sound
