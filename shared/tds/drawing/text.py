"""A structure as text for a terminal: boxes if they fit, else an outline."""

from collections import defaultdict
from collections.abc import Collection

from rich.cells import cell_len

from tds.syntax.structure import Block, Structure

from .layout import Box, Units, lay_out
from .words import categories, conjunction_gaps, heading, own_words

_UNITS = Units(1, 1, 2, 4, 3, 1, 1, 1, 1, bracketed=True)

Canvas = defaultdict[int, dict[int, str]]


def draw_text(structure: Structure, width: int | None = None) -> str:
    """Boxes, with (functional words) in brackets and junctions in double lines. A picture wider
    than `width` columns is given as an indented outline instead."""
    boxes = lay_out(structure, _UNITS)
    if not boxes:
        return "no parse\n"
    if width is not None and boxes[0].reach > width:
        return _outline(structure)
    canvas: Canvas = defaultdict(dict)
    for box in boxes:
        _frame(canvas, box)
    for box in boxes:
        _branches(canvas, box)
    rows = (canvas[y] for y in range(boxes[0].depth))
    return "".join("".join(row.get(x, " ") for x in range(max(row) + 1)) + "\n" for row in rows)


def _spelled(words: list[tuple[str, str]]) -> str:
    return " ".join(f"({word})" if role == "functional" else word for word, role in words)


def _write(canvas: Canvas, text: str, x: int, y: int) -> None:
    """The text goes in its first cell, and leaves empty the others that it covers."""
    canvas[y] |= dict.fromkeys(range(x, x + cell_len(text)), "")
    if cell_len(text):
        canvas[y][x] = text


def _frame(canvas: Canvas, box: Box) -> None:
    corners = "╔╗╚╝═║" if box.conjuncts else "┌┐└┘─│"
    right, bottom = box.x + box.width - 1, box.y + box.height - 1
    for y, ends in (box.y, corners[:2]), (bottom, corners[2:4]):
        canvas[y] |= enumerate(ends[0] + corners[4] * (box.width - 2) + ends[1], box.x)
    for y in range(box.y + 1, bottom):
        canvas[y][box.x] = canvas[y][right] = corners[5]
    lines = [*filter(None, [box.block.role]), heading(box.block), _spelled(box.words)]
    for row, text in enumerate(lines, 1):
        _write(canvas, text, box.x + (box.width - cell_len(text)) // 2, box.y + row)
    for text, centre in zip(box.gaps, box.gap_centres, strict=False):
        y = box.y + box.top + _UNITS.header_height + 2
        _write(canvas, text, centre - cell_len(text) // 2, y)


def branching(above: int, below: Collection[int]) -> tuple[int, str]:
    """The line that joins a column to some below it, and where that starts."""
    left, right, joints = min(above, *below), max(above, *below), ("────", "│┌┐┬", "│└┘┴", "│├┤┼")
    rows = ((x, joints[2 * (x == above) + (x in below)]) for x in range(left, right + 1))
    return left, "".join(row[2 * (x > left) + (x < right)] for x, row in rows)


def _branches(canvas: Canvas, box: Box) -> None:
    if not box.dependents:
        return
    y = box.y + box.height
    left, line = branching(box.centre, {other.centre for other in box.dependents})
    canvas[y] |= enumerate(line, left)
    canvas[y - 1][box.centre] = "╤" if box.conjuncts else "┬"
    for other in box.dependents:
        canvas[other.y][other.centre] = "╧" if other.conjuncts else "┴"


def _outline(structure: Structure) -> str:
    """One block a line. A conjunct hangs from its junction by a double line."""
    assert structure.root is not None
    heads, lines = structure.head_words(), []
    stack: list[tuple[Block, str, str]] = [(structure.root, "", "")]
    while stack:
        block, branch, indent = stack.pop()
        words = _spelled(own_words(structure, block))
        if block.is_junction:
            joined = " … ".join(filter(None, conjunction_gaps(structure, block, heads)))
            words = f"{block.kind or 'junction'}{f' «{joined}»' * bool(joined)} {words}".rstrip()
        lines.append(
            f"{branch}{words}  [{f'{block.role}, ' * bool(block.role)}{categories(block)}]\n"
        )
        below = [*block.conjuncts, *block.dependents]
        for place in reversed(range(len(below))):
            last = place == len(below) - 1
            arms = ("╞═ ", "╘═ ") if place < len(block.conjuncts) else ("├─ ", "└─ ")
            stack.append((below[place], indent + arms[last], indent + ("   " if last else "│  ")))
    return "".join(lines)
