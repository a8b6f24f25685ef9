"""Random statements. Each is complete in itself, so a program stays valid when any of them is removed.

A loop is independent because it writes its targets at distinct subscripts, and reads a target only at the element
that it writes. All arithmetic on data is unsigned.
"""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from random import Random
from textwrap import indent

from storage import Array, make_arrays
from subscripts import Extent, Loop, any_loop, subscript, whole_loop

SCHEDULES = ("static", "cyclic", "cyclic, 3", "dynamic", "dynamic, 4")
FORMATS = ("block", "block", "block", "*", "*", "cyclic", "cyclic(2)", "cyclic(5)")

# Declarations, the update with the value {e} in iteration {i}, the operator of the clause if one may be given,
# and what to print. Values modulo 7 make ties common.
REDUCTIONS = [
    ("unsigned long r = 5;", "r += {e};", "+", "r"),
    ("unsigned r = 3;", "r *= {e} | 1u;", "*", "r"),
    ("unsigned long r = 0;", "r ^= {e};", "^", "r"),
    ("unsigned r = 0;", "r |= 1u << {e} % 29u;", "|", "r"),
    ("int r = 1;", "r = r && {e} % 997u != 0;", "&&", "r"),
    ("long r = 0;", "if ({e} % 3u == 0) r++;", "+", "r"),
    ("int r = 0;", "if ({e} % 61u == 0) r = 1;", "", "r"),
    ("unsigned long r = 2;", "if ({e} > r) r = {e};", "max", "r"),
    ("unsigned r = 1, at = 77;", "if ({e} % 7u > r) {{ r = {e} % 7u; at = {i}; }}", "", "r + 10ul * at"),
    ("unsigned r = 5, at = 77;", "if ({e} % 7u <= r) {{ r = {e} % 7u; at = {i}; }}", "", "r + 10ul * at"),
    ("unsigned r[5] = {1, 2};", "r[{e} % 5u] += {i};", "+", "r[0] + 3ul * r[1] + 7ul * r[2] + 31ul * r[3] + r[4]"),
    ("unsigned long r = 9;", "r = {e};", "", "r"),
    ("unsigned long r = 9;", "if ({e} % 5u == 0) r = {e};", "", "r"),
]


def block(*parts: str) -> str:
    return "{\n" + indent("\n".join(filter(None, parts)), "  ") + "\n}"


def nest(loops: list[Loop], *body: str) -> str:
    return "".join(loop.header + " " for loop in loops) + block(*body)


def show(value: str) -> str:
    return f'printf("%lu\\n", (unsigned long)({value}));'


def check(value: str) -> str:
    """Unlike `show`, this tests the value that every rank has. It is for replicated code only."""
    return f"show_on_all_ranks({value});"


def substitute(pattern: str, **words: str) -> str:
    return re.sub(rf"\b({'|'.join(words)})\b", lambda word: words[word[0]], pattern)


def mentions(text: str, name: str) -> bool:
    return re.search(rf"\b{name}\b", text) is not None


def everywhere(array: Array) -> tuple[list[Loop], str]:
    loops = [whole_loop(v, extent) for v, extent in zip("ijk", array.shape)]
    return loops, array.at([loop.variable for loop in loops])


@dataclass
class Statement:
    text: str
    definitions: list[list[str]] = field(default_factory=lambda: [[], []])  # For each of the two files.
    headers: list[str] = field(default_factory=list)  # For both.


@dataclass
class Sweep:
    """A shared loop in parts, so that a family can add to it. Its body may read any of the sources."""

    nesting: list[Loop]
    sources: list[Array]
    before: list[str] = field(default_factory=list)
    clauses: list[str] = field(default_factory=list)
    body: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    @property
    def iterations(self) -> int:
        return math.prod(len(loop.values) for loop in self.nesting)


@dataclass(frozen=True)
class Family:
    """Statements about one feature, which may stand wherever replicated code does."""

    weight: int
    write: Callable[["Writer"], str]
    header: str = ""
    language: str = ""


