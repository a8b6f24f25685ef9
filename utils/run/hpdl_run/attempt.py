"""One run of the launcher, and what its ranks report."""

import os
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

from .folder import contents
from .launcher import end
from .streams import Input, Output

PIECE = 1 << 22


class Attempt:
    def __init__(self, folder: Path, command: list[str], environment: dict[str, str], ranks: int, stdin: Input,
                 stdout: Output) -> None:
        self.folder = folder
        self.ranks = ranks
        self.output = stdout
        # The last number that has come with each kind of event.
        self.events: dict[str, int] = {}
        self.events_read = self.output_read = 0
        self.began = self.last_event = time.monotonic()
        self.beats: dict[int, tuple[bytes, float]] = {}
        # In a session of its own, Ctrl-C does not reach it. Its own messages are not the program's output.
        self.launcher = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=2, bufsize=0,
                                         start_new_session=True)
        assert self.launcher.stdin
        stdin.feed(self.launcher.stdin)

    def is_under_way(self) -> bool:
        """Whether it is past what it only repeats."""
        return "resumed" in self.events

    def is_over(self) -> bool:
        return bool(self.events.keys() & {"ended", "stopped", "refused"})

    def copy_output(self, end: int) -> None:
        while self.output_read < end:
            data = contents(self.folder / "output", self.output_read, min(PIECE, end - self.output_read))
            if not data:
                return
            self.output_read += len(data)
            if self.is_under_way():
                self.output.add(data)

    def follow(self) -> None:
        # An event is written before the output that follows it.
        try:
            with (self.folder / "output").open("rb") as file:
                size = os.fstat(file.fileno()).st_size
        except OSError:
            return
        news = contents(self.folder / "events", self.events_read)
        for line in news[:news.rfind(b"\n") + 1].splitlines(keepends=True):
            self.events_read += len(line)
            self.last_event = time.monotonic()
            event, number, offset = line.decode().split()
            self.copy_output(int(offset))
            self.events[event] = int(number)
            if event == "resumed":
                self.output.resume(int(number))
            elif event == "saving":
                self.output.note_save(int(number))
        self.copy_output(size)

    def silent_rank(self, timeout: float) -> int | None:
        for rank in range(1 if "alone" in self.events else self.ranks):
            beat, now = contents(self.folder / f"alive-{rank}"), time.monotonic()
            if rank not in self.beats or self.beats[rank][0] != beat:
                self.beats[rank] = beat, now
            elif now - self.beats[rank][1] > timeout:
                return rank
        return None

    def silent_links(self) -> Counter[str]:
        """For each host, by what it calls itself, how many of its ranks' connections get no answer."""
        counts: Counter[str] = Counter()
        for path in self.folder.glob("cut-*"):
            line, newline, _ = contents(path).decode(errors="replace").partition("\n")
            if newline and "alone" not in self.events:
                count, _, node = line.partition(" ")
                counts[node] += int(count)
        return counts

    def own_status(self) -> int | None:
        """That of the first rank which has failed by itself."""
        try:
            return int(os.readlink(self.folder / "status"))
        except OSError:
            return None

    def step(self) -> str:
        """Empty before the first."""
        return contents(self.folder / "step").decode().strip()

    def end(self) -> int:
        """Returns the launcher's status, as a shell would give it."""
        end(self.launcher, 2)
        return self.launcher.returncode if self.launcher.returncode >= 0 else 128 - self.launcher.returncode

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
