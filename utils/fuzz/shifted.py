"""Loops that count from another number than 0, and use shifted pointers with subscripts that the data picks.

Arrays that are shifted for their whole life are among the kinds in storage.py.
"""

from statements import Family, Writer, block, substitute
from storage import Array

# The loop's variable, and the subscripts in `place`, run from the lower bound LOW of `to`. Those of `from` start at
# FIRST, and ANY is one of them.
BODIES = [
    "to[place[i]] = from[ANY] + 1u;",
    "to[place[i]] += from[FIRST + (i - LOW) % SIZE];",
    "to[i] ^= from[ANY];",
    "to[LOW + (int)(from[ANY] % (unsigned)COUNT)] += 3u;",
    "if (from[ANY] % 3u) to[place[i]] = i;",
    "to[2 * LOW + COUNT - 1 - i] += from[FIRST + (place[i] - LOW) % SIZE];",
]
PRIME = 10007  # It divides no size, so multiplying by it permutes the subscripts.


def lower_bound(writer: Writer, array: Array) -> str:
    far = ["100", "1850"] if array.kind.release else []
    return writer.random.choice(["1", "1", f"(-({array.count}) / 2)", f"(-({array.count}))", *far])


def renumbered(writer: Writer) -> str:
    arrays = [array for array in writer.arrays if array.kind.contiguous]
    if len(arrays) < 2:
        return writer.sweep()
    target, source = writer.random.sample(arrays, 2)
    words = {"LOW": lower_bound(writer, target), "FIRST": lower_bound(writer, source),
             "COUNT": f"({target.count})", "SIZE": f"({source.count})"}
    loop = "for (int i = LOW; i <= LOW + COUNT - 1; i++) "
    body = substitute(writer.random.choice(BODIES), ANY="FIRST + (place[i] - LOW) * 7 % SIZE")
    work = writer.directive() + "\n" + substitute(loop + block(body), **words)
    if writer.chance(0.4):
        parameters = {extent.name: f"int {extent.name}" for extent in writer.extents}
        parameters |= {"to": f"{target.type} *to", "from": f"const {source.type} *from", "place": "const int *place"}
        work = f"{writer.define(', '.join(parameters.values()), work, writer.chance(0.5))}({', '.join(parameters)});"
    return substitute(block(
        f"{target.type} *to = {target.start} - LOW;", f"const {source.type} *from = {source.start} - FIRST;",
        "int *place = (int *)malloc(COUNT * sizeof(int)) - LOW;", writer.directive() if writer.chance(0.5) else "",
        loop + f"place[i] = LOW + (i - LOW) * {PRIME}l % COUNT;", work, "free(place + LOW);"), **words)


FAMILIES = [Family(2, renumbered)]
