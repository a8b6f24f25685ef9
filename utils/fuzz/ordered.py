"""Loops whose iterations depend on each other, under `ordered`.

The directive asserts nothing, so any loop whose subscripts are in bounds will do. Most have the form of a pipeline or
a scan, and some have a flaw that must make them run serially.
"""

from statements import REDUCTIONS, Family, Writer, block, nest, substitute
from storage import Array, make_arrays
from subscripts import Extent, Loop, any_loop, near_forms, subscript, whole_loop

ORDERED = "#pragma hpdl ordered"

# What an iteration does with the counter N, the value E and the element OUT(index). C and D are conditions. Each
# adds at most 3 to the counter.
PLACEMENTS = [
    "if (C) OUT(N++) = E;",
    "if (C) OUT(++N) = E;",
    "if (C) { OUT(N) = E; N++; }",
    "if (!(C)) continue; const long at = N; OUT(at) = E + at; N += 1;",
    "if (C) { OUT(N++) = E; if (D) OUT(N++) = 7; }",
    "if (C) OUT(N++) = E; else if (D) N = N + 1;",
    "if (C) { OUT(N + 1) = E; if (D) OUT(N) = N; N += 2; }",
    "for (unsigned q = 0; q < E % 4u; q++) OUT(N++) = q;",
    "for (unsigned q = 0; q < 3; q++) if ((E >> q) % 2u) { OUT(N) = q + E; ++N; }",
    # The flawed ones.
    "OUT(N) = E; if (C) N++;",
    "if (C && N < 20) OUT(N++) = E;",
    "if (C) OUT(N++) = E; else if (N > 0) OUT(N - 1) = 0;",
    "if (OUT(N) % 2u || C) OUT(N++) = E;",
]
# The same for a total N that is stored in the iteration's own element X.
TOTALS = ["X = N; N += E % 9u;", "N += E % 9u; X ^= N;", "if (C) N++; X = N * 3 + 1;", "X = N; if (C) N -= E % 5u;",
          "{ const unsigned old = X; X = N; N = N + old % 9u; }", "X = N; N += X % 3u + 1;"]


def neighbour(writer: Writer, array: Array, loops: list[Loop], far: float) -> str:
    """An element near the iteration's own. If it may be out of bounds, it comes with the test for that."""
    indices, tests = [], []
    for loop, extent in zip(loops, array.shape):
        if writer.chance(far):
            indices.append(subscript(writer.random, writer.random.choice(loops), extent, far=1))
        elif writer.chance(0.15):
            shift = writer.random.choice([-2, -1, 1])
            indices.append(f"{loop.variable} + {shift}")
            tests.append(f"(long){loop.variable} + {shift} >= 0 && (long){loop.variable} + {shift} < {extent.name}")
        else:
            indices.append(near(writer, loop, extent))
    return f"({' && '.join(tests)} ? {array.at(indices)} : 1)" if tests else array.at(indices)


def near(writer: Writer, loop: Loop, extent: Extent) -> str:
    forms = near_forms(writer.random, loop.variable, extent)
    return writer.random.choice([text for text, value in forms[:3] * 4 + forms
                                 if all(0 <= value(i) < extent.value for i in loop.values)])


def pipeline(writer: Writer) -> str:
    before: list[str] = []
    target = writer.random.choice([array for array in writer.arrays if len(array.shape) > 1] or writer.arrays)
    loops = [whole_loop(v, extent, writer.random.choice([1, 2, 3])) if writer.chance(0.4)
             else any_loop(writer.random, v, extent) for v, extent in zip("ijk", target.shape)]
    nesting = writer.random.sample(loops, len(loops)) if writer.chance(0.2) else loops
    twins = [array for array in writer.arrays if array.shape == target.shape]
    far = 0.3 if writer.chance(0.1) else 0
    body = []
    for array in [target, writer.random.choice(twins)][:writer.random.choice([1, 1, 2])]:
        sources = [writer.aliased(writer.random.choice([target, target, *twins]), before) for _ in range(3)]
        value = " + ".join(f"{factor}u * {neighbour(writer, source, loops, far)}"
                           for factor, source in zip((3, 5, 17), sources))
        place = [near(writer, loop, extent) if writer.chance(0.15) else loop.variable
                 for loop, extent in zip(loops, array.shape)]
        condition = f"if (({value}) % 3u) " if writer.chance(0.25) else ""
        body.append(f"{condition}{array.at(place)} {writer.random.choice(['=', '=', '+=', '^='])} {value} + 1;")
    after = ""
    if writer.chance(0.4):
        declaration, update, _, result = writer.random.choice(REDUCTIONS)
        before.append(declaration)
        number = " + 99u * ".join(f"(unsigned){loop.variable}" for loop in loops[:2])
        body.append(update.format(e=target.at([loop.variable for loop in loops]), i=number))
        after = writer.result(result)
    code = nest(nesting, *body)
    if len(loops) > 1 and writer.chance(0.3):
        edge = [target.at([loop.variable if loop is nesting[0] else end.format(extent.name)
                           for loop, extent in zip(loops, target.shape)]) for end in ("0", "{} - 1")]
        row = [f"const unsigned row = {writer.random.choice([nesting[0].variable, *edge])};",
               f"{edge[0]} += 5;" * writer.chance(0.5), nest(nesting[1:], *body, f"{edge[1]} ^= row;" * bool(far)),
               f"{edge[1]} += row + {edge[0]};" * writer.chance(0.5)]
        code = nest(nesting[:1], *row)
    return block(*before, ORDERED, code, after)


def scan(writer: Writer) -> str:
    extent = writer.random.choice(writer.extents)
    loop = any_loop(writer.random, "i", extent)
    room = Extent("room", 3 * extent.value + 4, 1)
    out = make_arrays(writer.random, ["f"], (room,), writer.language, "unsigned")[0]
    counter_type = writer.random.choice(["int", "long", "unsigned", "size_t"])
    declaration, counter = writer.random.choice([
        ("T count = V;", "count"), ("T count = V;", "count"), ("struct { char tag; T n; } list = {0, V};", "list.n"),
        ("static T count; count = V;", "count"), ("T counts[2] = {9, V}, *count = counts + 1;", "(*count)")])
    words = {"N": counter, "X": out.at(["i"]), "E": writer.value(writer.arrays, [loop]),
             "C": f"{writer.value(writer.arrays, [loop])} % {writer.random.choice([2, 3, 50])}u == 0",
             "D": f"{writer.value(writer.arrays, [loop])} % 2u"}
    step = loop.values.step
    carried = f"{out.at([f'i + 3 + {step}'])} {writer.random.choice(['=', '+='])} {out.at(['i + 3'])} + E;"
    body = writer.random.choice([*PLACEMENTS, *TOTALS, *[carried] * 4])
    for index in ("N++", "++N", "N + 1", "N - 1", "N", "at"):
        body = body.replace(f"OUT({index})", out.at([index]))
    return block(f"const int room = 3 * {extent.name} + 4;", writer.filled(out, lambda loops: "i * 7u"),
                 substitute(declaration, T=counter_type, V=writer.random.choice("002")), ORDERED,
                 nest([loop], substitute(body, **words)), writer.result(counter), writer.checksum(out),
                 out.text(out.kind.release))


FAMILIES = [Family(4, pipeline), Family(2, scan)]


class OrderedWriter(Writer):
    """Its features are all of this file."""

    def feature(self) -> str:
        return self.random.choice([pipeline, pipeline, scan])(self)
