"""The commands that ask a corpus: extract, search, stats and split-conjuncts."""

import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from itertools import chain
from typing import IO, TYPE_CHECKING, Any

from tds.core.errors import TdsError
from tds.core.printing import printable
from tds.formats.files import source_name
from tds.formats.paths import check_outputs
from tds.formats.registry import TABLES, TextOptions, output_format
from tds.formats.tables import shown, write_rows
from tds.formats.writing import write_together
from tds.pipeline.options import ScoringOptions

from ..protocol.defaults import RunOptions
from . import options as o
from .execution import CommandRunner, command_plan
from .flags import argument, flag, group
from .terminal import say

if TYPE_CHECKING:
    from tds.corpus.questions import Answer

Row = dict[str, Any]

_FOR_READING = ("text", "markdown", "latex")
_PARSING = group("scorer k aim fuse options files")
_TABLE, _LISTING = o.format_flag(TABLES), o.format_flag([*TABLES, "html"])
_BY = flag("FIELD", "Compare the groups with each value of a records' field, source or folder.")
_PLOT = flag("FILE", "Draw it too, as .png, .svg or .pdf.")


@contextmanager
def asked(
    corpus: list[str],
    question: Row,
    scoring: ScoringOptions,
    text: TextOptions,
    run: RunOptions,
    output: str | None,
    plot: str | None = None,
    is_live: bool = False,
) -> Iterator[tuple[Iterator["Answer"], Any, Any]]:
    """The answers, and the open files for the output and the plot. If it `is_live`, a terminal gets
    each line as it comes."""
    from tds.pipeline.asking import ask

    check_outputs([*corpus, *scoring.paths], [output, plot])
    planned = cache(lambda: command_plan(scoring, text, run, question=question))
    is_live &= output is None and sys.stdout.isatty()
    with (
        write_together([output or "-", plot], growing=["-"] if is_live else []) as (file, picture),
        closing(
            ask(corpus, question, text, planned, CommandRunner(run), sys.stdout.isatty())
        ) as answers,
    ):
        yield answers, file, picture


