"""The VRPLIB layout: `KEY : value` lines, then sections with one row per node.

The vrplib package is not used: it silently ignores node numbers, stops at any line that holds "EOF", and
keeps the last of two entries. The tests compare the two on valid files.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from heurlens.instances.problem import InstanceError
from heurlens.instances.vrptw.instance import NEVER, Instance, Numbers, Rounded, require_size
from heurlens.instances.vrptw.text import NUMBER, cells, numbers, whole_vehicles

SIGNATURE = re.compile(r"\b(DIMENSION|EDGE_WEIGHT_TYPE) *:|\bTYPE *: *C?VRP|\bNODE_COORD_SECTION")

_SECTIONS = {
    "NODE_COORD": ("x", "y"),
    "DEMAND": ("demand",),
    "TIME_WINDOW": ("window start", "window end"),
    "SERVICE_TIME": ("service time",),
    "DEPOT": (),
}
_NUMBERS = ("DIMENSION", "CAPACITY", "VEHICLES", "SERVICE_TIME", "SCALE")
_KINDS = {"TYPE": ("VRPTW", "CVRPTW", "CVRP"), "EDGE_WEIGHT_TYPE": ("EUC_2D", "EXACT_2D", "FLOOR_2D")}
_REMARKS = ("NAME", "COMMENT", "NODE_COORD_TYPE", "DISPLAY_DATA_TYPE")


@dataclass
class _Content:
    entries: dict[str, float] = field(default_factory=dict)
    sections: dict[str, list[list[float]]] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    has_eof: bool = False

    def require_new(self, number: int, name: str) -> None:
        if name in self.entries or name in self.sections:
            raise InstanceError(f"line {number}: {name} occurs twice; keep one")

    def entry(self, key: str) -> float:
        if key not in self.entries:
            raise InstanceError(f"{key} is missing; add a line '{key} : number' at the top")
        return self.entries[key]

    def columns(self, name: str) -> Numbers:
        rows, size = self.sections.get(name, []), self.entry("DIMENSION")
        if len(rows) != size:
            found = f"{name}_SECTION has {len(rows)} rows where DIMENSION is {size:g}"
            raise InstanceError(f"{found}; give one row per node, or copy the file again if it is cut off")
        return np.array(rows)[:, 1:]

    def depot(self) -> int:
        """Its row."""
        listed = [node for (node,) in self.sections.get("DEPOT", [])]
        if not self.has_eof and -1 not in listed:
            raise InstanceError("the closing EOF is missing; copy the file again if it is cut off, or add it")
        depot, *others = [node for node in listed if node != -1] or [1]
        if others or depot not in range(1, int(self.entry("DIMENSION")) + 1):
            raise InstanceError("DEPOT_SECTION must hold the number of one node, then -1")
        return int(depot) - 1


def parse_vrplib(text: str) -> Instance:
    """The depot becomes node 0, and the customers keep their order."""
    content = _scan(text)
    require_size(content.entry("DIMENSION") - 1)
    table = np.hstack([content.columns(name) for name in ("NODE_COORD", "DEMAND")])
    plain = content.kinds.get("TYPE") == "CVRP" and "TIME_WINDOW" not in content.sections
    table = np.hstack(
        [table, np.tile([0, NEVER], (len(table), 1)) if plain else content.columns("TIME_WINDOW")]
    )
    depot = content.depot()
    if "SERVICE_TIME" in content.sections:
        service = content.columns("SERVICE_TIME")
    else:
        service = np.where(np.arange(len(table)) == depot, 0, content.entries.get("SERVICE_TIME", 0))
    table = np.column_stack([table, service])
    table = np.vstack([table[depot], np.delete(table, depot, axis=0)])
    vehicles = whole_vehicles(content.entries.get("VEHICLES", len(table) - 1.0))
    weights, scale = content.kinds.get("EDGE_WEIGHT_TYPE", "EUC_2D"), content.entries.get("SCALE")
    if scale is not None and not (1 <= scale <= 1e9 and scale.is_integer()):
        raise InstanceError(f"the SCALE is {scale:g}; give a whole number from 1 to 1,000,000,000")
    # Published results for EUC_2D are rounded without time windows, and unrounded with them.
    if scale or weights == "FLOOR_2D" or (weights == "EUC_2D" and plain):
        return Rounded(
            table, content.entry("CAPACITY"), vehicles, None, scale or 1, 0 if weights == "FLOOR_2D" else 0.5
        )
    return Instance(table, content.entry("CAPACITY"), vehicles)


def _scan(text: str) -> _Content:
    content, section = _Content(), ""
    for number, line in enumerate(text.split("\n"), 1):
        found = cells(line)
        if not found or found[0].startswith("#"):
            continue
        if found == ["EOF"]:
            content.has_eof = True
            break
        if heading := re.fullmatch(r"(\w+)_SECTION ?:?", " ".join(found)):
            section = heading[1]
            _open_section(content, number, section)
        elif section and (NUMBER.match(found[0]) or ":" not in line):
            _add_row(content.sections[section], number, line, section)
        elif ":" in line:
            _add_entry(content, number, line)
        elif found[0] in (*_NUMBERS, *_KINDS):  # any other line up here is a title
            raise InstanceError(f"line {number}: {found[0]} lacks its colon; write '{found[0]} : value'")
    return content


def _open_section(content: _Content, number: int, section: str) -> None:
    if section not in _SECTIONS:
        raise InstanceError(f"line {number}: {section[:30]}_SECTION is not supported; remove it")
    content.require_new(number, section)
    content.sections[section] = []


def _add_row(rows: list[list[float]], number: int, line: str, section: str) -> None:
    rows.append(numbers(number, line, ("node", *_SECTIONS[section])))
    if section != "DEPOT" and rows[-1][0] != len(rows):
        found = f"line {number}: node {rows[-1][0]:g} stands in the place of node {len(rows)}"
        raise InstanceError(f"{found}; number the nodes from 1, in order")


def _add_entry(content: _Content, number: int, line: str) -> None:
    """An unknown key may state a rule, such as a longest route, so it is not passed over."""
    key, value = (" ".join(cells(part)) for part in line.split(":", 1))
    if key in _NUMBERS:
        content.require_new(number, key)
        (content.entries[key],) = numbers(number, value, (key,))
    elif key not in (*_KINDS, *_REMARKS):
        raise InstanceError(f"line {number}: {key[:30]} is not supported; remove it, or make it a COMMENT")
    elif key in _KINDS and value not in _KINDS[key]:
        raise InstanceError(f"line {number}: the {key} {value[:20]} is not supported; use {_KINDS[key][0]}")
    else:
        content.kinds[key] = value
