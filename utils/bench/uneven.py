#!/usr/bin/env python3
"""Times a loop whose cost grows as i^3 under schedule(dynamic), against its serial build.

Runs alternate, and the speed-up is the median over the rounds. The status is 1 if it is below 0.9 for each rank.
"""

import argparse
import statistics
import sys
from pathlib import Path

from harness import PROGRAMS, ROOT, output_of, status_of
from compare import TIMING_MPI_ENV, Mismatch

EFFICIENCY = 0.9


def run(command: list[str]) -> dict[str, str]:
    return dict(map(str.split, output_of(command, TIMING_MPI_ENV).splitlines()))


def measure(options: argparse.Namespace, folder: Path) -> bool:
    for name, compiler in {"serial": "cc", "shared": options.hpdlc}.items():
        output_of([compiler, "-O2", str(PROGRAMS / "uneven.c"), "-o", str(folder / name)])
    sizes = [str(options.size), "1"]
    ratios = []
    for _ in range(options.rounds):
        serial = run([str(folder / "serial"), *sizes])
        shared = run([options.mpirun, "-np", str(options.ranks), str(folder / "shared"), *sizes])
        if serial["checksum"] != shared["checksum"]:
            raise Mismatch(f"the checksums differ: {serial['checksum']} and {shared['checksum']}")
        ratios.append(float(serial["seconds"]) / float(shared["seconds"]))
        print(f"serial {serial['seconds']} s, {options.ranks} ranks {shared['seconds']} s", flush=True)
    speedup, target = statistics.median(ratios), EFFICIENCY * int(options.ranks)
    print(f"speed-up {speedup:.2f} ({'target' if speedup >= target else 'MISSES'} {target:.2f})")
    return speedup >= target


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=240, help="the number of iterations")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--hpdlc", default=str(ROOT / "build/bin/hpdlc"))
    parser.add_argument("--mpirun", default="mpirun")
    options = parser.parse_args()
    if min(options.size, options.rounds, options.ranks) < 1:
        parser.error("--size, --rounds and --ranks must be at least 1")
    return status_of(lambda folder: measure(options, folder))


if __name__ == "__main__":
    sys.exit(main())
