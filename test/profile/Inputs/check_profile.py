"""check_profile.py PROFILE: its totals agree with each other. Prints each site's counts."""

import json
import sys
from pathlib import Path

profile = json.loads(Path(sys.argv[1]).read_text())
for rank, elapsed in enumerate(profile["elapsed"]):
    booked = sum(site[time][rank] for site in profile["sites"] for time in ("compute", "transfer", "wait", "planning"))
    assert abs(booked - elapsed) < 1e-6, f"rank {rank} ran for {elapsed} s, and its sites have {booked} s"
assert len(profile["peak_memory"]) == profile["ranks"] and min(profile["peak_memory"]) > 1e6
assert sum(row[2] for row in profile["traffic"]) >= sum(site["bytes"] for site in profile["sites"])
for site in profile["sites"]:
    arrays = ("{name}/{size}/{bytes}/{messages}".format(**one) + "/merged" * one["merged"] for one in site["arrays"])
    print(f"{Path(site['file']).name}:{site['line']}", site["kind"], site["calls"], site["iterations"], *arrays)
for sender, receiver, moved, _ in profile["traffic"]:
    print(f"{sender} to {receiver}: {moved // 1000} kB")
