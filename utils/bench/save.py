#!/usr/bin/env python3
"""Times a checkpoint against a serial program that writes and syncs the same bytes. Runs alternate."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile

from harness import PROGRAMS
from compare import TIMING_MPI_ENV

SOURCE = PROGRAMS / "save.c"
TARGET = 1.5


def seconds(command: list[str], folder: str, settings: dict[str, str]) -> float:
    with tempfile.TemporaryDirectory(dir=folder) as empty:
        os.sync()
        return float(subprocess.check_output(command, cwd=empty, env={**os.environ, **settings}))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hpdlc", default="hpdlc")
    parser.add_argument("--mpirun", default="mpirun")
    parser.add_argument("--folder", default=".", help="a folder on the disk to measure")
    parser.add_argument("--mib", default="1024")
    parser.add_argument("--ranks", default="2")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    ratios = []
    with tempfile.TemporaryDirectory() as work:
        for compiler, name in (("cc", "plain"), (options.hpdlc, "save")):
            subprocess.run([compiler, "-O2", SOURCE, "-o", f"{work}/{name}"], check=True)
        for _ in range(options.rounds):
            plain = seconds([f"{work}/plain", options.mib], options.folder, {})
            save = seconds([options.mpirun, "-np", options.ranks, f"{work}/save", options.mib], options.folder,
                           {**TIMING_MPI_ENV, "HPDL_CHECKPOINT": "saves"})
            ratios.append(save / plain)
            print(f"write and sync {plain:.2f} s, save {save:.2f} s", flush=True)
    ratio = statistics.median(ratios)
    print(f"a save takes {ratio:.2f} times as long; the target is at most {TARGET}")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
