"""The few things in a profile that are worth acting on. A rule is a function, and a row of RULES."""

from collections.abc import Iterator
from dataclasses import dataclass

from .profile import Array, Profile, Site
from .units import counted, percent, seconds, size

LEAST_SHARE = 0.05
MOST_FINDINGS = 5

# The kinds of site that do nothing but fetch closed data, and why they do.
CLOSED = {
    "fault": "Code that hpdlc cannot see touches it. Give that code a directive, or run it less often.",
    "close": "It must be whole before code that hpdlc cannot see, since its pages cannot be protected. "
    "Move that code into this file, or allocate the array on the heap.",
    "call": "A system call is handed it. Write less of it, or less often.",
    "realloc": "realloc copies it on every rank. Allocate its full size at the start.",
}
# The kinds of site whose computation the ranks should share evenly.
SHARED = ("independent", "tiles", "local")


@dataclass
class Finding:
    site: Site
    # The seconds that it adds to the run.
    cost: float
    # Names stand between backquotes.
    fact: str
    advice: str

    def sentence(self, profile: Profile) -> str:
        return f"{self.fact}, {percent(profile.share(self.cost))} of the run."


def is_repeated_by_all(profile: Profile, site: Site) -> bool:
    """Rank 0 alone counts the iterations of a loop that every rank runs whole."""
    compute = site.times["compute"]
    on_one = site.kind == "independent" and profile.ranks > 1 and not any(site.iterations[1:])
    return on_one and min(compute) > max(compute) / 4


def is_relay(site: Site) -> bool:
    """Each rank runs a part of such a plain loop, and waits while the others run theirs."""
    return site.kind == "plain" and any(site.iterations) and min(site.times["wait"]) > site.mean("transfer")


def how_often(profile: Profile, times: int) -> str:
    loops = [site for site in profile.sites if site.kind == "independent" and site.calls > 2]
    steps = max(loops, key=lambda site: site.total).calls if loops else 0
    if steps and abs(times - steps) <= steps / 10:
        return "every step"
    return "once" if times == 1 else f"{times:,} times"


def what_moves(profile: Profile, site: Site, array: Array) -> tuple[str, str]:
    if array.merged:
        return (f"merges scattered writes to `{array.name}` {how_often(profile, site.calls)}",
                "Each rank copies and compares all that it may write. Loop over the elements that are written, "
                "and read through the index array.")
    whole = array.size * (profile.ranks - 1)
    # A fault fetches only some pages, so its calls say nothing of how often the array is gathered.
    times = round(array.bytes / whole) if site.kind == "fault" and whole else site.calls
    if times and whole and array.bytes >= 0.9 * whole * times:
        advice = ("Every rank runs the code that reads it. Mark its loops `independent`, or run it less often."
                  if site.kind == "plain" else
                  "Every rank reads all of it. Narrow the subscripts, or do more work for each gather.")
        return f"gathers all of `{array.name}` {how_often(profile, times)}", advice
    fact = f"moves {size(array.bytes)} of `{array.name}` in {counted(array.messages, 'message')}"
    if array.bytes < 0.1 * array.size * site.calls:
        return fact, "Each rank has little work between exchanges. Use fewer ranks, or a larger problem."
    return fact, "The loops that use it may split it in different ways. Give them one layout with `decompose`."


