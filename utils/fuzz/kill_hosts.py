#!/usr/bin/env python3
"""Runs programs under hpdl-run on the three hosts of test/tools/cluster, and at random moments kills or stops a rank,
cuts a host's power, cuts its link, or cuts only the link between two hosts. Each job must end with the serial run's
output and files. It needs root."""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from kill_and_resume import PROGRAMS, ROOT, files_in
from compare import MPI_ENV, Mismatch

HOSTS = ["host1", "host2", "host3"]
FAULTS = ["kill a rank", "kill a host", "cut a link", "kill a rank", "kill a host", "cut a link", "stop a rank",
          "isolate two hosts"]
REPAIRS = {"kill": "boot", "cut": "restore", "isolate": "restore"}
PATIENCE = 300


def cluster(*words: str) -> None:
    subprocess.run([ROOT / "test/tools/cluster", *words], check=True, stdin=subprocess.DEVNULL)


class Trial:
    def __init__(self, options: argparse.Namespace, source: Path, work: Path) -> None:
        self.options, self.work = options, work
        self.arguments = [str(options.size), str(options.steps)]
        hpdlc = f"{options.prefix}/bin/hpdlc"
        plain, ours = ("cc", hpdlc) if source.suffix == ".c" else ("c++", hpdlc + "++")
        (work / "serial").mkdir(parents=True)
        for compiler, name in ((plain, "plain"), (ours, "program")):
            subprocess.run([compiler, "-O1", source, "-o", work / name], check=True)
        self.expected = subprocess.check_output([work / "plain", *self.arguments], cwd=work / "serial")
        # When each host that is down comes back, and how.
        self.down: dict[str, tuple[float, str]] = {}

    def ranks(self) -> list[tuple[str, str]]:
        """The host of each, and its process id there."""
        found = []
        for host in sorted(set(HOSTS) - self.down.keys()):
            first = (Path(os.environ["CLUSTER"]) / f"{host}.pid").read_text().strip()
            head = (Path(os.environ["CLUSTER"]) / "head.pid").read_text().strip()
            for process in sorted(Path(f"/proc/{head}/root/proc/{first}/root/proc").glob("[0-9]*")):
                with suppress(OSError):
                    if (process / "exe").readlink() == self.work / "program":
                        found.append((host, process.name))
        return found

    def repair(self, until: float) -> None:
        for host, (due, way) in list(self.down.items()):
            if due <= until:
                cluster(REPAIRS[way], host)
                del self.down[host]

    def strike(self, chance: random.Random, fault: str) -> bool:
        """Only a host that has a rank is worth a fault."""
        if not (ranks := self.ranks()):
            return False
        host, process = chance.choice(ranks)
        if fault.endswith("a rank"):
            signal = "KILL" if fault == "kill a rank" else "STOP"
            cluster("on", host, "sh", "-c", f"kill -{signal} {process} 2>/dev/null || true")
        elif fault == "isolate two hosts":
            if not (others := sorted({other for other, _ in ranks} - {host})):
                return False
            due = time.monotonic() + chance.uniform(self.options.timeout, 5 * self.options.timeout)
            for one in (host, chance.choice(others)):
                cluster("isolate", one)
                self.down[one] = due, "isolate"
        else:
            cluster(fault.split()[0], host)
            self.down[host] = time.monotonic() + chance.uniform(0.2, 3 * self.options.timeout), fault.split()[0]
        return True

    def run(self, chance: random.Random, done: Counter[str]) -> None:
        folder = Path(tempfile.mkdtemp(dir=self.work))
        output, errors = self.work / "stdout", self.work / "stderr"
        command = [str(ROOT / "test/tools/cluster"), "on", "head", f"{self.options.prefix}/bin/hpdl-run",
                   "-np", str(chance.randint(3, self.options.most_ranks)), "--hosts", ",".join(HOSTS),
                   "--timeout", str(self.options.timeout), str(self.work / "program"), *self.arguments]
        with output.open("wb") as out, errors.open("wb") as err:
            job = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        history: list[str] = []
        while job.poll() is None:
            # Most faults come after some progress, and the others while the job recovers from the last.
            is_early = chance.random() < 0.25
            size = 0 if is_early else output.stat().st_size + chance.randint(1, len(self.expected) // 6)
            moment = time.monotonic() + chance.uniform(0, 2 * self.options.timeout if is_early else 0)
            fault = FAULTS[done.total() % len(FAULTS)]
            while job.poll() is None:
                if time.monotonic() > moment + PATIENCE:
                    raise Mismatch(f"the job hangs after {history}:\n{errors.read_text()}")
                time.sleep(0.02)
                self.repair(time.monotonic())
                is_due = output.stat().st_size >= size and time.monotonic() >= moment
                if is_due and done.total() < self.options.faults and self.strike(chance, fault):
                    done[fault] += 1
                    history.append(fault)
                    break
        self.repair(float("inf"))
        found, wanted = files_in(folder) if job.returncode == 0 else {}, files_in(self.work / "serial")
        wrong = sorted(name for name in found.keys() | wanted.keys() if found.get(name) != wanted.get(name))
        if output.read_bytes() != self.expected:
            wrong.append("standard output")
        if job.returncode != 0 or wrong:
            raise Mismatch(f"status {job.returncode} after {history}; these differ: {wrong}\n{errors.read_text()}")
        print(f"{len(history)} faults, {errors.read_text().count('starting again')} restarts", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=ROOT / "build", help="it has bin/hpdl-run")
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--steps", type=int, default=90)
    parser.add_argument("--most-ranks", type=int, default=4)
    parser.add_argument("--timeout", type=float, default=2)
    options = parser.parse_args()
    options.prefix = options.prefix.absolute()
    chance, done = random.Random(options.seed), Counter[str]()
    with tempfile.TemporaryDirectory() as work:
        os.environ.update(MPI_ENV, CLUSTER=f"{work}/cluster")
        cluster("start")
        trials: dict[Path, Trial] = {}
        try:
            for turn in range(10 * options.faults):
                if done.total() < options.faults:
                    source = PROGRAMS[turn % len(PROGRAMS)]
                    trials[source] = trials.get(source) or Trial(options, source, Path(work) / source.stem)
                    trials[source].run(chance, done)
        except Mismatch as mismatch:
            print(f"seed {options.seed}: {mismatch}", file=sys.stderr)
            return 1
    print("every job equals the serial run;", ", ".join(f"{fault}: {count}" for fault, count in sorted(done.items())))
    return int(done.total() < options.faults)


if __name__ == "__main__":
    sys.exit(main())
