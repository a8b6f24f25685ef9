#!/usr/bin/env python3
"""Kills workers, their hosts, the submitting program and the database at random moments of a farmed loop.

It makes a private cluster (test/tools/cluster), and so needs root. PostgreSQL runs on the head, each of three hosts has
a worker, and the program runs on any of the three. After each kill, the program must end with the serial output and
files. It is run again only if it has been killed itself.
"""

import argparse
import os
import random
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/tools"))
from compare import Mismatch, execute_in_empty_folder  # noqa: E402
from farms import Farm, private_farm, wait_until  # noqa: E402

CLUSTER = str(ROOT / "test/tools/cluster")
HOSTS = ["host1", "host2", "host3"]
KINDS = ["worker", "runner", "worker's host", "worker's network", "program", "program's host", "program's network",
         "database", "database, in order"]
SHOTS, MILLISECONDS, LEASE = 60, 60, 1


def cluster(*words: object) -> None:
    subprocess.run([CLUSTER, *map(str, words)], check=True, stdin=subprocess.DEVNULL)


class Round:
    """One loop, and one kill while its tickets are out."""

    def __init__(self, farm: Farm, folder: Path, chance: random.Random) -> None:
        self.farm, self.folder, self.chance = farm, folder, chance
        self.host = chance.choice(HOSTS)
        self.program = folder.parent / "scan"
        # It makes this round's calls differ from those of the others.
        self.gain = str(chance.randrange(1, 10**6))

    def staff(self) -> dict[str, Any]:
        """Sees to it that each host has a worker."""
        def present() -> dict[str, Any]:
            return {worker["host"]: worker for worker in self.farm.workers() if worker["id"] not in gone}

        if missing := sorted(set(HOSTS) - present().keys()):
            self.farm("start", "--hosts", ",".join(missing), "--", self.program)
        workers: dict[str, Any] = wait_until("all workers", lambda: len(found := present()) == len(HOSTS) and found)
        return workers

    def start(self) -> "subprocess.Popen[bytes]":
        command = shlex.join([str(self.program), str(SHOTS), str(MILLISECONDS), self.gain])
        return self.farm.spawn(CLUSTER, "on", self.host, "sh", "-c",
                               f"echo $$ > ../process; exec {command} > ../output 2> ../errors", cwd=self.folder,
                               stderr=subprocess.DEVNULL)

    def kill(self, kind: str, workers: dict[str, Any]) -> bool:
        """Returns whether it has hit the program."""
        host = self.host if kind.startswith("program") else self.chance.choice(sorted(set(HOSTS) - {self.host}))
        process = workers[host]["process"]
        if kind == "worker":
            cluster("on", host, "kill", "-KILL", process)
        elif kind == "runner":
            cluster("on", host, "sh", "-c", f"kill -KILL $(cat /proc/{process}/task/{process}/children)")
        elif kind == "program":
            cluster("on", host, "kill", "-KILL", int((self.folder.parent / "process").read_text()))
        elif kind.endswith("host"):
            cluster("kill", host)
            cluster("boot", host)
        elif kind.endswith("network"):
            cluster("cut", host)
            time.sleep(LEASE * self.chance.uniform(1.2, 2))
            cluster("restore", host)
        elif self.farm.postgres:
            self.farm.postgres.stop(signal.SIGKILL if kind == "database" else signal.SIGINT)
            time.sleep(self.chance.uniform(0, 0.5))
            self.farm.postgres.start()
        if kind == "worker" or kind.endswith("host"):
            gone.add(workers[host]["id"])
        return kind in ("program", "program's host")

    def play(self, kind: str) -> bool:
        """Returns False if the loop was over before the kill."""
        workers = self.staff()
        errors = self.folder.parent / "errors"
        errors.write_bytes(b"")
        run, calls = self.start(), self.chance.randrange(1, SHOTS // 2)
        wait_until("some calls", lambda: errors.read_bytes().count(b"\n") >= calls)
        time.sleep(self.chance.uniform(0, MILLISECONDS / 1000))
        in_time = errors.read_bytes().count(b"\n") < SHOTS * 3 // 4
        if in_time and self.kill(kind, workers):
            run.wait(60)
            self.host = self.chance.choice(HOSTS)
            run = self.start()
        status = run.wait(120)
        serial = execute_in_empty_folder([self.folder.parent / "serial", str(SHOTS), "0", self.gain])
        files = {path.name: path.read_bytes() for path in self.folder.iterdir()}
        if status != 0 or (self.folder.parent / "output").read_bytes() != serial.stdout or files != serial.files:
            raise Mismatch(f"the status is {status}, or the output or the files differ\n{errors.read_text()}")
        if "hpdl" in errors.read_text():
            raise Mismatch(f"the program has done without the farm\n{errors.read_text()}")
        return in_time


# The ids of the workers that have been killed.
gone: set[int] = set()


def play_all(options: argparse.Namespace, folder: Path) -> None:
    for name, compiler in {"serial": "cc", "scan": options.prefix / "bin/hpdlc"}.items():
        subprocess.run([compiler, ROOT / "test/farm/Inputs/scan.c", "-o", folder / name], check=True)
    chance, kills = random.Random(options.seed), Counter[str]()
    with private_farm(options.prefix / "bin/hpdl-farm", "postgresql", LEASE, "head") as farm:
        while kills.total() < options.kills:
            for kind in chance.sample(KINDS, len(KINDS))[:options.kills - kills.total()]:
                with tempfile.TemporaryDirectory(dir=folder) as name:
                    try:
                        kills[kind] += Round(farm, Path(name), chance).play(kind)
                    except (Mismatch, subprocess.SubprocessError) as error:
                        raise Mismatch(f"seed {options.seed}, kill {kills.total() + 1} ({kind}): {error}") from None
    for kind in KINDS:
        print(f"{kills[kind]:4} {kind}")
    print(f"{kills.total()} kills, and each run has ended with the serial output and files")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--prefix", type=lambda name: Path(name).resolve(), default=ROOT / "build",
                        help="the folder that has bin/hpdlc")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not options.inside:
        with tempfile.TemporaryDirectory() as name:
            os.environ["CLUSTER"] = f"{name}/cluster"
            cluster("start")
            return subprocess.call([CLUSTER, "on", "head", sys.executable, *sys.argv, "--inside", name])
    try:
        play_all(options, options.inside)
    except Mismatch as mismatch:
        print(mismatch, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
