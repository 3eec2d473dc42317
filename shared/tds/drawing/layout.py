"""Where each block of a structure goes, in units that the medium chooses.

A block and all below it take a rectangle of their own, so nothing can overlap. A junction's box
encloses its conjuncts, side by side, with all their dependents; its shared dependents hang below.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from rich.cells import cell_len

from tds.syntax.structure import Block, Structure

from .words import conjunction_gaps, heading, own_words


class Units(NamedTuple):
    """The sizes of a medium."""

    character: int
    small_character: int
    padding: int
    box_height: int
    header_height: int
    footer_height: int
    role_height: int
    """What a box gains at its top if its block has a role."""
    across: int
    down: int
    bracketed: bool
    """Whether functional words take two more characters, for brackets around them."""


@dataclass
class Box:
    """A block's box, within the rectangle (`reach` by `depth`) of all that hangs from it."""

    block: Block
    words: list[tuple[str, str]]
    gaps: list[str]
    top: int = 0
    """The height of its role's line."""
    width: int = 0
    height: int = 0
    reach: int = 0
    depth: int = 0
    x: int = 0
    y: int = 0
    gap_centres: list[int] = field(default_factory=list)
    conjuncts: list["Box"] = field(default_factory=list)
    dependents: list["Box"] = field(default_factory=list)

    @property
    def centre(self) -> int:
        """The middle of the box, from the left."""
        return self.x + self.width // 2


def lay_out(structure: Structure, units: Units) -> list[Box]:
    """Every block's box, the root's first and each junction's before its conjuncts'."""
    heads = structure.head_words()
    boxes = {}
    for block in structure.blocks():
        gaps = conjunction_gaps(structure, block, heads)
        boxes[id(block)] = Box(block, own_words(structure, block), gaps)
    for box in reversed(boxes.values()):
        box.conjuncts = [boxes[id(other)] for other in box.block.conjuncts]
        box.dependents = [boxes[id(other)] for other in box.block.dependents]
        _measure(box, units)
    for box in boxes.values():
        _place(box, units)
    return list(boxes.values())


def _gap_width(text: str, units: Units) -> int:
    return cell_len(text) * units.character + 2 * units.across if text else 0


def _row_width(box: Box, units: Units) -> int:
    inner = sum(max(_gap_width(text, units), units.across) for text in box.gaps[1:-1])
    outer = _gap_width(box.gaps[0], units) + _gap_width(box.gaps[-1], units)
    return inner + outer + sum(other.reach for other in box.conjuncts)


def _hanging_width(box: Box, units: Units) -> int:
    return sum(other.reach + units.across for other in box.dependents) - units.across


def _measure(box: Box, units: Units) -> None:
    text = (
        sum(cell_len(w) + 1 + 2 * (units.bracketed and r == "functional") for w, r in box.words) - 1
    )
    label = max(len(heading(box.block)), len(box.block.role or ""))
    inner = max(text * units.character, label * units.small_character)
    box.height = units.box_height
    if box.conjuncts:
        inner = max(inner, _row_width(box, units))
        box.height = units.header_height + max(c.depth for c in box.conjuncts) + units.footer_height
    box.top = units.role_height if box.block.role else 0
    box.height += box.top
    box.width = inner + 2 * units.padding
    box.reach = max(box.width, _hanging_width(box, units))
    box.depth = box.height + max((units.down + other.depth for other in box.dependents), default=0)


def _place(box: Box, units: Units) -> None:
    """On entry `x` is the left edge of the box's whole rectangle."""
    x = box.x + (box.reach - _hanging_width(box, units)) // 2
    for other in box.dependents:
        other.x, other.y = x, box.y + box.height + units.down
        x += other.reach + units.across
    box.x += (box.reach - box.width) // 2
    x = box.x + (box.width - _row_width(box, units)) // 2
    for place, text in enumerate(box.gaps if box.conjuncts else ()):
        between = 0 < place < len(box.conjuncts)
        width = max(_gap_width(text, units), units.across * between)
        box.gap_centres.append(x + width // 2)
        x += width
        if place < len(box.conjuncts):
            other = box.conjuncts[place]
            other.x, other.y = x, box.y + box.top + units.header_height
            x += other.reach
