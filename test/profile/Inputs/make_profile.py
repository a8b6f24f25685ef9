"""make_profile.py RANKS FILE: prints the profile of a run of 10 s, with one site for each kind of finding."""

import json
import sys

RANKS, FILE = int(sys.argv[1]), sys.argv[2]


def site(line: int, kind: str, moved: int = 0, first_only: bool = False, **times: float) -> dict[str, object]:
    return {
        "file": FILE, "line": line, "kind": kind, "calls": 100, "bytes": moved, "messages": 200 if moved else 0,
        "iterations": [9] + [0 if first_only else 9] * (RANKS - 1),
        "arrays": [{"name": "a<b>", "merged": False, "size": 1000, "bytes": moved, "messages": 200}] if moved else [],
        **{time: [times.get(time, 0)] * RANKS for time in ("compute", "transfer", "wait", "planning")},
    }


sites = [
    site(1, "independent", moved=100_000 * (RANKS - 1), transfer=3),
    site(2, "independent", first_only=True, compute=2.5),
    site(2, "replicated", compute=2),
    site(3, "independent", moved=800, wait=1.5),
    site(4, "plain", planning=0.99),
    site(5, "independent", compute=0.01),
]
traffic = [[rank, (rank + 1) % RANKS, 1000 + rank, 1] for rank in range(RANKS)]
print(json.dumps({"version": 1, "ranks": RANKS, "program": "<i>p</i>\x1b[2J", "elapsed": [10] * RANKS,
                  "peak_memory": [2e9] * RANKS, "sites": sites, "traffic": traffic}))
