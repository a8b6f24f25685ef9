"""check_links.py ROOT fails if the README, the changelog or a page under docs/ links to a file or heading that is
not there, or if no page links to a page."""

import re
import sys
from pathlib import Path

CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"`[^`\n]*`")
HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)")


def prose(page: Path) -> str:
    return CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in HEADING.findall(prose(page))}


def main() -> None:
    root = Path(sys.argv[1]).resolve()
    pages = sorted(root.glob("docs/**/*.md"))
    unlinked = set(pages)
    faults = []
    for page in [*root.glob("*.md"), *pages]:
        for path, anchor in RELATIVE_LINK.findall(CODE.sub("", prose(page))):
            target = (page.parent / path).resolve() if path else page
            if not target.exists():
                faults.append(f"{page.relative_to(root)}: there is no file {path}")
            elif anchor and anchor not in anchors(target):
                faults.append(f"{page.relative_to(root)}: {target.name} has no heading #{anchor}")
            if target != page:
                unlinked.discard(target)
    faults += [f"{page.relative_to(root)}: no page links to it" for page in sorted(unlinked)]
    sys.exit("\n".join(faults) or 0)


if __name__ == "__main__":
    main()
