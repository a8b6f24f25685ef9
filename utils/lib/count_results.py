"""Prints the totals of the JSON file that `lit --output` wrote."""

import json
import sys
from collections import Counter
from pathlib import Path

KINDS = {"PASS": "passed", "XFAIL": "passed", "UNSUPPORTED": "skipped", "SKIPPED": "skipped", "EXCLUDED": "skipped"}

if __name__ == "__main__":
    tests = json.loads(Path(sys.argv[1]).read_bytes())["tests"]
    totals = Counter(KINDS.get(test["code"], "failed") for test in tests)
    skipped = f", {totals['skipped']} skipped" if totals["skipped"] else ""
    print(f"{totals['passed']} passed, {totals['failed']} failed{skipped}")
