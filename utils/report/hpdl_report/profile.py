"""Reads and checks a profile. docs/reference/profile-format.md describes the file."""

import json
import math
import os
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

VERSION = 1
TIMES = ("compute", "transfer", "wait", "planning")

T = TypeVar("T")


class BadProfile(Exception):
    pass


@dataclass
class Array:
    name: str
    merged: bool
    size: int
    bytes: int
    messages: int


@dataclass
class Site:
    file: str
    line: int
    kind: str
    calls: int
    bytes: int
    messages: int
    iterations: list[float]
    # For each of TIMES, each rank's seconds.
    times: dict[str, list[float]]
    arrays: list[Array]
    # The start of `file` that all sites share, and that the tables leave out.
    folder: str = ""

    @property
    def place(self) -> str:
        if self.line:
            return f"{self.file.removeprefix(self.folder)}:{self.line}"
        return "between calls" if self.kind == "remote" else "the start"

    def mean(self, time: str) -> float:
        return fmean(self.times[time])

    @property
    def total(self) -> float:
        return sum(map(self.mean, TIMES))

    @property
    def imbalance(self) -> float:
        """How much longer than the mean the slowest rank computes, as a share of the mean."""
        mean = self.mean("compute")
        return max(max(self.times["compute"]) / mean - 1, 0) if mean else 0


@dataclass
class Pair:
    sender: int
    receiver: int
    bytes: int
    messages: int


@dataclass
class Profile:
    program: str
    ranks: int
    elapsed: list[float]
    peak_memory: list[float]
    sites: list[Site]
    traffic: list[Pair]
    # The programs that have served its remote calls.
    served: list["Profile"]

    def __post_init__(self) -> None:
        self.duration = fmean(self.elapsed)
        common = os.path.commonprefix([site.file for site in self.sites if site.line])
        for site in self.sites:
            site.folder = common[:common.rfind("/") + 1]

    def share(self, seconds: float) -> float:
        return seconds / self.duration if self.duration else 0

    def of_rank(self, rank: int, time: str) -> float:
        return sum(site.times[time][rank] for site in self.sites)

    def notable_sites(self, least: float) -> list[Site]:
        """Those with this share of the run or of the bytes."""
        moved = sum(site.bytes for site in self.sites)
        return [
            site for site in self.sites if self.share(site.total) >= least or (moved and site.bytes >= least * moved)
        ]


def is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < 2**63 and math.isfinite(value)


def field(record: Any, name: str, kind: type[T]) -> T:
    value = record.get(name) if isinstance(record, dict) else None
    if not isinstance(value, kind) or (kind is int and not is_amount(value)):
        raise BadProfile(f"'{name}' is missing or malformed")
    return value


def text(record: Any, name: str) -> str:
    """A name may hold anything, and must not reach a terminal as a command."""
    return "".join(char if char.isprintable() else "\ufffd" for char in field(record, name, str))


def by_rank(record: Any, name: str, ranks: int) -> list[float]:
    values = field(record, name, list)
    if len(values) != ranks or not all(map(is_amount, values)):
        raise BadProfile(f"'{name}' must have a number for each of the {ranks} ranks")
    return values


def read_site(record: Any, ranks: int) -> Site:
    arrays = [
        Array(text(array, "name"), field(array, "merged", bool),
              *(field(array, name, int) for name in ("size", "bytes", "messages")))
        for array in field(record, "arrays", list)
    ]
    return Site(
        file=text(record, "file"),
        line=field(record, "line", int),
        kind=text(record, "kind"),
        calls=field(record, "calls", int),
        bytes=field(record, "bytes", int),
        messages=field(record, "messages", int),
        iterations=by_rank(record, "iterations", ranks),
        times={name: by_rank(record, name, ranks) for name in TIMES},
        arrays=sorted(arrays, key=lambda array: -array.bytes),
    )


def read_pair(row: Any, ranks: int) -> Pair:
    is_row = isinstance(row, list) and len(row) == 4 and all(type(n) is int and is_amount(n) for n in row)
    if not is_row or max(row[:2]) >= ranks:
        raise BadProfile("a row of 'traffic' must be two ranks, bytes and messages")
    return Pair(*row)


def read_program(record: Any, is_caller: bool) -> Profile:
    if (version := field(record, "version", int)) != VERSION:
        raise BadProfile(f"its format has version {version}, and this hpdl-report reads version {VERSION}")
    if not (ranks := field(record, "ranks", int)):
        raise BadProfile("it has no ranks")
    return Profile(
        program=text(record, "program"),
        ranks=ranks,
        elapsed=by_rank(record, "elapsed", ranks),
        peak_memory=by_rank(record, "peak_memory", ranks),
        sites=[read_site(site, ranks) for site in field(record, "sites", list)],
        traffic=[read_pair(row, ranks) for row in field(record, "traffic", list)],
        served=[read_program(one, False) for one in field(record, "served", list)]
        if is_caller and "served" in record else [],
    )


def read_profile(path: Path) -> Profile:
    try:
        record = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise BadProfile(f"it is not JSON: {error}") from None
    return read_program(record, True)
