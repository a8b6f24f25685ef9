"""The site's own launcher, and the processes that it is."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from .messages import Refusal

# These belong to the host or to the launcher, and so do not travel with the job.
LOCAL_VARIABLE = re.compile(r"(OMPI|PMIX?|PRTE|SLURM|SSH|XDG)_.*|HOSTNAME|DISPLAY|TMPDIR|_")


def output_of(*command: str) -> str:
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    except OSError as error:
        raise Refusal(f"cannot run {command[0]}: {error.strerror}") from error
    return result.stdout + result.stderr


def is_open_mpi(mpirun: str) -> bool:
    return re.search(r"Open ?(MPI|RTE)", output_of(mpirun, "--version")) is not None


def default_command() -> list[str]:
    """The launcher of the MPI library that hpdl was built with, or in a Slurm allocation srun."""
    record = Path(sys.argv[0]).resolve().parents[1] / "libexec/hpdl/launcher"
    built_with = record.read_text().strip() if record.exists() else "mpirun"
    mpirun = shutil.which(built_with) or Path(built_with).name
    if "SLURM_JOB_ID" not in os.environ:
        return [mpirun]
    if "SLURM_MPI_TYPE" in os.environ:
        return ["srun"]
    if not is_open_mpi(mpirun):
        return ["srun", "--mpi=pmi2"]
    return ["srun", "--mpi=pmix"] if "pmix" in output_of("srun", "--mpi=list") else [mpirun]


def allocated_hosts() -> list[str]:
    nodes = os.environ.get("SLURM_JOB_NODELIST")
    return output_of("scontrol", "show", "hostnames", nodes).split() if nodes else []


class Launcher:
    def __init__(self, command: str | None) -> None:
        self.words = shlex.split(command or "") or default_command()
        if not shutil.which(self.words[0]):
            raise Refusal(f"cannot find the launcher {self.words[0]}")
        self.is_srun = Path(self.words[0]).name == "srun"
        # The others pass the environment on unasked.
        self.needs_exports = not self.is_srun and is_open_mpi(self.words[0])

    def command(self, ranks: int, hosts: dict[str, int], environment: dict[str, str]) -> list[str]:
        """The words before the program. `hosts` has the ranks of each, or is empty."""
        if self.is_srun:
            where = [f"--nodes={len(hosts)}", f"--nodelist={','.join(hosts)}"] if hosts else []
            return [*self.words, "--overlap", "--kill-on-bad-exit", "--export=ALL", f"--ntasks={ranks}", *where]
        words = [*self.words, "-np", str(ranks)]
        if hosts:
            words += ["-host", ",".join(f"{name}:{count}" for name, count in hosts.items())]
        for name in environment if self.needs_exports and hosts else ():
            if name.isidentifier() and not LOCAL_VARIABLE.fullmatch(name):
                words += ["-x", name]
        return words


def end(process: "subprocess.Popen[bytes]", patience: float) -> None:
    """Lets a launcher take its ranks down, and then kills what is left of its session's first group."""
    process.terminate()
    with suppress(subprocess.TimeoutExpired):
        process.wait(patience)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()
