#!/usr/bin/env python3
"""Kills random ranks of checkpointed programs at random moments, and restarts them on random rank counts.

Each run that finishes must leave the files of the uninterrupted serial run, bit for bit. It must also print
what that run printed, less the steps that it did not repeat.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/tools"))
from compare import MPI_ENV, Mismatch  # noqa: E402

PROGRAMS = [ROOT / "test/checkpoint/Inputs" / name for name in ("heat.c", "waves.cpp")]
STOPPED = 75
PATIENCE = 120


def files_in(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def ranks_of(job: subprocess.Popen[bytes], launched: bool) -> list[int]:
    if not launched:
        return [job.pid]
    with suppress(OSError):
        tasks = Path(f"/proc/{job.pid}/task").iterdir()
        return sorted(int(pid) for task in tasks for pid in (task / "children").read_text().split())
    return []


def is_running(pid: int) -> bool:
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


class Trial:
    """One program, which is started again and again in one folder until it finishes."""

    def __init__(self, options: argparse.Namespace, source: Path, work: Path) -> None:
        self.options, self.work = options, work
        self.saves, self.output = work / "saves", work / "stdout"
        self.arguments = [str(options.size), str(options.steps)]
        plain, ours = ("cc", options.hpdlc) if source.suffix == ".c" else ("c++", options.hpdlc + "++")
        (work / "serial").mkdir(parents=True)
        (work / "run").mkdir()
        for compiler, name in ((plain, "plain"), (ours, "program")):
            subprocess.run([compiler, "-O1", source, "-o", work / name], check=True)
        self.lines = subprocess.check_output([work / "plain", *self.arguments], cwd=work / "serial").splitlines()

    def start(self, ranks: int) -> subprocess.Popen[bytes]:
        launcher = [self.options.mpirun, "-np", str(ranks)] if ranks else []
        settings = {**MPI_ENV, "HPDL_CHECKPOINT": str(self.saves)}
        with self.output.open("wb") as output, (self.work / "stderr").open("wb") as errors:
            return subprocess.Popen([*launcher, str(self.work / "program"), *self.arguments], cwd=self.work / "run",
                                    env={**os.environ, **settings}, stdin=subprocess.DEVNULL, stdout=output,
                                    stderr=errors)

    def has_draft(self) -> bool:
        return any(self.saves.glob("saving-*.tmp"))

    def attempt(self, chance: random.Random, disturb: bool) -> str:
        """Says how the run ended."""
        ranks = chance.randint(0, self.options.most_ranks)
        lines, delay, victim = chance.randint(1, len(self.lines) // 3), chance.random() / 100, chance.random()
        way = chance.choice(["kill", "kill", "kill", "kill in a save", "kill in a save", "kill at the start", "stop"])
        number = chance.choice([signal.SIGUSR1, signal.SIGTERM]) if way == "stop" else signal.SIGKILL
        job = self.start(ranks)
        deadline = time.monotonic() + PATIENCE

        def wait_for(condition: Callable[[], bool]) -> None:
            while job.poll() is None and not condition() and time.monotonic() < deadline:
                time.sleep(0.0005)

        pids: list[int] = []
        if disturb:
            wait_for(lambda: len(ranks_of(job, ranks > 0)) >= max(ranks, 1))
            pids = ranks_of(job, ranks > 0)
            if way != "kill at the start":
                wait_for(lambda: self.output.read_bytes().count(b"\n") >= lines)
            if way == "kill in a save":
                wait_for(self.has_draft)
            else:
                time.sleep(delay * (8 if way == "kill at the start" else 1))
            if pids and job.poll() is None:
                with suppress(ProcessLookupError):
                    os.kill(pids[int(victim * len(pids))], number)
        if way == "kill at the start" and pids:
            # Open MPI 4.1's launcher sometimes outlives all its ranks if one dies in MPI_Init, with any program.
            wait_for(lambda: not any(map(is_running, pids)))
            try:
                job.wait(5)
            except subprocess.TimeoutExpired:
                if not any(map(is_running, pids)):
                    job.kill()
                    job.wait()
        wait_for(lambda: False)
        if job.poll() is None:
            job.terminate()
            raise Mismatch(f"the job on {ranks} ranks hangs after a {way}")

        while any(map(is_running, pids)) and time.monotonic() < deadline:
            time.sleep(0.01)
        errors = (self.work / "stderr").read_text(errors="replace")
        if job.returncode == 0 or (disturb and (self.saves / "finished").exists() and self.output.stat().st_size):
            self.compare(whole=job.returncode == 0)
            return "finish"
        # After a kill the launcher's own status varies.
        complaint = re.search(r"hpdl: (?!resuming|stopped)", errors)
        if not disturb or complaint or (way == "stop" and job.returncode != STOPPED):
            raise Mismatch(f"status {job.returncode} on {ranks} ranks after a {way}:\n{errors}")
        return "kill" if way == "kill in a save" and not self.has_draft() else way

    def compare(self, whole: bool) -> None:
        expected, found = files_in(self.work / "serial"), files_in(self.work / "run")
        if wrong := sorted(name for name in expected.keys() | found.keys() if expected.get(name) != found.get(name)):
            raise Mismatch(f"these files differ from the serial run's: {', '.join(wrong)}")
        printed = self.output.read_bytes().splitlines()
        before = len(os.path.commonprefix([printed, self.lines]))
        if whole and (before == 0 or printed[before:] != self.lines[len(self.lines) - len(printed) + before:]):
            raise Mismatch("the output differs from the serial run's")
        for path in (self.work / "run").iterdir():
            path.unlink()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hpdlc", default="hpdlc")
    parser.add_argument("--mpirun", default="mpirun")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--most-ranks", type=int, default=4)
    parser.add_argument("--size", type=int, default=401)
    parser.add_argument("--steps", type=int, default=40)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    endings: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as work:
        for index, source in enumerate(PROGRAMS):
            trial = Trial(options, source, Path(work) / source.stem)
            quota = options.kills * (index + 1) // len(PROGRAMS)
            while True:
                more = sum(count for way, count in endings.items() if way.startswith("kill")) < quota
                try:
                    ending = trial.attempt(chance, more)
                except Mismatch as problem:
                    print(f"{source.name}, seed {options.seed}: {problem}", file=sys.stderr)
                    return 1
                endings[ending] += 1
                if not more:
                    break
    print("every finished run equals the serial one;", ", ".join(f"{way}: {endings[way]}" for way in sorted(endings)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
