#!/usr/bin/env python3
"""Tests the models of library calls wholesale: makes each call of a list on spread data, and compares the
program with its serial build.

The source has a prelude, which defines `spread()` and `checksum()`, and then one call on each line between
`#ifdef CALLS` and `#endif`. A call is statements, and perhaps an expression after them for its result. It may
write row `i` of the prelude's arrays, and read row `j` of others. It is made in replicated code, in a `single`,
and in the iterations of a loop.

  `a|b`             one call with each alternative
  SETUP @ CALL      SETUP runs in replicated code, before the data is spread
  -loop CALL        it is not made in a loop, since the iterations would not be independent
  -single CALL      nor in a `single`, which would need a clause
  ~ CALL            every rank may run the loop or the `single`
  ! CALL            it must go wrong, which shows that the data is stale
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from compare import Mismatch, Program, Result, execute_in_empty_folder, run_tool

RANKS = 3
PLACES = {
    "replicated": "result = {function}(i, j);",
    # A single hands on only the containers that it names itself.
    "single": "#pragma hpdl single\n{{ {statements} result = {value}; }}",
    "loop": "#pragma hpdl independent schedule(cyclic)\n"
    "for (int i = 0; i < ROWS; i++) results[i] = {function}(i, ROWS - 1 - i);",
}
END_OF_CASE = re.compile(rb"^== \d+ (.*)\n", re.M)


@dataclass
class Call:
    line: int
    marks: str
    setup: str
    text: str

    def split(self) -> tuple[str, str]:
        """Returns the statements, and the result: what follows the last semicolon outside brackets."""
        depth = end = 0
        for token in re.finditer(r""""[^"]*"|'[^']*'|[(){};]""", self.text):
            depth += (token[0] in "({") - (token[0] in ")}")
            if token[0] == ";" and depth == 0:
                end = token.end()
        return self.text[:end], f"(double)({self.text[end:] or 0})"


@dataclass
class Case:
    call: Call
    place: str
    lines: range

    def __str__(self) -> str:
        return f"{self.call.line}: {self.place}: {self.call.text}"


def alternatives(text: str) -> Iterator[str]:
    if "`" not in text:
        yield text
        return
    before, choices, after = text.split("`", 2)
    for choice in choices.split("|"):
        yield from alternatives(before + choice + after)


def read(source: Path) -> tuple[list[str], list[Call]]:
    """Returns the lines of the prelude, and the calls."""
    lines = source.read_text().splitlines()
    start = lines.index("#ifdef CALLS")
    calls = []
    for number, line in enumerate(lines[start + 1:lines.index("#endif", start)], start + 2):
        parts = re.fullmatch(r"((?:-loop |-single |[~!] )*)(?:(.*) @ )?(.+)", line)
        if parts and not line.startswith("//"):
            calls += [Call(number, parts[1], parts[2] or "", text) for text in alternatives(parts[3])]
    return lines[:start], calls


def generate(prelude: list[str], calls: list[Call]) -> tuple[str, list[Case]]:
    lines = list(prelude)
    cases: list[Case] = []
    for number, call in enumerate(calls):
        function, (statements, value) = f"call{number}", call.split()
        lines.append(f"static double {function}(int i, int j) {{ {statements} return {value}; }}")
        lines.append(f"static void test{number}(int i, int j) {{")
        for place, code in PLACES.items():
            if f"-{place}" in call.marks:
                continue
            first = len(lines) + 1
            lines.append(f"{call.setup} spread();")
            lines += code.format(function=function, statements=statements, value=value).splitlines()
            lines.append(f"report({len(cases)}, checksum());")
            cases.append(Case(call, place, range(first, len(lines) + 1)))
        lines.append("}")
    lines += ["int main(void) {", *(f"test{number}(1, 2);" for number in range(len(calls))), "return 0;", "}", ""]
    return "\n".join(lines), cases


def fallbacks(built: Result, cases: list[Case]) -> Iterator[str]:
    for warning in re.finditer(r"^(.*):(\d+):\d+: warning: (.*) \[-Whpdl-serial\]", built.messages, re.M):
        case = next((one for one in cases if "generated" in warning[1] and int(warning[2]) in one.lines), None)
        if not case or "~" not in case.call.marks:
            yield f"{case or warning[1]}\n  {warning[3]}"


def outputs(result: Result) -> list[bytes]:
    """What each finished case printed, with its checksum."""
    parts = END_OF_CASE.split(result.stdout)
    return [text + checksum for text, checksum in zip(parts[::2], parts[1::2])]


def differences(serial: Result, parallel: Result, cases: list[Case]) -> Iterator[str]:
    for case, expected, found in zip(cases, outputs(serial), outputs(parallel)):
        if (expected != found) != ("!" in case.call.marks):
            yield f"{case}\n  serial:   {expected[:200]!r}\n  parallel: {found[:200]!r}"
    for name, result in ("serial", serial), ("parallel", parallel):
        if (done := len(outputs(result))) < len(cases):
            yield f"{cases[done]}\n  the {name} program ends here:\n{result.messages[-2000:]}"
            return
    if (parallel.status, parallel.stderr) != (0, serial.stderr):
        yield f"0: the status is {parallel.status}, and standard error is:\n{parallel.messages}"


def check(source: Path, folder: Path, hpdlc: str, mpirun: str) -> int:
    text, cases = generate(*read(source))
    generated = folder / f"generated{source.suffix}"
    # Some calls print the program's name.
    serial, parallel = folder / "serial/program", folder / "parallel/program"
    for path in serial, parallel:
        path.parent.mkdir(parents=True, exist_ok=True)
    generated.write_text(text)
    program = Program(generated)
    inputs = source.resolve().parent / "Inputs"
    # Not compiled by hpdlc, so that its body stays unseen.
    plain = "cc" if source.suffix == ".c" else "c++"
    subprocess.run([plain, "-c", inputs / "peek.c", "-o", folder / "peek.o"], check=True)
    program.keys["FLAGS"] = f"-O0 '-I{inputs}' '{folder}/peek.o' {program.keys.get('FLAGS', '')}"
    for c, cxx, output in ("cc", "c++", serial), (hpdlc, hpdlc + "++", parallel):
        built = program.build(c, cxx, output)
        if built.status:
            raise Mismatch(f"{c} fails:\n{built.messages}")
    results = execute_in_empty_folder([serial]), execute_in_empty_folder([mpirun, "-np", str(RANKS), parallel])
    faults = [*fallbacks(built, cases), *differences(*results, cases)]
    for fault in faults:
        print(f"{source}:{fault}", file=sys.stderr)
    print(f"{len(cases)} cases, of which {built.messages.count('[-Whpdl-serial]')} run on every rank")
    return int(bool(faults))


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path, help="for the generated program")
    return run_tool(__doc__, parser,
                    lambda given: check(given.source, given.folder.resolve(), given.hpdlc, given.mpirun))


if __name__ == "__main__":
    sys.exit(main())
