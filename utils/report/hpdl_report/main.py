"""Shows where the time of a program went. Run the program with HPDL_PROFILE=profile.json first."""

import argparse
import signal
import sys
from pathlib import Path

from .page import Page
from .profile import BadProfile, read_profile
from .text import text_report


def main() -> None:
    parser = argparse.ArgumentParser(prog="hpdl-report", description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("--all", action="store_true", help="show every site and rank, however small")
    parser.add_argument("--html", nargs="?", const="", metavar="PAGE",
                        help="also write a page, by default beside the profile")
    parser.add_argument("--source", type=Path, action="append", default=[], metavar="FOLDER",
                        help="look here for the page's source files, before the current folder and the profile's")
    # `--html profile.json` names the profile, not the page.
    words = sys.argv[1:]
    if "--html" in words[:-1] and words[words.index("--html") + 1].endswith(".json"):
        words[words.index("--html")] = "--html="
    options = parser.parse_args(words)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        profile = read_profile(options.profile)
        if options.html is not None:
            page = Path(options.html or options.profile.with_suffix(".html"))
            if page.exists() and page.samefile(options.profile):
                raise BadProfile("the page would overwrite it")
            folders = [*options.source, Path(), options.profile.parent]
            page.write_text(Page(profile, options.all, folders).html(), encoding="utf-8")
            print(f"Wrote {page}", file=sys.stderr)
    except BadProfile as error:
        sys.exit(f"hpdl-report: cannot use {options.profile}: {error}")
    except OSError as error:
        sys.exit(f"hpdl-report: {error}")
    sys.stdout.buffer.write(f"{text_report(profile, options.all)}\n".encode(sys.stdout.encoding, "replace"))
