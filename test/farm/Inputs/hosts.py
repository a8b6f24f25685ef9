"""hosts.py HPDL-FARM METHOD...: starts workers on the private cluster, on whose head it runs."""

import subprocess
import sys
from pathlib import Path

from farms import private_farm, wait_until

# A shell, ssh and a batch script must all leave this name as it is.
PROGRAM = Path("it's $(scan) \"1\"")
PROGRAM.unlink(missing_ok=True)
PROGRAM.symlink_to("scan")
expected = subprocess.check_output(["./serial", "40", "0"], stderr=subprocess.DEVNULL)

with private_farm(Path(sys.argv[1]), "postgresql", host="head") as farm:
    for method in sys.argv[2:]:
        placing = {"hosts": "host1,host3:2", "slurm": "3 --with=--exclusive", "pbs": "3"}[method].split()
        farm("start", f"--{method}", *placing, "--", f"./{PROGRAM}")
        wait_until("three workers", lambda: len(farm.workers()) == 3)
        workers = farm.workers()
        scan = subprocess.run(["./scan", "40", "50"], env=farm.environment, capture_output=True, check=True)
        assert scan.stdout == expected and b"hpdl" not in scan.stderr, scan
        for worker in workers:
            assert int(farm("submit", "--to", worker["name"], "--wait", "worker")) == worker["process"]
        print(method, *sorted(worker["host"] for worker in workers), flush=True)
        farm("stop")
        wait_until("them to leave", lambda: not farm.workers())
        if method != "hosts":
            wait_until("the jobs to end", lambda: not subprocess.check_output(["squeue", "--noheader"]))
