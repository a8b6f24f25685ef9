"""Private task farms, for tests and benchmarks. Each ends the processes that it has started."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from compare import MPI_ENV, Mismatch

PASSWORD = "s3cret-word"
DATABASES = ["sqlite", "postgresql"]


def wait_until(what: str, test: Callable[[], Any], seconds: float = 60, pause: float = 0.05) -> Any:
    """Returns the first result of `test` that is true."""
    deadline = time.monotonic() + seconds
    while not (result := test()):
        if time.monotonic() > deadline:
            raise Mismatch(f"gave up waiting for {what}")
        time.sleep(pause)
    return result


def children_of(process: int) -> list[int]:
    return [int(child) for task in Path(f"/proc/{process}/task").glob("*/children")
            for child in task.read_text().split()]


def postgres_programs() -> Path | None:
    """Debian keeps them out of PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).resolve().parent if found else None


class Postgres:
    """A server in `folder`, with one ordinary role. It listens on a socket there, and on `host` if that is given,
    which must be in a private network."""

    def __init__(self, folder: Path, host: str = "") -> None:
        programs = postgres_programs()
        if not programs:
            raise Mismatch("PostgreSQL is not installed")
        self.programs, self.folder, self.host = programs, folder, host
        self.url = f"postgresql://farmer:{PASSWORD}@{host}/farm" + ("" if host else f"?host={folder}")
        # It refuses to run as root.
        self.how: dict[str, Any] = {"cwd": folder, **({"user": "nobody"} if os.geteuid() == 0 else {})}
        if "user" in self.how:
            shutil.chown(folder, "nobody")
        subprocess.run([programs / "initdb", "--no-sync", "--auth=reject", "--locale=C", "--encoding=UTF8",
                        "--username=admin", "data"], stdout=subprocess.DEVNULL, check=True, **self.how)
        (folder / "data/pg_hba.conf").write_text(
            "local all admin trust\nlocal all all scram-sha-256\nhost all farmer samenet scram-sha-256\n")
        self.server: subprocess.Popen[bytes] | None = None

    def sql(self, text: str, database: str = "farm") -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.programs / "psql", "-qAtX", "-v", "ON_ERROR_STOP=1", "-h", self.folder, "-U",
                               "admin", database], input=text, text=True, capture_output=True)

    def start(self) -> None:
        def is_up() -> bool:
            # After a kill, it refuses to start until the last of its old processes has gone.
            if not self.server or self.server.poll() is not None:
                with (self.folder / "log").open("ab") as log:
                    self.server = subprocess.Popen(
                        ["setpriv", "--pdeathsig", "QUIT", self.programs / "postgres", "-D", "data", "-k", self.folder,
                         "-h", self.host, "-c", "dynamic_shared_memory_type=mmap"],
                        stdout=log, stderr=log, **self.how)
            return self.sql("SELECT 1", "postgres").returncode == 0

        wait_until("PostgreSQL to start", is_up)

    def stop(self, how: signal.Signals = signal.SIGINT) -> None:
        """SIGINT is an orderly shutdown, and SIGKILL goes to all its processes."""
        if self.server and self.server.poll() is None:
            for process in [self.server.pid, *(children_of(self.server.pid) if how == signal.SIGKILL else [])]:
                with suppress(ProcessLookupError):
                    os.kill(process, how)
            self.server.wait()


class Farm:
    def __init__(self, tool: Path, workspace: str, postgres: Postgres | None) -> None:
        self.tool, self.workspace, self.postgres = tool, workspace, postgres
        self.processes: list[subprocess.Popen[bytes]] = []
        self.environment = {**os.environ, **MPI_ENV, "HPDL_FARM": workspace}

    def attempt(self, command: str, *words: object) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.tool, command, self.workspace, *map(str, words)], capture_output=True, text=True,
                              errors="surrogateescape", timeout=120, env=self.environment)

    def __call__(self, command: str, *words: object) -> str:
        """The output of a command that must succeed."""
        result = self.attempt(command, *words)
        if result.returncode:
            raise Mismatch(f"hpdl-farm {command} has status {result.returncode}:\n{result.stderr}")
        return result.stdout

    def status(self) -> Any:
        return json.loads(self("status", "--json"))

    def workers(self) -> list[Any]:
        """The live ones, but for those of programs."""
        return [one for one in self.status()["workers"] if one["state"] == "live" and not one["of_program"]]

    def spawn(self, *command: object, **options: Any) -> "subprocess.Popen[bytes]":
        """Starts a process that has HPDL_FARM set."""
        self.processes.append(subprocess.Popen(list(map(str, command)), env=self.environment, **options))
        return self.processes[-1]

    def work(self, name: str, *program: object) -> "subprocess.Popen[bytes]":
        """Returns when the worker has joined."""
        worker = self.spawn(self.tool, "work", self.workspace, "--name", name, "--", *program)
        wait_until(f"{name} to join", lambda: any(one["process"] == worker.pid for one in self.workers()))
        return worker

    def end_processes(self) -> None:
        for process in self.processes:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        while self.processes:
            self.processes.pop().wait(60)


@contextmanager
def private_farm(tool: Path, database: str, lease: int | None = None, host: str = "") -> Iterator[Farm]:
    """Without a lease, the workspace has the default one. `host` is as for Postgres."""
    with ExitStack() as ending:
        # A socket's name must be short, and the server's user must be able to reach it.
        folder = Path(ending.enter_context(tempfile.TemporaryDirectory(prefix="farm-", dir="/tmp")))
        postgres = Postgres(folder, host) if database == "postgresql" else None
        if postgres:
            ending.callback(postgres.stop, signal.SIGQUIT)
            postgres.start()
            postgres.sql(f"CREATE ROLE farmer LOGIN PASSWORD '{PASSWORD}'; CREATE DATABASE farm OWNER farmer",
                         "postgres").check_returncode()
        farm = Farm(tool, postgres.url if postgres else str(folder / "a work space"), postgres)
        farm.environment["TMPDIR"] = ending.enter_context(tempfile.TemporaryDirectory())
        ending.callback(farm.attempt, "stop")
        ending.callback(farm.end_processes)
        farm("create", *(["--lease", lease] if lease else []))
        yield farm
