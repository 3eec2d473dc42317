"""The commands that ask a corpus: search, stats and split-conjuncts."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import Annotated, Any

import typer

from tds.core.errors import TdsError
from tds.core.printing import printable
from tds.formats.paths import check_outputs
from tds.formats.registry import TABLES, TextOptions, output_format
from tds.formats.tables import shown, write_rows
from tds.formats.writing import write_at_once, write_together, write_whole
from tds.pipeline.options import ScoringOptions

from ..protocol.defaults import RunOptions
from . import options as o
from .execution import CommandRunner, command_plan
from .groups import Without
from .terminal import say

Corpus = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS...", help="Files or folders of text, records, trees, TDS or CoNLL-U, or -."
    ),
]
Parsing = Annotated[ScoringOptions, Without("scorer", "k", "aim", "fuse", "options", "files")]
Row = dict[str, Any]


def _answers(
    paths: list[str], question: Row, scoring: ScoringOptions, text: TextOptions, run: RunOptions
) -> Any:
    """To be closed, so that a pool of processes ends with its reader."""
    from tds.pipeline.asking import of_files

    planned = cache(lambda: command_plan(scoring, text, run, question=question))
    return closing(
        of_files(paths, question, text, planned, CommandRunner(run), sys.stdout.isatty())
    )


def _opened(output: str | None) -> Any:
    """A terminal gets each line as it comes."""
    is_terminal = output is None and sys.stdout.isatty()
    return write_at_once("-") if is_terminal else write_whole(output or "-")


def search(
    corpus: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="CORPUS...",
            help="Files or folders of text, records, trees, TDS or CoNLL-U, or -.",
        ),
    ] = None,
    *,
    tree: Annotated[str | None, typer.Option(metavar="PATTERN", help="A TGrep2 pattern.")] = None,
    block: Annotated[
        str | None, typer.Option(metavar="PATTERN", help="Conditions on a block.")
    ] = None,
    find: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="noun-phrases, clauses, relative-clauses, passives, questions or coordinations.",
        ),
    ] = None,
    show_pattern: Annotated[
        bool, typer.Option("--show-pattern", help="Only print the pattern.")
    ] = False,
    count: Annotated[
        str | None,
        typer.Option(metavar="FIELD", help="Tally the matches by a field, such as lemma."),
    ] = None,
    output: o.Output = None,
    to: o.TableFormat = None,
    scoring: Parsing,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """Find phrases or blocks, as a concordance, CSV or JSON Lines.

    \b
    A --block pattern has conditions with spaces between them, and `or` between groups of those:
      FIELD=A|B  FIELD!=A  FIELD~REGEX    = ignores case
      role kind original derived          as `tds draw` shows them
      word lemma tag                      of its head word
      functional                          any of its functional words or conjunctions
      governor. dependent. conjunct. junction.   before a field: that of such a block
    Conditions with the same start are of one block; dependent2. is another.
    A bare `dependent` asks that there is one, and `!dependent.role=object` that there is none.

    \b
    Examples:
      tds search articles/ --find relative-clauses -o relatives.csv
      tds search parsed.jsonl --tree 'NP < PP' --count lemma
      tds search reviews.csv --block 'role=object governor.lemma=replace'
    """
    from tds.corpus.questions import rows_of
    from tds.corpus.search import COLUMNS, Search, concordance_line, tally

    query = Search(tree, block, find)
    if show_pattern:
        return print(f"--{query.language} {shlex.quote(query.text)}")
    if not corpus:
        raise TdsError("give the files or folders to search")
    check_outputs([*corpus, *scoring.paths], [output])
    question = {"kind": "search", "tree": tree, "block": block, "find": find}
    format, is_terminal = output_format(output, to, *TABLES), output is None and sys.stdout.isatty()
    with _opened(output) as file, _answers(corpus, question, scoring, text, run) as answers:
        if count:
            write_rows(tally(rows_of(answers), count), format, file, ["count"])
        elif format == "text":
            columns, found = shutil.get_terminal_size().columns if is_terminal else 160, 0
            for found, row in enumerate(rows_of(answers), 1):  # noqa: B007
                file.write(concordance_line(row, columns, is_terminal).encode())
                if is_terminal:
                    file.flush()
            say(f"{found:,} match(es)")
        else:
            write_rows(rows_of(answers), format, file, ["sentence", *COLUMNS])
    return None


def stats(
    corpus: Corpus,
    *,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="FIELD", help="A row for each value of a records' field, source or folder."
        ),
    ] = None,
    measures: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="Only these, such as MLS,DC/C,depth.")
    ] = None,
    plot: Annotated[
        str | None,
        typer.Option(
            metavar="FILE", help="Draw the measures, by default MLS, C/T, depth and distance."
        ),
    ] = None,
    output: o.Output = None,
    to: o.TableFormat = None,
    scoring: Parsing,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """Measure syntactic complexity: L2SCA's counts and ratios, and those of the TDS.

    \b
    Examples:
      tds stats essays/ -o complexity.csv
      tds stats speeches.csv --by year --measures C/S,depth --plot years.png
    """
    from tds.corpus.measures import MEASURES, measure
    from tds.drawing.plots import draw_measures, plot_format

    if not {*(chosen := o.items([measures or ""]) or MEASURES)} <= {*MEASURES}:
        raise TdsError(f"the measures are {', '.join(MEASURES)}")
    check_outputs([*corpus, *scoring.paths], [output, plot])
    format, kind, drawn = (
        output_format(output, to, *TABLES),
        plot and plot_format(plot),
        list[Row](),
    )

    def rows(answers: Any) -> Iterator[Row]:
        for row in measure(answers, by):
            drawn.extend([row] * bool(plot))
            yield {k: v for k, v in row.items() if k not in MEASURES} | {k: row[k] for k in chosen}

    with (
        write_together([output or "-", plot]) as (file, picture),
        _answers(corpus, {"kind": "stats"}, scoring, text, run) as answers,
    ):
        assert file is not None
        write_rows(rows(answers), format, file, chosen)
        if picture and kind:
            names = chosen if measures else ["MLS", "C/T", "depth", "distance"]
            draw_measures(drawn, names, bool(by), picture, kind)


def split_conjuncts(
    corpus: Corpus,
    *,
    split_or: Annotated[bool, typer.Option("--or", help="Split at `or` too.")] = False,
    limit: Annotated[
        int,
        typer.Option(min=1, max=100_000, metavar="N", help="The most sentences that one may give."),
    ] = 16,
    output: o.Output = None,
    to: o.TableFormat = None,
    scoring: Parsing,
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

    check_outputs([*corpus, *scoring.paths], [output])
    question, format = (
        {"kind": "split", "split_or": split_or, "limit": limit},
        output_format(output, to, *TABLES),
    )
    with _opened(output) as file, _answers(corpus, question, scoring, text, run) as answers:
        if format == "text":
            file.writelines(
                f"{printable(shown(row['text']))}\n".encode() for row in rows_of(answers)
            )
        else:
            write_rows(
                rows_of(answers), format, file, ["sentence", "text", "parts", "sentence_text"]
            )
