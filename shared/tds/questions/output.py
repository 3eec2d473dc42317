"""Writing a question's table in any format, with its plot."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from tds.core.printing import printable
from tds.drawing.plots import draw_measures
from tds.formats.registry import TABLES
from tds.formats.tables import shown, write_rows

from .extraction import ALWAYS, DEEP, SURFACE, for_reading
from .groups import OF_A_DIFFERENCE, OF_AN_INTERVAL
from .kinds import Extract, Listing, Question, Search, SplitConjuncts, Stats
from .page import FOR_A_PAGE, write_page
from .rows import Row

_FOR_READING = ("text", "markdown", "latex")
_COUNTED = {"search": "matches", "extract": "propositions", "entities": "mentions"}
_MOST_BARS = 30
_PLOTTED = ("MLS", "C/T", "depth", "distance")


def _as_a_bar(row: Row) -> Row:
    *values, count = row.values()
    return {"name": " · ".join(shown(each) or "none" for each in values), "count": count}


def formats_of(question: Question) -> tuple[str, ...]:
    """Those that its table can have. The first is the default."""
    is_page = isinstance(question, Search | Extract) and not (question.count or question.by)
    return (*TABLES, "html") if is_page else TABLES


@dataclass(frozen=True)
class Output:
    """Where a table goes, and in which `format`. A page says what it is `about`. `say` hears what
    is no part of the table, and `plot` is an open file and its kind."""

    file: IO[bytes]
    format: str
    about: str
    say: Callable[[str], None]
    is_terminal: bool = False
    plot: tuple[IO[bytes], str] | None = None

    def write(self, question: Question, rows: Iterator[Row]) -> None:
        """The rows that a question has given."""
        if self.format != "html" and question.format == "html":
            rows = ({k: v for k, v in row.items() if k not in FOR_A_PAGE} for row in rows)
        if self.is_terminal and self.format in ("csv", "tsv"):
            rows = (
                {printable(k): printable(v) if isinstance(v, str) else v for k, v in row.items()}
                for row in rows
            )
        match question, self.format:
            case Stats(), _:
                self._measures(question, rows)
            case Listing(by=str()), _:
                self._groups(groups := list(rows), groups, OF_A_DIFFERENCE)
                per = "sentence" if question.per == "sentence" else "thousand words"
                self._plot(groups, {"rate": f"{_COUNTED[question.kind]} per {per}"}, True)
            case Listing(count=str()), _:
                write_rows(tally := list(rows), self.format, self.file, ["count"])
                self._plot(list(map(_as_a_bar, tally[:_MOST_BARS])), {"count": "count"}, False)
            case Extract() | Search(), "html":
                write_page(rows, question, self.about, self.file)
            case Search(), "text":
                self._concordance(rows)
            case Extract(), format if format in _FOR_READING:
                columns = SURFACE if question.triples else DEEP
                cells = (for_reading(row, question.triples) for row in rows)
                write_rows(cells, format, self.file, columns, {*columns} - {*ALWAYS})
            case SplitConjuncts(), "text":
                self.file.writelines(f"{printable(shown(row['text']))}\n".encode() for row in rows)
            case _:
                write_rows(rows, self.format, self.file, ["sentence", *question.columns])

    def _plot(self, rows: list[Row], panels: dict[str, str], is_grouped: bool) -> None:
        if self.plot:
            draw_measures(rows, panels, is_grouped, *self.plot)

    def _measures(self, question: Stats, rows: Iterable[Row]) -> None:
        from .measures import by_measure

        held = list(rows) if question.by or self.plot else []
        if question.by:
            self._groups(held, by_measure(held, question.chosen), OF_AN_INTERVAL + OF_A_DIFFERENCE)
        else:
            write_rows(held or rows, self.format, self.file, question.chosen)
        self._plot(held, {name: name for name in question.measures or _PLOTTED}, bool(question.by))

    def _groups(self, groups: list[Row], to_read: Iterable[Row], optional: tuple[str, ...]) -> None:
        """A table for reading has the rows `to_read`, and its note is said apart."""
        if self.format not in _FOR_READING:
            write_rows(groups, self.format, self.file)
            return
        rows = ({k: v for k, v in row.items() if k != "note"} for row in to_read)
        write_rows(rows, self.format, self.file, (), optional)
        if notes := [row["note"] for row in groups if row.get("note")]:
            self.say(f"{len(notes):,} of {len(groups):,} group(s) have {notes[0]}")

    def _concordance(self, rows: Iterator[Row]) -> None:
        from .concordance import concordance_line

        columns, found = shutil.get_terminal_size().columns if self.is_terminal else 160, 0
        for found, row in enumerate(rows, 1):  # noqa: B007
            self.file.write(concordance_line(row, columns, self.is_terminal).encode())
            if self.is_terminal:
                self.file.flush()
        self.say(f"{found:,} match(es)")
