"""Tables for a LaTeX document that loads booktabs and longtable."""

import math
import textwrap
import unicodedata
from collections.abc import Container, Sequence
from itertools import accumulate

_PAGE_LINES = 45

_LINE_CHARACTERS, _SMALL_CHARACTERS = 66, 78
"""Characters in a 345-point line of LaTeX's article class, at normal and at footnote size."""
_GAP, _NARROWEST = 1.5, 4
_GREEK = (
    "alpha", "beta", "epsilon", "zeta", "eta", "iota", "kappa", "mu", "nu", "rho", "tau", "chi",
    "gamma", "delta", "theta", "lambda", "xi", "pi", "sigma", "upsilon", "phi", "psi", "omega",
)  # fmt: skip
"""LaTeX has capitals for those of the second row."""


def _letter(name: str) -> str:
    size = "capital" if name.istitle() else "small"
    return unicodedata.lookup(f"greek {size} letter {name.replace('mbda', 'mda')}")  # Unicode's spelling


_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
        "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
        # After a row's end, LaTeX would read these as that command's options.
        "[": "{[}", "]": "{]}", "*": "{*}",
        "−": "$-$", "×": r"$\times$", "∞": r"$\infty$", "≤": r"$\leq$", "≥": r"$\geq$", "→": r"$\to$",
        "²": "$^2$", "√": r"$\surd$", "∛": r"$^3\!\surd$", "±": r"$\pm$", "…": r"\dots{}",
    }
    | {_letter(name): rf"$\{name}$" for name in (*_GREEK, *map(str.title, _GREEK[-11:]))}
)  # fmt: skip


def escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)


def to_latex(
    caption: str,
    header: list[str],
    rows: list[list[str]],
    numeric: list[bool],
    bold: Container[tuple[int, int]] = (),
    spans: Sequence[tuple[str, int]] = (),
) -> str:
    """A tabular to put in a table of one's own; past a page's length, a longtable.

    One that would be wider than an article's text gets small type, and its columns of text wrap.
    """
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    wide = sum(widths) + 3 * len(widths) > _LINE_CHARACTERS
    shares: list[float | None] = (
        _shares(widths, rows, header, numeric) if wide and not spans else [None] * len(widths)
    )
    long = sum(_height(row, shares) for row in rows) > _PAGE_LINES
    environment = "longtable" if long else "tabular"
    columns = "".join(
        f"p{{{share:.3f}\\linewidth}}" if share else "r" if right else "l"
        for share, right in zip(shares, numeric, strict=True)
    )
    starts = [
        (r"\raggedleft " if right else r"\raggedright ") * bool(share)
        for share, right in zip(shares, numeric, strict=True)
    ]

    def line(cells: list[str], row: int = -1) -> str:
        # \raggedright takes over \\ in a cell.
        ending = r" \tabularnewline" if starts[-1] else r" \\"
        texts = [rf"\textbf{{{escape(x)}}}" if (row, at) in bold else escape(x) for at, x in enumerate(cells)]
        texts = [
            x.replace(r"\_", r"\_\allowbreak{}") if share else x
            for x, share in zip(texts, shares, strict=True)
        ]
        return " & ".join(start + text for start, text in zip(starts, texts, strict=True)) + ending

    lines = [
        f"\\begin{{{environment}}}{{{columns}}}",
        r"\toprule",
        *_headings(spans),
        line(header),
        r"\midrule\endhead" if long else r"\midrule",
        *(line(cells, row) for row, cells in enumerate(rows)),
        r"\bottomrule",
        f"\\end{{{environment}}}",
    ]
    if wide:
        lines = [r"{\footnotesize\setlength{\tabcolsep}{3pt}%", *lines[:-1], lines[-1] + "}"]
    comment = textwrap.wrap(escape(caption), 100, initial_indent="% ", subsequent_indent="% ")
    return "\n".join([*comment, *lines]) + "\n"


def _headings(spans: Sequence[tuple[str, int]]) -> list[str]:
    ends = list(accumulate(count for _, count in spans))
    cells = [rf"\multicolumn{{{count}}}{{c}}{{{escape(name)}}}" for name, count in spans]
    rules = [
        rf"\cmidrule(lr){{{end - count + 1}-{end}}}"
        for (name, count), end in zip(spans, ends, strict=True)
        if name
    ]
    return [" & ".join(cells) + r" \\", "".join(rules)] if spans else []


def _shares(
    widths: list[int], rows: list[list[str]], header: list[str], numeric: list[bool]
) -> list[float | None]:
    """Each column's share of the line, or None if all fit as they are. The widest wrap, text first."""
    room = _SMALL_CHARACTERS - _GAP * len(widths)
    if sum(widths) <= room:
        return [None] * len(widths)
    columns = list(zip(header, *rows, strict=True))
    words = [max((len(word) for cell in column for word in cell.split()), default=1) for column in columns]
    unbroken = [
        max([word, *map(len, column[1:])]) if right else word
        for word, column, right in zip(words, columns, numeric, strict=True)
    ]
    for least in (unbroken, words):
        for most in range(max(widths), _NARROWEST, -1):
            fitted = [max(min(width, most), floor) for width, floor in zip(widths, least, strict=True)]
            if sum(fitted) <= room:
                return [width / _SMALL_CHARACTERS for width in fitted]
    return [width * room / sum(words) / _SMALL_CHARACTERS for width in words]


def _height(row: list[str], shares: list[float | None]) -> int:
    """The row's height in lines."""
    widths = [math.inf if share is None else share * _SMALL_CHARACTERS for share in shares]
    return max(1, *(math.ceil(len(cell) / width) for cell, width in zip(row, widths, strict=True)))