class Writer:
    def __init__(self, random: Random, seed: int, language: str, extents: list[Extent], arrays: list[Array],
                 families: list[Family]) -> None:
        self.random, self.seed, self.language, self.extents, self.arrays = random, seed, language, extents, arrays
        self.families = [family for family in families if family.language in ("", language)]
        self.names = 0
        self.file = 0
        self.current = Statement("")

    def statement(self) -> Statement:
        self.current = Statement("")
        kinds = {self.sweep: 6, self.reduction: 2, self.decompose: 4, self.plain: 4, self.single: 2, self.swap: 1,
                 self.time_loop: 3, self.call: 3, self.row_calls: 2, self.red_black: 1, self.scatter_add: 1,
                 self.feature: sum(family.weight for family in self.families)}
        self.current.text = self.random.choices(list(kinds), list(kinds.values()))[0]()
        return self.current

    def feature(self) -> str:
        family = self.random.choices(self.families, [family.weight for family in self.families])[0]
        self.current.headers.append(family.header)
        return family.write(self)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def directive(self, *clauses: str) -> str:
        schedule = f"schedule({self.random.choice(SCHEDULES)})" if self.chance(0.2) else ""
        return " ".join(filter(None, ["#pragma hpdl independent", *clauses, schedule]))

    def construct(self, sweep: Sweep) -> str:
        return self.directive(*sweep.clauses) + "\n" + nest(sweep.nesting, *sweep.body)

    def complete(self, sweep: Sweep) -> str:
        return block(*sweep.before, self.construct(sweep), *sweep.after)

    def in_single(self, *body: str) -> str:
        if self.chance(0.5):
            return "#pragma hpdl single\n" + block(*body)
        return "\n".join(["#pragma hpdl single begin", *body, "#pragma hpdl single end"])

    def result(self, value: str) -> str:
        return self.random.choice([show, check])(value)

    def unique(self, stem: str) -> str:
        self.names += 1
        return f"{stem}_{self.seed}_{self.names}"

    def define(self, parameters: str, body: str, elsewhere: bool) -> str:
        name = self.unique("function")
        head = f"void {name}({parameters})"
        self.current.definitions[self.file].append(f"{head};" if elsewhere else f"static {head} {block(body)}")
        if elsewhere:
            self.current.definitions[1 - self.file].append(f"{head} {block(body)}")
        return name

    def outlined(self, write: Callable[[], str], more: Mapping[str, str]) -> str:
        """A call of a function, in either file, whose body is what `write` gives. `more` declares parameters."""
        elsewhere = self.chance(0.5)
        self.file ^= elsewhere
        body = write()
        self.file ^= elsewhere
        parameters = {extent.name: f"int {extent.name}" for extent in self.extents}
        parameters |= {e.table: f"const int *{e.table}" for e in self.extents if mentions(body, e.table)}
        parameters |= {a.name: a.text(a.kind.parameter) for a in self.arrays if mentions(body, a.name)}
        parameters |= more
        return f"{self.define(', '.join(parameters.values()), body, elsewhere)}({', '.join(parameters)});"

    def scratch(self, name: str, element_type: str) -> Array:
        """An array for one statement, which must declare, fill and release it."""
        return make_arrays(self.random, [name], self.random.choice(self.arrays).shape, self.language, element_type)[0]

    def filled(self, array: Array, value: Callable[[list[Loop]], str]) -> str:
        loops, element = everywhere(array)
        return "\n".join(filter(None, [
            array.text(array.kind.declare), self.directive() if self.chance(0.7) else "",
            nest(loops, f"{element} = {value(loops)};"), self.layout(array) if self.chance(0.3) else ""]))

    def checksum(self, array: Array, number: str = "ELEMENT") -> str:
        loops, element = everywhere(array)
        weight = " + ".join(f"{loop.variable} * {factor}ul" for loop, factor in zip(loops, (2, 2006, 1000002)))
        return block("unsigned long sum = 0;", self.directive() if self.chance(0.3) else "",
                     nest(loops, f"sum += {substitute(number, ELEMENT=element)} * ({weight} + 1);"), show("sum"))

    def others(self, *targets: Array) -> list[Array]:
        return [array for array in self.arrays if not any(map(array.overlaps, targets))]

    def read(self, array: Array, loops: list[Loop], far: float = 0.3) -> str:
        indices: list[str] = []
        for extent in array.shape:
            matching = [loop for loop in loops if mentions(loop.header, extent.name)]
            unused = [loop for loop in matching if not mentions(" ".join(indices), loop.variable)]
            indices.append(subscript(self.random, self.random.choice(unused or loops), extent, far=far))
        return array.at(indices)

    def value(self, sources: list[Array], loops: list[Loop]) -> str:
        reads = [self.read(self.random.choice(sources), loops) for _ in range(self.random.randint(1, 3))]
        terms = [f"{self.random.choice([3, 5, 17])}u * {read}" for read in reads]
        return "(" + " + ".join([*terms, f"(unsigned){loops[0].variable}"]) + ")"

    def picked(self, array: Array, sweep: Sweep) -> str:
        """An element that the data picks, so that iterations may meet there."""
        return array.at([f"{self.value(sweep.sources, sweep.nesting)} % (unsigned){e.name}" for e in array.shape])

    def rarely(self, sweep: Sweep, times: int) -> str:
        """A condition that holds in about so many iterations."""
        return f"{self.value(sweep.sources, sweep.nesting)} % {sweep.iterations // times | 1}u == 0"

    def point(self, array: Array) -> str:
        places = ["0", "{} - 1", "{} / 2", "{} / 3"]
        return array.at([self.random.choice(places).format(extent.name) for extent in array.shape])

    def loops_over(self, array: Array) -> tuple[list[Loop], list[Loop]]:
        """A loop for each extent, in the array's order and in the order of nesting."""
        loops = [any_loop(self.random, v, extent) for v, extent in zip("ijk", array.shape)]
        return loops, self.random.sample(loops, len(loops)) if self.chance(0.3) else loops

    def aliased(self, array: Array, before: list[str]) -> Array:
        if not array.kind.contiguous or not self.chance(0.15):
            return array
        pointer, low = f"alias{len(before)}", self.random.choice([-1, 1, -(array.elements // 2)])
        before.append(f"{array.type} *{pointer} = {array.start} - ({low});")
        return replace(array, pointer=pointer, low=low)

    def sweep(self) -> str:
        return self.complete(self.writing())

    def reading(self, sources: list[Array]) -> Sweep:
        """Its body is still empty."""
        return Sweep(self.loops_over(self.random.choice(sources))[1], sources)

    def any_sweep(self) -> Sweep:
        return self.writing() if self.chance(0.6) else self.reading(self.arrays)

    def writing(self) -> Sweep:
        before: list[str] = []
        target = self.aliased(self.random.choice(self.arrays), before)
        twins = [array for array in self.others(target) if array.shape == target.shape]
        targets = [target] + (self.random.sample(twins, 1) if twins and self.chance(0.2) else [])
        sources = [self.aliased(array, before) for array in self.random.choices(self.others(*targets), k=2)]
        loops, nesting = self.loops_over(target)
        body: list[str] = []
        clauses: list[str] = []
        after = ""
        for array in targets:
            element = array.at([subscript(self.random, loop, extent, distinct=True) if self.chance(0.3)
                                else loop.variable for loop, extent in zip(loops, array.shape)])
            value = self.value(sources, nesting)
            if array is target and self.chance(0.3):
                value = self.temporary(value, before, body, clauses)
            condition = f"if ({self.value(sources, nesting)} % 3u) " if self.chance(0.25) else ""
            body.append(f"{condition}{element} {self.random.choice(['=', '=', '+=', '^='])} {value};")
        if self.chance(0.2):
            after = self.accumulate(element, nesting[0], before, body, clauses)
        if self.chance(0.05):
            body.append(f"if ({element} % 257u == 0) {show(element)}")
        if len(loops) > 1 and self.chance(0.25):
            clauses.append(f"collapse({self.random.randint(2, len(loops))})")
        return Sweep(nesting, sources, before, clauses, body, [after])

    def temporary(self, value: str, before: list[str], body: list[str], clauses: list[str]) -> str:
        declaration, assignment, use = self.random.choice([
            ("unsigned long t = 0;", f"t = {value};", "(t + (t >> 3))"),
            ("unsigned long t[3] = {0};", f"for (int q = 0; q < 3; q++) t[q] = {value} >> q;", "(t[0] + t[2])"),
        ])
        outside = self.chance(0.7)
        (before if outside else body).append(declaration)
        body.append(assignment)
        if outside and self.chance(0.3):
            clauses.append("private(t)")
        return use

    def accumulate(self, value: str, loop: Loop, before: list[str], body: list[str], clauses: list[str]) -> str:
        """Returns the statement that prints the result."""
        declaration, update, operator, result = self.random.choice(REDUCTIONS)
        before.append(declaration)
        body.append(update.format(e=value, i=loop.variable))
        if operator and self.chance(0.4):
            clauses.append(f"reduction({operator}: r)")
        return show(result)

    def reduction(self) -> str:
        array = self.random.choice(self.arrays)
        nesting = self.loops_over(array)[1]
        before: list[str] = []
        body: list[str] = []
        clauses: list[str] = []
        after = self.accumulate(self.value([array], nesting), nesting[0], before, body, clauses)
        return block(*before, self.directive(*clauses), nest(nesting, *body), after)

    def scatter_add(self) -> str:
        target = self.random.choice(self.arrays)
        sweep = self.reading([self.random.choice(self.others(target))])
        sweep.body.append(f"{self.picked(target, sweep)} += {self.value(sweep.sources, sweep.nesting)};")
        return self.construct(sweep)

    def red_black(self) -> str:
        array = self.random.choice(self.arrays)
        rest = [whole_loop(v, extent) for v, extent in zip("jk", array.shape[1:])]
        here, above, below = (array.at([i, *(loop.variable for loop in rest)]) for i in ("i", "i - 1", "i + 1"))
        rows = f"for (int i = 1 + colour; i < {array.shape[0].name} - 1; i += 2) "
        return "for (int colour = 0; colour < 2; colour++) " + block(
            self.directive(), rows + nest(rest, f"{here} += 3u * {above} + {below};"))

    def row_calls(self) -> str:
        matrices = [array for array in self.arrays if len(array.shape) == 2 and not array.field]
        target = self.random.choice(matrices or self.arrays)
        sources = [array for array in self.others(target) if array in matrices and array.shape[1] == target.shape[-1]]
        if target not in matrices or not sources:
            return self.sweep()
        source = self.random.choice(sources)
        loop = any_loop(self.random, "i", target.shape[0])
        row = subscript(self.random, loop, source.shape[0])
        unseen = bool(target.kind.section and source.kind.section and "?" not in row) and self.chance(0.5)
        function = self.define(f"{target.type} *out, const {source.type} *in, int count",
                               "for (int j = 0; j < count; j++) out[j] += 3u * in[count - 1 - j] + in[j];", unseen)
        clauses = [f"writes({target.text(target.kind.section, I='i')})"] if unseen else []
        if unseen and self.chance(0.6):
            clauses.append(f"reads({source.text(source.kind.section, I=row)})")
        call = f"{function}(&{target.at(['i', '0'])}, &{source.at([row, '0'])}, {target.shape[1].name});"
        return self.directive(*clauses) + "\n" + nest([loop], call)

    def decompose(self) -> str:
        return self.layout(self.random.choice(self.arrays))

    def layout(self, array: Array) -> str:
        formats = ", ".join(self.random.choice(FORMATS) for _ in array.shape)
        return f"#pragma hpdl decompose {array.text(array.kind.spread)}({formats})"

    def ordinary(self) -> str:
        """Code with no directive, whose every access the compiler can see."""
        array = self.random.choice(self.arrays)
        source = self.random.choice(self.arrays)
        loops, nesting = self.loops_over(array)
        element = array.at([loop.variable for loop in loops])
        edge = array.at([loop.variable for loop in loops[:-1]] + ["0"])
        return self.random.choice([
            show(self.point(array)),
            f"{self.point(array)} += 1u + {self.point(source)};",
            f"if ({self.point(source)} % 2u) {self.point(array)} = 7;",
            nest(nesting, f"{element} += {self.value([source], nesting)};"),
            nest(loops[:-1], f"{edge} = 1u + {array.at([loop.variable for loop in loops[:-1]] + [last(array)])};"),
            block("unsigned long sum = 0;", nest(nesting, f"sum = sum * 31 + {element};"), show("sum")),
        ])

    def plain(self) -> str:
        array = self.random.choice(self.arrays)
        if not array.kind.contiguous or self.chance(0.6):
            return self.ordinary()
        size = f"sizeof({array.type}) * {array.count}"
        return self.random.choice([
            f"memset({array.start}, 3, {size} / 2);",
            f"memmove((char *){array.start} + 1, {array.start}, {size} - 1);",
            f"scramble({array.start}, {size});",
            show(f"digest({array.start}, {size})"),
            show(f"digest({array.start}, 1)"),
        ])

    def single(self) -> str:
        body = [self.ordinary(), f"kept += {self.point(self.random.choice(self.arrays))};"]
        return block("unsigned long kept = 4;", self.in_single(*body), self.result("kept"))

    def pair(self) -> tuple[Array, Array]:
        return self.random.choice([
            (a, b) for a in self.arrays for b in self.arrays
            if a.name != b.name and (a.kind, a.type, a.shape, a.field) == (b.kind, b.type, b.shape, b.field)
        ])

    def swap(self) -> str:
        a, b = self.pair()
        return a.text(a.kind.swap, b.name) or self.sweep()

    def stencil(self, target: Array, source: Array, margin: int, reach: str) -> str:
        loops = [whole_loop(v, extent, margin) for v, extent in zip("ijk", target.shape)]
        terms = []
        for _ in range(self.random.randint(2, 4)):
            if reach == "halo":
                indices = [f"{loop.variable} + {self.random.randint(-margin, margin)}" for loop in loops]
                terms.append(source.at([index.replace("+ -", "- ").removesuffix(" + 0") for index in indices]))
            else:
                terms.append(self.read(source, loops, far=0))
        if self.chance(0.3):
            third = self.random.choice(self.others(target))
            terms.append(self.random.choice(["(unsigned)step", self.read(third, loops)]))
        assignment = f"{target.at([loop.variable for loop in loops])} {self.random.choice(['=', '=', '+='])}"
        return self.directive() + "\n" + nest(loops, f"{assignment} 3u * {' + '.join(terms)};")

    def time_loop(self) -> str:
        a, b = self.pair()
        margin, reach = self.random.choice([(1, "halo"), (1, "halo"), (2, "halo"), (0, "wrapped")])
        body = [self.stencil(b, a, margin, reach)]
        body.append(a.text(a.kind.swap, b.name) if a.kind.swap and self.chance(0.7)
                    else self.stencil(a, b, margin, reach))
        if self.chance(0.35):
            extra = self.random.choice([self.plain, self.reduction, self.single, self.decompose, self.feature])()
            body.insert(self.random.randrange(3), f"if (step % {self.random.randint(1, 3)} == 0) {block(extra)}")
        return f"for (int step = 0; step < {self.random.choice([1, 2, 3, 7, 12, 21])}; step++) {block(*body)}"

    def call(self) -> str:
        kinds = [self.sweep, self.sweep, self.reduction, self.time_loop, self.plain, self.single, self.decompose,
                 self.feature, self.feature, self.feature]
        chosen = self.random.choices(kinds, k=self.random.randint(1, 2))
        return self.outlined(lambda: "\n".join(kind() for kind in chosen), {})


def last(array: Array) -> str:
    return f"{array.shape[-1].name} - 1"
