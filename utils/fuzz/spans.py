"""Puts code that works on runs of elements into an iteration, a `single` or replicated code.

In such code, OUT points to LEN elements of type T, which it may read and write, and IN to LEN elements of type U in
another array, which it may only read. LEN is at least 1, and BYTES fit in both. It may add to the number `got`.
"""

import math
from dataclasses import dataclass

from statements import Writer, block, nest, substitute
from storage import BYTES, Array, tag
from subscripts import Extent, Loop, any_loop, subscript


@dataclass(frozen=True)
class Span:
    array: Array
    start: str
    length: str
    elements: int


@dataclass(frozen=True)
class Pieces:
    """An array as `count` spans that do not overlap: its rows, or if it has none, runs of `run` elements."""

    array: Array
    run: int

    @property
    def count(self) -> Extent:
        first = self.array.shape[0]
        if len(self.array.shape) > 1:
            return first
        return Extent(f"({first.name} / {self.run})", first.value // self.run, 1)

    def at(self, index: str) -> Span:
        rest = self.array.shape[1:]
        if not rest:
            return Span(self.array, f"(&{self.array.at([f'({index}) * {self.run}'])})", str(self.run), self.run)
        adjacent = rest if self.array.kind.contiguous else rest[-1:]
        return Span(self.array, f"(&{self.array.at([index] + ['0'] * len(rest))})",
                    "(" + " * ".join(extent.name for extent in adjacent) + ")",
                    math.prod(extent.value for extent in adjacent))

    def of_iteration(self, writer: Writer, loop: Loop, distinct: bool) -> Span:
        far = 0.3 if len(self.array.shape) > 1 else 0  # Only the program's own extents have tables.
        return self.at(subscript(writer.random, loop, self.count, distinct, far))


def cut(writer: Writer, array: Array) -> Pieces:
    return Pieces(array, min(array.elements, writer.random.choice([1, 3, 8, 50])))


def any_span(writer: Writer, array: Array) -> Span:
    if array.kind.contiguous and writer.chance(0.7):
        return Span(array, f"({array.start})", f"({array.count})", array.elements)
    pieces = cut(writer, array)
    return pieces.at(writer.random.choice(["0", "{} - 1", "{} / 2"]).format(pieces.count.name))


def two_arrays(writer: Writer) -> list[Array]:
    """Gives none if the program has too few whose elements lie side by side."""
    arrays = [array for array in writer.arrays if not array.field]
    return writer.random.sample(arrays, 2) if len(arrays) > 1 else []


def bound(writer: Writer, code: str, target: Span, source: Span) -> str:
    length = min(target, source, key=lambda span: span.elements).length
    size = min(BYTES[target.array.type], BYTES[source.array.type])
    words = {"OUT": target.start, "IN": source.start, "LEN": length}
    names = ""
    if writer.chance(0.5):
        names = substitute("T *const to = OUT;\nconst U *const from = IN;\nconst int length = LEN;\n",
                           T=target.array.type, U=source.array.type, **words)
        words = {"OUT": "to", "IN": "from", "LEN": "length"}
    words |= {"BYTES": f"({words['LEN']} * {size}ul)", "COMPARE": f"compare_{tag(target.array.type)}"}
    return names + substitute(code, T=f"Type_{tag(target.array.type)}", U=f"Type_{tag(source.array.type)}", **words)


HEADER = "".join(f"""\
typedef {name} Type_{tag(name)};
static inline int compare_{tag(name)}(const void *x, const void *y) {{
  return (*(const {name} *)x > *(const {name} *)y) - (*(const {name} *)x < *(const {name} *)y);
}}
""" for name in BYTES)


def anywhere(writer: Writer, code: str, temporary: str = "", name: str = "") -> str:
    """`temporary` declares `name`, which the code sets before it reads it. That may stand outside the construct."""
    arrays = two_arrays(writer)
    if not arrays:
        return writer.sweep()
    writer.current.headers.append(HEADER)
    outside = bool(temporary) and writer.chance(0.4)
    code = "\n".join(filter(None, ["unsigned long got = 0;", "" if outside else temporary, code]))
    if writer.chance(0.5):
        target, source = (cut(writer, array) for array in arrays)
        loop = any_loop(writer.random, "i", target.count)
        code = bound(writer, code, target.of_iteration(writer, loop, True), source.of_iteration(writer, loop, False))
        clause = f"private({name})" if outside and writer.chance(0.5) else ""
        construct = writer.directive(clause) + "\n" + nest([loop], code, "total += got * (i + 1);")
    else:
        body = block(bound(writer, code, *(any_span(writer, array) for array in arrays)), "total += got;")
        construct = writer.in_single(body) if writer.chance(0.5) else body
    return block("unsigned long total = 0;", temporary if outside else "", construct, writer.result("total"))
