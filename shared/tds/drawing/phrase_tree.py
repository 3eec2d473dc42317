"""A phrase tree as text or as SVG."""

from dataclasses import dataclass, field
from html import escape

from rich.cells import cell_len

from ..core.printing import printable
from ..trees.forest import Forest
from ..trees.span_tree import SpanTree
from ..trees.spelling import canonical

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
    root, rows = tree.add_to(Forest()), list[TreeRow]()
    top = root.children[0] if root and len(root.children) == 1 else root
    stack = [(top, 0, -1)] if top else []
    while stack:
        node, depth, parent = stack.pop()
        rows.append(TreeRow(printable(node.label.name), depth, parent if depth else None))
        stack += [(child, depth + 1, len(rows) - 1) for child in reversed(node.children)]
        if not node.children:
            rows.append(
                TreeRow(
                    printable(canonical(tree.words[node.start])), depth + 1, len(rows) - 1, True
                )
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
        row.centre = min(
            max(middle, row.left + half + 1), row.left + row.width - (cell_len(row.text) - half)
        )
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
        lines[2 * row.depth] += (
            " " * (row.centre - cell_len(row.text) // 2 - cell_len(lines[2 * row.depth])) + row.text
        )
        if row.children:
            below = {each.centre for each in row.children}
            first, last = min(*below, row.centre), max(*below, row.centre)
            joints = (
                _joint(at == row.centre, at in below, at > first, at < last)
                for at in range(first, last + 1)
            )
            lines[2 * row.depth + 1] = lines[2 * row.depth + 1].ljust(first) + "".join(joints)
    return "".join(f"{line}\n" for line in lines)


def _joint(up: bool, down: bool, left: bool, right: bool) -> str:
    return ("────", "│┌┐┬", "│└┘┴", "│├┤┼")[2 * up + down][2 * left + right]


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
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="15" fill="#0f172a" text-anchor="middle" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">\n'
        f'<rect width="{width}" height="{height}" fill="white"/>\n'
        + "\n".join(parts)
        + "\n</svg>\n"
    )
