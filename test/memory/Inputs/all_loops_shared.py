"""Fails unless the profile shows that every rank ran iterations of every independent loop."""

import json
import sys
from pathlib import Path

loops = [site for site in json.loads(Path(sys.argv[1]).read_bytes())["sites"] if site["kind"] == "independent"]
if not loops or not all(0 < min(loop["iterations"]) for loop in loops):
    sys.exit(f"not every loop was shared: {loops}")
