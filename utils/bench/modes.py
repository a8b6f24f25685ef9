#!/usr/bin/env python3
"""Times the toroidal mode spectra example against its serial build: 2,000 windows of 2,000 samples on 12 channels.

Runs alternate, and must draw the same picture. The speed-up is the median, over the rounds, of the serial time
divided by hpdl's.
"""

import argparse
import re
import shlex
import statistics
import sys
from pathlib import Path

from harness import ROOT, output_of, status_of
from compare import TIMING_MPI_ENV, Mismatch, execute

PHASES = ("reading", "analysis", "drawing")
ANALYSIS_TARGET = 1.8


def build(compiler: str, flags: str, program: Path) -> str:
    hdf5 = shlex.split(output_of(["pkg-config", "--cflags", "--libs", "hdf5"]))
    sources = map(str, sorted((ROOT / "examples/modes").glob("*.c")))
    output_of([compiler, *shlex.split(flags), *sources, *hdf5, "-lfftw3", "-lcairo", "-lm", "-o", str(program)])
    return str(program)


def seconds_of(command: list[str]) -> dict[str, float]:
    result = execute(command, env=TIMING_MPI_ENV, timeout=600)
    if result.status:
        raise Mismatch(f"{shlex.join(command)}\n{result.messages}")
    return {phase: float(seconds) for phase, seconds in re.findall(r"(\w+) ([\d.]+) s", result.messages)}


def run(options: argparse.Namespace, folder: Path) -> bool:
    commands = {
        "serial": [build("cc", options.flags, folder / "serial")],
        "hpdl": [options.mpirun, "-np", str(options.ranks), build(options.hpdlc, options.flags, folder / "hpdl")],
    }
    shot = str(folder / "shot.h5")
    output_of([*commands["serial"], "generate", shot, "1000"])
    rounds = []
    for number in range(options.rounds):
        order = sorted(commands, reverse=number % 2 == 1)
        rounds.append({name: seconds_of([*commands[name], "analyse", shot, f"{folder}/{name}.png"]) for name in order})
        if (folder / "serial.png").read_bytes() != (folder / "hpdl.png").read_bytes():
            raise Mismatch("the pictures differ")

    print(f"| Phase | Serial seconds | Seconds on {options.ranks} ranks | Speed-up |\n|---|---:|---:|---:|")
    gain = {phase: statistics.median(one["serial"][phase] / one["hpdl"][phase] for one in rounds) for phase in PHASES}
    for phase in PHASES:
        times = [f"{statistics.median(one[name][phase] for one in rounds):.3f}" for name in commands]
        print(f"| {phase} | {' | '.join(times)} | {gain[phase]:.2f} |")
    met = gain["analysis"] >= ANALYSIS_TARGET
    print(f"The analysis {'meets' if met else 'MISSES'} its target of {ANALYSIS_TARGET}.")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--flags", default="-O3 -march=native", help="for both builds, as in --flags='-O2 -g'")
    parser.add_argument("--hpdlc", default=str(ROOT / "build/bin/hpdlc"))
    parser.add_argument("--mpirun", default="mpirun")
    options = parser.parse_args()
    if min(options.rounds, options.ranks) < 1:
        parser.error("--rounds and --ranks must be at least 1")
    return status_of(lambda folder: run(options, folder))


if __name__ == "__main__":
    sys.exit(main())
