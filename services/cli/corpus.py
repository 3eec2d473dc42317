"""The commands that ask a corpus: search, stats and split-conjuncts."""

import shlex
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from enum import StrEnum
from functools import cache
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from tds.drawing.words import cells, printable
from tds.formats.files import StrPath, plain_suffix
from tds.formats.writing import write_at_once, write_together, write_whole
from tds.trees.errors import TdsError
from tds.trees.parse import Parse

from ..protocol.options import RunOptions, ScoringOptions, TextOptions
from . import options as o
from .groups import Without
from .paths import check_outputs
from .rows import write_csv, write_json_lines
from .terminal import say, table

if TYPE_CHECKING:
    from tds.corpus.reading import CorpusSentence
    from tds.corpus.search import Match


class RowStyle(StrEnum):
    text = "text"
    csv = "csv"
    jsonl = "jsonl"


class StatsStyle(StrEnum):
    text = "text"
    csv = "csv"
    jsonl = "jsonl"
    markdown = "markdown"
    latex = "latex"


_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl"}
_TO_HELP = "[default: by the output's name, else text]"
Corpus = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS...", help="Files or folders of text, records, trees, TDS or CoNLL-U, or -."
    ),
]
Parsing = Annotated[ScoringOptions, Without("scorer", "k", "aim", "fuse", "options", "files")]
To = Annotated[RowStyle | None, typer.Option(help=_TO_HELP)]


def corpus_parses(
    paths: Sequence[StrPath], scoring: ScoringOptions, text: TextOptions, run: RunOptions
) -> Iterator[Parse]:
    """The model is loaded only if something needs parsing."""
    from tds.corpus.reading import read_corpus
    from tds.formats.jsonl import from_json

    from ..protocol.planning import make_plan
    from ..protocol.sources import Source, text_source
    from .execution import results_of

    planned = cache(lambda: make_plan(scoring, run, text, to="tds", function_tags=True))

    def parse(files: list[StrPath]) -> Iterator[Parse]:
        plan, scorers = planned()
        assert scorers.model is not None
        source = text_source(plan, scorers.model, Source(files, text=text))
        with results_of(plan, scorers, source, run, sys.stdout.isatty()) as results:
            yield from (from_json(line) for result in results for line in result.trees)

    return read_corpus(paths, text, parse)


def _sentences(
    paths: list[str], scoring: ScoringOptions, text: TextOptions, run: RunOptions
) -> Any:
    """To be closed, so that a pool of processes ends with its reader."""
    from tds.corpus.reading import numbered

    return closing(numbered(corpus_parses(paths, scoring, text, run)))


def _style(to: str | None, output: str | None, more: dict[str, str] | None = None) -> str:
    return to or (_BY_SUFFIX | (more or {})).get(plain_suffix(output or ""), "text")


def _opened(output: str | None) -> Any:
    """A terminal gets each line as it comes."""
    return (
        write_at_once("-") if output is None and sys.stdout.isatty() else write_whole(output or "-")
    )


def _write(
    rows: Iterable[dict[str, Any]], style: str, last: Sequence[str], file: IO[bytes]
) -> None:
    if style == "csv":
        write_csv(rows, last, file)
    else:
        write_json_lines(rows, file)


def _shown(text: str) -> str:
    return printable(" ".join(text.split()))


