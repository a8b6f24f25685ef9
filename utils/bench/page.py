"""Puts measured tables, and the chart, into docs/performance.md."""

import re
from dataclasses import dataclass
from html import escape
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"


def table(lines: list[list[str]]) -> str:
    """Markdown, from the headings and the rows. All columns but the first are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(*lines)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    text = ""
    for first, *others in (lines[0], rule, *lines[1:]):
        text += f"| {' | '.join([first.ljust(widths[0]), *map(str.rjust, others, widths[1:])])} |\n"
    return text


def publish(name: str, text: str) -> None:
    """Replaces what stands between <!-- NAME --> and <!-- end -->."""
    page = DOCS / "performance.md"
    section = re.compile(f"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    contents, found = section.subn(lambda _: f"\n{text}\n", page.read_text(), count=1)
    if not found:
        raise OSError(f"{page} has no <!-- {name} -->")
    page.write_text(contents)


@dataclass(frozen=True)
class Bar:
    title: str
    ours: float
    openmp: float
    target: float


def publish_chart(bars: list[Bar], ranks: int) -> None:
    left, top, plot, pitch = 280, 56, 460, 34
    blue, grey = "#1f6fb2", "#b8bec6"
    bottom = top + pitch * len(bars)
    most = max(max(bar.ours, bar.openmp, bar.target, 1) for bar in bars)
    shapes = []

    def x_of(value: float) -> float:
        return round(left + plot * value / most, 1)

    def label(x: float, y: float, text: str, anchor: str = "start") -> None:
        shapes.append(f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>')

    def box(x: float, y: float, width: float, height: float, colour: str) -> None:
        shapes.append(f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>')

    width, height = left + plot + 60, bottom + 44
    box(0, 0, width, height, "white")
    legend = (
        (0, 14, blue, f"hpdl, {ranks} ranks"),
        (130, 14, grey, f"OpenMP, {ranks} threads"),
        (300, 2, "black", "target"),
    )
    for offset, size, colour, text in legend:
        box(left + offset, 18, size, 12, colour)
        label(left + offset + size + 6, 29, text)
    for half in range(int(2 * most) + 1):
        box(x_of(half / 2), top - 8, 1, bottom - top + 8, "#777" if half == 2 else "#e4e4e4")
        label(x_of(half / 2), bottom + 16, f"{half / 2:g}", "middle")
    label(left + plot / 2, bottom + 36, "speed, with explicit MPI as 1", "middle")
    for number, bar in enumerate(bars):
        y = top + number * pitch
        label(left - 10, y + 16, bar.title, "end")
        box(left, y, x_of(bar.ours) - left, 15, blue)
        box(left, y + 16, x_of(bar.openmp) - left, 8, grey)
        box(x_of(bar.target) - 1, y - 3, 2, 21, "black")
        label(x_of(max(bar.ours, bar.target, 1)) + 6, y + 12, f"{bar.ours:.2f}")

    (DOCS / "images").mkdir(exist_ok=True)
    font = 'font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {font}>'
    (DOCS / "images/speed.svg").write_text("\n".join([head, *shapes, "</svg>\n"]))
