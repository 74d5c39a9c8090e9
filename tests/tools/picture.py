"""Draws the manual's picture of the real review screen: `python -m tests.tools.picture`."""

from itertools import groupby
from xml.sax.saxutils import escape

from tests.fakes import ROOT
from tests.terminal import Terminal

WIDTH, HEIGHT, MARGIN = 9, 19, 12  # a cell's size and the frame, in pixels
PAPER, INK = "#1d2025", "#dcdfe4"
COLOURS = {
    "default": INK,
    "red": "#f07178",
    "green": "#98c379",
    "brown": "#e5c07b",
    "blue": "#61afef",
    "magenta": "#c678dd",
    "cyan": "#56b6c2",
}


def shapes(screen):
    for y in range(screen.lines):
        x, cells = MARGIN, (screen.buffer[y][column] for column in range(screen.columns))
        for (colour, bold, reverse), run in groupby(cells, lambda c: (c.fg, c.bold, c.reverse)):
            text, top = "".join(cell.data for cell in run), MARGIN + y * HEIGHT
            fill = COLOURS.get(colour.removeprefix("bright"), "#8b929e")
            if reverse:
                size = f'width="{WIDTH * len(text)}" height="{HEIGHT}"'
                yield f'<rect x="{x}" y="{top}" {size} fill="{fill}"/>'
            if shown := text.rstrip():
                place = f'x="{x}" y="{top + 14}" textLength="{WIDTH * len(shown)}"'
                style = f'fill="{PAPER if reverse else fill}"' + ' font-weight="bold"' * bold
                yield f'<text {place} {style} xml:space="preserve">{escape(shown)}</text>'
            x += WIDTH * len(text)


if __name__ == "__main__":
    terminal = Terminal("demo")
    terminal.press("", "q quit")
    size = f'width="{80 * WIDTH + 2 * MARGIN}" height="{24 * HEIGHT + 2 * MARGIN}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="monospace" font-size="15">',
        f'<rect {size} rx="8" fill="{PAPER}"/>',
        *shapes(terminal.screen),
        "</svg>\n",
    ]
    terminal.quit()
    (ROOT / "docs" / "review.svg").write_text("\n".join(lines), encoding="utf-8")
