"""What the benchmark scripts share. Importing it also makes the tests' `compare` importable."""

import shlex
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "test/tools"))
from compare import Mismatch, execute  # noqa: E402

PROGRAMS = Path(__file__).with_name("programs")


def output_of(command: list[str], env: dict[str, str] | None = None) -> str:
    result = execute(command, env=env, timeout=600)
    if result.status or "hpdl-serial]" in result.messages:
        raise Mismatch(f"{shlex.join(command)}\n{result.messages}")
    return result.stdout.decode()


def status_of(run: Callable[[Path], bool]) -> int:
    """Gives `run` a temporary folder. The status is 0 if it meets its targets, 1 if not, and 2 if it cannot run."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            return 0 if run(Path(folder)) else 1
    except (Mismatch, OSError) as error:
        print(f"{Path(sys.argv[0]).name}: {error}", file=sys.stderr)
        return 2
