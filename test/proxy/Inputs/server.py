#!/usr/bin/env python3
"""Runs a command beside a stateful data server on loopback, and then says what the server saw.

The port is in the command's environment as PORT. Requests and replies are lines: `open SHOT`, `read COUNT`, `close`,
and `opened`, which tells how many shots have been opened. The open shot is state of the connection.
"""

import os
import socketserver
import subprocess
import sys
import threading

seen = {"connections": 0, "shots": 0, "interleaved": 0}


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        seen["connections"] += 1
        shot = None
        for line in self.rfile:
            verb, *numbers = line.decode().split()
            reply = [seen["shots"]]
            if verb != "opened":
                seen["interleaved"] += (shot is None) != (verb == "open")
            if verb == "open":
                seen["shots"] += 1
                shot = int(numbers[0])
            elif verb == "read":
                reply = [1000 * (shot or 0) + k for k in range(int(numbers[0]))]
            elif verb == "close":
                shot = None
            self.wfile.write(" ".join(map(str, reply)).encode() + b"\n")


with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection) as server:
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    status = subprocess.call(sys.argv[1:], env={**os.environ, "PORT": str(server.server_address[1])})
print("server:", ", ".join(f"{count} {name}" for name, count in seen.items()))
sys.exit(status)
