#!/usr/bin/env python3
"""Checks that a program built with hpdlc does what its serial build does, and that its work is shared.

Comment lines in the source, such as `// ARGS: 40 35`, describe the test:

  EXPECT     same (the default); serial, where a loop must fall back with a warning; error, at a line that
             has the word BLAME; or same-or-error, which allows any of these but a wrong answer
  FLAGS      for both compilers
  OPENMP     yes, for --hpdl-openmp; the serial build is then the OpenMP one, on one thread
  ALSO       more sources, relative to this one
  ARGS       the program's arguments
  EACH       words; the program is compared once with each as its last argument
  NOTE       a pattern for the one `hpdl: note:` line that it must print on several ranks
  STDIN      a shell command that prints the program's input
  TOLERANCE  relative, for printed floating-point numbers
  MAX-BYTES  the most that 4 ranks may move; adds a run on 4 ranks
  SHARED     no, if no loop has enough iterations to share
"""

import argparse
import json
import math
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

# Lets Open MPI run as root, and with more ranks than cores, on this machine alone.
MPI_ENV = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # When a rank fails, the launcher would sleep for a second or two between its signals to the others.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # What Open MPI 5's launcher calls those. It refuses the loopback interface if the host has another.
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "HPDL_SHARE": "always",
}
# For timing: ranks stay on their cores and spin.
TIMING_MPI_ENV = {**MPI_ENV, "OMPI_MCA_hwloc_base_binding_policy": "core", "OMPI_MCA_mpi_yield_when_idle": "0",
                  "PRTE_MCA_hwloc_default_binding_policy": "core", "HPDL_SHARE": ""}

BOUNDED_RANKS = 4
HALF_A_PIPE = 1 << 15
NOTE = re.compile(rb"^.*hpdl: note: .*\n", re.M)
NUMBER = re.compile(rb"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")


class Mismatch(Exception):
    """The parallel build fell short; the text says how."""


@dataclass
class Result:
    status: int
    stdout: bytes
    stderr: bytes
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def messages(self) -> str:
        return self.stderr.decode(errors="replace")


def execute(
    command: Sequence[str | Path],
    cwd: Path | None = None,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = 120,
) -> Result:
    """Runs a command with MPI_ENV and `env` set. Death by a signal gives the status that a shell would."""
    pipe = subprocess.PIPE
    environment = {**os.environ, **MPI_ENV, **(env or {})}
    with subprocess.Popen(
        command, cwd=cwd, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
    ) as child:
        try:
            stdout, stderr = child.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise Mismatch(f"still running after {timeout} s: {shlex.join(map(str, command))}") from None
        finally:
            stop(child)
    return Result(child.returncode if child.returncode >= 0 else 128 - child.returncode, stdout, stderr)


def stop(child: "subprocess.Popen[bytes]") -> None:
    """Asks first, because only mpirun can end its ranks: they are in process groups of their own."""
    if child.poll() is None:
        os.killpg(child.pid, signal.SIGTERM)
        try:
            child.wait(10)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)


