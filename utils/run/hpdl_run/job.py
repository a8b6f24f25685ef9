"""Starts one attempt after another, until the program has ended, has been stopped, or keeps failing by itself."""

import os
import signal
import time
from collections import Counter

from .attempt import Attempt
from .folder import Folder
from .hosts import Host, deal
from .launcher import Launcher
from .messages import Refusal, say
from .streams import Input, Output

POLL = 0.05
# A rank that has checked its lease this recently goes ahead with a write. See runtime/checkpoint/Supervisor.cpp.
GRACE = 0.25
# Why the ranks have stopped, as in runtime/checkpoint/Checkpoint.cpp.
NOT_SAVED, BY_USR1 = 1, 4
# What launchers make of a rank that was killed, as for want of memory.
KILLED = (signal.SIGKILL, 128 + signal.SIGKILL)
MOST_FAILURES_WITHOUT_A_SAVE = 20


class Job:
    def __init__(self, command: list[str], ranks: int, launcher: Launcher, hosts: list[Host], folder: Folder,
                 timeout: float) -> None:
        self.command = command
        self.ranks = ranks
        self.launcher = launcher
        self.hosts = hosts
        self.folder = folder
        self.timeout = timeout
        self.input = Input()
        self.output = Output()
        self.interrupts = 0
        self.time_to_start = 4 * timeout + 10
        # By step and status, since the last save.
        self.failures: Counter[tuple[str, int]] = Counter()

    def run(self) -> int:
        for host in self.hosts:
            while not host.has_been_tried.wait(POLL) and not self.interrupts:
                pass
        silent = [host.name for host in self.hosts if not host.since]
        if silent and not self.interrupts:
            if len(silent) == len(self.hosts):
                raise Refusal(f"no host answers to: {' '.join(self.hosts[0].command[:-3])} ...")
            say(f"starting without {', '.join(silent)}, which does not answer")
        while not self.interrupts:
            if (status := self.try_once()) is not None:
                return status
        say("stopped; run the same command again to resume from the last save")
        return os.EX_TEMPFAIL

    def try_once(self) -> int | None:
        """Returns the job's status, unless it needs another attempt."""
        lives = {host: host.since for host in self.hosts}
        shares = deal(self.ranks, self.hosts)
        if self.hosts and not shares:
            say("no host answers; waiting for one")
            while not self.interrupts and not any(host.since for host in self.hosts):
                time.sleep(POLL)
            return None
        ranks = sum(shares.values()) or self.ranks
        place = self.folder.grant()
        environment = {**os.environ, "HPDL_RUN": f"{self.timeout}:{place}"}
        attempt = Attempt(place, self.launcher.command(ranks, shares, environment) + self.command, environment, ranks,
                          self.input, self.output)
        used = {host: since for host, since in lives.items() if host.name in shares}
        try:
            trouble = self.watch(attempt, used)
        finally:
            self.folder.revoke()
            revoked = time.monotonic()
            status = attempt.end()
        # Ranks that are cut off may still be running, and may have begun a write.
        time.sleep(max(0, revoked + (0 if attempt.is_over() else 4 * GRACE) - time.monotonic()))
        attempt.follow()
        try:
            return self.judge(attempt, status, trouble, used)
        finally:
            attempt.remove()

    def watch(self, attempt: Attempt, used: dict[Host, float | None]) -> str:
        """Returns what has gone wrong, unless the launcher has ended by itself."""
        next_look = 0.0
        while attempt.launcher.poll() is None:
            time.sleep(POLL)
            attempt.follow()
            now = time.monotonic()
            if attempt.is_over():
                if now > attempt.last_event + self.timeout or self.interrupts > 1:
                    break
                continue
            if lost_among(used) or self.interrupts > (1 if attempt.is_under_way() else 0):
                break
            if "started" not in attempt.events and now > attempt.began + self.time_to_start:
                self.time_to_start *= 2
                return "the ranks have not started"
            if now >= next_look:
                next_look = now + self.timeout / 8
                if "started" in attempt.events and (rank := attempt.silent_rank(self.timeout)) is not None:
                    return f"rank {rank} is silent"
                if attempt.silent_links():
                    return "a link between two hosts is silent"
            has_room = sum(deal(self.ranks, self.hosts).values()) > attempt.ranks if attempt.ranks < self.ranks else 0
            self.folder.command("s" if self.interrupts else "n" if has_room else "g")
        return ""

    def judge(self, attempt: Attempt, status: int, trouble: str, used: dict[Host, float | None]) -> int | None:
        events, own, lost = attempt.events, attempt.own_status(), lost_among(used)
        if "saving" in events:
            self.failures.clear()
        if events.get("ended") == 0:
            (self.folder.path / "finished").touch()
            return self.finish(0)
        if "refused" in events:
            return self.finish(1)
        # There is no save to go back to, or the program did not want it.
        if "ended" in events and (self.folder.is_finished() or not attempt.is_under_way()):
            return self.finish(events["ended"] if events["ended"] > 0 else status)
        if "stopped" in events:
            if events["stopped"] & BY_USR1:
                self.interrupts += 1
            if not self.interrupts:
                say("starting again with the hosts that answer now")
            return os.EX_IOERR if self.interrupts and events["stopped"] & NOT_SAVED else None
        if status == 0 and "started" not in events and not (lost or trouble or self.interrupts):
            raise Refusal(f"{self.command[0]} has ended without a word to hpdl-run; is it built by hpdlc?")
        if self.interrupts:
            return None
        if lost:
            say(f"{', '.join(lost)} does not answer; starting again from the last save")
            return None
        # A link that is down from the start keeps the ranks from starting, or makes MPI give up.
        links, has_not_started = attempt.silent_links(), "started" not in events
        is_suspect = has_not_started and (self.failures.total() > 0 or any(host.strikes for host in used))
        if len(used) > 1 and own is None and (links or is_suspect):
            host = max(reversed(used), key=lambda one: (links[one.node], one.strikes))
            host.leave_out()
            say(f"{host.name} may not reach the other hosts; starting again from the last save without it")
            return None
        return self.count_failure(attempt, own or status or 1, own is not None, trouble)

    def count_failure(self, attempt: Attempt, status: int, is_own: bool, trouble: str) -> int | None:
        step = attempt.step()
        self.failures[step, status] += 1
        # A rank that is killed or stopped from outside says nothing about the program, unless it keeps happening.
        is_outside = not is_own and (status in KILLED or trouble != "")
        most = 2 if is_own else 3 if not is_outside else 5 if step else MOST_FAILURES_WITHOUT_A_SAVE
        what = trouble or f"the job has ended with status {status}"
        where = f"in step {step.split()[1]}" if step else "before its first step"
        if self.failures[step, status] < most and self.failures.total() < MOST_FAILURES_WITHOUT_A_SAVE:
            say(f"{what} {where}; starting again from the last save")
            return None
        say(f"{what} {where} once more; giving up")
        return self.finish(status)

    def finish(self, status: int) -> int:
        self.output.flush()
        return status


def lost_among(used: dict[Host, float | None]) -> list[str]:
    return [host.name for host, since in used.items() if host.since != since]
