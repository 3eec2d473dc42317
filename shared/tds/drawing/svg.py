"""A structure as SVG. Every distinction is made by shape, weight or text as well as by colour."""

from collections.abc import Mapping, Sequence
from html import escape

from rich.cells import cell_len

from tds.syntax.structure import Block, Structure

from .deep import DeepLink, deep_links
from .layout import Box, Units, lay_out
from .words import heading

_UNITS = Units(9, 7, 10, 46, 50, 10, 15, 12, 30, bracketed=False)
_MARGIN = 12
_FILLS = {"noun": "#dbeafe", "adjective": "#dcfce7", "verb": "#fee2e2", "adverb": "#fef3c7"}
_STYLES = {
    "content": 'font-weight="bold"',
    "functional": 'font-style="italic" fill="#334155"',
    "punctuation": 'fill="#475569"',
    "conjunction": 'font-style="italic" text-decoration="underline" fill="#334155"',
}
_INK = "#1e293b"
_MARKS = {None: (_INK, 1, ""), "changed": ("#6d28d9", 4, "Δ"), "wrong": ("#b45309", 1, "≠")}
_LABEL_HEIGHT = 18
_DEEP, _LANE = "#be185d", 22


def draw_svg(structure: Structure, *, deep: bool = False) -> str:
    """A self-contained SVG picture of a structure, with its `deep` links if they are asked for."""
    return draw_marked(structure, {}, links=deep_links(structure) if deep else ())


def draw_marked(
    structure: Structure, marks: Mapping[int, str], name: str = "", links: Sequence[DeepLink] = ()
) -> str:
    """The picture, with `changed` or `wrong` blocks marked, by their `id`. `name` is read out."""
    boxes = lay_out(structure, _UNITS)
    width, height = (boxes[0].reach, boxes[0].depth) if boxes else (90, 24)
    by_block = {id(box.block): box for box in boxes}
    lanes = [height + _LANE * number for number in range(1, len(links) + 1)]
    width, height = width + 2 * _MARGIN, max(lanes, default=height) + 2 * _MARGIN
    parts = [_box(box, marks.get(id(box.block))) for box in boxes]
    for number, (link, lane) in enumerate(zip(links, lanes, strict=True)):
        ends = by_block[id(link.verb)], by_block[id(link.actant)]
        parts.append(_deep_link(*ends, link, lane, 5 + 7 * (number % 4)))
    body = "\n".join(parts) or _text("no parse", 0, 16, _STYLES["functional"])
    return framed(body, width, height, -_MARGIN, f' aria-label="{escape(name)}"' * bool(name))


def framed(body: str, width: int, height: int, corner: int, attributes: str) -> str:
    """A whole picture on white, whose top left is at (`corner`, `corner`)."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
        f'viewBox="{corner} {corner} {width} {height}" font-size="15" fill="#0f172a" '
        f'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace"{attributes}>\n'
        f'<rect x="{corner}" y="{corner}" width="{width}" height="{height}" fill="white"/>\n'
        f"{body}\n</svg>\n"
    )


def _deep_link(verb: Box, actant: Box, link: DeepLink, lane: int, inset: int) -> str:
    """It runs down from the verb, along a lane below the picture, and up to the actant."""
    is_left = actant.centre < verb.centre
    start = verb.x + (inset if is_left else verb.width - inset)
    end, tip = actant.x + (actant.width - inset if is_left else inset), actant.y + actant.height
    line = f"M{start} {verb.y + verb.height}V{lane}H{end}V{tip + 8}"
    left = max(0, (start + end - len(link.name) * _UNITS.small_character) / 2)
    return (
        f'<g class="deep"><title>{escape(link.text)}</title>'
        f'<path d="{line}" fill="none" stroke="{_DEEP}" stroke-width="1.5" stroke-dasharray="3 3"/>'
        f'<path d="M{end} {tip}l-4 9h8z" fill="{_DEEP}"/>'
        + _text(
            link.name, left, lane - 4, f'font-size="11.5" fill="{_DEEP}"', _UNITS.small_character
        )
        + "</g>"
    )


def _text(text: str, x: float, y: int, style: str, character: int = _UNITS.character) -> str:
    """`textLength` holds the text to its room in whatever font the viewer has."""
    room = f'textLength="{cell_len(text) * character}" lengthAdjust="spacingAndGlyphs"'
    return f'<text x="{x:g}" y="{y}" {room} {style}>{escape(text)}</text>'


def _rectangle(box: Box, top: int, height: int, style: str) -> str:
    return f'<rect x="{box.x}" y="{box.y + top}" width="{box.width}" height="{height}" {style}/>'


def _box(box: Box, mark: str | None) -> str:
    block = box.block
    colour, weight, sign = _MARKS[mark]
    parts = [
        f'<path d="M{box.centre} {box.y + box.height}v{_UNITS.down // 2}H{other.centre}V{other.y}" '
        f'fill="none" stroke="{_INK}"/>'
        for other in box.dependents
    ]
    outline = f'stroke="{colour}" stroke-width="{weight}"'
    if box.conjuncts:
        outline += ' stroke-dasharray="7 4"'
    parts += [
        _rectangle(
            box, 0, box.height, f'fill="{"#f8fafc" if box.conjuncts else _FILLS[block.original]}"'
        ),
        _rectangle(box, 0, box.top + _LABEL_HEIGHT, f'fill="{_FILLS[block.derived]}"'),
        _rectangle(box, 0, box.height, f'class="block" fill="none" {outline}'),
        _label(box, block),
        *_words(box),
    ]
    for text, centre in zip(box.gaps, box.gap_centres, strict=False):
        if text:
            left = centre - cell_len(text) * _UNITS.character / 2
            y = box.y + box.top + _UNITS.header_height + 37
            parts.append(_text(text, left, y, _STYLES["conjunction"]))
    if mark:
        x, y = box.x + box.width - 2, box.y - 1
        parts.append(
            f'<g class="{mark}"><circle cx="{x}" cy="{y}" r="8" fill="{colour}"/>'
            f'<text x="{x}" y="{y + 5}" text-anchor="middle" fill="white">{sign}</text></g>'
        )
    return "\n".join(parts)


def _label(box: Box, block: Block) -> str:
    def line(text: str, y: int, style: str = "") -> str:
        left = box.centre - len(text) * _UNITS.small_character / 2
        return _text(text, left, box.y + y, f'font-size="11.5"{style}', _UNITS.small_character)

    label = line(block.role, 13, ' font-weight="bold"') if block.role else ""
    label += line(heading(block), box.top + 13)
    if not block.is_transferred:
        return label
    y = box.y + box.top + _LABEL_HEIGHT
    return f'{label}<path d="M{box.x} {y}h{box.width}" stroke="{_INK}"/>'


def _words(box: Box) -> list[str]:
    width = sum(cell_len(word) + 1 for word, _ in box.words) - 1
    x, parts = box.centre - width * _UNITS.character / 2, []
    for word, role in box.words:
        parts.append(_text(word, x, box.y + box.top + 37, _STYLES[role]))
        x += (cell_len(word) + 1) * _UNITS.character
    return parts
