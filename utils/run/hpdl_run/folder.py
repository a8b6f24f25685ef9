"""The folder of the saves, through which hpdl-run and the ranks also talk."""

import errno
import fcntl
import os
import secrets
import shutil
import threading
import time
from contextlib import suppress
from pathlib import Path

from .messages import Refusal

# As in runtime/checkpoint/FolderLock.cpp.
BEAT = 0.5
MISSED_BEATS = 10


def overwrite(path: Path, line: str) -> None:
    """The file is never seen empty. Closing it lets other hosts see the line."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666), "w") as file:
        file.write(line + "\n")


def contents(path: Path, start: int = 0, size: int = -1) -> bytes:
    """Each reading opens the file anew, since only that is sure to show what another host has written."""
    try:
        with path.open("rb") as file:
            file.seek(start)
            return file.read(size)
    except OSError:
        return b""


class Folder:
    """hpdl-run holds the folder's lock for all its attempts, and gives one at a time a lease."""

    def __init__(self, path: Path, timeout: float) -> None:
        self.path = path.absolute()
        self.own = self.path / "hpdl-run"
        self.holder = f"{secrets.randbits(64):020d} "
        self.has_no_locks = False
        self.attempt = "0" * 16
        self.order = "g"
        self.count = 0
        self.mutex = threading.Lock()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self.lock = os.open(self.path / "lock", os.O_RDWR | os.O_CREAT, 0o666)
            if not self.take_lock():
                raise Refusal(f"another job is using {self.path}; give each job a folder of its own")
            self.own.mkdir(exist_ok=True)
            self.renew()
        except OSError as error:
            raise Refusal(f"cannot keep checkpoints in {self.path}: {error.strerror}") from error
        for old in self.own.iterdir():
            shutil.rmtree(old, ignore_errors=True)
        self.is_closed = threading.Event()
        self.renewer = threading.Thread(target=self.keep_renewing, args=(min(timeout / 4, BEAT),), daemon=True)
        self.renewer.start()

    def take_lock(self) -> bool:
        try:
            fcntl.lockf(self.lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        except OSError as error:
            if error.errno in (errno.EAGAIN, errno.EACCES):
                return False
        self.has_no_locks = True
        before = contents(self.path / "lock")
        time.sleep(BEAT * MISSED_BEATS if before else 0)
        if contents(self.path / "lock") != before:
            return False
        overwrite(self.path / "lock", self.holder + "0")
        time.sleep(BEAT)
        return contents(self.path / "lock").startswith(self.holder.encode())

    def renew(self) -> None:
        with self.mutex:
            self.count += 1
            overwrite(self.own / "lease", f"{self.attempt} {self.order} {self.count}")
            if self.has_no_locks:
                overwrite(self.path / "lock", f"{self.holder}{self.count}")

    def keep_renewing(self, period: float) -> None:
        while not self.is_closed.wait(period):
            with suppress(OSError):
                self.renew()

    def grant(self) -> Path:
        """Returns the folder of a new attempt."""
        self.attempt, self.order = secrets.token_hex(8), "g"
        (self.own / self.attempt).mkdir()
        self.renew()
        return self.own / self.attempt

    def command(self, order: str) -> None:
        """`g` is to go on, `n` to stop at the next save, and `s` to save and stop now."""
        if order != self.order:
            self.order = order
            self.renew()

    def revoke(self) -> None:
        self.attempt = "0" * 16
        self.renew()

    def is_finished(self) -> bool:
        return "finished" in os.listdir(self.path)

    def close(self) -> None:
        self.is_closed.set()
        self.renewer.join()
        shutil.rmtree(self.own, ignore_errors=True)
        os.close(self.lock)
