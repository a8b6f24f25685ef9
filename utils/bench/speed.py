#!/usr/bin/env python3
"""Times annotated serial programs against explicit MPI, OpenMP and their serial builds.

All builds of a program get the same flags and must agree on its checksum. Runs alternate, and each ratio is the
median, over the rounds, of the other build's time divided by hpdl's: above 1, hpdl is faster.
"""

import argparse
import json
import math
import shlex
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path

import page
from harness import PROGRAMS, ROOT, output_of, status_of
from compare import MPI_ENV, TIMING_MPI_ENV, Mismatch

ONE_RANK_TARGET = 0.97
OPENMP_ROUNDS = 3  # Where that column has no target.
FFTW = ("-lfftw3",), ("-lfftw3_mpi",)


@dataclass(frozen=True)
class Row:
    title: str
    sources: tuple[str, ...]
    size: int
    steps: int
    target: float
    libraries: tuple[str, ...] = ()
    baseline_libraries: tuple[str, ...] = ()
    mpi_source: str = ""  # The default is the first source's name with _mpi.
    kernels: tuple[str, ...] = ()  # More sources, which the baseline has too.
    check_size: int = 88
    traffic_size: int = 256
    speedup: float = 0  # The target on 2 ranks against the serial build.
    alone: float = ONE_RANK_TARGET
    baseline: str = "MPI"  # The column that `target` is for. With OpenMP, there is no MPI version.

    def target_against(self, column: str) -> float:
        return {self.baseline: self.target, "serial": self.alone, "speedup": self.speedup}.get(column, 0)

    def has(self, column: str) -> bool:
        return column != "MPI" or self.baseline == "MPI"


def form(title: str, name: str) -> Row:
    """Jacobi as people write it."""
    return Row(f"Jacobi 5000 x 5000, {title}", (f"jacobi/{name}.c",), 5000, 200, 1.8, baseline="OpenMP")


def fft(title: str, name: str, size: int) -> Row:
    """A 2D FFT as people write it."""
    return Row(f"2D FFT {size} x {size}, {title}", (f"fft/{name}.c",), size, 20, 1.2, *FFTW,
               mpi_source="fft/plan_mpi.c")


ROWS = {
    "fft": Row("2D FFT 2000 x 2000, staged by hand", ("fft/staged.c",), 2000, 60, 1.15, *FFTW,
               mpi_source="fft/plan_mpi.c"),
    "fft-plan": fft("by one plan", "plan", 2000),
    "fft-plan-2048": fft("by one plan", "plan", 2048),
    "fft-columns": fft("by rows and columns", "columns", 2000),
    "fft-columns-2048": fft("by rows and columns", "columns", 2048),
    "fft3d": Row("Real 3D FFT 256^3", ("fft/real3d.c",), 256, 10, 1.1, *FFTW, check_size=30, traffic_size=64),
    "jacobi": Row("Jacobi 6000 x 6000", ("jacobi.c",), 6000, 50, 3.0, alone=1.8),
    "periodic": form("periodic", "periodic"),
    "converging": form("tested for convergence", "converging"),
    "walls": form("with loops along the walls", "walls"),
    "progress": form("printing every 100 steps", "progress"),
    "rows": form("with rows allocated one by one", "rows"),
    "stencil3d": Row("7-point stencil 300^3", ("stencil3d.c",), 300, 50, 2.0),
    "fdtd": Row("FDTD 4000 x 4000", ("fdtd.c",), 4000, 60, 1.3),
    "jacobi-small": Row("Jacobi 200 x 200", ("jacobi.c",), 200, 60000, 0.85),
    "residual": Row("Jacobi 2000 x 2000 with residual", ("residual.c", "residual_step.c"), 2000, 300, 0.95),
    "cg": Row("Conjugate gradients, 10^6 unknowns", ("cg.cpp",), 1000, 150, 0.95),
    "transpose": Row("Transpose 4000 x 4000", ("transpose.c",), 4000, 20, 0.95),
    "nbody": Row("N-body, 8000 bodies", ("nbody.c",), 8000, 6, 0.95),
    "matmul": Row("Matrix product 1600 x 1600", ("matmul.c",), 1600, 2, 0.95),
    "mesh": Row("Unstructured mesh, 750,000 tetrahedra", ("mesh/mesh.c",), 50, 40, 0.9,
                kernels=("mesh/generate.c", "mesh/element.c", "mesh/dynamics.c"), check_size=13, traffic_size=32),
    "md": Row("Molecular dynamics, 65,536 atoms", ("md/md.cpp",), 16, 20, 0.9,
              kernels=("md/atoms.cpp", "md/forces.cpp"), check_size=9, traffic_size=16),
    "multigrid": Row("Multigrid 256^3", ("multigrid/multigrid.c",), 256, 8, 0.9,
                     kernels=("multigrid/cycle.c", "multigrid/operators.c"), check_size=40, traffic_size=128),
    "lu": Row("Blocked LU 3000 x 3000", ("lu/lu.c",), 3000, 1, 0.9,
              kernels=("lu/kernels.c",), check_size=331, traffic_size=1024),
    "seidel": Row("Gauss-Seidel 3000 x 3000", ("seidel.c",), 3000, 30, 0.9, traffic_size=3000, speedup=1.7),
    "align": Row("Sequence alignment 20,000 x 20,000", ("align.c",), 20000, 2, 0.9, traffic_size=4000, speedup=1.7),
}
CHECK_STEPS = 11

