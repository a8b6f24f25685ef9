"""The lit configuration. `--param prefix=DIR` tests the hpdlc in DIR/bin in place of the one just built."""

import importlib
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compare import MPI_ENV
from farms import postgres_programs


@dataclass
class Build:
    source: str
    binary: str
    llvm_tools: str
    mpirun: str
    mpicc: str


def write_launcher(build: Build, version: str) -> str:
    """An `mpirun` for PATH, on which scripts look for it. Open MPI 5's would mix up unfinished lines of two streams."""
    options = "--output :raw " if "(Open MPI) 5." in version else ""
    script = Path(build.binary, "test", "launcher", "mpirun")
    script.parent.mkdir(exist_ok=True)
    text = f'#!/bin/sh\nulimit -Sc 0\nexec {shlex.quote(build.mpirun)} {options}"$@"\n'
    if not script.exists() or script.read_text() != text:
        script.write_text(text)
        script.chmod(0o755)
    return str(script)


def add_features(config: Any, version: str) -> None:
    """What tests may ask of the machine and of the MPI library."""
    features = {
        "mpich" if "HYDRA" in version else "open-mpi": True,
        "fuse": os.access("/dev/fuse", os.R_OK | os.W_OK),
        "huge-pages": os.path.exists("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size"),
    }
    config.available_features.update(name for name, present in features.items() if present)


def add_cluster(config: Any, build: Build) -> None:
    """The features `hosts` and `slurm`, and the commands of the private cluster that test/tools/cluster describes."""
    cluster = f"{build.source}/test/tools/cluster"
    if subprocess.run([cluster, "possible"], capture_output=True).returncode == 0:
        config.available_features.add("hosts")
        path = config.environment["PATH"] + ":/usr/sbin"
        if all(shutil.which(name, path=path) for name in ("slurmctld", "slurmd", "srun", "munged")):
            config.available_features.add("slurm")
    cluster = shlex.quote(cluster)
    start = f"export CLUSTER=%t.cluster && {cluster} start"
    head = f"{cluster} on head timeout 120"
    plugin = "pmi2" if "mpich" in config.available_features else "pmix"
    config.substitutions += [
        ("%start-hosts", start),
        ("%start-slurm", f"{start} slurm"),
        ("%cluster", cluster),
        ("%on-hosts", f"{head} {shlex.quote(build.mpirun)} -host host1,host2,host3"),
        ("%srun", f"{head} srun --mpi={plugin}"),
        ("%slurm-mpi", plugin),
        ("%head", head),
    ]


def add_farm(config: Any, prefix: str) -> None:
    needs = {"farm": os.path.exists(f"{prefix}/bin/hpdl-farm"), "postgresql": postgres_programs(),
             "chromium": shutil.which("chromedriver"), "qsub": shutil.which("qsub")}
    config.available_features.update(feature for feature, found in needs.items() if found)


def configure(config: Any, params: dict[str, str], build: Build) -> None:
    version = subprocess.run([build.mpirun, "--version"], capture_output=True, text=True).stdout
    build.mpirun = write_launcher(build, version)
    prefix = os.path.abspath(params.get("prefix", build.binary))
    hpdlc = f"{prefix}/bin/hpdlc"
    mpirun = ["timeout", "120", build.mpirun]
    tools = f"{build.source}/test/tools"

    config.name = "hpdl"
    config.test_format = importlib.import_module("lit.formats").ShTest(execute_external=True)
    config.suffixes = [".c", ".cpp", ".test"]
    config.excludes = ["Inputs", "parts", "tools"]
    config.test_source_root = f"{build.source}/test"
    config.test_exec_root = f"{build.binary}/test"
    config.environment.update(MPI_ENV, PYTHONPATH=tools, HOME=config.test_exec_root)
    # Each mpirun makes this folder if it is missing and removes it if it is empty, which races with other runs.
    sessions = f"{config.test_exec_root}/mpi-sessions"
    os.makedirs(f"{sessions}/keep", exist_ok=True)
    config.environment["OMPI_MCA_orte_top_session_dir"] = sessions
    folders = [os.path.dirname(build.mpirun), build.llvm_tools, config.environment["PATH"]]
    config.environment["PATH"] = os.pathsep.join(folders)

    # Where one name starts another, the longer comes first. lit's own, such as %s and %t, are applied last.
    commands = {
        "%hpdlcxx": [hpdlc + "++"],
        "%hpdlc": [hpdlc],
        "%hpdl-run": [f"{prefix}/bin/hpdl-run"],
        "%report": [f"{prefix}/bin/hpdl-report"],
        "%farm": [f"{prefix}/bin/hpdl-farm"],
        "%cc": ["cc"],
        "%cxx": ["c++"],
        "%mpirun": mpirun,
        "%launcher": [build.mpirun],
        "%by-rank": [f"{tools}/by-rank"],
        "%mpicc": [build.mpicc],
        "%compare": [sys.executable, f"{tools}/compare.py", "--hpdlc", hpdlc, "--mpirun", build.mpirun],
        "%calls": [sys.executable, f"{tools}/calls.py", "--hpdlc", hpdlc, "--mpirun", build.mpirun],
        "%couple": [sys.executable, f"{tools}/couple.py", "--hpdlc", hpdlc, "--mpirun", build.mpirun],
        "%run-squares": [f"{build.source}/test/driver/Inputs/run-shared", *mpirun, "-np", "2"],
        "%run-shared": [sys.executable, f"{tools}/sharing.py", *mpirun, "-np", "2"],
        "%python": [sys.executable],
        "%prefix": [prefix],
        "%build": [build.binary],
        "%root": [build.source],
    }
    config.substitutions.append(("%in-empty-folder", "rm -rf %t && mkdir -p %t && cd %t"))
    config.substitutions.extend((name, shlex.join(words)) for name, words in commands.items())
    add_features(config, version)
    add_cluster(config, build)
    add_farm(config, prefix)
