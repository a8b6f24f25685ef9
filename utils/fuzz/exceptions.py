"""Exceptions that leave a shared loop or a `single`. What was done before the throw must be there, and no more."""

from statements import Family, Writer, block, show, substitute

HEADER = """\
#include <stdexcept>
#include <string>
struct Trouble { unsigned long value; };
struct Counted {
  unsigned long &count;
  ~Counted() { count++; }
};
"""

# How to throw with the number V, and a handler that records it in `caught`.
MESSAGE = "catch (const std::exception &error) { caught += digest(error.what(), strlen(error.what())); }"
KINDS = [
    ("throw (unsigned)V;", "catch (unsigned value) { caught += value + 1ul; }"),
    ("throw Trouble{V};", "catch (int) {} catch (const Trouble &trouble) { caught += trouble.value + 1; }"),
    ("throw std::runtime_error(std::to_string(V));", MESSAGE),
    ("(void)std::vector<int>(3).at(V % 99 + 3);", MESSAGE),
    ('(void)std::stoi("none");', "catch (...) { caught++; }"),
]


def thrower(writer: Writer, throw: str, number: str, clauses: list[str]) -> str:
    if writer.chance(0.6):
        return substitute(throw, V=f"({number} + 0ul)")
    unseen = writer.chance(0.5)
    clauses += ["writes()"] * unseen
    return writer.define("unsigned long number", substitute(throw, V="number"), unseen) + f"({number});"


def failing_loop(writer: Writer, throw: str, handler: str) -> str:
    """With a handler, the loop's reductions are printed after it."""
    sweep = writer.writing()
    outer = sweep.nesting[0]
    condition = writer.rarely(sweep, writer.random.choice([1, 3]))
    if outer.values and writer.chance(0.4):
        condition = f"{outer.variable} == {writer.random.choice(outer.values)}"
    call = thrower(writer, throw, writer.value(sweep.sources, sweep.nesting), sweep.clauses)
    line = f"if ({condition} && attempt < 2) {call}"
    if writer.chance(0.15):
        line = f"try {block(line)} catch (...) {{ caught++; }}"
    sweep.body.insert(writer.random.randint(0, len(sweep.body)), line)
    if writer.chance(0.2):
        sweep.body.insert(0, "Counted counted{caught};")
    if writer.chance(0.2):
        sweep.body.append(f"if ({writer.rarely(sweep, 10)}) {show(outer.variable)}")
    if not handler:
        return writer.complete(sweep)
    return block(*sweep.before, f"try {block(writer.construct(sweep))} {handler}", *sweep.after)


def failing_single(writer: Writer, throw: str, handler: str) -> str:
    number = writer.point(writer.random.choice(writer.arrays))
    line = f"if (({number} + attempt) % 3u) {substitute(throw, V=f'({number} + 0ul)')}"
    text = writer.in_single(writer.ordinary(), "caught += 5;", line, writer.ordinary(), "caught *= 3;")
    return f"try {block(text)} {handler}" if handler else text


def attempts(writer: Writer) -> str:
    throw, handler = writer.random.choice(KINDS)
    construct = writer.random.choice([failing_loop, failing_loop, failing_loop, failing_single])
    if writer.chance(0.5):
        body = construct(writer, throw, handler)
    else:
        inner = writer.random.choice(["", "", "catch (...) { caught += 7; throw; }"])
        call = writer.outlined(lambda: construct(writer, throw, inner),
                               {"attempt": "int attempt", "caught": "unsigned long &caught"})
        body = f"try {block(call)} {handler}"
    return block("unsigned long caught = 0;",
                 f"for (int attempt = 0; attempt < {writer.random.choice([1, 3])}; attempt++) {block(body)}",
                 writer.result("caught"))


FAMILIES = [Family(6, attempts, HEADER, "cpp")]