# Each column divides the time of one variant by that of another.
COLUMNS = {"MPI": ("mpi", "hpdl"), "OpenMP": ("openmp", "hpdl"), "speedup": ("serial", "hpdl"),
           "serial": ("serial", "hpdl-1")}
HEADINGS = {"speedup": "Against serial", "serial": "1 rank against serial"}

Times = dict[str, list[float]]


def build(row: Row, variant: str, folder: Path, options: argparse.Namespace) -> list[str]:
    """Returns the command that runs the variant."""
    sources = [PROGRAMS / name for name in row.sources]
    cxx = sources[0].suffix == ".cpp"
    plain = "c++" if cxx else "cc"
    hpdlc = options.hpdlc + ("++" if cxx else "")
    compiler, ranks = {
        "hpdl": ([hpdlc], options.ranks),
        "hpdl-1": ([hpdlc], 1),
        "mpi": (["mpicxx" if cxx else "mpicc"], options.ranks),
        "openmp": ([plain, "-fopenmp"], 0),
        "serial": ([plain], 0),
    }[variant]
    libraries = [*row.libraries, "-lm"]
    if variant == "mpi":
        sources = [PROGRAMS / row.mpi_source if row.mpi_source else sources[0].with_stem(sources[0].stem + "_mpi")]
        libraries[:0] = row.baseline_libraries
    sources += [PROGRAMS / name for name in row.kernels]
    program = folder / f"{Path(row.sources[0]).stem}-{variant.removesuffix('-1')}"
    if not program.exists():
        output_of([*compiler, *shlex.split(options.flags), *map(str, sources), *libraries, "-o", str(program)])
    sizes = (row.check_size, CHECK_STEPS) if options.check else (row.size, row.steps)
    return ([options.mpirun, "-np", str(ranks)] if ranks else []) + [str(program), *map(str, sizes)]


def measure(row: Row, folder: Path, options: argparse.Namespace) -> Times:
    variants = dict.fromkeys(variant for column in options.against if row.has(column) for variant in COLUMNS[column])
    commands = {variant: build(row, variant, folder, options) for variant in variants}
    env = MPI_ENV if options.check else {**TIMING_MPI_ENV, "OMP_PROC_BIND": "true"}
    times: Times = {variant: [] for variant in variants}
    checksums: dict[str, float] = {}
    for number in range(1 if options.check else options.rounds):
        for variant in reversed(variants) if number % 2 else variants:
            if variant == "openmp" and number >= OPENMP_ROUNDS and row.baseline != "OpenMP":
                continue
            output = output_of(commands[variant], {**env, "OMP_NUM_THREADS": str(options.ranks)})
            values = {name: float(value) for name, value in map(str.split, output.splitlines())}
            times[variant].append(values["seconds"])
            checksums[variant] = values["checksum"]
            if not all(math.isclose(values["checksum"], other, rel_tol=1e-9) for other in checksums.values()):
                raise Mismatch(f"the checksums of {row.title} differ: {checksums}")
    return times


