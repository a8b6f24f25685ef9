"""Floating-point maxima and minima, in many spellings, over data with NaNs, infinities and zeros of both signs.

The data are small multiples of 1/8, and nothing rounds, so the results are compared by their bits.
"""

import re

from statements import Family, Sweep, Writer, block, show, substitute
from storage import holder

TYPES = ("double", "double", "float", "Wide")
HEADER = """\
#include <math.h>
#ifdef __cplusplus
#include <algorithm>
#endif
#define MAX(x, y) ((x) > (y) ? (x) : (y))
#define MIN(x, y) ((x) < (y) ? (x) : (y))
typedef long double Wide;
static inline double larger(double x, double y) { return x > y ? x : y; }
static inline double smaller(double x, double y) { return x < y ? x : y; }
static inline unsigned long bits_of(double x) {
  unsigned long bits = 1;
  if (x == x) memcpy(&bits, &x, sizeof x);
  return bits ^ bits >> 40;
}
""" + "".join(map(holder, dict.fromkeys(TYPES)))

# All are maxima, of M and the values E and F.
CONDITIONS = ["E > M", "E >= M", "M < E", "!(E <= M)", "!(M >= E)", "!(E < M)", "E > M || isnan(E)",
              "!isnan(E) && E > M", "isnan(M) || E > M"]
ASSIGNMENTS = [
    "M = E > M ? E : M;", "M = M > E ? M : E;", "M = M < E ? E : M;", "M = E < M ? M : E;", "M = M >= E ? M : E;",
    "M = MAX(M, E);", "M = MAX(E, M);", "M = MAX(MAX(M, E), F);", "M = MAX(M, MAX(E, F));", "M = larger(M, E);",
    "M = larger(E, M);", "M = fmax(M, E);", "M = fmax(E, M);", "M = fmax(fmax(E, M), F);",
    "if (E <= M) {} else M = E;", "if (E == E) M = MAX(M, E);",
]
CXX_ASSIGNMENTS = ["M = std::max(M, E);", "M = std::max(E, M);", "M = std::max({M, E, F});", "M = std::max({E, M, F});"]
OPPOSITES = {"<": ">", ">": "<", "MAX": "MIN", "max": "min", "larger": "smaller"}

# The declaration with the first value V, the target, and the result.
TARGETS = [
    ("T best = V;", "best", "bits_of(best)"),
    ("T best = V;", "best", "bits_of(best)"),
    ("struct { int count; T value; } best = {0, V};", "best.value", "bits_of(best.value)"),
    ("T best[3] = {V, V, V};", "best[I % 3]", "bits_of(best[0]) + 3 * bits_of(best[1]) + 7 * bits_of(best[2])"),
]


def datum(writer: Writer, sweep: Sweep, element_type: str, negative_zeros: bool) -> str:
    number = writer.value(sweep.sources, sweep.nesting)
    forms = [f"(int)({number} % 999u) / 8.0 - 60", f"(int)({number} % 5u) - 2.0"]
    text = writer.random.choice(forms + [f"({number} % 2u ? -0.0 : 0.0)"] * negative_zeros)
    outer = sweep.nesting[0]
    places = [f"{outer.variable} == {outer.values[k]}" for k in (0, len(outer.values) // 2, -1) if outer.values]
    if writer.chance(0.2):
        text = f"{writer.rarely(sweep, 2)} ? {writer.random.choice(['', '-'])}INFINITY : {text}"
    if writer.chance(0.8):
        gap = writer.random.choice([*places, *(writer.rarely(sweep, times) for times in (1, 3, 100))])
        text = f"{gap} ? NAN : {text}"
    return f"({element_type})({text})"


def search(writer: Writer) -> str:
    element_type = writer.random.choice(TYPES)
    declaration, target, result = writer.random.choice(TARGETS)
    if writer.chance(0.35):
        place = " where = I;" if target == "best" and writer.chance(0.6) else ""
        update = f"if ({writer.random.choice(CONDITIONS)}) {{ M = E;{place} }}"
    else:
        update = writer.random.choice(ASSIGNMENTS + (2 * CXX_ASSIGNMENTS if writer.language == "cpp" else []))
    named = "where" not in update and writer.chance(0.2)
    negative_zeros = "fmax" not in update and not named  # Neither fmax nor a clause says which zero wins.
    operator = writer.random.choice(["max", "min"])
    if operator == "min":
        update = re.sub("|".join(OPPOSITES), lambda word: OPPOSITES[word[0]], update)

    if writer.chance(0.5):
        sweep = writer.any_sweep()
        sweep.body.append(f"const {element_type} value = {datum(writer, sweep, element_type, negative_zeros)};")
        value, change = "value", ""
    else:
        data = writer.scratch("f", element_type)
        loops, nesting = writer.loops_over(data)
        value = data.at([loop.variable for loop in loops])
        fill = writer.filled(data, lambda each: datum(writer, Sweep(each, writer.arrays), element_type, negative_zeros))
        sweep = Sweep(nesting, writer.arrays, [fill])
        change = f"{value} += 1;" if writer.chance(0.4) else ""
        sweep.after += [writer.checksum(data, "bits_of(ELEMENT)"), data.text(data.kind.release)]
    variable = sweep.nesting[0].variable
    sweep.body.append(substitute(update, M=substitute(target, I=variable), E=value, F=f"(1 - {value})", I=variable))
    sweep.body.append(change)
    if named:
        sweep.clauses.append(f"reduction({operator}: {target.removesuffix('[I % 3]')})")
    first = writer.random.choice(["0", "3", "-INFINITY", "INFINITY", "NAN", "-1000", "1000"])
    return block(substitute(declaration, T=element_type, V=first), "long where = -1;", writer.complete(sweep),
                 writer.result(result), show("where") if "where" in update else "")


FAMILIES = [Family(4, search, HEADER)]
