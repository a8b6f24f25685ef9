#!/usr/bin/env python3
"""sharing.py COMMAND...: runs a job, and fails unless it has shared loops, each of which ran on every rank."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile.json"
        subprocess.run(["env", f"HPDL_PROFILE={profile}", *sys.argv[1:]], check=True)
        loops = [site for site in json.loads(profile.read_bytes())["sites"] if site["kind"] == "independent"]
    return int(not loops or not all(all(loop["iterations"]) for loop in loops))


if __name__ == "__main__":
    sys.exit(main())
