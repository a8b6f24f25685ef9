"""The report for a terminal."""

from .findings import findings, nothing_found
from .profile import Profile
from .tables import Table, summary, tables


def aligned(table: Table) -> list[str]:
    rows = [table.head, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [
        "  " + "  ".join(cell.ljust(widths[k]) if k < table.words else cell.rjust(widths[k])
                         for k, cell in enumerate(row))
        for row in rows
    ]


def text_report(profile: Profile, everything: bool) -> str:
    lines = [f"{profile.program} on {summary(profile)}"]
    for table in tables(profile, everything):
        lines += ["", table.title, *aligned(table)]
    lines += ["", "Findings"]
    found = findings(profile)
    for number, finding in enumerate(found, 1):
        lines += [f"  {number}. {finding.sentence(profile)}", f"     {finding.advice}"]
    if not found:
        lines.append(f"  {nothing_found(profile)}")
    return "\n\n".join(["\n".join(lines), *(text_report(served, everything) for served in profile.served)])
