"""Where a table can be read in two ways, the user is asked. Everything is asked at once."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from heurlens.design.errors import InputError

Options = dict[str, Any]
"""Keywords of `heurlens.analyse`."""


class Doubt(InputError):
    def __init__(self, question: str, readings: Mapping[str, Options]) -> None:
        """`readings` maps each possible answer to the options that it adds, likeliest first."""
        super().__init__(question)
        self.readings = readings


class Question(NamedTuple):
    text: str
    readings: dict[str, Options]
    """Each answer's full options, which assume the likeliest answers to the other questions."""


class Questions(InputError):
    def __init__(self, questions: list[Question]) -> None:
        self.questions = questions
        super().__init__(self.message(lambda options: f"hl.analyse(runs, {_keywords(options)})"))

    def message(self, call: Callable[[Options], str]) -> str:
        lines = ["the table can be read in more than one way. Nothing has been analysed."]
        for question in self.questions:
            lines += ["", question.text]
            for reading, options in question.readings.items():
                lines += [f"  {reading}:", f"    {call(options)}"]
        if self.questions[1:]:
            lines += ["", "Each of these takes the first reading of the other questions."]
        return "\n".join(lines)


def _keywords(options: Options) -> str:
    plain = (str, list, tuple, dict, int, float)
    return ", ".join(
        f"{key}={value if isinstance(value, plain) else key!r}" for key, value in options.items()
    )


def read_or_ask[T](read: Callable[[Options], T], options: Options) -> T:
    try:
        return read(options)
    except Doubt as doubt:
        raise Questions(list(_questions(read, options, doubt))) from None


def _questions(
    read: Callable[[Options], object], options: Options, doubt: Doubt | None
) -> Iterator[Question]:
    """Asks each question in turn, assuming the likeliest answers. Answers that fail are not offered."""
    while doubt:
        answered = {reading: _joined(options, added) for reading, added in doubt.readings.items()}
        complete = {reading: found for reading, each in answered.items() if (found := _completed(read, each))}
        options = answered[next(iter(complete or answered))]
        yield Question(str(doubt), complete or answered)
        doubt = _doubt_about(read, options)


def _doubt_about(read: Callable[[Options], object], options: Options) -> Doubt | None:
    try:
        read(options)
    except Doubt as doubt:
        return doubt
    return None


def _completed(read: Callable[[Options], object], options: Options) -> Options | None:
    with suppress(InputError):
        if (doubt := _doubt_about(read, options)) is None:
            return options
        return next(
            filter(None, (_completed(read, _joined(options, each)) for each in doubt.readings.values())), None
        )
    return None


def _joined(options: Options, added: Options) -> Options:
    joined = options | added
    for key in added.keys() & options.keys() & {"parameters", "features", "ignore", "outcomes", "failed"}:
        if key == "failed":
            joined[key] = f"({options[key]}) or ({added[key]})"
        elif isinstance(options[key], Mapping) or isinstance(added[key], Mapping):
            joined[key] = _by_name(options[key]) | _by_name(added[key])
        else:
            joined[key] = [*_by_name(options[key]), *added[key]]
    return joined


def _by_name(names: Any) -> dict[str, Any]:
    return (
        dict(names)
        if isinstance(names, Mapping)
        else dict.fromkeys([names] if isinstance(names, str) else names)
    )
