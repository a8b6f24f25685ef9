"""Finds and reads the source files that a profile names."""

import codecs
import re
from pathlib import Path


def read_source(name: str, folders: list[Path]) -> list[str] | None:
    """A name is as the compiler was given it. In a tree that has moved, only the end of it may fit."""
    parts = Path(name).parts
    for path in (folder.joinpath(*parts[skipped:]) for skipped in range(len(parts)) for folder in folders):
        try:
            if path.is_file():
                return lines_of(path.read_bytes())
        except OSError:
            continue
    return None


def lines_of(data: bytes) -> list[str]:
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = data.decode("latin-1")
    # splitlines would also split at a form feed, which the compiler does not count.
    return re.split(r"\r\n|\r|\n", text.rstrip("\r\n"))
