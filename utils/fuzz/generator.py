"""Turns a seed into a program, and programs into source files."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

import containers
import exceptions
import extremes
import libraries
import ordered
import shifted
import streams
import updates
from statements import Statement, Writer, block, everywhere, mentions, nest
from storage import BYTES, Array, holder, make_arrays
from subscripts import Extent, make_extent

FAMILIES = [*libraries.FAMILIES, *containers.FAMILIES, *streams.FAMILIES, *updates.FAMILIES, *shifted.FAMILIES,
            *extremes.FAMILIES, *exceptions.FAMILIES, *ordered.FAMILIES]

# With elements of 1 to 8 bytes, these give arrays on both sides of a page, and of the 16 KiB from which a block
# has pages of its own. The first extent is the long one, and the last the short one.
SIZES = ((1, 2, 3, 5, 17, 32, 64, 65, 100, 129), (1, 2, 7, 16, 31, 32, 64, 67), (1, 3, 4, 8))
LONG_SIZES = (511, 512, 1024, 1025, 2047, 2048, 4096, 4100)

HEADER = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define MIRROR(i, n) ((i) < (n) ? (i) : 2 * (n) - 1 - (i))
static inline int clamp(int i, int n) {
  if (i < 0) return 0;
  return i < n ? i : n - 1;
}
typedef struct { unsigned char x; unsigned y; unsigned long z; } Cell;
int opaque(int value);
unsigned long digest(const void *bytes, size_t size);
void scramble(void *bytes, size_t size);
void show_on_all_ranks(unsigned long value);
""" + "".join(map(holder, BYTES))

CXX_HEADER = """\
#include <vector>
template <class T> class Grid {
public:
  Grid(int rows, int columns) : columns_(columns), cells_(rows * columns) {}
  T &operator()(int i, int j) { return cells_[i * columns_ + j]; }

private:
  int columns_;
  std::vector<T> cells_;
};
"""

LIBRARY = """\
int opaque(int value) { return value; }
unsigned long digest(const void *bytes, size_t size) {
  unsigned long sum = 0;
  for (size_t i = 0; i < size; i++) sum = sum * 31 + ((const unsigned char *)bytes)[i];
  return sum;
}
void scramble(void *bytes, size_t size) {
  for (size_t i = size / 3; i < size; i += 13) ((unsigned char *)bytes)[i] += i;
}
void show_on_all_ranks(unsigned long value) {
  unsigned long sum = 0;
#pragma hpdl independent
  for (int i = 0; i < 9; i++) sum += value * (2 * i + 1);
  printf("%lu\\n", sum);
}
"""

MAIN = """\
/* Runs the programs from the one that the argument numbers, or all. */
int main(int argc, char **argv) {{
  void (*const programs[])(void) = {{{names}}};
  for (size_t i = argc > 1 ? atoi(argv[1]) : 0; i < sizeof programs / sizeof *programs; i++) {{
    programs[i]();
    puts("done");
    fflush(stdout);
  }}
  return 0;
}}
"""


def language_of(seed: int) -> str:
    return "cpp" if seed % 3 == 0 else "c"


@dataclass
class Resource:
    """Something that a program sets up only if its statements mention it."""

    name: str
    setup: str
    release: str


@dataclass
class Program:
    seed: int
    sizes: str
    resources: list[Resource]
    statements: list[Statement]

    def function(self) -> str:
        body = "\n".join(statement.text for statement in self.statements)
        used = [resource for resource in self.resources if mentions(body, resource.name)]
        return f"static void program_{self.seed}(void) " + block(
            self.sizes, *(resource.setup for resource in used), body, *(resource.release for resource in used))


def table_of(extent: Extent, writer: Writer) -> Resource:
    n, table = extent.name, extent.table
    setup = [f"int *{table} = (int *)malloc({n} * sizeof(int));", writer.directive() if writer.chance(0.5) else "",
             f"for (int i = 0; i < {n}; i++) {table}[i] = (i * {extent.factor} + 1) % {n};"]
    return Resource(table, "\n".join(filter(None, setup)), f"free({table});")


def memory_of(fields: list[Array], writer: Writer) -> Resource:
    array = fields[0]
    loops = everywhere(array)[0]
    mixture = " + ".join(f"{loop.variable} * {writer.random.randrange(3, 999)}u" for loop in loops)
    fill = nest(loops, *(f"{everywhere(each)[1]} = ({mixture} + 7) % {251 - k}u;" for k, each in enumerate(fields)))
    setup = [array.text(array.kind.declare), writer.directive() if writer.chance(0.6) else "", fill]
    return Resource(array.name, "\n".join(filter(None, setup)), array.text(array.kind.release))


def generate(seed: int, style: type[Writer] = Writer) -> Program:
    random = Random(seed)
    n, m, p = (make_extent(random, name, random.choice(sizes)) for name, sizes in zip("nmp", SIZES))
    w = make_extent(random, "w", random.choice(LONG_SIZES))
    shapes = [(n, m), (n, m), (n, m), (m, n), (n, n), (n,), (w,), (w,), (n, p, m), (w, p)]
    usual = random.choice(shapes)
    arrays = make_arrays(random, ["a", "b"], usual, language_of(seed))
    for name in "cde"[:random.randint(1, 3)]:
        shape = random.choice([usual, usual[::-1], random.choice(shapes)])
        arrays += make_arrays(random, [name], shape, language_of(seed))

    extents = [extent for extent in (n, m, p, w) if any(extent in array.shape for array in arrays)]
    writer = style(random, seed, language_of(seed), extents, arrays, FAMILIES)
    sizes = ", ".join(f"{e.name} = " + random.choice([str(e.value), f"opaque({e.value})"]) for e in extents)
    resources = [table_of(extent, writer) for extent in extents]
    for name in dict.fromkeys(array.name for array in arrays):
        resources.append(memory_of([array for array in arrays if array.name == name], writer))
    statements = [writer.statement() for _ in range(random.randint(3, 8))]
    text = "\n".join(statement.text for statement in statements)
    statements += [Statement(writer.checksum(array)) for array in arrays if mentions(text, array.name)]
    return Program(seed, f"const int {sizes};", resources, statements)


def write_sources(programs: list[Program], folder: Path) -> list[Path]:
    """The programs are all in one language."""
    language = language_of(programs[0].seed)
    here, elsewhere = ['#include "common.h"'], ['#include "common.h"', LIBRARY]
    for program in programs:
        for number, parts in enumerate((here, elsewhere)):
            parts.append(f"/* Seed {program.seed} */")
            parts += [text for statement in program.statements for text in statement.definitions[number]]
        here.append(program.function())
    here.append(MAIN.format(names=", ".join(f"program_{program.seed}" for program in programs)))

    folder.mkdir(parents=True, exist_ok=True)
    headers = [HEADER, CXX_HEADER if language == "cpp" else ""]
    headers += [header for program in programs for statement in program.statements for header in statement.headers]
    (folder / "common.h").write_text("".join(dict.fromkeys(headers)))
    sources = [folder / f"main.{language}", folder / f"other.{language}"]
    for path, parts in zip(sources, (here, elsewhere)):
        path.write_text("\n\n".join(parts) + "\n")
    return sources


def seed_at(source: Path, line: int) -> int | None:
    """Says whose line this is, in a file that `write_sources` wrote."""
    seeds = re.findall(r"/\* Seed (\d+) \*/", "\n".join(source.read_text().splitlines()[:line]))
    return int(seeds[-1]) if seeds else None
