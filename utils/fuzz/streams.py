"""Printing to a `FILE *` or an `ostream &` that is standard output, a file or memory, and reading it back."""

from dataclasses import dataclass

from spans import HEADER as SPAN_HEADER
from spans import any_span, anywhere, bound, two_arrays
from statements import Family, Writer, block, show, substitute

HEADER = """\
static inline unsigned long digest_of_rest(FILE *file) {
  unsigned long sum = 0;
  for (int letter; (letter = getc(file)) != EOF;) sum = sum * 31 + letter;
  return sum;
}
static inline unsigned long consume(const char *name) {
  FILE *file = fopen(name, "r");
  const unsigned long sum = digest_of_rest(file);
  fclose(file);
  remove(name);
  return sum;
}
"""
CXX_HEADER = "".join(f"#include <{name}>\n" for name in ("fstream", "iomanip", "iostream", "sstream"))


@dataclass(frozen=True)
class Destination:
    """`start` declares `out`. PATH stands for the name of a new file."""

    start: str
    finish: str
    in_memory: bool = False


@dataclass(frozen=True)
class Style:
    """Each of the `lines` prints the number V to `out`, and each of the `settings` changes what later ones do."""

    parameter: str
    destinations: list[Destination]
    lines: list[str]
    settings: list[str]


CONSUME = show("consume(PATH)")
READ_BACK = f"{show('ftell(out)')}\nrewind(out);\n{show('digest_of_rest(out)')}\nfclose(out);"
STDIO = Style("FILE *out", [
    Destination("FILE *out = stdout;", 'fputs("\\n", out);'),
    Destination('FILE *out = fopen(PATH, "w");', f"fclose(out);\n{CONSUME}"),
    Destination('remove(PATH);\nFILE *out = fopen(PATH, "a");', f"fclose(out);\n{CONSUME}"),
    Destination('FILE *out = fopen(PATH, "w+");\nsetvbuf(out, NULL, _IONBF, 0);', f"{READ_BACK}\nremove(PATH);"),
    Destination("FILE *out = tmpfile();", READ_BACK),
    Destination("char *memory;\nsize_t size;\nFILE *out = open_memstream(&memory, &size);",
                "fclose(out);\nshow_on_all_ranks(digest(memory, size));\nfree(memory);", True),
], [
    'fprintf(out, "%lu\\n", V);',
    'fprintf(out, "%#12lx|%-6.2f ", V, V % 999 / 8.0);',
    'fprintf(out, "%*s%lo\\n", (int)(V % 5), "", V);',
    "fputc('A' + V % 26, out);",
    'fputs(V % 2 ? "odd " : "even\\n", out);',
    'fwrite("0123456789", 1, V % 11, out);',
    'fprintf(out, "%lu ", V); fflush(out);',
], ["fflush(out);"])

RESET = "out << '\\n';\nout.flags(std::ios::dec);\nout.precision(6);\nout.fill(' ');"
TEXT = "show_on_all_ranks(digest(text.str().data(), text.str().size()));"
IOSTREAM = Style("std::ostream &out", [
    Destination("std::ostream &out = std::cout;", RESET),
    Destination("std::ofstream file(PATH);\nstd::ostream &out = file;", f"file.close();\n{CONSUME}"),
    Destination("std::ofstream out(PATH);", f"{show('out.tellp()')}\nout.close();\n{CONSUME}"),
    Destination("std::ostringstream text;\nstd::ostream &out = text;", TEXT, True),
    Destination("std::stringstream text;\nstd::ostream out(text.rdbuf());", TEXT, True),
    Destination("std::ostringstream text;\nstd::ostream &out = std::cout;\nauto *console = out.rdbuf(text.rdbuf());",
                f"{RESET}\nout.rdbuf(console);\n{TEXT}", True),
], [
    "out << V << '\\n';",
    "out << V % 999 / 7.0 << ' ' << (V % 2 == 0) << std::endl;",
    "out << std::setw(12) << V % 9999 << ' ';",
    "out << std::to_string(V) + \",\";",
    "out.put('A' + V % 26);",
    'out.write("0123456789", V % 11);',
    "out << std::hex << V << std::dec << ' ';",
    "out << V % 99 / 7.0 << ' '; if (V % 3 == 0) out << std::fixed << std::setprecision(V % 5);",
], [
    "out << std::hex << std::showbase;", "out << std::scientific << std::setprecision(3);", "out.precision(9);",
    "out << std::left << std::setfill('*');", "out << std::setw(15);", "out.width(9);", "out << std::boolalpha;",
    "out.setf(std::ios::uppercase | std::ios::showpoint);", "out.flush();",
])


