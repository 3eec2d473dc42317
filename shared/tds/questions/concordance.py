"""Matches as lines to read."""

from tds.core.printing import printable
from tds.formats.tables import shown

from .rows import Row


def concordance_line(row: Row, columns: int, is_bold: bool) -> str:
    """The matches start in one column. The text after them is cut at the edge, and they are not."""
    from rich.cells import cell_len

    left, found, right = (
        printable(shown(text)) for text in (row["left"][-200:], row["text"], row["right"][:400])
    )
    place, room = printable(f"{row['source']}:{row['sentence']}"), columns // 4
    left = left[-room:]
    while cell_len(left) > room:
        left = left[1:]
    line = f"{place.ljust(room)} {' ' * (room - cell_len(left))}{left}  "
    while right and cell_len(line + found + right) + 4 > columns:
        right = right[: -max(1, len(line + found + right) + 4 - columns)]
    found = f"\x1b[1m{found}\x1b[0m" if is_bold else f"[{found}]"
    return f"{line}{found}  {right}".rstrip() + "\n"
