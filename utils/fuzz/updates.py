"""Updates of whole structs and of single bits, in elements that the data picks.

Where iterations may pick one element, the updates commute, as those of a reduction do.
"""

from statements import Family, Sweep, Writer, block, substitute
from storage import Array, holder
from subscripts import any_loop

HEADER = """\
typedef struct { unsigned x; unsigned long y; } Pair;
typedef struct { unsigned x : 5, y : 20; } Packed;
static inline Pair make_pair(unsigned long x, unsigned long y) { Pair made = {(unsigned)x, y}; return made; }
static inline Pair sum_of(Pair f, Pair g) { return make_pair(f.x + g.x, f.y + g.y); }
static inline Pair upper_of(Pair f, Pair g) { return make_pair(f.x > g.x ? f.x : g.x, f.y | g.y); }
static inline void add_to(Pair *f, Pair g) { *f = sum_of(*f, g); }
static inline Packed make_packed(unsigned x) { Packed made = {x % 32u, x % 999u}; return made; }
static inline Cell advanced(Cell cell, unsigned long by) { cell.x += 1u; cell.z += by; return cell; }
#ifdef __cplusplus
inline Pair operator+(Pair f, Pair g) { return sum_of(f, g); }
inline Pair &operator+=(Pair &f, Pair g) { return f = f + g; }
#endif
""" + holder("Pair") + holder("Packed")

# F is the element, and G a pair to combine it with.
PAIR_UPDATES = [
    "F = sum_of(F, G);", "F = sum_of(G, F);", "F = upper_of(F, G);", "add_to(&F, G);",
    "Pair old = F;\nold.y += G.y;\nF = old;",
    "Pair *place = &F;\n*place = sum_of(*place, G);",
    "Pair old;\nmemcpy(&old, &F, sizeof old);\nold.x += G.x;\nmemcpy(&F, &old, sizeof old);",
    "F.x += G.x;\nF.y ^= G.y;",
]
CXX_PAIR_UPDATES = ["F = F + G;", "F += G;", "Pair &place = F;\nplace = place + G;"]

# No bit is both set and cleared.
BIT_UPDATES = [
    "F |= 1u << E % 8u;", "F &= ~(1u << E % 8u);", "F ^= 1u << E % 8u;", "F = F | 1u << E % 8u;",
    "if (E % 3u) F |= 1u << E % 4u;\nelse F &= ~(16u << E % 4u);",
    "F = (F | 1u << E % 4u) & ~(16ul << E % 3u);",
]


def picking(writer: Writer, target: Array, sweep: Sweep, update: str) -> str:
    """The iterations pick a few elements, any elements, or one each."""
    if writer.chance(0.3):
        loops, sweep.nesting = writer.loops_over(target)
        indices = [f"{extent.table}[{loop.variable}]" for loop, extent in zip(loops, target.shape)]
    else:
        few = " % 5u" if writer.chance(0.3) else ""
        indices = [f"{writer.value(sweep.sources, sweep.nesting)}{few} % (unsigned){e.name}" for e in target.shape]
    if writer.chance(0.6):
        sweep.body += [f"const int pick{k} = {index};" for k, index in enumerate(indices)]
        indices = [f"pick{k}" for k in range(len(indices))]
    element = target.at(indices).removesuffix(f".{target.field}" if "advanced" in update else "")
    amount = writer.value(sweep.sources, sweep.nesting) if writer.chance(0.7) else "1u"  # Ranks may then agree.
    sweep.body += [f"const unsigned long amount = {amount};",
                   substitute(update, F=element, E="amount", G="make_pair(amount % 4u, amount)")]
    if writer.chance(0.3):
        sweep.after.append(writer.accumulate("amount", sweep.nesting[0], sweep.before, sweep.body, sweep.clauses))
    text = writer.complete(sweep)
    return f"for (int round = 0; round < 3; round++) {text}" if writer.chance(0.2) else text


def in_scratch(writer: Writer, element_type: str, make: str, update: str) -> str:
    target = writer.scratch("f", element_type)
    return block(writer.filled(target, lambda loops: substitute(make, E=writer.value(writer.arrays, loops))),
                 picking(writer, target, writer.reading(writer.arrays), update),
                 writer.checksum(target, "(ELEMENT.x * 1001ul + ELEMENT.y)"), target.text(target.kind.release))


def structs(writer: Writer) -> str:
    cells = [array for array in writer.arrays if array.field]
    if cells and writer.chance(0.6):
        target = writer.random.choice(cells)
        sweep = writer.reading([array for array in writer.arrays if array.name != target.name])
        return picking(writer, target, sweep, "F = advanced(F, E);")
    updates = PAIR_UPDATES + (2 * CXX_PAIR_UPDATES if writer.language == "cpp" else [])
    return in_scratch(writer, "Pair", writer.random.choice(["make_pair(0, 0)", "make_pair(2, E)"]),
                      writer.random.choice(updates))


def bits(writer: Writer) -> str:
    if writer.chance(0.2):
        return in_scratch(writer, "Packed", "make_packed(E)", writer.random.choice(["F.x ^= E;", "F.y += E % 9u;"]))
    target = writer.random.choice(writer.arrays)
    return picking(writer, target, writer.reading(writer.others(target)), writer.random.choice(BIT_UPDATES))


def bit_set(writer: Writer) -> str:
    """Each iteration has its own bit, in a word that it shares with others."""
    extent = writer.random.choice(writer.extents)
    kinds = [(f"unsigned long flags[{extent.value // 64 + 1}] = {{85}};",
              "if (E) flags[K / 64] |= 1ul << K % 64;\nelse flags[K / 64] &= ~(1ul << K % 64);",
              "(flags[i / 64] >> i % 64 & 1)")]
    if writer.language == "cpp":
        writer.current.headers.append("#include <bitset>\n")
        kinds += [(f"std::vector<bool> flags({extent.name}, true);", "flags[K] = E;", "flags[i]"),
                  ("std::bitset<4100> flags(85);", "flags[K] = E;", "flags[i]"),
                  ("std::bitset<4100> flags(85);", "if (E) flags.flip(K);", "flags.test(i)")]
    declaration, update, read = writer.random.choice(kinds)
    loops = [any_loop(writer.random, "i", extent)]
    body = substitute(update, K=writer.random.choice(["i", f"{extent.table}[i]"]),
                      E=f"{writer.value(writer.arrays, loops)} % 3u == 0")
    return block(declaration, writer.construct(Sweep(loops, [], body=[body])), "unsigned long total = 0;",
                 f"for (int i = 0; i < {extent.name}; i++) total = total * 3 + {read};", writer.result("total"))


FAMILIES = [Family(3, structs, HEADER), Family(1, bits, HEADER), Family(1, bit_set)]