def _concordance_line(match: "Match", columns: int, is_bold: bool) -> str:
    """The matches start in one column. The text after them is cut at the edge, and they are not."""
    sentence, (start, end) = match.sentence, match.sentence.bounds(match.words)
    first, text = sentence.location.start or 0, sentence.location.text
    left, right = _shown(text[: start - first][-200:]), _shown(text[end - first :][:400])
    place, room = printable(f"{sentence.location.source}:{sentence.number}"), columns // 4
    while cells(left) > room:
        left = left[1:]
    found = _shown(sentence.text(match.words))
    line = f"{place.ljust(room)} {' ' * (room - cells(left))}{left}  "
    while right and cells(line + found + right) + 4 > columns:
        right = right[: -max(1, (len(right) - columns) // 2)]
    found = f"\x1b[1m{found}\x1b[0m" if is_bold else f"[{found}]"
    return f"{line}{found}  {right}".rstrip() + "\n"


def _tally(matches: Iterable["Match"], name: str) -> list[dict[str, Any]]:
    from tds.corpus.measures import field_value, no_such_field

    counts, first = Counter[object](), dict[str, Any]()
    for row in (match.row() for match in matches):
        counts[field_value(row, name)] += 1
        first = first or row
    if list(counts) == [None] and name not in first:
        raise no_such_field(name, first)
    title = f"meta.{name}" if name == "count" else name
    return [{title: value, "count": count} for value, count in counts.most_common()]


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
    to: To = None,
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
    from tds.corpus.search import COLUMNS, Search

    query = Search(tree, block, find)
    if show_pattern:
        return print(f"--{query.language} {shlex.quote(query.text)}")
    if not corpus:
        raise TdsError("give the files or folders to search")
    check_outputs([*corpus, *scoring.paths], [output])
    style, is_terminal, found = _style(to, output), output is None and sys.stdout.isatty(), 0
    with _opened(output) as file, _sentences(corpus, scoring, text, run) as sentences:
        matches = query.matches(sentences)
        if count and style == "text":
            file.write(
                table(
                    [[count, "count"], *(list(row.values()) for row in _tally(matches, count))]
                ).encode()
            )
        elif count:
            _write(_tally(matches, count), style, ["count"], file)
        elif style == "text":
            columns = shutil.get_terminal_size().columns if is_terminal else 160
            for found, match in enumerate(matches, 1):  # noqa: B007
                file.write(_concordance_line(match, columns, is_terminal).encode())
                if is_terminal:
                    file.flush()
            say(f"{found:,} match(es)")
        else:
            _write((match.row() for match in matches), style, COLUMNS, file)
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
    to: Annotated[StatsStyle | None, typer.Option(help=_TO_HELP)] = None,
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

    from .plot import check_plot, draw_measures
    from .presentation import TABLES

    chosen = [name.strip() for name in measures.split(",")] if measures else MEASURES
    if not {*chosen} <= {*MEASURES}:
        raise TdsError(f"the measures are {', '.join(MEASURES)}")
    check_outputs([*corpus, *scoring.paths], [output, plot])
    if plot:
        check_plot(plot)
    style, drawn = _style(to, output, {".md": "markdown", ".tex": "latex"}), list[dict[str, Any]]()

    def rows(sentences: Iterable["CorpusSentence"]) -> Iterator[dict[str, Any]]:
        for row in measure(sentences, by):
            drawn.extend([row] * bool(plot))
            yield {k: v for k, v in row.items() if k not in MEASURES} | {k: row[k] for k in chosen}

    with (
        write_together([output or "-", plot]) as (file, picture),
        _sentences(corpus, scoring, text, run) as sentences,
    ):
        assert file is not None
        if style in ("csv", "jsonl"):
            _write(rows(sentences), style, chosen, file)
        else:
            held = list(rows(sentences))
            names = [*dict.fromkeys(name for row in held for name in row if name not in MEASURES)]
            body = [
                [*(row.get(name, "") for name in names), *(_rounded(row[n]) for n in chosen)]
                for row in held
            ]
            file.write(TABLES[style]([[*names, *chosen], *body], len(names)).encode())
        if picture and plot:
            shown = chosen if measures else ["MLS", "C/T", "depth", "distance"]
            draw_measures(drawn, shown, bool(by), picture, plain_suffix(plot)[1:])


def _rounded(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)


def split_conjuncts(
    corpus: Corpus,
    *,
    split_or: Annotated[bool, typer.Option("--or", help="Split at `or` too.")] = False,
    limit: Annotated[
        int,
        typer.Option(min=1, max=100_000, metavar="N", help="The most sentences that one may give."),
    ] = 16,
    output: o.Output = None,
    to: To = None,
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
    from tds.corpus.conjuncts import split_sentences

    check_outputs([*corpus, *scoring.paths], [output])
    with _opened(output) as file, _sentences(corpus, scoring, text, run) as sentences:
        rows = split_sentences(sentences, split_or, limit)
        if (style := _style(to, output)) == "text":
            for row in rows:
                file.write(f"{_shown(row['text'])}\n".encode())
        else:
            _write(rows, style, ["sentence", "text", "parts", "sentence_text"], file)
