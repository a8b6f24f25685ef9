#!/usr/bin/env python3
"""Checks that memory, traffic, planning and translation scale. Fails if a figure is over its bound."""

import argparse
import math
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import page
from build_time import cpu_seconds
from harness import PROGRAMS, ROOT, output_of
from speed import ROWS, build

from compare import MPI_ENV, Mismatch, check

# The headings, then the rows. Each comes with whether it is within its bound.
Table = Iterator[tuple[list[str], bool]]
MIB = 1 << 20


def memory(options: argparse.Namespace, folder: Path) -> Table:
    """Two arrays on 8 ranks."""
    ranks = 8
    yield ["Storage", "MiB of each array", "Peak MiB", "MiB at the end", "Bound"], True
    for storage in ("malloc", "calloc", "new", "static", "vector", "vector read", "vector parse"):
        size = options.mebibytes
        program = str(folder / "memory")
        flags = ["-O2", "-mcmodel=medium", f"-DBYTES={size * MIB}L"]
        flags += [f"-D{word}" for word in storage.upper().split()]
        output_of([options.hpdlc + "++", *flags, str(PROGRAMS / "memory.cpp"), "-o", program])
        output = output_of([options.mpirun, "-np", str(ranks), "-wdir", str(folder), program])
        values = {name: int(value) for name, value in map(str.split, output.splitlines())}
        count = size * MIB // 8
        expected = 2 * (count // 7 * 21 + sum(range(count % 7))) - 1 - (count - 1) % 7 - (count - 2) % 7
        if values["checksum"] != expected:
            raise Mismatch(f"with {storage}, the sum is {values['checksum']} and not {expected}")
        peak, held, bound = values["peak"] / 1024, values["held"] / 1024, 1.15 * 2 * size / ranks + 50
        yield [f"`{storage}`", str(size), f"{peak:.0f}", f"{held:.0f}", f"{bound:.0f}"], peak <= bound


def traffic(command: list[str], folder: Path) -> tuple[int, int]:
    """The messages and bytes that all ranks send, those inside collectives too, by Open MPI's own count."""
    settings = {"enable": "1", "enable_output": "3", "filename": str(folder / "sent")}
    env = {f"OMPI_MCA_pml_monitoring_{name}": value for name, value in settings.items()}
    output_of(command, {**env, "OMPI_MCA_pml": "ob1,monitoring", "HPDL_TILES": "off"})
    text = "".join(path.read_text() for path in folder.glob("sent.*.prof"))
    lines = re.findall(r"^E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs", text, re.MULTILINE)
    pairs = [line for line in lines if line[0] != line[1]]
    if not pairs:
        raise Mismatch("no messages were counted; this needs Open MPI's monitoring component")
    return sum(int(pair[3]) for pair in pairs), sum(int(pair[2]) for pair in pairs)


def messages(options: argparse.Namespace, folder: Path) -> Table:
    """One step on 4 ranks: the difference between two runs, so that start and end do not count."""
    few, many = 2, 6
    settings = argparse.Namespace(**vars(options), ranks=4, flags="-O1", check=False)
    yield ["Program", "Messages", "Baseline's", "Bytes", "Baseline's"], True
    for name, row in ROWS.items():
        if name == "jacobi-small" or not row.has("MPI"):
            continue
        counts = []
        for variant in ("hpdl", "mpi"):
            command = build(row, variant, folder, settings)[:-2]
            short, long = (traffic([*command, str(row.traffic_size), str(steps)], folder) for steps in (few, many))
            counts.append([round((b - a) / (many - few)) for a, b in zip(short, long)])
        (our_messages, our_bytes), (their_messages, their_bytes) = counts
        within = our_messages <= 1.5 * their_messages and our_bytes <= 1.5 * their_bytes
        yield [name, *map(str, (our_messages, their_messages, our_bytes, their_bytes))], within


def planning(options: argparse.Namespace, _: Path) -> Table:
    """A halo's plan must keep its size, and a transpose's or a gather's may grow as the ranks do."""
    yield ["Loop", "Ranks", "Microseconds", "Runs of bytes kept", "Peers"], True
    first: dict[str, float] = {}
    for line in output_of([str(options.build / "utils/bench/hpdl-time-planning")]).splitlines():
        loop, ranks, seconds, runs, peers, _bytes = line.split()
        state = int(runs) / (1 if loop == "halo" else int(ranks))
        yield [loop, ranks, f"{1e6 * float(seconds):.0f}", runs, peers], state <= 1.1 * first.setdefault(loop, state)


LATENCY, BANDWIDTH = 2e-6, 10e9
# In these, a rank needs something from every other. The rest may grow only as log P.
LINEAR = {
    "transpose": "fft, transpose",
    "gather": "nbody, matmul",
    "sparse": "cg, with index arrays",
    "compaction": "scan that compacts",
    "dynamic": "dynamic schedule",
}
# These plan from what other ranks tell them, so a lone rank cannot time them.
UNTIMED = ("sparse", "compaction", "dynamic")


def model(options: argparse.Namespace, _: Path) -> Table:
    """One step on the busiest rank."""
    sizes = [str(ranks) for ranks in (16, 256, 4096) if ranks <= options.most_ranks]
    yield ["Benchmark", "Ranks", "Messages", "Bytes", "Modelled µs", "First step's bytes", "Planning µs"], True
    first: dict[str, list[float]] = {}
    for line in output_of([str(options.build / "utils/bench/hpdl-scale-model"), *sizes]).splitlines():
        name, ranks, count, sent, at_first, seconds = line.split()
        allowed = int(ranks) - 1 if name in LINEAR else math.log2(int(ranks))
        scaled = [float(figure) / allowed for figure in (count, sent, at_first, seconds)]
        # Planning is timed, so it has room for noise, and is judged only when it is published.
        timed = name not in UNTIMED
        slack = (1.01, 1.01, 1.01, 2) if options.publish and timed else (1.01, 1.01, 1.01)
        within = all(now <= room * base for now, base, room in zip(scaled, first.setdefault(name, scaled), slack))
        time = f"{1e6 * (int(count) * LATENCY + int(sent) / BANDWIDTH):.0f}"
        planning_time = f"{1e6 * float(seconds):.0f}" if timed else ""
        yield [LINEAR.get(name, name), ranks, count, sent, time, at_first, planning_time], within


def source_with_loops(count: int, per_function: int) -> str:
    loop = "#pragma hpdl independent\n  for (int i = 1; i < n - 1; i++) {0}[i] = {1}[i - 1] + {2} * {1}[i + 1];\n"
    text = ""
    for first in range(0, count, per_function):
        body = "".join(loop.format(*("ab" if k % 2 else "ba"), k) for k in range(first, first + per_function))
        text += f"void sweep{first}(int n, double *a, double *b) {{\n{body}}}\n"
    return text


def translation(options: argparse.Namespace, folder: Path) -> Table:
    """Ten times the loops may take ten times as long, and a little more for noise."""
    yield ["CPU seconds", "100 loops", "1,000 loops", "Ratio"], True
    source, output = folder / "loops.c", str(folder / "loops.out")
    for title, together, flags in (
        ("`--hpdl-emit`, ten loops to a function", False, ["--hpdl-emit"]),
        ("`--hpdl-emit`, all in one function", True, ["--hpdl-emit"]),
        ("`-O2 -c`, ten loops to a function", False, ["-O2", "-c"]),
    ):
        seconds = []
        for count in (100, 1000):
            source.write_text(source_with_loops(count, count if together else 10))
            seconds.append(cpu_seconds([options.hpdlc, *flags, str(source), "-o", output]))
        ratio = seconds[1] / seconds[0]
        yield [title, *(f"{value:.2f}" for value in seconds), f"{ratio:.1f}"], ratio <= 13


EXAMPLES = {
    "fft2d.c": "// FLAGS: -lfftw3 -lpng\n// ARGS: 250 301\n",
    "heat.c": "// ARGS: 301 20\n// TOLERANCE: 1e-8\n",
    "nbody.cpp": "// ARGS: 301 3\n// TOLERANCE: 1e-7\n",
    "cg.cpp": "// ARGS: 31\n// TOLERANCE: 1e-6\n",
}


def examples(options: argparse.Namespace, folder: Path) -> Table:
    """Each example against its serial build."""
    yield ["Example", "64 ranks", "5 ranks over TCP"], True
    for name, keys in EXAMPLES.items():
        source = folder / name
        source.write_text(keys + (ROOT / "examples" / name).read_text())
        check(source, options.hpdlc, [64], options.mpirun)
        usual = dict(MPI_ENV)
        MPI_ENV.update(OMPI_MCA_btl="self,tcp", OMPI_MCA_btl_tcp_if_include="lo")
        check(source, options.hpdlc, [5], options.mpirun)
        MPI_ENV.update(usual)
        yield [f"`{name}`", "as serial", "as serial"], True


CHECKS: dict[str, Callable[[argparse.Namespace, Path], Table]] = {
    run.__name__: run for run in (memory, messages, planning, model, translation, examples)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"any of {', '.join(CHECKS)}; the default is all")
    parser.add_argument("--publish", action="store_true", help="rewrite their tables in docs/performance.md")
    parser.add_argument("--mebibytes", type=int, default=1024, help="of each array in the check of memory")
    parser.add_argument("--most-ranks", type=int, default=4096, help="in the model")
    parser.add_argument("--build", type=Path, default=ROOT / "build", metavar="FOLDER")
    parser.add_argument("--hpdlc", help="the default is the build folder's")
    parser.add_argument("--mpirun", default="mpirun")
    options = parser.parse_args()
    if unknown := set(options.checks) - set(CHECKS):
        parser.error(f"no such check: {', '.join(sorted(unknown))}")
    if options.mebibytes < 4:
        parser.error("--mebibytes must be at least 4")
    options.hpdlc = options.hpdlc or str(options.build / "bin/hpdlc")

    met = True
    try:
        for name in options.checks or CHECKS:
            with tempfile.TemporaryDirectory() as folder:
                rows = list(CHECKS[name](options, Path(folder)))
            table = page.table([[first + ("" if within else " (MISSES)"), *rest] for (first, *rest), within in rows])
            print(table, flush=True)
            met &= all(within for _, within in rows)
            if options.publish:
                page.publish(name, table)
    except (Mismatch, OSError) as error:
        print(f"scale.py: {error}", file=sys.stderr)
        return 2
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
