"""Writes instances/ in the format that PyVRP reads: from a folder of Solomon's files, or else at random."""

import sys
from pathlib import Path

import vrplib
from generator import generate

SECTIONS = ("node_coord", "demand", "time_window", "service_time")

names = [f"{kind}{number:02}" for kind in ("C1", "C2", "R1", "R2", "RC1", "RC2") for number in range(1, 13)]
instances = {name: generate(name) for name in names}
if sys.argv[1:]:
    files = sorted(Path(sys.argv[1]).expanduser().iterdir())
    instances = {file.stem.upper(): vrplib.read_instance(file, "solomon") for file in files}

Path("instances").mkdir(exist_ok=True)
for earlier in Path("instances").glob("*.vrp"):
    earlier.unlink()
rows = ["instance,layout,horizon"]
for name, data in instances.items():
    header = {"DIMENSION": len(data["demand"]), "CAPACITY": data["capacity"], "EDGE_WEIGHT_TYPE": "EUC_2D"}
    parts = {f"{key.upper()}_SECTION": data[key] for key in SECTIONS}
    vrplib.write_instance(f"instances/{name}.vrp", header | parts | {"DEPOT_SECTION": [1, -1]})
    layout = {"C": "clustered", "R": "random", "RC": "mixed"}[name.rstrip("0123456789_")]
    rows.append(f"{name}.vrp,{layout},{'short' if name.lstrip('RC')[0] == '1' else 'long'}")
Path("instances/features.csv").write_text("\n".join(rows) + "\n")
