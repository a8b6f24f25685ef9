#!/usr/bin/env python3
"""Checks that a caller and its served programs do what their sources do when they are linked serially.

The first source is the caller's, and each of the others is a served program's. The caller's comments are as for
compare.py, which has ARGS, EACH, FLAGS, STDIN, TOLERANCE and EXPECT: serial. There are two more:

  BYTES-IN   what the served programs must receive from the caller, exactly
  BYTES-OUT  what the caller must receive from them
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from compare import NOTE, Mismatch, Program, execute, execute_in_empty_folder, require_same, run_tool


def build(command: list[str | Path]) -> str:
    result = execute(command)
    if result.status:
        raise Mismatch(f"{command[0]} fails:\n{result.messages}")
    return result.messages


def build_all(caller: Program, sources: list[Path], hpdlc: str, folder: Path) -> list[Path]:
    flags = ["-O1", "-ffp-contract=off", "-Wall", "-Wextra", "-Wno-unknown-pragmas", *caller.words("FLAGS"), "-lm"]
    programs = [folder / source.stem for source in sources]
    messages = ""
    for source, program in zip(sources, programs):
        serves = [] if source is sources[0] else ["--hpdl-serve"]
        messages += build([hpdlc + "++" * (source.suffix != ".c"), *serves, source, *flags, "-o", program])
    if ("warning:" in messages) != (caller.expect == "serial"):
        raise Mismatch(f"there should be {'a' if caller.expect == 'serial' else 'no'} warning:\n{messages}")
    languages: list[str | Path] = []
    for source in sources:
        languages += ["-x", "c" if source.suffix == ".c" else "c++", source]
    linker = "cc" if all(source.suffix == ".c" for source in sources) else "c++"
    build([linker, *languages, "-x", "none", *flags, "-o", folder / "serial"])
    return programs


def bytes_received(profile: dict[str, Any]) -> int:
    return sum(site["bytes"] for site in profile["sites"] if site["kind"] == "remote")


def require_bytes(caller: Program, path: Path) -> None:
    profile = json.loads(path.read_bytes())
    moved = {"BYTES-IN": sum(map(bytes_received, profile["served"])), "BYTES-OUT": bytes_received(profile)}
    for key, count in moved.items():
        if count != int(caller.keys.get(key, count)):
            raise Mismatch(f"{count} bytes moved, and {key} is {caller.keys[key]}")


def check(sources: list[Path], hpdlc: str, mpirun: str, shapes: list[str]) -> None:
    sources = [source.resolve() for source in sources]
    caller = Program(sources[0])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = build_all(caller, sources, hpdlc, folder)
        stdin = execute(["sh", "-c", caller.keys.get("STDIN", "")]).stdout
        for last in [[word] for word in caller.words("EACH")] or [[]]:
            args = [*caller.words("ARGS"), *last]
            serial = execute_in_empty_folder([folder / "serial", *args], stdin)
            for shape in shapes:
                command = [mpirun]
                for ranks, program in zip(shape.split(":"), programs, strict=True):
                    command += ["-np", ranks, str(program), *(args if program is programs[0] else []), ":"]
                profile = folder / f"{shape}.json"
                try:
                    parallel = execute_in_empty_folder(command[:-1], stdin, {"HPDL_PROFILE": str(profile)})
                    parallel.stderr = NOTE.sub(b"", parallel.stderr) if "NOTE" in caller.keys else parallel.stderr
                    require_same(serial, parallel, float(caller.keys.get("TOLERANCE", 0)))
                    if "BYTES-IN" in caller.keys:
                        require_bytes(caller, profile)
                except Mismatch as mismatch:
                    raise Mismatch(f"on {shape} ranks, with {args}, {mismatch}") from None


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("source", type=Path)
    parser.add_argument("served", type=Path, nargs="+")
    parser.add_argument("--ranks", default=["3:2"], type=lambda text: text.split(","), help="as in 1:1,3:2")
    return run_tool(__doc__, parser,
                    lambda given: check([given.source, *given.served], given.hpdlc, given.mpirun, given.ranks))


if __name__ == "__main__":
    sys.exit(main())
