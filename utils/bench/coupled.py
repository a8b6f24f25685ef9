#!/usr/bin/env python3
"""Times coupled programs.

  handover  A matrix goes from rows to columns, against an MPI_Alltoallw on an intercommunicator.
  overlap   A solver and an equally costly analysis have a rank each, against their serial link. Time tiles are
            off, since they would speed up either side on its own.

Runs alternate, and a ratio is the median over the rounds. The status is 1 if one misses its target.
"""

import argparse
import math
import os
import statistics
import sys
from pathlib import Path

from harness import PROGRAMS, ROOT, output_of, status_of
from compare import MPI_ENV, TIMING_MPI_ENV, Mismatch

SOURCES = PROGRAMS / "coupled"
TARGETS = {"handover": 0.95, "overlap": 1.8}
# The size, and the number of calls.
SIZES = {"handover": ["4000", "20"], "overlap": ["500", "60"]}
CHECK_SIZES = ["37", "2"]


def build(folder: Path, compiler: str, *words: str) -> str:
    program = str(folder / str(len(list(folder.iterdir()))))
    sources = (word if word.startswith("-") else str(SOURCES / word) for word in words)
    output_of([compiler, "-O2", "-ffp-contract=off", *sources, "-o", program])
    return program


def compare(name: str, rival: list[str], coupled: list[str], ranks: int, options: argparse.Namespace) -> bool:
    # With more ranks than cores, both must give way while they wait.
    env = {**(TIMING_MPI_ENV if ranks <= len(os.sched_getaffinity(0)) else MPI_ENV), "HPDL_TILES": "off"}
    pairs = []
    for _ in range(1 if options.check else options.rounds):
        theirs, ours = (dict(map(str.split, output_of(command, env).splitlines())) for command in (rival, coupled))
        if not math.isclose(float(theirs["checksum"]), float(ours["checksum"]), rel_tol=1e-12):
            raise Mismatch(f"the checksums of {name} differ: {theirs['checksum']} and {ours['checksum']}")
        pairs.append((float(theirs["seconds"]), float(ours["seconds"])))
    if options.check:
        print(f"{name}: the checksums agree")
        return True
    ratios, target = [theirs / ours for theirs, ours in pairs], TARGETS[name.split()[0]]
    ratio, (theirs_time, our_time) = statistics.median(ratios), map(statistics.median, zip(*pairs))
    print(f"{name}: {theirs_time:.3f} s, coupled {our_time:.3f} s, ratio {ratio:.2f}, from {min(ratios):.2f} to "
          f"{max(ratios):.2f} ({'target' if ratio >= target else 'MISSES'} {target})", flush=True)
    return ratio >= target


def measure(options: argparse.Namespace, folder: Path) -> bool:
    def launch(ranks: list[str], first: list[str], second: list[str]) -> list[str]:
        return [options.mpirun, "-np", ranks[0], *first, ":", "-np", ranks[1], *second]

    met = []
    for name in options.benchmarks or TARGETS:
        stem, sizes = "handover" if name == "handover" else "solver", CHECK_SIZES if options.check else SIZES[name]
        caller = [build(folder, options.hpdlc, f"{stem}.c"), *sizes]
        served = [build(folder, options.hpdlc, "--hpdl-serve", f"{stem}_served.c")]
        if name == "overlap":
            serial = [build(folder, "cc", "solver.c", "solver_served.c"), *sizes]
            met.append(compare(name, serial, launch(["1", "1"], caller, served), 2, options))
            continue
        by_hand = [build(folder, options.mpicc, "handover_mpi.c"), *sizes]
        for ranks in (shape.split(":") for shape in options.ranks.split(",")):
            met.append(compare(f"{name} {' to '.join(ranks)}", launch(ranks, by_hand, by_hand),
                               launch(ranks, caller, served), sum(map(int, ranks)), options))
    return all(met)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmarks", nargs="*", metavar="handover|overlap")
    parser.add_argument("--ranks", default="1:1,2:2", help="of the handover's two programs (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--check", action="store_true", help="only compare the results, on a small problem")
    parser.add_argument("--hpdlc", default=str(ROOT / "build/bin/hpdlc"))
    parser.add_argument("--mpicc", default="mpicc")
    parser.add_argument("--mpirun", default="mpirun")
    options = parser.parse_args()
    shapes = [shape.split(":") for shape in options.ranks.split(",")]
    if options.rounds < 1 or not set(options.benchmarks) <= set(TARGETS):
        parser.error("--rounds must be at least 1, and the benchmarks are handover and overlap")
    if not all(len(shape) == 2 and all(count.isdigit() and int(count) > 0 for count in shape) for shape in shapes):
        parser.error("--ranks must be a list such as 1:1,3:2")
    return status_of(lambda folder: measure(options, folder))


if __name__ == "__main__":
    sys.exit(main())