def ratio(times: Times, column: str) -> float:
    other, ours = COLUMNS[column]
    return statistics.median(a / b for a, b in zip(times[other], times[ours]))


def misses(row: Row, times: Times, column: str) -> bool:
    return row.has(column) and round(ratio(times, column), 2) < row.target_against(column)


def cells(row: Row, times: Times, columns: list[str]) -> list[str]:
    line = [row.title, f"{statistics.median(times[COLUMNS[columns[0]][1]]):.2f}"]
    for column in columns:
        target = row.target_against(column)
        goal = f" ({'MISSES' if misses(row, times, column) else 'target'} {target:.2f})" if target else ""
        line.append(f"{ratio(times, column):.2f}{goal}" if row.has(column) else "")
    return line


def publish(table: str, results: dict[str, Times], options: argparse.Namespace) -> None:
    page.publish("speed", f"{table}\nRounds: {options.rounds}. Flags: `{options.flags}`.\n")
    bars = [
        page.Bar(ROWS[name].title, ratio(times, "MPI"), ratio(times, "MPI") / ratio(times, "OpenMP"), ROWS[name].target)
        for name, times in results.items() if ROWS[name].has("MPI")
    ]
    page.publish_chart(bars, options.ranks)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; the default is all")
    parser.add_argument("--against", action="append", choices=COLUMNS, help="only this column; may be repeated")
    parser.add_argument("--rounds", type=int, default=11)
    parser.add_argument("--ranks", type=int, default=2, help="also the number of OpenMP threads")
    parser.add_argument("--flags", default="-O3 -march=native", help="for every build, as in --flags='-O2 -g'")
    parser.add_argument("--check", action="store_true", help="only check that the builds agree, at a small size")
    parser.add_argument("--publish", action="store_true", help="rewrite the table and chart of docs/performance.md")
    parser.add_argument("--json", type=Path, help="write every time to this file")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="build in this new folder, and keep it")
    parser.add_argument("--hpdlc", default=str(ROOT / "build/bin/hpdlc"))
    parser.add_argument("--mpirun", default="mpirun")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(ROWS):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")
    if min(options.rounds, options.ranks) < 1:
        parser.error("--rounds and --ranks must be at least 1")
    if options.publish and (options.rows or options.against or options.check):
        parser.error("--publish needs the whole table")
    options.against = options.against or list(COLUMNS)
    return options


def run(options: argparse.Namespace, folder: Path) -> bool:
    if options.keep:
        folder.mkdir(parents=True)
    results = {}
    for name in options.rows or ROWS:
        if not any(map(ROWS[name].has, options.against)):
            continue
        results[name] = measure(ROWS[name], folder, options)
        print(f"{name}: {', '.join(results[name])} agree", flush=True)
    if options.json:
        options.json.write_text(json.dumps(results, indent=2) + "\n")
    if options.check:
        return True
    headings = [HEADINGS.get(column, f"Against {column}") for column in options.against]
    lines = [cells(ROWS[name], times, options.against) for name, times in results.items()]
    table = page.table([[f"Program, on {options.ranks} ranks", "Seconds", *headings], *lines])
    print(f"\n{table}", end="")
    if options.publish:
        publish(table, results, options)
    return not any(misses(ROWS[name], times, column) for name, times in results.items() for column in options.against)


def main() -> int:
    options = parse_options()
    return status_of(lambda temporary: run(options, (options.keep or temporary).resolve()))


if __name__ == "__main__":
    sys.exit(main())
