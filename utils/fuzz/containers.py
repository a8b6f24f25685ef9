"""Standard containers that are filled from spread data, are spread themselves, or belong to one iteration each."""

from spans import anywhere
from statements import Family, Writer, block, nest, show, substitute
from subscripts import any_loop, whole_loop

HEADER = "".join(f"#include <{name}>\n" for name in "algorithm deque list map set string unordered_map".split())

# These are the containers that a construct may hand on to other ranks.
TRAVELLING = ["std::vector<unsigned>", "std::vector<unsigned long>", "std::string"]
SEQUENCES = [*TRAVELLING, "std::deque<unsigned>", "std::list<unsigned>"]

# Changes to the sequence BOX of type S, from the range FIRST to LAST and the number E, which lie outside it.
STARTS = ["BOX.clear();", "BOX.assign(FIRST, LAST);", "BOX = S(FIRST, LAST);", "BOX.assign(E % 5u, 65);"]
CHANGES = [
    *STARTS[1:],
    "BOX.insert(BOX.end(), FIRST, LAST);",
    "BOX.insert(BOX.begin(), FIRST, LAST);",
    "BOX.insert(std::next(BOX.begin(), BOX.size() / 2), 3, 66);",
    "std::copy(FIRST, LAST, std::back_inserter(BOX));",
    "BOX.push_back(E);",
    "for (unsigned q = E % 4u; q > 0; q--) BOX.push_back(q);",
    "BOX.resize(BOX.size() / 2);",
    "BOX.resize(2 * BOX.size() + E % 3u, 67);",
    "if (!BOX.empty()) BOX.pop_back();",
    "if (!BOX.empty()) BOX.front() = BOX.back() ^ 1;",
    "BOX.erase(BOX.begin(), std::next(BOX.begin(), BOX.size() / 3));",
    "{ S other(FIRST, LAST); BOX.swap(other); }",
    "{ S other = std::move(BOX); other.push_back(68); BOX = other; }",
    "std::reverse(BOX.begin(), BOX.end());",
]
WHOLE_CHANGES = ["BOX = OTHER;", "BOX.swap(OTHER);", "std::swap(BOX, OTHER);", "BOX.shrink_to_fit();",
                 "BOX.reserve(3 * BOX.size() + 5000);", "BOX = std::move(OTHER); OTHER.assign(40, 69);"]
TABLE_CHANGES = [
    "lists.push_back(lists[lists.size() / 2]);",
    "lists.insert(lists.begin(), S(3, 70));",
    "lists.resize(lists.size() + 2);",
    "lists.front().swap(lists.back());",
    "std::reverse(lists.begin(), lists.end());",
    "if (lists.size() > 1) lists.erase(lists.begin());",
    "lists.back() = S(lists.front().rbegin(), lists.front().rend());",
]

# The type, how to enter the key K and the number E, and the number that an `item` stands for.
PAIR = "item.first * 7ul + item.second"
TABLES = [
    ("std::map<unsigned, unsigned long>", "table[K] += E;", PAIR),
    ("std::map<unsigned, unsigned long>", "if (!table.emplace(K, E).second) table.erase(K);", PAIR),
    ("std::unordered_map<unsigned, unsigned long>", "table[K] ^= E;", PAIR),
    ("std::set<unsigned>", "table.insert(K);", "item * 7ul"),
]


def changes(writer: Writer, **words: str) -> str:
    return substitute("\n".join(writer.random.choices(CHANGES, k=writer.random.randint(1, 2))), **words)


def work_space(writer: Writer) -> str:
    kind = writer.random.choice(SEQUENCES)
    words = {"BOX": "box", "S": kind, "FIRST": "IN", "LAST": "IN + LEN", "E": "IN[LEN / 2]"}
    code = "\n".join([substitute(writer.random.choice(STARTS), **words), changes(writer, **words),
                      "for (unsigned long item : box) got = got * 31 + item;",
                      "std::copy_n(box.begin(), std::min<size_t>(box.size(), LEN), OUT);"])
    if kind in TRAVELLING:
        return anywhere(writer, code, f"{kind} box;", "box")
    return anywhere(writer, f"{kind} box;\n{code}")


def own_table(writer: Writer) -> str:
    kind, enter, number = writer.random.choice(TABLES)
    return anywhere(writer, "\n".join([
        f"{kind} table;", "for (int q = 0; q < LEN; q++) " + block(substitute(enter, K="IN[q] % 13u", E="OUT[q]")),
        f"for (const auto &item : table) got += {number};", "OUT[0] += table.size();"]))


