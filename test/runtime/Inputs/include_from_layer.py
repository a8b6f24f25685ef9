"""include_from_layer.py BUILD LAYER HEADER compiles an include of HEADER with the command for LAYER's files."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

build, layer, header = sys.argv[1:]
entries = json.loads((Path(build) / "compile_commands.json").read_bytes())
entry = next(one for one in entries if Path(one["file"]).parent.match(layer))
words = shlex.split(entry["command"])
command = [*words[:words.index("-o")], "-fsyntax-only", "-x", "c++", "-"]
sys.exit(subprocess.run(command, cwd=entry["directory"], input=f'#include "{header}"\n'.encode()).returncode)
