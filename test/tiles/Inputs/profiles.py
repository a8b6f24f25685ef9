"""Usage: profiles.py SOURCE TILED PLAIN. Checks two profiles of one program, with tiles and without."""

import json
import sys
from pathlib import Path
from typing import Any


def sites(path: str, kind: str) -> list[dict[str, Any]]:
    return [site for site in json.loads(Path(path).read_text())["sites"] if site["kind"] == kind]


def work(path: str) -> dict[int, tuple[int, int]]:
    return {site["line"]: (site["calls"], sum(site["iterations"])) for site in sites(path, "independent")}


source, tiled, plain = sys.argv[1:]
lines = Path(source).read_text().splitlines()
marked = {number for number, line in enumerate(lines, 1) if line.endswith(("/* tiled */", "// tiled"))}
batched = {site["line"] for site in sites(tiled, "tiles") if site["calls"] > 0}
assert marked and marked == batched, f"batches ran at lines {sorted(batched)}, not {sorted(marked)}"
assert not sites(plain, "tiles"), "the second run has batches"
assert work(tiled) == work(plain), f"{work(tiled)} are not the calls and iterations {work(plain)}"
