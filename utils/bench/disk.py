#!/usr/bin/env python3
"""Times Jacobi sweeps on arrays that are larger than HPDL_MEMORY: against the same run in memory and, with the page
cache kept out, against the disk's own speed. The times are those of whole runs."""

import argparse
import math
import mmap
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import PROGRAMS, output_of, status_of
from compare import TIMING_MPI_ENV, Mismatch

MIB = 1 << 20
MOST_TIME, MOST_MEMORY = 3, 1.25


def disk_speeds(folder: str, mib: int) -> tuple[float, float]:
    """The MiB in a second that one process writes and reads, past the page cache."""
    with tempfile.NamedTemporaryFile(dir=folder) as file, mmap.mmap(-1, 16 * MIB) as piece:
        piece.write(os.urandom(len(piece)))
        fd = os.open(file.name, os.O_RDWR | os.O_DIRECT)
        speeds = []
        for move in (os.pwritev, os.preadv):
            start = time.monotonic()
            for offset in range(0, mib * MIB, len(piece)):
                move(fd, [piece], offset)
            os.fsync(fd)
            speeds.append(mib / (time.monotonic() - start))
        os.close(fd)
    return speeds[0], speeds[1]


def measure(options: argparse.Namespace, work: Path) -> bool:
    output_of([options.hpdlc, "-O3", "-march=native", str(PROGRAMS / "jacobi.c"), "-o", str(work / "jacobi")])
    limited = {"HPDL_MEMORY": f"{options.limit}M", "HPDL_SCRATCH": os.path.abspath(options.folder)}
    ways: dict[str, dict[str, str]] = {
        "in memory": {}, "with the page cache": limited, "without it": {**limited, "HPDL_SCRATCH_CACHE": "off"}}
    seconds: dict[str, list[float]] = {name: [] for name in ways}
    checksums, peak = set[str](), 0.0
    for _ in range(options.rounds):
        write, read = disk_speeds(options.folder, 2 * options.mib)
        print(f"the disk writes {write:.0f} MiB/s, and reads {read:.0f} MiB/s", flush=True)
        for name, settings in ways.items():
            usage = work / "usage"
            usage.unlink(missing_ok=True)
            start = time.monotonic()
            lines = output_of([options.mpirun, "-np", str(options.ranks), "/usr/bin/time", "-a", "-o", str(usage),
                               "-f", "%M %I %O", str(work / "jacobi"), str(math.isqrt(options.mib * MIB // 8)),
                               str(options.steps)], {**TIMING_MPI_ENV, **settings}).splitlines()
            seconds[name].append(time.monotonic() - start)
            checksums.add(f"{float(lines[1].split()[1]):.10e}")
            resident, reads, writes = zip(*(map(int, line.split()) for line in usage.read_text().splitlines()))
            most, got, put = max(resident) / 1024, sum(reads) / 2048, sum(writes) / 2048
            peak = max(peak, most if settings else 0)
            print(f"{name}: {seconds[name][-1]:.1f} s, {most:.0f} MiB on a rank; {got:.0f} MiB read and {put:.0f} MiB "
                  f"written, for which the disk needs {got / read + put / write:.1f} s", flush=True)
    if len(checksums) != 1:
        raise Mismatch(f"the checksums differ: {checksums}")
    plain, cached, uncached = (statistics.median(times) for times in seconds.values())
    print(f"{cached / plain:.2f} times as long as in memory, or {uncached / plain:.2f} without the page cache; the "
          f"target is at most {MOST_TIME}\n{peak:.0f} MiB on a rank; the target is {MOST_MEMORY * options.limit:.0f}")
    return bool(cached <= MOST_TIME * plain and peak <= MOST_MEMORY * options.limit)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hpdlc", default="hpdlc")
    parser.add_argument("--mpirun", default="mpirun")
    parser.add_argument("--folder", default=".", help="a folder on the disk to measure")
    parser.add_argument("--mib", type=int, default=1024, help="the size of each of the two arrays")
    parser.add_argument("--limit", type=int, default=256, help="HPDL_MEMORY, in MiB")
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    return status_of(lambda work: measure(options, work))


if __name__ == "__main__":
    sys.exit(main())