def shared_table(writer: Writer) -> str:
    """Replicated code fills it, and a shared loop looks things up."""
    kind, enter, number = writer.random.choice(TABLES)
    array = writer.random.choice(writer.arrays)
    loops = [whole_loop("i", array.shape[0])]
    fill = nest(loops, substitute(enter, K=f"{writer.read(array, loops)} % 29u", E=writer.read(array, loops)))
    sweep = writer.any_sweep()
    sweep.body += [f"const auto hit = table.find({writer.value(sweep.sources, sweep.nesting)} % 29u);",
                   f"if (hit != table.end()) {{ const auto &item = *hit; total += {number}; }}"]
    return block(f"{kind} table;", "unsigned long total = 0;", fill, writer.complete(sweep), show("total"))


def maybe_single(writer: Writer, code: str) -> str:
    return writer.in_single(code) if writer.chance(0.3) else code


def spread_sequences(writer: Writer) -> str:
    """Shared loops write two sequences, which change size and place between the loops."""
    kind = writer.random.choice(TRAVELLING)
    parts = ["unsigned long total = 0;"]
    for name in ("left", "right"):
        loop = whole_loop("i", extent := writer.random.choice(writer.extents))
        parts += [f"{kind} {name}({extent.name}, 1);", writer.directive(),
                  nest([loop], f"{name}[i] = {writer.value(writer.arrays, [loop])};")]
    for _ in range(writer.random.randint(1, 2)):
        box, other = writer.random.sample(["left", "right"], 2)
        words = {"BOX": box, "OTHER": other, "S": kind, "FIRST": f"{other}.begin()", "LAST": f"{other}.end()",
                 "E": writer.point(writer.random.choice(writer.arrays))}
        whole = substitute(writer.random.choice(WHOLE_CHANGES), **words)
        parts.append(maybe_single(writer, whole if writer.chance(0.3) else changes(writer, **words)))
        if "vector" in kind and writer.chance(0.2):
            parts.append(f"#pragma hpdl decompose {box}({writer.random.choice(['block', 'cyclic(5)'])})")
        parts += [writer.directive(), substitute(writer.random.choice([
            "for (size_t i = 0; i < BOX.size(); i++) { total += BOX[i] * (i + 1); BOX[i] ^= i; }",
            "for (auto &item : BOX) { total += item; item ^= 5; }",
            "for (auto at = BOX.begin(); at != BOX.end(); ++at) *at ^= at - BOX.begin();",
            "for (size_t i = 0; i < BOX.size(); i++) if (i < OTHER.size()) BOX[i] ^= OTHER[OTHER.size() - 1 - i];",
        ]), **words)]
    parts += [f"for (unsigned long item : {name}) total = total * 31 + item;" for name in ("left", "right")]
    return block(*parts, writer.result("total"))


def lists_of_iterations(writer: Writer) -> str:
    kind = writer.random.choice(TRAVELLING)
    extent = writer.random.choice(writer.extents)
    parts = [f"std::vector<{kind}> lists({extent.name}, {kind}(size_t({writer.random.choice([0, 2, 70])}), 71));"]
    for _ in range(writer.random.randint(1, 2)):
        loop = any_loop(writer.random, "i", extent)
        first, second = (writer.value(writer.arrays, [loop]) for _ in range(2))
        parts += [writer.directive(), nest(
            [loop], f"const unsigned long found[] = {{{first}, {second}, 72}};",
            changes(writer, BOX="lists[i]", S=kind, FIRST="found", LAST="found + found[0] % 4u", E="found[1]"))]
    if writer.chance(0.6):
        parts.append(substitute(writer.random.choice(TABLE_CHANGES), S=kind))
    return block(*parts, "unsigned long total = 0;", writer.directive() if writer.chance(0.6) else "",
                 "for (size_t i = 0; i < lists.size(); i++)",
                 "  for (size_t q = 0; q < lists[i].size(); q++) total += (lists[i][q] + 1ul) * (i * 101 + q + 1);",
                 writer.result("total"))


FAMILIES = [Family(weight, write, HEADER, "cpp") for weight, write in [
    (2, work_space), (1, own_table), (1, shared_table), (3, spread_sequences), (2, lists_of_iterations)]]
