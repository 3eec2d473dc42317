"""A phrase tree as text or as SVG."""

from dataclasses import dataclass, field
from html import escape

from rich.cells import cell_len

from tds.core.printing import printable
from tds.syntax.node_table import NodeTable
from tds.syntax.span_tree import SpanTree
from tds.syntax.spelling import canonical

from .svg import framed
from .text import branching

_CHARACTER, _LEVEL, _MARGIN = 9, 44, 12


@dataclass
class TreeRow:
    """A phrase, a tag or a word. `centre` is a column, and `parent` a row."""

    text: str
    depth: int
    parent: int | None
    is_word: bool = False
    centre: int = 0
    width: int = 0
    left: int = 0
    children: list["TreeRow"] = field(default_factory=list)


def tree_rows(tree: SpanTree) -> list[TreeRow]:
    """From the top down and from the left, laid out. The root is left out above a single phrase."""
    table, rows = NodeTable(tree.bare()), list[TreeRow]()
    first = int(len(table.children[0]) == 1) if tree.words else len(table.labels)
    for node in range(first, len(table.labels)):
        text, is_word = table.labels[node], not table.children[node]
        parent = table.parents[node] - first if rows else None
        depth = 0 if parent is None else rows[parent].depth + 1
        rows.append(
            TreeRow(printable(canonical(text) if is_word else text), depth, parent, is_word)
        )
    for row in reversed(rows):
        row.width = max(cell_len(row.text) + 2, sum(each.width for each in row.children))
        if row.parent is not None:
            rows[row.parent].children.insert(0, row)
    for row in rows:
        left = row.left + (row.width - sum(each.width for each in row.children)) // 2
        for child in row.children:
            child.left, left = left, left + child.width
    for row in reversed(rows):
        ends = [each.centre for each in row.children[:1] + row.children[-1:]]
        half = cell_len(row.text) // 2
        middle = sum(ends) // 2 if ends else row.left + row.width // 2
        last = row.left + row.width - (cell_len(row.text) - half)
        row.centre = min(max(middle, row.left + half + 1), last)
    return rows


def tree_as_text(rows: list[TreeRow], width: int) -> str:
    """A picture, or an indented outline if that would be wider than `width`."""
    if not rows:
        return "no parse\n"
    if rows[0].width > width:
        starts = (" " if row.is_word else "\n" + "  " * min(row.depth, 60) for row in rows)
        return "".join(start + row.text for start, row in zip(starts, rows, strict=True))[1:] + "\n"
    lines = [""] * (2 * max(row.depth for row in rows) + 1)
    for row in rows:
        y, start = 2 * row.depth, row.centre - cell_len(row.text) // 2
        lines[y] += " " * (start - cell_len(lines[y])) + row.text
        if row.children:
            first, line = branching(row.centre, {each.centre for each in row.children})
            lines[y + 1] = lines[y + 1].ljust(first) + line
    return "".join(f"{line}\n" for line in lines)


def tree_as_svg(rows: list[TreeRow]) -> str:
    """A self-contained picture."""
    width = (rows[0].width if rows else 10) * _CHARACTER + 2 * _MARGIN
    height = max((row.depth for row in rows), default=0) * _LEVEL + 20 + 2 * _MARGIN
    parts = []
    for row in rows or [TreeRow("no parse", 0, None, centre=5)]:
        x, y = _MARGIN + row.centre * _CHARACTER, _MARGIN + row.depth * _LEVEL + 14
        style = ' font-style="italic" fill="#1d4ed8"' * row.is_word
        parts.append(f'<text x="{x}" y="{y}"{style}>{escape(row.text)}</text>')
        for child in row.children:
            end = f"{_MARGIN + child.centre * _CHARACTER} {y + _LEVEL - 15}"
            parts.append(f'<path d="M{x} {y + 5}L{end}" stroke="#1e293b"/>')
    return framed("\n".join(parts), width, height, 0, ' text-anchor="middle"')
