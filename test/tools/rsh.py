#!/usr/bin/env python3
"""Stands in for ssh and sshd in the private network that `cluster` makes, and must run nowhere else: it asks no
password. As with ssh, options come before the host, a shell reads the command, which gets neither the caller's folder
nor its environment, a lost connection closes the command's streams and sends it no signal, and ssh's own failures
have the status 255."""

import getopt
import os
import socket
import socketserver
import struct
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

PORT = 22
STDIN, STDOUT, STDERR, COMMAND, STATUS = range(5)
HEADER = struct.Struct("!BI")


class Channel:
    """Frames of bytes, each of a kind. An empty frame ends its stream."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.connection = connection
        self.lock = threading.Lock()

    def send(self, kind: int, data: bytes) -> None:
        with self.lock:
            self.connection.sendall(HEADER.pack(kind, len(data)) + data)

    def frames(self) -> Iterator[tuple[int, bytes]]:
        with suppress(OSError), self.connection.makefile("rb") as reader:
            while len(header := reader.read(HEADER.size)) == HEADER.size:
                kind, size = HEADER.unpack(header)
                yield kind, reader.read(size)

    def forward(self, kind: int, source: IO[bytes]) -> threading.Thread:
        def copy() -> None:
            with suppress(OSError), source:
                while data := os.read(source.fileno(), 1 << 16):
                    self.send(kind, data)
            with suppress(OSError):
                self.send(kind, b"")

        thread = threading.Thread(target=copy, daemon=True)
        thread.start()
        return thread


class Session(socketserver.BaseRequestHandler):
    def handle(self) -> None:
        channel, pipe = Channel(self.request), subprocess.PIPE
        frames = channel.frames()
        child = subprocess.Popen([b"/bin/sh", b"-c", next(frames)[1]], stdin=pipe, stdout=pipe, stderr=pipe, cwd="/",
                                 start_new_session=True)
        assert child.stdin and child.stdout and child.stderr
        threading.Thread(target=self.feed, args=(frames, child.stdin), daemon=True).start()
        for thread in [channel.forward(STDOUT, child.stdout), channel.forward(STDERR, child.stderr)]:
            thread.join()
        with suppress(OSError):
            channel.send(STATUS, bytes([child.wait() if child.wait() >= 0 else 255]))
            # To close with input unread would reset the connection, and could lose the status.
            while self.request.recv(1 << 16):
                pass

    @staticmethod
    def feed(frames: Iterator[tuple[int, bytes]], stdin: IO[bytes]) -> None:
        with suppress(OSError), stdin:
            while data := next(frames, (STDIN, b""))[1]:
                stdin.write(data)
                stdin.flush()


def serve(ready: Path) -> None:
    if not Path("/run/cluster/hpdl-test").exists():
        sys.exit("rsh.py serves only inside the private cluster")
    with socketserver.ThreadingTCPServer(("", PORT), Session) as server:
        ready.touch()
        server.serve_forever()


def call(arguments: list[str]) -> int:
    options, (host, *words) = getopt.getopt(arguments, "AaCnqTtvXxF:i:l:o:p:")
    settings = dict(value.split("=", 1) for name, value in options if name == "-o" and "=" in value)
    try:
        connection = socket.create_connection((host.rpartition("@")[2], PORT), int(settings.get("ConnectTimeout", 120)))
    except OSError as error:
        print(f"ssh: connect to host {host} port {PORT}: {error.strerror or error}", file=sys.stderr, flush=True)
        return 255
    connection.settimeout(None)
    channel = Channel(connection)
    channel.send(COMMAND, os.fsencode(" ".join(words[1:] if words[:1] == ["--"] else words)))
    channel.forward(STDIN, open(os.devnull if ("-n", "") in options else 0, "rb", buffering=0))
    for kind, data in channel.frames():
        if kind == STATUS:
            return data[0]
        stream = sys.stdout.buffer if kind == STDOUT else sys.stderr.buffer
        stream.write(data)
        stream.flush()
    return 255


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(Path(sys.argv[2]))
    else:
        sys.exit(call(sys.argv[1:]))
