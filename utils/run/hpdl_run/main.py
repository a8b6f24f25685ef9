"""Runs a program that has a checkpoint to its end, whichever ranks or hosts die."""

import argparse
import hashlib
import math
import os
import re
import shutil
import signal
import sys
from pathlib import Path

from .folder import Folder
from .hosts import Host
from .job import Job
from .launcher import Launcher, allocated_hosts
from .messages import Refusal, say


def count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive whole number")
    return int(text)


def seconds(text: str) -> float:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", text) or float(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number of seconds")
    return float(text)


def host_list(text: str) -> list[tuple[str, int | None]]:
    hosts = [re.fullmatch(r"(\w[\w.@-]*)(?::([1-9][0-9]*))?", word) for word in text.split(",")]
    if not all(hosts):
        raise argparse.ArgumentTypeError(f"'{text}' is not a list such as node1,node2 or node1:8,node2:4")
    return [(host[1], int(host[2]) if host[2] else None) for host in hosts if host]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="hpdl-run", description=__doc__, allow_abbrev=False)
    parser.add_argument("-np", "-n", dest="ranks", type=count, required=True, metavar="N", help="the number of ranks")
    parser.add_argument("--hosts", type=host_list, metavar="LIST",
                        help="HOST[:SLOTS],...; by default those of the Slurm allocation, or the launcher's choice")
    parser.add_argument("--launcher", metavar="COMMAND", help="mpirun or srun, with options of your own")
    parser.add_argument("--timeout", type=seconds, default=20.0, metavar="SECONDS",
                        help="how long a host or a rank may be silent (default: 20)")
    parser.add_argument("program")
    parser.add_argument("arguments", nargs="...")
    options = parser.parse_args()
    # argparse would drop a `--` that follows the program.
    words = sys.argv[1:]
    start = len(words) - len(options.arguments)
    if words[start - 1] == "--" and words[start - 2] == options.program:
        options.arguments.insert(0, "--")
    return options


def slots_of(hosts: list[tuple[str, int | None]], ranks: int) -> dict[str, int]:
    slots: dict[str, int] = {}
    for name, given in hosts:
        slots[name] = slots.get(name, 0) + (given or math.ceil(ranks / len(hosts)))
    if slots and sum(slots.values()) < ranks:
        raise Refusal(f"the hosts have slots for only {sum(slots.values())} ranks")
    return slots


def default_folder(command: list[str]) -> Path:
    """The same command finds it again, and another does not."""
    name = Path(command[0]).name
    digest = hashlib.sha256(os.fsencode("\0".join([name, *command[1:]]))).hexdigest()
    return Path(f"hpdl-saves-{name}-{digest[:8]}")


def supervise(options: argparse.Namespace) -> int:
    program = shutil.which(options.program) or shutil.which(os.path.join(".", options.program))
    if not program:
        raise Refusal(f"cannot find a program {options.program}")
    command = [program, *options.arguments]
    launcher = Launcher(options.launcher)
    slots = slots_of(options.hosts or [(name, None) for name in allocated_hosts()], options.ranks)
    given = os.environ.get("HPDL_CHECKPOINT")
    folder = Folder(Path(given) if given else default_folder(command), options.timeout)
    hosts: list[Host] = []
    job = Job(command, options.ranks, launcher, hosts, folder, options.timeout)

    def interrupt(*_: object) -> None:
        job.interrupts += 1
        if job.interrupts == 1:
            say("saving and stopping; a second signal stops without a save")

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
        signal.signal(number, interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, interrupt)
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    try:
        hosts += [Host(name, count, launcher, options.timeout) for name, count in slots.items()]
        return job.run()
    finally:
        for host in hosts:
            host.is_dismissed.set()
        for host in hosts:
            host.join()
        folder.close()
        if not given and (folder.is_finished() or os.listdir(folder.path) == ["lock"]):
            shutil.rmtree(folder.path, ignore_errors=True)
        elif not given:
            say(f"the saves are in {folder.path}")


def main() -> None:
    options = parse()
    try:
        sys.exit(supervise(options))
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except (Refusal, OSError) as problem:
        say(str(problem))
        sys.exit(1)
