"""Random time loops that can run several steps at a time, and some that only look as if they could."""

from statements import Statement, Writer, block, mentions, nest, show
from storage import Array
from subscripts import Loop, whole_loop

# The first and last lines of a loop that counts `step` from 0 to {n}.
HEADERS = [
    ("for (step = 0; step < {n}; step++)", ""),
    ("for (int step = 0; step < {n}; step++)", ""),
    ("step = -1;\nwhile (++step < {n})", ""),
    ("step = 0;\ndo", " while (++step < {n});"),
]
CARRIED = ("carried = carried * 3u + 1u;", "if (step % 3 == 1) carried += (unsigned)step;", "carried ^= 5u;")


class StepWriter(Writer):
    def statement(self) -> Statement:
        if self.chance(0.25):
            return super().statement()
        self.current = Statement("")
        self.current.text = self.steps()
        return self.current

    def near(self, array: Array, loops: list[Loop]) -> str:
        indices = []
        for loop, extent in zip(loops, array.shape):
            v, shift = loop.variable, self.random.randint(-3, 3)
            fits = all(0 <= i + shift < extent.value for i in loop.values)
            indices.append(f"{v} + ({shift})" if fits else
                           self.random.choice([v, f"clamp({v} + ({shift}), {extent.name})",
                                               f"({v} + ({shift}) + 3 * {extent.name}) % {extent.name}"]))
        return array.at(indices)

    def rows(self, target: Array) -> Loop:
        extent = target.shape[0]
        low, margin = self.random.choice([0, 1, 1, 2, 3]), self.random.choice([0, 1, 1, 2, 3])
        return Loop("i", range(low, extent.value - margin), f"for (int i = {low}; i < {extent.name} - {margin}; i++)")

    def update(self, target: Array, alike: list[Array]) -> str:
        loops = [self.rows(target)]
        loops += [whole_loop(v, extent, self.random.randrange(2)) for v, extent in zip("jk", target.shape[1:])]
        sources = [array for array in alike if not array.overlaps(target)]
        terms = [self.near(self.random.choice(sources), loops) for _ in range(self.random.randint(1, 4))]
        terms += self.random.sample(["carried", "(unsigned)step", "1u"], 1)
        if self.chance(0.2):
            terms.append(self.read(self.random.choice(self.others(target)), loops))
        guard = self.random.choice(["", "", "", "", "if (i % 3 != step % 3) ", "if (i == 0) "])
        element = target.at([loop.variable for loop in loops])
        assignment = f"{guard}{element} {self.random.choice(['=', '=', '+=', '^='])} 3u * {' + '.join(terms)};"
        clause = " collapse(2)" if len(loops) > 1 and self.chance(0.5) else ""
        text = f"#pragma hpdl independent{clause}\n" + nest(loops, assignment)
        if self.chance(0.25):
            parameters = {extent.name: f"int {extent.name}" for extent in self.extents}
            parameters |= {e.table: f"const int *{e.table}" for e in self.extents if mentions(text, e.table)}
            parameters |= {a.name: a.text(a.kind.parameter) for a in self.arrays if mentions(text, a.name)}
            parameters |= {"step": "int step", "carried": "unsigned carried"}
            text = f"{self.define(', '.join(parameters.values()), text, False)}({', '.join(parameters)});"
        return f"if (step % 2 == {self.random.randrange(2)}) {block(text)}" if self.chance(0.15) else text

    def wall(self, target: Array) -> str:
        """A loop with no directive along one or two faces of an array."""
        axes = range(len(target.shape))
        if len(axes) == 1:
            return ""
        faces = self.random.sample(axes, self.random.randint(1, 2))

        count = min(extent.value for extent in target.shape)
        parts = []
        for axis in faces:
            last = target.shape[axis].value - 1
            to, source = self.random.choice([0, last]), self.random.choice([min(1, last), max(last - 1, 0)])
            place = [[str(at) if k == axis else "i" if k == (axis == 0) else "0" for k in axes] for at in (to, source)]
            parts.append(f"{target.at(place[0])} = {self.random.choice([target.at(place[1]), 'i'])} + carried;")
        return f"for (int i = 0; i < {count}; i++) {block(*parts)}"

    def test(self, array: Array) -> str:
        """A reduction, and something that depends on it."""
        loops = [self.rows(array)] + [whole_loop(v, extent, 0) for v, extent in zip("jk", array.shape[1:])]
        value = f"(unsigned){self.near(array, loops)}"
        update = self.random.choice([f"found += {value};", f"if ({value} > found) found = {value};"])
        use = self.random.choice(["if (found % 7 == 3) break;", f"if (found % 5 == 2) {show('found')}",
                                  "seen += found;"])
        return block("unsigned found = 0;", "#pragma hpdl independent\n" + nest(loops, update), use)

    def steps(self) -> str:
        a, b = self.pair()
        alike = [array for array in self.arrays if array.shape == a.shape]
        body = [self.update(self.random.choice(alike), alike) for _ in range(self.random.randint(1, 3))]
        for extra in (a.text(a.kind.swap, b.name), self.random.choice(CARRIED)):
            if self.chance(0.6):
                body.insert(self.random.randint(0, len(body)), extra)
        for extra in (self.wall(self.random.choice(alike)), self.test(self.random.choice(alike)),
                      f"if (step % 6 == 4) {show(self.point(a))}"):
            if self.chance(0.35):
                body.insert(self.random.randint(0, len(body)), extra)
        if self.chance(0.1):
            body.append(f"carried += {self.point(self.random.choice(self.arrays))};")
        first, last = (part.format(n=self.random.choice([2, 5, 9, 14])) for part in self.random.choice(HEADERS))
        return block("int step = 0;", "unsigned carried = 1, seen = 0;", f"{first} {block(*body)}{last}",
                     show("carried + step + seen"))
