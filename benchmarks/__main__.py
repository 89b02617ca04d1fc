"""One table of every stage beside its peers: python -m benchmarks [STAGE ...] [--peer NAME=COMMAND]."""

import argparse
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor

from benchmarks.harness import measure_stage

STAGES = [
    "lns",
    "ils",
    "importance",
    "regression",
    "findings",
    "comparison",
    "runner",
    "startup",
    "interfaces",
]


def duration(seconds):
    if seconds is None:
        return ""
    unit, length = next(
        pair
        for pair in (("s", 1), ("ms", 1e-3), ("µs", 1e-6), ("ns", 1e-9))
        if seconds >= pair[1] or pair[0] == "ns"
    )
    return f"{figure(seconds / length)} {unit}"


def figure(number):
    return f"{float(f'{number:.3g}'):,.10g}"


def line(row, mebibytes):
    ratio = None if row.theirs is None else row.theirs / row.ours
    target = (
        ""
        if row.target is None
        else f"{figure(row.target)}×" + ("" if ratio and ratio >= row.target else ", missed")
    )
    times = [duration(row.ours), row.peer, duration(row.theirs), f"{figure(ratio)}×" if ratio else ""]
    return "| " + " | ".join([row.stage, row.case, *times, target, f"{mebibytes:,.0f}", row.note]) + " |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", default=STAGES, metavar="STAGE", help=", ".join(STAGES))
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND")
    given = parser.parse_args()
    peers = dict(peer.split("=", 1) for peer in given.peer)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print("| Stage | Case | heurlens | Peer | Its time | Ratio | Target | Peak MiB | Note |")
    print("|---|---|--:|---|--:|--:|--:|--:|---|")
    for stage in given.stages:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as own_process:
            for row, mebibytes in own_process.submit(measure_stage, stage, peers).result():
                print(line(row, mebibytes), flush=True)


if __name__ == "__main__":
    main()
