"""Loop ranges and subscripts. Each subscript is evaluated here too, so that only those in bounds are used."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True)
class Extent:
    """A size, with a permutation of its indices that the program keeps in the array `table`."""

    name: str
    value: int
    factor: int

    @property
    def table(self) -> str:
        return f"order_{self.name}"

    def permuted(self, index: int) -> int:
        return (index * self.factor + 1) % self.value if 0 <= index < self.value else -1


def make_extent(random: Random, name: str, value: int) -> Extent:
    return Extent(name, value, random.choice([f for f in (1, 3, 7, 11, 101) if math.gcd(f, value) == 1]))


@dataclass(frozen=True)
class Loop:
    variable: str
    values: range
    header: str


def whole_loop(variable: str, extent: Extent, margin: int = 0) -> Loop:
    end = f"{extent.name} - {margin}" if margin else extent.name
    header = f"for (int {variable} = {margin}; {variable} < {end}; {variable}++)"
    return Loop(variable, range(margin, extent.value - margin), header)


def any_loop(random: Random, v: str, extent: Extent) -> Loop:
    """Covers some of the extent's indices, perhaps none."""
    if random.random() < 0.35:
        return whole_loop(v, extent, random.choice([0, 0, 1, 2]))
    low, step = random.choice([0, 0, 1, 2, 5]), random.choice([1, 1, 1, 2, 3])
    n = extent.name
    end, high = random.choice([(n, extent.value), (f"{n} - 1", extent.value - 1), (f"{n} / 2", extent.value // 2)])
    signed = random.choice(["int", "long"])
    unsigned = random.choice(["unsigned", "size_t"])
    up = f"{v} += {step}" if step > 1 else random.choice([f"{v}++", f"++{v}"])
    down = f"{v} -= {step}" if step > 1 else f"{v}--"
    rising = range(low, high, step)
    values, header = random.choice([
        (rising, f"{signed} {v} = {low}; {v} < {end}; {up}"),
        (rising, f"{signed} {v} = {low}; {v} <= {end} - 1; {up}"),
        (rising, f"{unsigned} {v} = {low}; {v} < ({unsigned})({end}); {up}"),
        (range(high - 1, low - 1, -step), f"{signed} {v} = {end} - 1; {v} >= {low}; {down}"),
    ])
    return Loop(v, values, f"for ({header})")


Form = tuple[str, Callable[[int], int]]


def near_forms(random: Random, v: str, extent: Extent) -> list[Form]:
    """Subscripts that stay close to the variable, or wrap around."""
    n, size, d = extent.name, extent.value, random.choice([1, 1, 1, 2, 3])
    return [
        (v, lambda i: i),
        (f"{v} + {d}", lambda i: i + d),
        (f"{v} - {d}", lambda i: i - d),
        (f"({v} + {d}) % {n}", lambda i: (i + d) % size),
        (f"({v} + {n} - 1) % {n}", lambda i: (i - 1) % size),
        (f"{v} == 0 ? {n} - 1 : {v} - 1", lambda i: i - 1 if i else size - 1),
        (f"(long){v} + {d} < {n} ? {v} + {d} : {n} - 1", lambda i: min(i + d, size - 1)),
        (f"{v} < {d} ? {d} - {v} : {v} - {d}", lambda i: abs(i - d)),
        (f"clamp((int){v} - {d}, {n})", lambda i: max(0, min(i - d, size - 1))),
        (f"MIRROR((long){v} + {d}, {n})", lambda i: i + d if i + d < size else 2 * size - 1 - i - d),
    ]


def far_forms(random: Random, v: str, extent: Extent) -> list[Form]:
    n, size, d = extent.name, extent.value, random.randrange(3)
    return [
        (f"2 * {v} + {d}", lambda i: 2 * i + d),
        (f"({v} + {d}) / 2", lambda i: (i + d) // 2),
        (f"{v} >> 1", lambda i: i >> 1),
        (f"{v} ^ 1", lambda i: i ^ 1),
        (f"{n} - 1 - {v}", lambda i: size - 1 - i),
        (f"({v} + {n} / 2) % {n}", lambda i: (i + size // 2) % size),
        (f"({v} * {v} + {d}) % {n}", lambda i: (i * i + d) % size),
        (f"{extent.table}[{v}]", extent.permuted),
        (f"{n} / 2", lambda i: size // 2),
    ]


def subscript(random: Random, loop: Loop, extent: Extent, distinct: bool = False, far: float = 0.3) -> str:
    """With `distinct`, no two iterations give the same index; the loop's own values must then be in bounds."""
    forms = (far_forms if random.random() < far else near_forms)(random, loop.variable, extent)
    for text, function in random.sample(forms, 4):
        if all(0 <= function(i) < extent.value for i in loop.values):
            differs = loop.variable in text and len(set(map(function, loop.values))) == len(loop.values)
            if differs or not distinct:
                return text
    fits = max(loop.values, default=0) < extent.value
    return loop.variable if fits else f"{loop.variable} % {extent.name}"
