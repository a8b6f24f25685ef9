"""lint.py BUILD [FILE]... runs each linter on the files that it applies to. BUILD has been configured."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = (".c", ".cpp")
HEADERS = (".h", ".hpp")
# Much of the code includes these, so they are precompiled too, except for the source of the same name. That is where
# they and their own headers are checked. The first that a source includes is taken.
HUBS = ("runtime/execute/Program.h", "runtime/coherence/Arrays.h", "compiler/effects/Machine.h")

Command = list[str | Path]


def project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")
    return [ROOT / name for name in names if (ROOT / name).is_file()]


def is_lit_input(path: Path) -> bool:
    """These are odd on purpose, and their comments are commands."""
    return path.is_relative_to(ROOT / "test") and not path.is_relative_to(ROOT / "test/unit")


def is_script(path: Path, suffix: str, interpreter: bytes) -> bool:
    first_line = path.read_bytes().partition(b"\n")[0]
    return path.suffix == suffix or (not path.suffix and first_line.startswith(b"#!") and interpreter in first_line)


@cache
def included_by(path: Path) -> set[Path]:
    """The headers of its own and the other layers, directly or not."""
    names = re.findall(r'^#include "(.*)"', path.read_text(errors="replace"), re.M)
    direct = {header for name in names if (header := path.parents[1] / name).exists()}
    return direct.union(*map(included_by, direct))


def hubs_of(source: Path) -> list[Path]:
    """At most one."""
    hubs = [ROOT / name for name in HUBS]
    return [hub for hub in hubs if hub in included_by(source) and hub != source.with_suffix(".h")][:1]


def passes(command: Command) -> bool:
    result = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode:
        print(f"{command[0]} fails:\n{result.stdout.decode(errors='replace')}", flush=True)
    return result.returncode == 0


class Tidy:
    """Commands for clang-tidy. Every file gets the search paths of all targets together, so that
    examples and benchmarks, which no target builds, are checked too."""

    def __init__(self, build: Path) -> None:
        self.folder = build / "lint"
        self.folder.mkdir(exist_ok=True)
        self.plugin = self.folder / "OwnCodeOnly.so"
        self.prefix_headers: dict[Path, Path] = {}
        self.macros: dict[Path, list[str]] = {}
        flags: set[str] = set()
        for entry in json.loads((build / "compile_commands.json").read_bytes()):
            source, words = Path(entry["file"]).resolve(), shlex.split(entry["command"])
            self.macros[source] = [word for word in words if word.startswith("-D") and word != "-DNDEBUG"]
            for word, following in pairwise(word for word in words if word != "-Xclang"):
                if word.startswith("-I"):
                    flags.add(word)
                elif word == "-isystem":
                    flags.add(word + following)
                elif word == "-include":
                    self.prefix_headers[source] = Path(following)
        self.c_flags = sorted(flags)
        self.cxx_flags = ["-std=gnu++20", *self.c_flags]

    def precompiled(self, source: Path) -> Path:
        names = [self.prefix_headers[source].parent.name, *(hub.stem for hub in hubs_of(source))]
        return self.folder / f"{'-'.join(names)}.pch"

    def make_plugin(self) -> bool:
        source = Path(__file__).with_name("OwnCodeOnly.cpp")
        is_current = self.plugin.exists() and self.plugin.stat().st_mtime >= source.stat().st_mtime
        return is_current or passes(["clang++-19", *self.cxx_flags, "-shared", "-fPIC", source, "-o", self.plugin])

    def precompilations(self, sources: list[Path]) -> list[Command]:
        """The build's precompiled headers are GCC's, so Clang needs its own."""
        compiler = ["clang++-19", *self.cxx_flags, f"-fplugin={self.plugin}", "-fpch-instantiate-templates"]
        users = {self.precompiled(source): source for source in sources if source in self.prefix_headers}
        return [
            [*compiler, *(f"--include={hub}" for hub in hubs_of(source)), "-x", "c++-header",
             self.prefix_headers[source], "-o", output] for output, source in users.items()
        ]

    def check(self, source: Path) -> Command:
        command: Command = ["clang-tidy-19", "--quiet", f"--load={self.plugin}", source, "--", "-fopenmp"]
        command += self.c_flags if source.suffix == ".c" else self.cxx_flags
        command += self.macros.get(source, [])
        if source in self.prefix_headers:
            command += ["-fno-openmp", "-include-pch", self.precompiled(source)]
        return command


def main() -> int:
    files = [Path(name).resolve() for name in sys.argv[2:]] or project_files()
    native = [path for path in files if path.suffix in SOURCES + HEADERS and not is_lit_input(path)]
    sources = [path for path in native if path.suffix in SOURCES]
    python = [path for path in files if is_script(path, ".py", b"python")]
    shell = [path for path in files if is_script(path, ".sh", b"sh")]
    linters = [
        (["clang-format-19", "--dry-run", "--Werror"], native),
        (["flake8"], python),
        (["mypy", "--scripts-are-modules"], python),
        (["shellcheck", "--external-sources"], shell),
    ]
    tidy = Tidy(Path(sys.argv[1]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        if sources and not (tidy.make_plugin() and all(pool.map(passes, tidy.precompilations(sources)))):
            return 1
        commands: list[Command] = [[*linter, *paths] for linter, paths in linters if paths]
        failures = list(pool.map(passes, commands + [tidy.check(source) for source in sources])).count(False)
    print(f"Lint: {failures} checks found faults." if failures else "Lint: clean.")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
