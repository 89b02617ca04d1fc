"""The report as one page that needs no other file."""

from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from heurlens.report.formats import as_published, show, span
from heurlens.report.section import Section
from heurlens.report.verdicts import Verdict

_TEMPLATES = Path(__file__).parent / "templates"


def render(sections: Sequence[Section]) -> str:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters |= {"base64": _base64, "show": show, "published": as_published}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    style, *scripts = (
        (_TEMPLATES / name).read_text("utf-8") for name in ("page.css", "explorer.js", "page.js")
    )
    script = "\n".join(scripts)
    page = environment.get_template("page.html").render(
        studies=sections,
        sections=[part for section in sections for part in (section, *section.outcomes.values())],
        verdicts=list(Verdict),
        span=span,
        style=style,
        script=script,
        script_hash=_base64(sha256(script.encode()).digest()),
    )
    return page.strip() + "\n"


def _base64(content: bytes) -> str:
    return b64encode(content).decode()