def printing_loop(writer: Writer, style: Style, destination: Destination) -> str:
    sweep = writer.any_sweep()
    line = substitute(writer.random.choice(style.lines), V="number")
    if writer.chance(0.3):
        unseen = not destination.in_memory and writer.chance(0.5)  # Text in memory is the program's own data.
        line = writer.define(f"{style.parameter}, unsigned long number", line, unseen) + "(out, number);"
        sweep.clauses += ["writes()"] * unseen
    sweep.body.append(f"if ({writer.rarely(sweep, 20)}) " + block(
        f"const unsigned long number = {writer.value(sweep.sources, sweep.nesting)};", line))
    return writer.complete(sweep)


def report(writer: Writer, style: Style) -> str:
    writer.current.headers.append(HEADER)
    destination = writer.random.choice(style.destinations)

    def loop() -> str:
        return printing_loop(writer, style, destination)

    def remark() -> str:
        number = f"({writer.point(writer.random.choice(writer.arrays))} + 0ul)"
        text = substitute(writer.random.choice(writer.random.choice([style.lines, style.settings])), V=number)
        return writer.in_single(text) if writer.chance(0.4) else text

    parts = [remark() for _ in range(writer.random.randrange(3))]
    parts.append(writer.outlined(loop, {"out": style.parameter}) if writer.chance(0.4) else loop())
    parts += [writer.random.choice([remark, remark, loop])() for _ in range(writer.random.randrange(3))]
    return substitute(block(destination.start, *parts, destination.finish), PATH=f'"{writer.unique("file")}"')


def files_of_iterations(writer: Writer) -> str:
    """Each iteration writes a file of its own, or all append to one."""
    count, path = writer.random.choice([1, 2, 5, 9]), writer.unique("file")
    array = writer.random.choice(writer.arrays)
    number = "(" + array.at([f"i * 37 % {extent.name}" for extent in array.shape]) + " + 0ul)"
    line = substitute(writer.random.choice(STDIO.lines), V=number)
    loop = f"for (int i = 0; i < {count}; i++) "
    if writer.chance(0.3):
        return block(f'fclose(fopen("{path}", "w"));', writer.directive(),
                     loop + block(f'FILE *out = fopen("{path}", "a");', line, "fclose(out);"),
                     show(f'consume("{path}")'))
    name = f'char name[48];\nsnprintf(name, sizeof name, "{path}_%d", i);'
    return block(writer.directive(), loop + block(name, 'FILE *out = fopen(name, "w");', line, "fclose(out);"),
                 "unsigned long total = 0;", writer.directive() if writer.chance(0.5) else "",
                 loop + block(name, "total += consume(name) * (i + 1);"), writer.result("total"))


def dump_and_load(writer: Writer) -> str:
    arrays = two_arrays(writer)
    if not arrays:
        return writer.sweep()
    writer.current.headers.append(SPAN_HEADER)
    spans = [any_span(writer, array) for array in arrays]
    steps = [block(bound(writer, code, *spans)) for code in (
        "total += fwrite(IN, 1, BYTES, file);",
        "fseek(file, BYTES / 3, SEEK_SET);\ntotal += fread(OUT, 1, BYTES, file);")]
    return block("unsigned long total = 0;", "FILE *file = tmpfile();",
                 *(writer.in_single(step) if writer.chance(0.4) else step for step in steps),
                 writer.result("total + ftell(file) + !feof(file)"), "fclose(file);")


def own_string_stream(writer: Writer) -> str:
    return anywhere(writer, "\n".join([
        "std::stringstream out;", writer.random.choice(IOSTREAM.settings), "out << IN[0] % 997ul << ' ';",
        substitute(writer.random.choice(IOSTREAM.lines), V="(IN[LEN - 1] + 0ul)"), "got += out.str().size();",
        "unsigned long first = 0;", "out >> first;", "OUT[LEN / 2] += first;"]))


FAMILIES = [
    Family(3, lambda writer: report(writer, STDIO)),
    Family(1, files_of_iterations, HEADER),
    Family(1, dump_and_load),
    Family(4, lambda writer: report(writer, IOSTREAM), CXX_HEADER, "cpp"),
    Family(1, own_string_stream, CXX_HEADER, "cpp"),
]