def communication(profile: Profile, site: Site) -> Iterator[Finding]:
    # What the last rank to arrive waits is latency. The rest of the waiting is another site's imbalance.
    cost = site.mean("transfer") + min(site.times["wait"])
    if site.kind == "remote":
        return
    if site.kind in CLOSED:
        cost += site.mean("compute")
    if site.kind == "close" and not site.arrays:
        yield Finding(site, cost, f"{site.place} has spread data protected before code that hpdlc cannot see",
                      "Move that code into this file, or run it less often.")
    elif is_relay(site):
        yield Finding(site, cost, f"{site.place} runs on one rank at a time",
                      "More ranks will not help. Mark it `independent`, unless its order matters.")
    elif site.kind == "replicated":
        yield Finding(site, cost, f"After {site.place}, the ranks share input, output or the clock's readings",
                      "Each such call is a collective. Make fewer and larger ones.")
    elif site.arrays and 2 * site.arrays[0].bytes >= site.bytes:
        fact, advice = what_moves(profile, site, site.arrays[0])
        yield Finding(site, cost, f"{site.place} {fact}", CLOSED.get(site.kind, advice))
    else:
        yield Finding(site, cost, f"{site.place} combines the ranks' results {how_often(profile, site.calls)}",
                      "Every rank takes part each time. Reduce less often, or in fewer loops.")


def imbalance(profile: Profile, site: Site) -> Iterator[Finding]:
    compute, mean = site.times["compute"], site.mean("compute")
    slowest = compute.index(max(compute))
    cost = compute[slowest] - mean
    if site.kind == "single":
        yield Finding(site, cost, f"{site.place} runs on rank 0 while the others idle",
                      "Move what can be shared out of the `single`.")
    elif site.kind in SHARED and site.imbalance >= 0.15 and not is_repeated_by_all(profile, site):
        if not all(site.iterations) and site.kind == "independent":
            advice = "Some ranks have no iterations. Try `collapse`, another `decompose` or `schedule(cyclic)`."
        else:
            advice = "If iterations differ in cost, try `schedule(cyclic)` or `schedule(dynamic)`."
        times = f"rank {slowest} computes for {seconds(compute[slowest])}, the mean is {seconds(mean)}"
        yield Finding(site, cost, f"{site.place} is imbalanced ({times})", advice)


def repetition(profile: Profile, site: Site) -> Iterator[Finding]:
    if site.kind == "replicated":
        yield Finding(site, site.mean("compute"), f"From {site.place} to the next directive, nothing is shared",
                      "More ranks will not help. Mark its loops `independent`, and read the compiler's warnings.")
    elif is_repeated_by_all(profile, site):
        yield Finding(site, site.mean("compute"), f"{site.place} runs whole on every rank",
                      "The runtime could not place or merge one of its writes. Simplify its subscripts.")


def planning(profile: Profile, site: Site) -> Iterator[Finding]:
    where = f"The code after {site.place}" if site.kind == "replicated" else site.place
    yield Finding(site, site.mean("planning"), f"{where} spends time on planning its transfers",
                  "A plan is reused only while bounds, arrays and index arrays stay the same.")


def coupling(profile: Profile, site: Site) -> Iterator[Finding]:
    if site.kind != "remote":
        return
    if not site.line:
        if profile.ranks > 1:
            yield Finding(site, site.mean("wait"), "The program waits for calls",
                          "Give some of its ranks to the caller.")
        return
    if profile.served:
        yield Finding(site, site.mean("wait"), f"The calls of {site.place} wait for the program that serves them",
                      "Give that program more ranks. Only a call that returns and writes nothing lets this one go on.")
    yield Finding(site, site.mean("transfer"), f"The calls of {site.place} move data between the programs",
                  "Name smaller sections, or call less often.")


RULES = (communication, imbalance, repetition, planning, coupling)


def findings(profile: Profile) -> list[Finding]:
    found = [finding for site in profile.sites for rule in RULES for finding in rule(profile, site)]
    found = [finding for finding in found if profile.share(finding.cost) >= LEAST_SHARE]
    return sorted(found, key=lambda finding: -finding.cost)[:MOST_FINDINGS]


def nothing_found(profile: Profile) -> str:
    shared = sum(site.mean("compute") for site in profile.sites if site.kind in SHARED)
    return (f"No single cause costs {percent(LEAST_SHARE)} of the run. "
            f"Computing in shared loops takes {percent(profile.share(shared))} of it.")
