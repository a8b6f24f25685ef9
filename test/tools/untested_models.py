#!/usr/bin/env python3
"""Lists the functions in the tables of compiler/models that no list in test/models calls, and fails if any are.

C functions that take only numbers need no call. Others are excused by a line `// UNTESTED: NAMES: reason` in a
list, where names may have braces, as in the tables, and `*`. A row of BLAS, LAPACK or GSL needs only one call.
"""

import argparse
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from calls import alternatives, read

ROW = re.compile(r'\{((?:"[^"]*"\s*)+),\s*([^"]*?)\}', re.S)


def expand(names: str) -> Iterator[str]:
    for word in names.split():
        yield from alternatives(word.translate(str.maketrans("{,}", "`|`")))


def modelled(table: Path) -> set[str]:
    rows = ROW.findall(table.read_text())
    if not rows:
        sys.exit(f"{table} has no rows")
    lists = ("".join(re.findall(r'"([^"]*)"', names)) for names, uses in rows if uses != "{untouched")
    return {name for names in lists for name in expand(names)}


def uncalled_rows(table: Path, called: set[str]) -> Iterator[str]:
    """The first name of each row that has no call, through whichever interface."""
    plain = {re.sub(r"^(cblas|LAPACKE?|gsl)_|_(work)?$", "", name) for name in called}
    for names in re.findall(r'^ +\{((?:"[^"]*"\s*)+),', table.read_text(), re.M):
        row = list(expand("".join(re.findall(r'"([^"]*)"', names))))
        if not any(fnmatchcase(name, one) for one in row for name in plain):
            yield row[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("root", type=Path, help="the top of the source tree")
    root = parser.parse_args().root
    in_c: set[str] = set()
    in_cxx: set[str] = set()
    excused: list[str] = []
    for source in sorted((root / "test/models").glob("*.c*")):
        for call in read(source)[1]:
            names = re.findall(r"(?:__builtin_)?(\w+)\(", f"{call.setup} {call.text}")
            (in_c if source.suffix == ".c" else in_cxx).update(names)
        for patterns in re.findall(r"^// UNTESTED: (.*?): \w", source.read_text(), re.M):
            excused += expand(patterns)
    missing = []
    for table, called in ("System", in_c), ("Library", in_c), ("Algorithm", in_cxx):
        uncalled = modelled(root / f"compiler/models/{table}Table.cpp") - called
        missing += sorted(name for name in uncalled if not any(fnmatchcase(name, one) for one in excused))
    for table in "LinearAlgebra", "Gsl":
        missing += uncalled_rows(root / f"compiler/models/{table}Table.cpp", in_c)
    if missing:
        print("These have a model and no call in test/models:", *missing, file=sys.stderr)
    return int(bool(missing))


if __name__ == "__main__":
    sys.exit(main())