def extract(
    *,
    corpus: list[str],
    triples: bool = flag("", "Give the shortest facts, and not a row a clause."),
    output: str | None,
    to: str | None = _LISTING,
    scoring: ScoringOptions = _PARSING,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """Say who did what to whom, and whether the text says that it is so.

    A row is a fact only if its status is `asserted`, it is not negated, and it has no modal. The
    table for reading has the deep frame; every other format has all fields.

    \b
    Examples:
      echo "The lid never closed." | tds extract -
      tds extract reviews.csv -o facts.xlsx
      tds extract report.pdf --triples -o facts.html
    """
    from tds.corpus.extraction import COLUMNS, for_reading
    from tds.corpus.questions import rows_of

    format = output_format(output, to, *TABLES, "html")
    question = {"kind": "extract", "triples": triples, "outlines": format == "html"}
    with asked(corpus, question, scoring, text, run, output) as (answers, file, _):
        if format == "html":
            _write_page(rows_of(answers), "triples" if triples else "propositions", corpus, file)
        elif format in _FOR_READING:
            rows, columns, optional = for_reading(rows_of(answers), triples)
            write_rows(rows, format, file, columns, optional)
        else:
            write_rows(rows_of(answers), format, file, ["sentence", *COLUMNS])


def _write_page(rows: Iterator[Row], kind: str, about: list[str], file: IO[bytes]) -> None:
    from tds.corpus.page import write_page

    write_page(rows, kind, " ".join(map(source_name, about)), file)


def search(
    *,
    corpus: list[str] | None = argument("CORPUS...", o.SHARED["corpus"].help, None),
    tree: str | None = flag("PATTERN", "A Tregex or TGrep2 pattern."),
    block: str | None = flag("PATTERN", "Conditions on a block."),
    find: str | None = flag(
        "NAME", "noun-phrases, clauses, relative-clauses, passives, questions or coordinations."
    ),
    where: list[str] | None = flag(
        "TEST", "Keep the matches with a field such as confidence<0.8 or year>=1900."
    ),
    show_pattern: bool = flag("", "Only print the pattern."),
    count: str | None = flag("FIELD", "Tally the matches by a field, such as lemma."),
    by: str | None = _BY,
    per: str | None = flag(
        "",
        "With --by, a rate per thousand words or per sentence.  [default: words]",
        among=["words", "sentence"],
    ),
    plot: str | None = _PLOT,
    output: str | None,
    to: str | None = _LISTING,
    scoring: ScoringOptions = _PARSING,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """Find phrases or blocks, and compare how often groups of documents have them.

    \b
    A --block pattern has conditions with spaces between them, and `or` between groups of those:
      FIELD=A|B  FIELD!=A  FIELD~REGEX    = ignores case
      role kind original derived          as `tds draw` shows them
      word lemma tag                      of its head word
      functional                          any of its functional words or conjunctions
      agent patient recipient             the head of a verb's, in any voice or word order
      voice negated modal status          as `tds extract` gives them
      words<5  confidence>=0.9            its length in words, and its sentence's confidence
      governor. dependent. conjunct. junction. agent. patient. recipient.
                                          before a field: that of such a block
    Conditions with the same start are of one block; dependent2. is another.
    A bare `dependent` asks that there is one, and `!dependent.role=object` that there is none.

    \b
    Examples:
      tds search articles/ --find relative-clauses -o relatives.html
      tds search parsed.jsonl --tree 'NP < PP' --count lemma
      tds search news.csv --block 'lemma=buy agent=Acme status=asserted'
      tds search speeches.csv --find passives --by year --plot passives.png
    """
    from tds.corpus.groups import OF_A_DIFFERENCE, rates
    from tds.corpus.questions import rows_of
    from tds.corpus.search import COLUMNS, Search, tally
    from tds.drawing.plots import draw_measures, plot_format

    query = Search(tree, block, find, *(where or ()))
    if show_pattern:
        return print(f"--{query.language} {shlex.quote(query.text)}")
    if not corpus:
        raise TdsError("give the files or folders to search")
    if count and by:
        raise TdsError("give --count or --by, and not both")
    if (plot or per) and not by:
        raise TdsError(f"{'--plot' if plot else '--per'} needs --by")
    format = output_format(output, to, *TABLES, *["html"] * (not (count or by)))
    question: Row = {"kind": "search", "pattern": [tree, block, find], "outlines": format == "html"}
    kind = plot and plot_format(plot)
    asking = asked(corpus, question, scoring, text, run, output, plot, is_live=not (count or by))
    with asking as (every, file, picture):
        answers = query.kept(every)
        if by:
            groups = list(rates(answers, by, per or "words"))
            _write_groups(groups, groups, format, file, OF_A_DIFFERENCE)
            if kind:
                label = f"matches per {'sentence' if per == 'sentence' else 'thousand words'}"
                draw_measures(groups, {"rate": label}, True, picture, kind)
        elif count:
            write_rows(tally(rows_of(answers), count), format, file, ["count"])
        elif format == "html":
            _write_page(rows_of(answers), "matches", [query.text, "in", *corpus], file)
        elif format == "text":
            _write_concordance(rows_of(answers), file, output is None and sys.stdout.isatty())
        else:
            write_rows(rows_of(answers), format, file, ["sentence", *COLUMNS])
    return None


def _write_concordance(rows: Iterator[Row], file: IO[bytes], is_terminal: bool) -> None:
    from tds.corpus.search import concordance_line

    columns, found = shutil.get_terminal_size().columns if is_terminal else 160, 0
    for found, row in enumerate(rows, 1):  # noqa: B007
        file.write(concordance_line(row, columns, is_terminal).encode())
        if is_terminal:
            file.flush()
    say(f"{found:,} match(es)")


def _write_groups(
    groups: list[Row], shown: Iterable[Row], format: str, file: IO[bytes], optional: Sequence[str]
) -> None:
    """A table for reading has the rows that are to be `shown`, and its note is said."""
    if format not in _FOR_READING:
        return write_rows(groups, format, file)
    write_rows(
        ({k: v for k, v in row.items() if k != "note"} for row in shown), format, file, (), optional
    )
    if notes := [row["note"] for row in groups if row.get("note")]:
        say(f"{len(notes):,} of {len(groups):,} group(s) have {notes[0]}")
    return None


def stats(
    *,
    corpus: list[str],
    by: str | None = _BY,
    measures: str | None = flag("A,B,...", "Only these, such as MLS,DC/C,depth."),
    plot: str | None = _PLOT,
    output: str | None,
    to: str | None = _TABLE,
    scoring: ScoringOptions = _PARSING,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """Measure syntactic complexity: L2SCA's counts and ratios, and those of the TDS.

    A plot has the measures that were named, or else MLS, C/T, depth and distance.

    \b
    Examples:
      tds stats essays/ -o complexity.xlsx
      tds stats speeches.csv --by year --measures C/S,depth --plot years.png
    """
    from tds.corpus.groups import OF_A_DIFFERENCE, OF_AN_INTERVAL
    from tds.corpus.measures import MEASURES, by_measure, measure
    from tds.drawing.plots import draw_measures, plot_format

    if not {*(chosen := o.items([measures or ""]) or MEASURES)} <= {*MEASURES}:
        raise TdsError(f"the measures are {', '.join(MEASURES)}")
    format, kind = output_format(output, to, *TABLES), plot and plot_format(plot)
    question = {"kind": "stats"}
    with asked(corpus, question, scoring, text, run, output, plot) as (answers, file, picture):
        rows = measure(answers, by, chosen)
        held = list(rows) if by or plot else []
        if by:
            _write_groups(
                held, by_measure(held, chosen), format, file, OF_AN_INTERVAL + OF_A_DIFFERENCE
            )
        else:
            write_rows(chain(held, rows), format, file, chosen)
        if kind:
            names = chosen if measures else ["MLS", "C/T", "depth", "distance"]
            draw_measures(held, {name: name for name in names}, bool(by), picture, kind)


def split_conjuncts(
    *,
    corpus: list[str],
    split_or: bool = flag("--or", "Split at `or` too."),
    limit: int = flag("N", "The most sentences that one may give.", 16, within=(1, 100_000)),
    output: str | None,
    to: str | None = _TABLE,
    scoring: ScoringOptions = _PARSING,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """Write one plain sentence for each conjunct, with all that it shares.

    What would change its meaning is left whole: appositions, between, together, each other,
    neither, and or.

    \b
    Examples:
      echo "Ann washed and dried the cups." | tds split-conjuncts -
      tds split-conjuncts reviews.csv -o statements.csv
    """
    from tds.corpus.questions import rows_of

    question = {"kind": "split", "split_or": split_or, "limit": limit}
    format = output_format(output, to, *TABLES)
    with asked(corpus, question, scoring, text, run, output, is_live=True) as (answers, file, _):
        rows = rows_of(answers)
        if format == "text":
            file.writelines(f"{printable(shown(row['text']))}\n".encode() for row in rows)
        else:
            write_rows(rows, format, file, ["sentence", "text", "parts", "sentence_text"])
