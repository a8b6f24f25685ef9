#!/usr/bin/env python3
"""Times the task farm, on SQLite and on a private PostgreSQL server with its default settings.

Times are of whole commands, from their start to their exit. The status is 1 if a target is missed.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import PROGRAMS, ROOT, output_of, status_of
from compare import Mismatch
from farms import DATABASES, Farm, private_farm, wait_until

Figure = tuple[str, bool]


class Bench:
    def __init__(self, folder: Path, scale: float) -> None:
        self.serial, self.tickets, self.scale = folder / "serial", folder / "tickets", scale
        self.steps = 0
        self.serial_run: tuple[float, str] | None = None

    def scaled(self, number: int) -> int:
        return max(round(number * self.scale), 2)

    def run_serially(self, *arguments: int) -> tuple[float, str]:
        began = time.monotonic()
        output = output_of([str(self.serial), *map(str, arguments)])
        return time.monotonic() - began, output

    def run_on(self, farm: Farm, expected: str, *arguments: int) -> float:
        done, began = farm.status()["tickets"]["done"], time.monotonic()
        output = output_of([str(self.tickets), *map(str, arguments)], farm.environment)
        seconds = time.monotonic() - began
        if output != expected or farm.status()["tickets"]["done"] != done + arguments[0]:
            raise Mismatch("the answer is not the serial one, or not each call was a ticket")
        return seconds

    def computing(self, farm: Farm) -> Figure:
        count = self.scaled(200)
        if not self.serial_run:
            self.steps = round(0.05 * 10**8 / self.run_serially(1, 10**8, 0)[0])
            self.serial_run = self.run_serially(count, self.steps, 0)
        serial, expected = self.serial_run
        farm("start", "--local", 1, "--", self.tickets)
        speedup = serial / self.run_on(farm, expected, count, self.steps, 0)
        return f"{count} tickets of {1000 * serial / count:.0f} ms, 2 at work: {speedup:.2f} times", speedup >= 1.85

    def sleeping(self, farm: Farm) -> Figure:
        count, workers = self.scaled(2000), self.scaled(64)
        # The program is one of them.
        farm("start", "--local", workers - 1, "--", self.tickets)
        share = count * 0.5 / workers / self.run_on(farm, self.run_serially(count, 0, 0)[1], count, 0, 500)
        return f"{count} tickets of 0.5 s, {workers} at work: {share:.1%} efficient", share >= 0.9

    def empty(self, farm: Farm) -> Figure:
        """The program's own worker waits at a gate until all are out. A sixth of them make the first figure."""
        count, gate = self.scaled(120_000), self.tickets.with_name("gate")
        gate.unlink(missing_ok=True)
        began = time.monotonic()
        program = farm.spawn(self.tickets, count, 0, 0, gate, stdout=subprocess.PIPE)
        wait_until("a full queue", lambda: farm.status()["tickets"]["queued"] == count - 1, 300, 0.25)
        opened = time.monotonic()
        gate.touch()
        farm("start", "--local", 1, "--", self.tickets)
        sixth, answer = program.communicate()[0].decode().splitlines(True)
        first, whole = count // 6 / (float(sixth) - opened), count / (time.monotonic() - began)
        if answer != self.run_serially(count, 0, 0)[1]:
            raise Mismatch("the answer is not the serial one")
        return (f"empty tickets, 2 at work: {first:.0f} a second with over {count - count // 6} queued, and "
                f"{whole:.0f} from start to exit"), min(first, whole) >= 2000

    def latency(self, farm: Farm) -> Figure:
        farm("start", "--local", 1, "--", self.tickets)
        delays = []
        for _ in range(self.scaled(30)):
            time.sleep(0.05)
            began = time.monotonic()
            started = subprocess.check_output([farm.tool, "submit", farm.workspace, "--wait", "now"])
            delays.append(1000 * (float(started) - began))
        median = statistics.median(delays)
        return f"from submit to the call: {median:.1f} ms, at worst {max(delays):.1f}", median < 50


def measure(options: argparse.Namespace, folder: Path) -> bool:
    for name, compiler in {"serial": "cc", "tickets": options.hpdlc}.items():
        output_of([compiler, "-O2", str(PROGRAMS / "tickets.c"), "-o", str(folder / name)])
    bench, all_met = Bench(folder, options.scale), True
    for database in options.database or DATABASES:
        with private_farm(Path(options.hpdlc).with_name("hpdl-farm"), database) as farm:
            for name in options.only or PARTS:
                text, is_met = getattr(bench, name)(farm)
                print(f"{database}: {text}{'' if is_met else ' (MISSES)'}", flush=True)
                all_met &= is_met
                farm("stop")
                wait_until("the workers to leave", lambda: not farm.workers())
    return all_met


PARTS = ["computing", "sleeping", "empty", "latency"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--database", choices=DATABASES, action="append")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of tickets and workers")
    parser.add_argument("--hpdlc", default=str(ROOT / "build/bin/hpdlc"))
    options = parser.parse_args()
    return status_of(lambda folder: measure(options, folder))


if __name__ == "__main__":
    sys.exit(main())
