"""largest_times.py PROFILE: for each loop, the rank and the kind of time that took longest."""

import json
import sys
from pathlib import Path

for site in json.loads(Path(sys.argv[1]).read_text())["sites"]:
    if site["kind"] == "independent":
        _, rank, time = max(
            (seconds, rank, time) for time in ("compute", "transfer", "wait") for rank, seconds in enumerate(site[time])
        )
        print(f"{site['line']} independent: rank {rank} {time}")
