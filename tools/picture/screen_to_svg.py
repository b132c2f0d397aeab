"""Draws a screen, as `tmux capture-pane -e` prints it on stdin, as SVG on stdout."""

import html
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 19, 14
BACKGROUND, FOREGROUND = "#161b22", "#d5dbe1"
PALETTE = ("#161b22", "#ff7b72", "#56b86a", "#e3b341", "#79a8ff", "#d2a8ff", "#56c2d6", "#d5dbe1")
FONTS = "ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace"
EIGHTHS = "▏▎▍▌▋▊▉█"

# A change of style, a run of one kind of block, a word, or spaces.
TOKEN = re.compile(rf"\x1b\[([\d;]*)m|█+|░+|[{EIGHTHS}]|[^\x1b\s░{EIGHTHS}]+| +")


@dataclass(frozen=True)
class Style:
    ink: str = FOREGROUND
    paper: str = BACKGROUND
    bold: bool = False
    dim: bool = False

    def after(self, code: int) -> "Style":
        if 30 <= code <= 39:
            return replace(self, ink=PALETTE[code - 30] if code < 38 else FOREGROUND)
        if 40 <= code <= 49:
            return replace(self, paper=PALETTE[code - 40] if code < 48 else BACKGROUND)
        if code in (1, 2, 22):
            return replace(self, bold=code == 1, dim=code == 2)
        return Style() if code == 0 else self


def box(column: int, row: int, cells: float, color: str, inset: int = 0, more: str = "") -> str:
    return (
        f'<rect x="{column * CELL_WIDTH:.1f}" y="{row * CELL_HEIGHT + inset}" '
        f'width="{cells * CELL_WIDTH:.1f}" height="{CELL_HEIGHT - 2 * inset}" '
        f'fill="{color}"{more}/>'
    )


def draw(text: str, column: int, row: int, style: Style) -> Iterator[str]:
    """Blocks become rectangles and each word has its own place, so that any font lines up."""
    if style.paper != BACKGROUND:
        yield box(column, row, len(text), style.paper)
    if text[0] in EIGHTHS:
        yield box(column, row, len(text) * (EIGHTHS.index(text[0]) + 1) / 8, style.ink, 3)
    elif text[0] == "░":
        yield box(column, row, len(text), style.ink, 3, ' opacity=".25"')
    elif text[0] != " ":
        more = ' font-weight="bold"' * style.bold + ' opacity=".6"' * style.dim
        yield (
            f'<text x="{column * CELL_WIDTH:.1f}" y="{row * CELL_HEIGHT + 14}" '
            f'textLength="{len(text) * CELL_WIDTH:.1f}" fill="{style.ink}"{more}>'
            f"{html.escape(text)}</text>"
        )


def main() -> None:
    lines = sys.stdin.buffer.read().decode().splitlines()
    shapes: list[str] = []
    style, columns = Style(), 0
    for row, line in enumerate(lines):
        column = 0
        for token in TOKEN.finditer(line):
            if token[1] is None:
                shapes += draw(token[0], column, row, style)
                column += len(token[0])
            else:
                for code in token[1].split(";"):
                    style = style.after(int(code or 0))
        columns = max(columns, column)

    width, height = round(columns * CELL_WIDTH) + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN
    svg = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{FONTS}" font-size="14">',
        "<title>pybpftrace top</title>",
        f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>',
        f'<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges">',
        *shapes,
        "</g></svg>\n",
    ]
    sys.stdout.buffer.write("\n".join(svg).encode())


if __name__ == "__main__":
    main()
