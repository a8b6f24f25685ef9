"""The report as one page with no script, which loads nothing."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from .findings import findings, nothing_found
from .profile import TIMES, Profile, Site
from .sources import read_source
from .tables import Table, shown_sites, summary, tables
from .units import counted, percent, seconds, size

# More ranks than this share the columns of the maps.
MOST_COLUMNS = 32
# Cells are wide enough for their numbers up to this many columns.
MOST_LABELLED = 8
# A longer file is shown only around its sites.
LONGEST_WHOLE_FILE = 200
LINES_BEFORE, LINES_AFTER = 4, 14
POLICY = "default-src 'none'; style-src 'unsafe-inline'"


class Markup(str):
    """What `tag` has made. It escapes every other string."""


def tag(name: str, *content: str | Iterable[str], **attributes: object) -> Markup:
    pieces = (piece for item in content for piece in ([item] if isinstance(item, str) else item))
    inner = "".join(piece if isinstance(piece, Markup) else html.escape(piece) for piece in pieces)
    pairs = "".join(f' {key.rstrip("_")}="{html.escape(str(value))}"' for key, value in attributes.items())
    return Markup(f"<{name}{pairs}>{inner}</{name}>")


def section(title: str, *content: str | Iterable[str]) -> Markup:
    return tag("section", tag("h2", title), *content)


def with_code(sentence: str) -> list[str]:
    return [tag("code", piece) if k % 2 else piece for k, piece in enumerate(re.split(r"`([^`]*)`", sentence))]


def table_section(table: Table) -> Markup:
    def row(cell: str, values: list[str]) -> Markup:
        return tag("tr", (tag(cell, text, class_="words" if k < table.words else "") for k, text in enumerate(values)))

    return section(table.title, tag("table", row("th", table.head), (row("td", values) for values in table.rows)))


class Page:
    def __init__(self, profile: Profile, everything: bool, folders: list[Path], prefix: str = "") -> None:
        """`prefix` tells the anchors of a served program from those of the others."""
        self.profile, self.everything, self.folders, self.prefix = profile, everything, folders, prefix
        self.sites = shown_sites(profile, everything)
        self.files = list(dict.fromkeys(site.file for site in self.sites if site.line))
        self.width = -(-profile.ranks // MOST_COLUMNS)
        self.groups = [range(first, min(first + self.width, profile.ranks))
                       for first in range(0, profile.ranks, self.width)]

    def anchor(self, file: str, line: int) -> str:
        return f"{self.prefix}f{self.files.index(file)}-{line}"

    def link(self, site: Site, *content: str | Iterable[str]) -> Markup:
        return tag("a", *content, href="#" + self.anchor(site.file, site.line)) if site.line else tag("span", *content)

    def findings(self) -> Markup:
        items = [
            tag("li", tag("b", self.link(finding.site, with_code(finding.sentence(self.profile)))),
                tag("div", with_code(finding.advice)))
            for finding in findings(self.profile)
        ]
        return section("Findings", tag("ol", items) if items else tag("p", nothing_found(self.profile)))

    def label(self, group: range) -> str:
        return str(group[0]) if len(group) == 1 else f"{group[0]}\u2013{group[-1]}"

    def grid(self, corner: str, rows: Iterable[tuple[str, list[Markup]]]) -> Markup:
        labelled = len(self.groups) <= MOST_LABELLED
        heads = (tag("th", str(group[0]) if labelled or k % 4 == 0 else "") for k, group in enumerate(self.groups))
        body = (tag("tr", tag("th", name, class_="words"), cells) for name, cells in rows)
        return tag("table", tag("tr", tag("th", corner, class_="words"), heads), body,
                   class_="map" if labelled else "map dense")

    def cell(self, colour: str, share: float, value: str, hint: str) -> Markup:
        return tag("td", value if share and len(self.groups) <= MOST_LABELLED else "", title=f"{hint}: {value}",
                   class_=f"{colour} {'dark' if share > 0.65 else ''}", style=f"--share:{share:.3f}")

    def heat_map(self, time: str) -> Markup:
        largest = max((max(site.times[name]) for site in self.sites for name in TIMES), default=0) or 1

        def cells(site: Site) -> list[Markup]:
            worst = [max(site.times[time][rank] for rank in group) for group in self.groups]
            return [self.cell(time, value / largest, seconds(value), f"rank {self.label(group)}")
                    for group, value in zip(self.groups, worst)]

        rows = ((self.link(site, f"{site.place} {site.kind}"), cells(site)) for site in self.sites)
        return section(f"{time.capitalize()} by line and rank", self.grid("rank", rows))

    def traffic_matrix(self) -> Markup:
        totals = [[[0, 0] for _ in self.groups] for _ in self.groups]
        for pair in self.profile.traffic:
            total = totals[pair.sender // self.width][pair.receiver // self.width]
            total[0] += pair.bytes
            total[1] += pair.messages
        largest = max(moved for row in totals for moved, _ in row) or 1
        rows = (
            (self.label(sender),
             [self.cell("transfer", moved / largest, size(moved),
                        f"{counted(messages, 'message')} from {self.label(sender)} to {self.label(receiver)}")
              for receiver, (moved, messages) in zip(self.groups, row)])
            for sender, row in zip(self.groups, totals)
        )
        return section("Bytes between ranks", self.grid("from \\ to", rows))

    def note(self, site: Site) -> Markup:
        bar = (tag("i", class_=time, style=f"width:{self.profile.share(site.mean(time)):.1%}",
                   title=f"{time}: {seconds(site.mean(time))}") for time in TIMES)
        moved = "".join(f", {size(array.bytes)} of {array.name}" for array in site.arrays[:2])
        kind = "code after it" if site.kind == "replicated" else site.kind
        return tag("div", tag("span", bar, class_="bar"), f"{percent(self.profile.share(site.total))} {kind}{moved}")

    def source(self, file: str) -> Markup:
        at: dict[int, list[Site]] = defaultdict(list)
        for site in self.sites:
            if site.file == file and site.line:
                at[site.line].append(site)
        lines = dict(enumerate(read_source(file, self.folders) or [], 1))
        near = {n for line in at for n in range(line - LINES_BEFORE, line + LINES_AFTER)}
        shown = {n for n in lines if len(lines) <= LONGEST_WHOLE_FILE or n in near} | set(at)
        rows = (
            tag("tr", tag("td", map(self.note, at.get(n, [])), class_="words"), tag("td", str(n), class_="number"),
                tag("td", lines.get(n, ""), class_="code"), id=self.anchor(file, n),
                class_=f"{'site' if n in at else ''} {'' if n - 1 in shown else 'gap'}")
            for n in sorted(shown)
        )
        missing = [] if lines else [tag("p", "This file was not found. Name its folder with --source.")]
        return section(file, missing, tag("table", rows, class_="source"))

    def body(self) -> list[Markup]:
        profile = self.profile
        maps = [self.heat_map("compute")]
        if profile.ranks > 1:
            maps += [self.heat_map("wait"), self.traffic_matrix()]
        legend = tag("p", (tag("span", tag("i", class_=time), time) for time in TIMES), class_="legend")
        return [tag("h1", profile.program), tag("p", summary(profile)), self.findings(),
                tag("div", maps, class_="maps"), *map(table_section, tables(profile, self.everything)), legend,
                *map(self.source, self.files)]

    def html(self) -> str:
        profile = self.profile
        served = (Page(one, self.everything, self.folders, f"s{k}") for k, one in enumerate(profile.served))
        head = tag(
            "head",
            Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'
                   f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'),
            tag("title", f"Profile of {profile.program}"),
            tag("style", Markup(files("hpdl_report").joinpath("page.css").read_text())),
        )
        body = tag("body", self.body(), *(page.body() for page in served))
        return f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"
