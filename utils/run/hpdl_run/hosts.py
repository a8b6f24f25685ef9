"""Which hosts answer. On each, the launcher runs a command that echoes what it is sent."""

import os
import select
import subprocess
import threading
import time
from contextlib import suppress

from .launcher import Launcher, end

# Slurm sends its warning of a time limit to every step.
ECHO = ["sh", "-c", "trap '' USR1; uname -n; exec cat"]
PING = b"ping\n"


class Host(threading.Thread):
    def __init__(self, name: str, slots: int, launcher: Launcher, timeout: float) -> None:
        super().__init__(daemon=True)
        self.name = name
        self.slots = slots
        self.command = launcher.command(1, {name: 1}, {}) + ECHO
        self.timeout = timeout
        # When it began to answer, which tells one life of a host from the next. None while it does not.
        self.since: float | None = None
        # What it calls itself.
        self.node = name
        # How often it has been left out though it answers, and until when.
        self.strikes = 0
        self.left_out_until = 0.0
        self.has_been_tried = threading.Event()
        self.is_dismissed = threading.Event()
        self.start()

    def leave_out(self) -> None:
        """Only an attempt can show whether it reaches the others again, so each pause is twice as long."""
        self.left_out_until = time.monotonic() + 15 * self.timeout * 2 ** self.strikes
        self.strikes += 1

    def run(self) -> None:
        while not self.is_dismissed.is_set():
            with suppress(OSError):
                self.watch()
            self.has_been_tried.set()
            self.is_dismissed.wait(self.timeout / 4)

    def watch(self) -> None:
        pipe = subprocess.PIPE
        with subprocess.Popen(self.command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0,
                              start_new_session=True) as echo:
            assert echo.stdin and echo.stdout
            try:
                while self.answers(echo.stdin.fileno(), echo.stdout.fileno()):
                    self.since = self.since or time.monotonic()
                    self.has_been_tried.set()
                    self.is_dismissed.wait(min(self.timeout / 4, 1))
            finally:
                self.since = None
                self.has_been_tried.set()
                echo.stdin.close()
                with suppress(subprocess.TimeoutExpired):
                    echo.wait(0.5)
                end(echo, 1)

    def answers(self, to: int, back: int) -> bool:
        os.write(to, PING)
        # The first answer waits for the launcher to start.
        deadline = time.monotonic() + self.timeout + (0 if self.since else 10)
        heard = b""
        while PING.strip() not in heard:
            if self.is_dismissed.is_set() or time.monotonic() > deadline:
                return False
            if select.select([back], [], [], 0.2)[0]:
                if not (more := os.read(back, 4096)):
                    return False
                heard += more
        if words := heard.partition(PING.strip())[0].split():
            self.node = words[-1].decode(errors="replace")
        return not self.is_dismissed.is_set()


def deal(ranks: int, hosts: list[Host]) -> dict[str, int]:
    """As many of the ranks as there are slots for on the hosts that answer, as evenly as possible."""
    answering = [host for host in hosts if host.since]
    # A host that works alone needs no link to the others.
    usable = [host for host in answering if time.monotonic() >= host.left_out_until] or answering[:1]
    slots = sorted((slot, k) for k, host in enumerate(usable) for slot in range(min(host.slots, ranks)))
    shares: dict[str, int] = {}
    for _, k in slots[:ranks]:
        shares[usable[k].name] = shares.get(usable[k].name, 0) + 1
    return shares
