"""YAML as a study's author means it: `on`, `no`, `01` and `1:30` are text, and `1e5` is a number."""

import re
from pathlib import Path
from typing import Any

import yaml

from heurlens.design.errors import InputError
from heurlens.design.text import read_text

MAX_BYTES = 1_000_000
MAX_NODES = 200_000
MAX_NESTING = 30

_PLAIN_SCALARS = {
    "null": r"~|null|",
    "bool": r"true|false|True|False",
    "int": r"-?(0|[1-9][0-9]{0,30})",
    "float": r"-?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers = {
        None: [
            (f"tag:yaml.org,2002:{tag}", re.compile(f"^(?:{form})$")) for tag, form in _PLAIN_SCALARS.items()
        ]
    }


def read_yaml(path: Path) -> Any:
    return parse_yaml(read_text(path, MAX_BYTES, "a config"))


def parse_yaml(text: str) -> Any:
    try:
        loader = _Loader(text)
        root = loader.get_single_node()
        return root and loader.construct_document(_vetted(root))
    except yaml.MarkedYAMLError as error:
        raise InputError(_explain(error, text.split("\n"))) from None
    except yaml.YAMLError:
        raise InputError("it holds a control character; save it as plain text") from None
    except RecursionError:
        raise InputError(f"it is nested over {MAX_NESTING} deep; flatten it") from None
    except InputError:
        raise
    except ValueError, KeyError, AttributeError:  # what PyYAML raises for bad tags, such as `!!int x`
        raise InputError("a value does not fit its !!tag; remove the tag") from None


def _explain(error: yaml.MarkedYAMLError, lines: list[str]) -> str:
    """A plain message. PyYAML names the line where it gave up, which may be the one after the mistake."""
    at, problem = error.problem_mark.line if error.problem_mark else 0, str(error.problem)
    begun = error.context_mark.line if error.context_mark else at
    for line in (begun, at - 1, at):
        if 0 <= line < len(lines) and re.match(r"\s*[\w.-]+:[^\s:]", lines[line]):
            return f"line {line + 1}: a colon has no space after it; write `key: value`"
    if "expected ':'" in problem:
        return f"line {begun + 1}: there is no colon; write `key: value`"
    if "'\\t'" in problem:
        return f"line {at + 1}: there is a tab; indent with spaces"
    if "block end" in problem and "block" in problem.partition("found")[2]:
        return f"line {at + 1}: the indentation fits no key above it; line up the keys that belong together"
    mend = (
        "line it up with the keys beside it, and quote text that holds ': ', a bracket, or a comma inside { }"
    )
    return f"line {at + 1}: {problem}; {mend}"


def _vetted(root: yaml.Node) -> yaml.Node:
    """Rejects a repeated key (YAML would silently keep the last), and aliases that expand hugely."""
    waiting, seen = [(root, 0)], 0
    while waiting:
        node, depth = waiting.pop()
        seen += 1
        if depth > MAX_NESTING or seen > MAX_NODES:
            raise InputError(f"it has over {MAX_NODES:,} entries or {MAX_NESTING} levels; simplify it")
        if isinstance(node, yaml.SequenceNode):
            waiting += [(item, depth + 1) for item in node.value]
        elif isinstance(node, yaml.MappingNode):
            keys = set()
            node.value = _rejoined(node.value) if node.flow_style else node.value
            for key, value in node.value:
                if not isinstance(key, yaml.ScalarNode) or key.value in keys:
                    cause = (
                        f"'{key.value}' is given twice" if isinstance(key.value, str) else "a key is not text"
                    )
                    raise InputError(f"line {key.start_mark.line + 1}: {cause}; give each key once")
                keys.add(key.value)
                if key.value != "<<":
                    key.tag = "tag:yaml.org,2002:str"
                waiting.append((value, depth + 1))
    return root


def _rejoined(pairs: list[tuple[yaml.Node, yaml.Node]]) -> list[tuple[yaml.Node, yaml.Node]]:
    """YAML splits `{sample: uniform(0, 1)}` at the comma, and takes `1)` for a key. This undoes that."""
    whole = pairs[:1]
    for key, value in pairs[1:]:
        last = whole[-1][1]
        is_open = isinstance(last.value, str) and last.value.count("(") > last.value.count(")")
        if is_open and isinstance(key.value, str) and value.value == "":
            last.value += f", {key.value}"
        else:
            whole.append((key, value))
    return whole
