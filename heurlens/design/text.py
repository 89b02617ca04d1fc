"""Text as editors and spreadsheets save it."""

from pathlib import Path

from heurlens.design.errors import InputError


def decoded(content: bytes) -> str | None:
    """The content as text, or None if it is not UTF-8, UTF-16 or Windows-1252."""
    from charset_normalizer import from_bytes  # imported here, since jobs never need it

    matches = from_bytes(
        content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1, preemptive_behaviour=False
    )
    # Other text is hardly ever valid UTF-8 by chance, but the library may rate a misreading of UTF-8 higher.
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    return None if match is None or "\0" in str(match) else str(match)


def read_text(path: Path, most_bytes: int, kind: str) -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise InputError(f"the file has over {most_bytes:,} bytes; is it {kind}?")
        text = decoded(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot open it ({error.strerror}); check the path") from None
    if text is None:
        raise InputError("this is not text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
