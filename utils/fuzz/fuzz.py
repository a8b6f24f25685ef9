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
from itertools import groupby
from pathlib import Path

from generator import Program, generate, language_of, seed_at, write_sources
from ordered import OrderedWriter
from statements import Writer
from steps import StepWriter

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/tools"))
from compare import Result, execute  # noqa: E402

END_OF_PROGRAM = b"done\n"
TIMED_OUT = 124
# Compiling is most of the cost, and optimising doubles or trebles that. So blocks of seeds take these levels in turn.
LEVELS = ("-O1", "-O0", "-O0", "-O0", "-O2", "-O0", "-O0", "-O0")
SEEDS_IN_BLOCK = 300
ERROR = re.compile(r"^(((?:main|other)\.\w+):(\d+):\d+: error: .*)", re.M)
UNTRANSLATED = "the directives of this file have no effect"  # The whole batch would then match, and test nothing.


@dataclass
class Failure:
    program: Program
    kind: str
    ranks: int
    detail: str


def level_of(seed: int) -> str:
    return LEVELS[seed // SEEDS_IN_BLOCK % len(LEVELS)]


def batches_of(seeds: list[int], size: int) -> Iterator[list[int]]:
    """The programs of a batch have one language and one level."""
    for _, group in groupby(seeds, lambda seed: seed // SEEDS_IN_BLOCK):
        block = list(group)
        for language in ("c", "cpp"):
            alike = [seed for seed in block if language_of(seed) == language]
            yield from (alike[start:start + size] for start in range(0, len(alike), size))


def first_complaint(result: Result) -> str:
    lines = [line for line in result.messages.splitlines() if re.search(r"\w", line)]
    telling = [line for line in lines if re.search(f"error:|hpdl:|Signal:|terminate|{UNTRANSLATED}", line)]
    return (telling or lines or [""])[0]


class Tester:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.fallbacks: Counter[str] = Counter()
        self.batches = self.loops = self.shared = 0

    def limited(self, command: list[str], program_count: int, folder: Path, profiled: bool = False) -> Result:
        """Keeps the output of a command that runs out of time."""
        seconds = self.options.timeout + 2 * program_count
        profile = folder / "profile.json"
        settings = {"HPDL_TILES": self.options.tiles} if self.options.tiles else {}
        settings |= {"HPDL_PIPELINE_WIDTH": self.options.ordered or "5"}
        settings |= {"HPDL_SHARE": f"random:{self.options.pauses}"} if self.options.pauses is not None else {}
        settings |= {"HPDL_PROFILE": str(profile)} if profiled else {}
        result = execute(["timeout", str(seconds), *command], folder, env=settings, timeout=seconds + 30)
        if profile.exists():
            sites = json.loads(profile.read_text())["sites"]
            self.batches += sum(site["calls"] for site in sites if site["kind"] == "tiles")
            loops = [site["iterations"] for site in sites if site["kind"] == "independent"]
            self.loops += sum(sum(iterations) > 1 for iterations in loops)
            self.shared += sum(sum(iterations) > 1 and any(iterations[1:]) for iterations in loops)
            profile.unlink()
        return result

    def failures(self, programs: list[Program], rank_counts: list[int]) -> Iterator[Failure]:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            sources = write_sources(programs, folder)
            cxx = language_of(programs[0].seed) == "cpp"
            hpdlc = self.options.hpdlc + ("++" if cxx else "")
            flags = [level_of(programs[0].seed), *shlex.split(self.options.flags), "-o", "parallel"]
            built = self.limited([hpdlc, *flags, *(source.name for source in sources), "-lm"], len(programs), folder)
            errors = {seed_at(folder / file, int(line)): text for text, file, line in ERROR.findall(built.messages)}
            rest = [program for program in programs if program.seed not in errors]
            broken = built.status or UNTRANSLATED in built.messages
            if len(rest) < len(programs):
                for program in programs:
                    if program.seed in errors:
                        yield Failure(program, "does not build", rank_counts[0], errors[program.seed])
                yield from self.failures(rest, rank_counts) if rest else ()
            elif broken and len(programs) == 1:
                kind = "never builds" if built.status == TIMED_OUT else "does not build"
                yield Failure(programs[0], kind, rank_counts[0], first_complaint(built))
            elif broken:
                yield from self.failures(programs[::2], rank_counts)
                yield from self.failures(programs[1::2], rank_counts)
            else:
                reasons = re.findall(r"warning: (.*) \[-Whpdl-serial\]", built.messages)
                self.fallbacks.update(re.sub(r"(?<!\w)'(?!single').*?'", "...", reason) for reason in reasons)
                expected = self.serial_outputs(sources, cxx, folder)
                found: dict[int, Failure] = {}
                for ranks in rank_counts:
                    for failure in self.run(programs, expected, ranks, folder):
                        found.setdefault(failure.program.seed, failure)
                yield from found.values()

    def serial_outputs(self, sources: list[Path], cxx: bool, folder: Path) -> list[bytes]:
        flags = shlex.split(self.options.serial_flags)
        built = execute(["c++" if cxx else "cc", *flags, *sources, "-lm", "-o", "serial"], folder, timeout=900)
        result = built if built.status else execute([folder / "serial"], folder)
        if result.status or (result is not built and result.stderr):
            sys.exit(f"fuzz.py: the serial build fails, so the generator is at fault:\n{result.messages}")
        return result.stdout.split(END_OF_PROGRAM)

    def run(self, programs: list[Program], expected: list[bytes], ranks: int, folder: Path) -> Iterator[Failure]:
        """After a crash or a hang, the run starts again from the next program."""
        first = 0
        while first < len(programs):
            command = [self.options.mpirun, "-np", str(ranks), "./parallel", str(first)]
            result = self.limited(command, len(programs) - first, folder, profiled=ranks == self.options.ranks[-1])
            self.fallbacks.update(re.findall(r"hpdl: note: (.*)", result.messages))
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
    parser.add_argument("--language", choices=["c", "cpp"], help="skip the seeds of the other language")
    parser.add_argument("--ranks", default=[2, 3, 4], type=lambda text: list(map(int, text.split(","))))
    parser.add_argument("--batch", type=int, default=200, help="the most programs in one build")
    parser.add_argument("--flags", default="", help="for hpdlc, as in --flags='-O2 -g'")
    parser.add_argument("--serial-flags", default="-O0")
    parser.add_argument("--timeout", type=int, default=30, help="seconds for a build or run, plus 2 per program")
    parser.add_argument("--tiles", metavar="STEPSxROWS", help="generate time loops, and force tiles of this size")
    parser.add_argument("--ordered", metavar="WIDTH", help="generate mostly ordered loops, with strips of this width")
    parser.add_argument("--pauses", type=int, metavar="SEED", help="have the governor pause loops at random")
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
    style = StepWriter if options.tiles else OrderedWriter if options.ordered else Writer
    chosen = [seed for seed in range(options.first, options.first + options.count)
              if options.language in (None, language_of(seed))]
    for seeds in batches_of(chosen, options.batch):
        for failure in tester.failures([generate(seed, style) for seed in seeds], options.ranks):
            failed += 1
            failure = Tester(options).reduced(failure) if options.reduce else failure
            seed = failure.program.seed
            print(f"seed {seed} {failure.kind} on {failure.ranks} ranks: {failure.detail}", flush=True)
            if options.save:
                write_sources([failure.program], options.save / str(seed))
        print(f"Ran {len(seeds)} programs, up to seed {seeds[-1]}.", file=sys.stderr)
    for reason, count in tester.fallbacks.most_common():
        print(f"{count} ran serially: {reason}")
    print(f"{tester.shared} of {tester.loops} loops of several iterations were shared on {options.ranks[-1]} ranks.")
    if options.tiles:
        print(f"{tester.batches} batches of several steps ran.")
    print(f"{len(chosen) - failed} of {len(chosen)} programs match their serial builds.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
