#!/usr/bin/env python3
"""Measures how much longer hpdlc takes to compile a file than the underlying compiler does.

Runs alternate, and the time is the CPU time of all the processes. Fails if a median ratio is over its bound.
"""

import argparse
import re
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT

BOUND_WITHOUT_PRAGMAS = 1.3
BOUND_WITH_PRAGMAS = 2.5
PRAGMA = re.compile(r"^\s*#\s*pragma\s+hpdl\b(?:.*\\\n)*.*$", re.MULTILINE | re.IGNORECASE)
TINY = {
    "empty.c": "int unused;\n",
    "hello.c": '#include <stdio.h>\nint main(void) { puts("hello"); }\n',
    "hello.cpp": '#include <iostream>\nint main() { std::cout << "hello\\n"; }\n',
}


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(source: Path, libraries: list[str], hpdlc: str, runs: int, output: Path) -> bool:
    """Prints a row, and tells whether it is within the bound."""
    compilers = ("cc", hpdlc) if source.suffix == ".c" else ("c++", hpdlc + "++")
    flags = ["-O2", *libraries, "-c", str(source), "-o", str(output)]
    pairs = [[cpu_seconds([compiler, *flags]) for compiler in compilers] for _ in range(runs)]
    plain, ours = (1000 * statistics.median(times) for times in zip(*pairs))
    ratio = statistics.median(b / a for a, b in pairs)
    has_pragmas = bool(PRAGMA.search(source.read_text()))
    bound = BOUND_WITH_PRAGMAS if has_pragmas else BOUND_WITHOUT_PRAGMAS
    print(f"{source.name:24} {'yes' if has_pragmas else 'no':>7} {plain:9.1f} {ours:9.1f} {ratio:6.2f} {bound:6}")
    return ratio <= bound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path, help="files with pragmas; the default is the examples")
    parser.add_argument("--hpdlc", default=str(ROOT / "build/bin/hpdlc"))
    parser.add_argument("--runs", type=int, default=11)
    options = parser.parse_args()
    sources = options.sources or sorted(p for p in (ROOT / "examples").rglob("*") if p.suffix in (".c", ".cpp"))

    libraries = shlex.split(subprocess.check_output(["pkg-config", "--cflags", "hdf5", "cairo"], text=True))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases: list[tuple[Path, list[str]]] = []
        for file, text in TINY.items():
            (folder / file).write_text(text)
            cases.append((folder / file, []))
        for source in sources:
            for path in (source, *source.parent.glob("*.h")):
                (folder / path.name).write_text(PRAGMA.sub("", path.read_text()))
            cases.append((folder / source.name, libraries))
        cases += [(source, libraries) for source in sources if PRAGMA.search(source.read_text())]

        print(f"{'file':24} pragmas  plain ms  hpdlc ms  ratio  bound")
        within = [measure(source, flags, options.hpdlc, options.runs, folder / "out.o") for source, flags in cases]
    return 0 if all(within) else 1


if __name__ == "__main__":
    sys.exit(main())