def execute_in_empty_folder(
    command: Sequence[str | Path], stdin: bytes = b"", env: Mapping[str, str] | None = None
) -> Result:
    """As `execute`, and collects the files that the command leaves."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        result = execute(command, folder, stdin, env)
        result.files = {str(p.relative_to(folder)): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
    return result


def same_text(serial: bytes, parallel: bytes, tolerance: float = 0) -> bool:
    """With a tolerance, numbers other than integers may differ by it, and so may the padding around them."""
    if serial == parallel or not tolerance:
        return serial == parallel
    left, right = NUMBER.split(serial), NUMBER.split(parallel)
    if [part.split() for part in left[::2]] != [part.split() for part in right[::2]]:
        return False
    for a, b in zip(left[1::2], right[1::2]):
        exact = all(n.lstrip(b"+-").isdigit() and len(n) < 10 for n in (a, b))
        slack = 0 if exact else tolerance
        if not math.isclose(float(a), float(b), rel_tol=slack, abs_tol=slack / 1000):
            return False
    return True


def require_same_text(what: str, serial: bytes, parallel: bytes, tolerance: float) -> None:
    if same_text(serial, parallel, tolerance):
        return
    lines = zip_longest(serial.splitlines(True), parallel.splitlines(True), fillvalue=b"")
    for number, (a, b) in enumerate(lines, 1):
        if not same_text(a, b, tolerance):
            raise Mismatch(f"{what} differs at line {number}:\n  serial:   {a[:200]!r}\n  parallel: {b[:200]!r}")
    raise Mismatch(f"{what} differs")


def require_same(serial: Result, parallel: Result, tolerance: float = 0) -> None:
    if parallel.status != serial.status:
        raise Mismatch(f"the status is {parallel.status}, not {serial.status}\n{parallel.messages}")
    require_same_text("standard output", serial.stdout, parallel.stdout, tolerance)
    if serial.status == 0:
        require_same_text("standard error", serial.stderr, parallel.stderr, tolerance)
    elif serial.stderr and parallel.stderr.count(serial.stderr) != 1:  # mpirun reports the failure too.
        raise Mismatch(f"standard error should hold {serial.stderr!r} once:\n{parallel.messages}")
    if serial.files.keys() != parallel.files.keys():
        raise Mismatch(f"the files are {sorted(parallel.files)}, not {sorted(serial.files)}")
    for name, contents in serial.files.items():
        require_same_text(name, contents, parallel.files[name], tolerance)


class Program:
    """A source file and the keys in its comments."""

    def __init__(self, source: Path) -> None:
        self.source = source.resolve()
        self.lines = self.source.read_text("utf-8-sig", errors="replace").splitlines()
        found = (re.fullmatch(r"/[/*] ([A-Z-]+):(.*?)(?:\*/)?\s*", line) for line in self.lines)
        self.keys = {match[1]: match[2].strip() for match in found if match}
        self.expect = self.keys.get("EXPECT", "same")
        if self.expect not in ("same", "serial", "error", "same-or-error"):
            raise Mismatch(f"unknown EXPECT: {self.expect}")

    def words(self, key: str) -> list[str]:
        return shlex.split(self.keys.get(key, ""))

    def build(self, c_compiler: str, cxx_compiler: str, output: Path, openmp: str = "") -> Result:
        compiler = c_compiler if self.source.suffix == ".c" else cxx_compiler
        sources = [self.source] + [self.source.parent / name for name in self.words("ALSO")]
        flags = [*self.words("FLAGS"), *([openmp] if "OPENMP" in self.keys else [])]
        return execute([compiler, "-O2", "-ffp-contract=off", *sources, *flags, "-lm", "-o", output])


def require_refusal(program: Program, built: Result) -> None:
    if built.status != 1 or "error:" not in built.messages:
        raise Mismatch(f"hpdlc should refuse this, but its status is {built.status}\n{built.messages}")
    places = [f"{program.source.name}:{n}:" for n, line in enumerate(program.lines, 1) if "BLAME" in line]
    if not any(place in built.messages for place in places):
        raise Mismatch(f"the error is at none of {places}\n{built.messages}")


def require_sharing(program: Program, profile: Path, ranks: int) -> None:
    if not profile.exists():
        raise Mismatch("no profile was written")
    sites = json.loads(profile.read_bytes())["sites"]
    moved = sum(site["bytes"] for site in sites)
    if ranks == BOUNDED_RANKS and moved > float(program.keys.get("MAX-BYTES", math.inf)):
        raise Mismatch(f"{moved} bytes moved, and MAX-BYTES is {program.keys['MAX-BYTES']}")
    if program.keys.get("SHARED") == "no":
        return
    loops = [site for site in sites if site["kind"] == "independent"]
    on_one_rank = [loop for loop in loops if sum(map(bool, loop["iterations"])) <= 1]
    if on_one_rank == loops:
        raise Mismatch("no loop was shared")
    # On few ranks, a loop over part of an array may rightly lie within one block.
    for loop in on_one_rank if ranks >= BOUNDED_RANKS else []:
        if sum(loop["iterations"]) >= 32 * max(1, loop["calls"]):
            raise Mismatch(f"the loop at {loop['file']}:{loop['line']} was not shared")


def take_note(program: Program, parallel: Result) -> None:
    notes = NOTE.findall(parallel.stderr)
    if len(notes) != 1 or not re.search(program.keys["NOTE"], notes[0].decode()):
        raise Mismatch(f"there should be one note that matches {program.keys['NOTE']!r}:\n{parallel.messages}")
    parallel.stderr = NOTE.sub(b"", parallel.stderr)


def carries_large_input(mpirun: str) -> bool:
    """From a pipe, only Open MPI 4 does. MPICH's launcher gives up, and under 5.0.7's the runtime refuses it."""
    version = subprocess.run([mpirun, "--version"], capture_output=True).stdout
    return re.search(rb"\(Open ?(MPI|RTE)\) 4", version) is not None


def compare_runs(program: Program, folder: Path, args: list[str], rank_counts: Iterable[int], mpirun: str) -> None:
    stdin = execute(["sh", "-c", program.keys["STDIN"]], folder).stdout if "STDIN" in program.keys else b""
    threads = {"OMP_NUM_THREADS": "1", "OMP_THREAD_LIMIT": "1"} if "OPENMP" in program.keys else {}
    serial = execute_in_empty_folder([folder / "serial", *args], stdin, threads)
    feeder: list[str] = []
    if len(stdin) > HALF_A_PIPE and not carries_large_input(mpirun):
        (folder / "input").write_bytes(stdin)
        feeder, stdin = ["bash", "-c", 'exec "$@" < <(cat "$0" 2>&-)', str(folder / "input")], b""
    for ranks in sorted({*rank_counts, *([BOUNDED_RANKS] if "MAX-BYTES" in program.keys else [])}):
        profile = folder / f"{ranks}.json"
        command = [mpirun, "-np", str(ranks), *feeder, str(folder / "parallel"), *args]
        try:
            parallel = execute_in_empty_folder(command, stdin, {"HPDL_PROFILE": str(profile)})
            if "NOTE" in program.keys and ranks > 1:
                take_note(program, parallel)
            require_same(serial, parallel, float(program.keys.get("TOLERANCE", 0)))
            if program.expect == "same" and ranks > 1 and serial.status == 0:
                require_sharing(program, profile, ranks)
        except Mismatch as mismatch:
            raise Mismatch(" ".join([f"on {ranks} ranks,", *(f"with {arg}," for arg in args), str(mismatch)])) from None


def check(source: Path, hpdlc: str, rank_counts: Iterable[int] = (2, 3), mpirun: str = "mpirun") -> None:
    """Raises Mismatch unless the program meets what its comments expect."""
    program = Program(source)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        built = program.build(hpdlc, hpdlc + "++", folder / "parallel", "--hpdl-openmp")
        if program.expect == "error" or (program.expect == "same-or-error" and built.status):
            return require_refusal(program, built)
        if built.status:
            raise Mismatch(f"hpdlc fails:\n{built.messages}")
        fell_back = "hpdl-serial]" in built.messages
        if program.expect != "same-or-error" and fell_back != (program.expect == "serial"):
            raise Mismatch(f"{'a' if fell_back else 'no'} loop runs serially\n{built.messages}")

        built = program.build("cc", "c++", folder / "serial", "-fopenmp")
        if built.status:
            raise Mismatch(f"the serial build fails:\n{built.messages}")
        for last in [[word] for word in program.words("EACH")] or [[]]:
            compare_runs(program, folder, [*program.words("ARGS"), *last], rank_counts, mpirun)


def run_tool(description: str, parser: argparse.ArgumentParser, run: Callable[[argparse.Namespace], int | None]) -> int:
    """The exit status of a tool that tests a source. `parser` has its own arguments, which include `source`."""
    parser.description, parser.formatter_class = description, argparse.RawDescriptionHelpFormatter
    parser.add_argument("--hpdlc", default="hpdlc")
    parser.add_argument("--mpirun", default="mpirun")
    options = parser.parse_args()
    try:
        return run(options) or 0
    except Mismatch as mismatch:
        print(f"{options.source}: {mismatch}", file=sys.stderr)
        return 1


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("source", type=Path)
    parser.add_argument("--ranks", default=[2, 3], type=lambda text: list(map(int, text.split(","))))
    return run_tool(__doc__, parser, lambda given: check(given.source, given.hpdlc, given.ranks, given.mpirun))


if __name__ == "__main__":
    sys.exit(main())
