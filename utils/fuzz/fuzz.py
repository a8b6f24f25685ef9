#!/usr/bin/env python3
"""Generates random annotated programs, and compares each with its serial build.

A seed always gives the same program, so `fuzz.py --first SEED --count 1` repeats a failure alone. Many programs
share one build and one run of mpirun.
"""

import argparse
import json
import re
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from generator import Program, generate, language_of, write_sources
from statements import Writer
from steps import StepWriter

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/tools"))
from compare import Result, execute  # noqa: E402

END_OF_PROGRAM = b"done\n"
TIMED_OUT = 124


@dataclass
class Failure:
    program: Program
    kind: str
    ranks: int
    detail: str


def first_complaint(result: Result) -> str:
    lines = [line for line in result.messages.splitlines() if re.search(r"\w", line)]
    return next((line for line in lines if re.search(r"error|hpdl:|Signal:", line)), lines[0] if lines else "")


class Tester:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.fallbacks: Counter[str] = Counter()
        self.batches = 0

    def limited(self, command: list[str], program_count: int, folder: Path) -> Result:
        """Keeps the output of a command that runs out of time."""
        seconds = self.options.timeout + 2 * program_count
        profile = folder / "profile.json"
        tiles = {"HPDL_TILES": self.options.tiles, "HPDL_PROFILE": str(profile)} if self.options.tiles else None
        result = execute(["timeout", str(seconds), *command], folder, env=tiles, timeout=seconds + 30)
        if profile.exists():
            sites = json.loads(profile.read_text())["sites"]
            self.batches += sum(site["calls"] for site in sites if site["kind"] == "tiles")
            profile.unlink()
        return result

    def failures(self, programs: list[Program], rank_counts: list[int]) -> Iterator[Failure]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            sources = write_sources(programs, folder)
            cxx = language_of(programs[0].seed) == "cpp"
            hpdlc = self.options.hpdlc + ("++" if cxx else "")
            flags = [*shlex.split(self.options.flags), *(source.name for source in sources), "-o", "parallel"]
            built = self.limited([hpdlc, *flags], len(programs), folder)
            if built.status and len(programs) == 1:
                kind = "never builds" if built.status == TIMED_OUT else "does not build"
                yield Failure(programs[0], kind, rank_counts[0], first_complaint(built))
            elif built.status:
                yield from self.failures(programs[::2], rank_counts)
                yield from self.failures(programs[1::2], rank_counts)
            else:
                self.fallbacks.update(re.findall(r"warning: (.*) \[-Whpdl-serial\]", built.messages))
                expected = self.serial_outputs(sources, cxx, folder)
                found: dict[int, Failure] = {}
                for ranks in rank_counts:
                    for failure in self.run(programs, expected, ranks, folder):
                        found.setdefault(failure.program.seed, failure)
                yield from found.values()

    def serial_outputs(self, sources: list[Path], cxx: bool, folder: Path) -> list[bytes]:
        flags = shlex.split(self.options.serial_flags)
        built = execute(["c++" if cxx else "cc", *flags, *sources, "-o", "serial"], folder, timeout=900)
        result = built if built.status else execute([folder / "serial"])
        if result.status or (result is not built and result.stderr):
            sys.exit(f"fuzz.py: the serial build fails, so the generator is at fault:\n{result.messages}")
        return result.stdout.split(END_OF_PROGRAM)

    def run(self, programs: list[Program], expected: list[bytes], ranks: int, folder: Path) -> Iterator[Failure]:
        """After a crash or a hang, the run starts again from the next program."""
        first = 0
        while first < len(programs):
            command = [self.options.mpirun, "-np", str(ranks), "./parallel", str(first)]
            result = self.limited(command, len(programs) - first, folder)
            outputs = result.stdout.split(END_OF_PROGRAM)[:-1]
            for program, serial, parallel in zip(programs[first:], expected[first:], outputs):
                if serial != parallel:
                    pairs = zip([*serial.split(), b"nothing"], [*parallel.split(), b"nothing"])
                    number, (a, b) = next((n, pair) for n, pair in enumerate(pairs, 1) if pair[0] != pair[1])
                    yield Failure(program, "differs", ranks, f"line {number} is {b.decode()}, not {a.decode()}")
            first += len(outputs)
            if result.status or first < len(programs):
                kind = "hangs" if result.status == TIMED_OUT else "fails"
                yield Failure(programs[min(first, len(programs) - 1)], kind, ranks, first_complaint(result))
            first += 1

    def reduced(self, failure: Failure) -> Failure:
        """Drops each statement that the failure does not need."""
        for statement in reversed(failure.program.statements):
            rest = [other for other in failure.program.statements if other is not statement]
            smaller = next(self.failures([replace(failure.program, statements=rest)], [failure.ranks]), None)
            if smaller and smaller.kind == failure.kind:
                failure = smaller
        return failure


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--first", type=int, default=1, metavar="SEED")
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--ranks", default=[2, 3, 4], type=lambda text: list(map(int, text.split(","))))
    parser.add_argument("--batch", type=int, default=50, help="the most programs in one build")
    parser.add_argument("--flags", default="-O1", help="for hpdlc, as in --flags='-O2 -g'")
    parser.add_argument("--serial-flags", default="-O0")
    parser.add_argument("--timeout", type=int, default=30, help="seconds for a build or run, plus 2 per program")
    parser.add_argument("--tiles", metavar="STEPSxROWS", help="generate time loops, and force tiles of this size")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="write each failing program to FOLDER/SEED")
    parser.add_argument("--reduce", action="store_true", help="shorten failing programs before saving them")
    parser.add_argument("--hpdlc", default=str(ROOT / "build/bin/hpdlc"), type=lambda text: str(Path(text).absolute()))
    parser.add_argument("--mpirun", default="mpirun")
    options = parser.parse_args()
    if options.first < 0 or min(options.count, options.batch, *options.ranks) < 1:
        parser.error("--count, --batch and --ranks must be positive, and --first not negative")
    if not Path(options.hpdlc).is_file():
        parser.error(f"there is no {options.hpdlc}; build it, or give --hpdlc")
    return options


def main() -> int:
    options = parse_options()
    tester = Tester(options)
    failed = 0
    style = StepWriter if options.tiles else Writer
    for language in ("c", "cpp"):
        seeds = [seed for seed in range(options.first, options.first + options.count) if language_of(seed) == language]
        for start in range(0, len(seeds), options.batch):
            programs = [generate(seed, style) for seed in seeds[start:start + options.batch]]
            for failure in tester.failures(programs, options.ranks):
                failed += 1
                failure = Tester(options).reduced(failure) if options.reduce else failure
                seed = failure.program.seed
                print(f"seed {seed} {failure.kind} on {failure.ranks} ranks: {failure.detail}", flush=True)
                if options.save:
                    write_sources([failure.program], options.save / str(seed))
    for reason, count in tester.fallbacks.most_common():
        print(f"{count} ran serially: {reason}")
    if options.tiles:
        print(f"{tester.batches} batches of several steps ran.")
    print(f"{options.count - failed} of {options.count} programs match their serial builds.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
