"""Standard input, which every attempt is given from its start, and standard output, of which each repeats some."""

import errno
import os
import re
import select
import tempfile
import threading
import time
from contextlib import suppress
from typing import IO

PIECE = 1 << 16
LINE = re.compile(rb"[^\n\r]*[\n\r]?")
NUMBER = re.compile(rb"\s*[-+]?\d[\d.]*(?:[eE][-+]?\d+)?")


def write_all(fd: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        select.select([], [fd], [])
        with suppress(BlockingIOError):
            view = view[os.write(fd, view):]


class Input:
    """It reads no further than some attempt has asked for."""

    def __init__(self) -> None:
        self.copy = tempfile.TemporaryFile(buffering=0)
        self.mutex = threading.Lock()

    def piece_at(self, offset: int) -> bytes:
        with self.mutex:
            while not (piece := os.pread(self.copy.fileno(), PIECE, offset)):
                try:
                    piece = os.read(0, PIECE)
                except OSError as error:
                    # A job in the background may not read its terminal yet.
                    if error.errno not in (errno.EIO, errno.EAGAIN):
                        break
                    time.sleep(0.5)
                    continue
                if not piece:
                    break
                write_all(self.copy.fileno(), piece)
            return piece

    def feed(self, pipe: IO[bytes]) -> None:
        def work() -> None:
            with suppress(BrokenPipeError), pipe:
                offset = 0
                # An earlier attempt's thread may be waiting for more, and holding the mutex.
                while piece := os.pread(self.copy.fileno(), PIECE, offset) or self.piece_at(offset):
                    write_all(pipe.fileno(), piece)
                    offset += len(piece)

        threading.Thread(target=work, daemon=True).start()


class Output:
    """A resumed attempt prints again what followed its save. Those lines are passed over, also if their numbers differ,
    as timings do."""

    def __init__(self) -> None:
        # What has been printed since the oldest save that may be resumed, and how far the attempt has come in that.
        self.shown = bytearray()
        self.at = 0
        self.saves: dict[int, int] = {}
        self.unfinished = b""

    def resume(self, save: int) -> None:
        self.at = self.saves.get(save, 0)
        self.unfinished = b""
        self.saves = {number: at for number, at in self.saves.items() if number <= save}

    def note_save(self, save: int) -> None:
        self.flush()
        self.saves[save] = self.at
        # This one may yet fail, and the two before it are kept.
        if len(self.saves) > 3:
            del self.saves[min(self.saves)]
            done = min(self.saves.values())
            del self.shown[:done]
            self.at -= done
            self.saves = {number: at - done for number, at in self.saves.items()}

    def add(self, data: bytes) -> None:
        data = self.unfinished + data
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        if len(data) - end > PIECE:
            end = len(data)
        self.unfinished = data[end:]
        self.take(data[:end])

    def flush(self) -> None:
        rest, self.unfinished = self.unfinished, b""
        self.take(rest)

    def take(self, data: bytes) -> None:
        done = 0
        while done < len(data) and self.at < len(self.shown):
            line = line_at(data, done)
            done += len(line)
            self.show(self.new_part_of(line))
        self.show(data[done:])

    def new_part_of(self, line: bytes) -> bytes:
        old = self.shown[self.at:self.at + len(line)]
        # A save may have cut either line short.
        if line.startswith(old):
            self.at += len(old)
            return line[len(old):]
        whole = line_at(self.shown, self.at)
        if NUMBER.sub(b"0", whole) == NUMBER.sub(b"0", line):
            self.at += len(whole)
        elif (later := self.shown.find(b"\n" + line, self.at, self.at + PIECE)) >= 0:
            self.at = later + 1 + len(line)
        else:
            return line
        return b""

    def show(self, data: bytes) -> None:
        write_all(1, data)
        self.shown[self.at:self.at] = data
        self.at += len(data)


def line_at(data: bytes | bytearray, start: int) -> bytes:
    match = LINE.match(data, start)
    assert match
    return bytes(match[0])
