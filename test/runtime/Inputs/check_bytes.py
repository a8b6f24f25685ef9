"""check_bytes.py PROFILE LOG: the profile accounts for what MPI received. Prints the largest strided message."""

import json
import sys
from pathlib import Path

# Barriers, the addresses of faults, and the profile itself, in which the last rank's part travels twice.
BOOKKEEPING = 12000

profile = json.loads(Path(sys.argv[1]).read_text())
ranks = [[int(word) for word in line.split()] for line in Path(sys.argv[2]).read_text().splitlines()]
claimed = sum(site["bytes"] for site in profile["sites"])
received = sum(total for total, _ in ranks)
if not claimed <= received <= claimed + BOOKKEEPING:
    sys.exit(f"the profile has {claimed} bytes, but MPI received {received}")
print("version", profile["version"], "largest", max(largest for _, largest in ranks))
for site in profile["sites"]:
    print(site["kind"], site["calls"], site["iterations"], site["bytes"])
