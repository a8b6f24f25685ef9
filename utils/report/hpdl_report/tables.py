"""The tables that the text and the page both show."""

from dataclasses import dataclass

from .profile import TIMES, Profile, Site
from .units import counted, percent, seconds, size

MOST_RANK_ROWS = 16


@dataclass
class Table:
    title: str
    head: list[str]
    rows: list[list[str]]
    # The first columns, which hold words. The others hold numbers.
    words: int


def summary(profile: Profile) -> str:
    parts = (f"{time} {percent(profile.share(sum(site.mean(time) for site in profile.sites)))}" for time in TIMES)
    return f"{counted(profile.ranks, 'rank')}, {seconds(max(profile.elapsed))}: {', '.join(parts)}"


def site_table(profile: Profile, sites: list[Site]) -> Table:
    rows = [
        [site.place, site.kind, f"{site.calls:,}" if site.calls else "", percent(profile.share(site.total)),
         *(seconds(site.mean(time)) for time in TIMES), percent(site.imbalance), size(site.bytes), f"{site.messages:,}"]
        for site in sites
    ]
    title = "Time by source line, as the mean of the ranks"
    if hidden := len(profile.sites) - len(sites):
        title += f" (--all adds {counted(hidden, 'small row')})"
    return Table(title, ["line", "kind", "calls", "run", *TIMES, "imbalance", "bytes", "messages"], rows, 2)


def array_table(sites: list[Site]) -> Table:
    moves = sorted(((array, site) for site in sites for array in site.arrays), key=lambda move: -move[0].bytes)
    rows = [
        [array.name, site.place, site.kind, size(array.size), size(array.bytes), f"{array.messages:,}"]
        for array, site in moves
    ]
    return Table("Traffic by array", ["array", "line", "kind", "size", "bytes", "messages"], rows, 3)


def rank_table(profile: Profile, everything: bool) -> Table:
    ranks, title = list(range(profile.ranks)), "Ranks"
    if not everything and profile.ranks > MOST_RANK_ROWS:
        busiest = sorted(ranks, key=lambda rank: profile.of_rank(rank, "compute"))
        largest = max(ranks, key=lambda rank: profile.peak_memory[rank])
        ranks = sorted({0, largest, *busiest[:4], *busiest[-4:]})
        title = "Ranks with the most and least computation, and the most memory (--all shows every rank)"
    received = [0] * profile.ranks
    for pair in profile.traffic:
        received[pair.receiver] += pair.bytes
    rows = [
        [str(rank), *(seconds(profile.of_rank(rank, time)) for time in TIMES), size(received[rank]),
         size(profile.peak_memory[rank])]
        for rank in ranks
    ]
    return Table(title, ["rank", *TIMES, "received", "peak memory"], rows, 0)


def shown_sites(profile: Profile, everything: bool) -> list[Site]:
    return profile.sites if everything else profile.notable_sites(0.005)


def tables(profile: Profile, everything: bool) -> list[Table]:
    sites = shown_sites(profile, everything)
    made = [site_table(profile, sites), array_table(sites), rank_table(profile, everything)]
    return [table for table in made if table.rows]
