"""What hpdl-run itself says."""

import os
from contextlib import suppress


class Refusal(Exception):
    """The job cannot be started."""


def say(text: str) -> None:
    with suppress(OSError):
        os.write(2, os.fsencode(f"hpdl-run: {text}\n"))
