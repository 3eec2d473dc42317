"""The commands that ask a corpus: extract, entities, search, stats and split-conjuncts."""

import shlex
import sys
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from functools import cache

from tds.core.errors import TdsError
from tds.formats.files import source_name
from tds.formats.paths import check_outputs
from tds.formats.registry import TABLES, TextOptions, output_format
from tds.formats.writing import write_together
from tds.pipeline.options import ScoringOptions
from tds.questions.kinds import Entities, Extract, Listing, Question, Search, SplitConjuncts, Stats
from tds.questions.rows import Row

from ..protocol.defaults import RunOptions
from . import options as o
from .execution import CommandRunner, command_plan
from .flags import argument, flag, group
from .terminal import say

_PARSING = group("scorer k aim fuse options files")
_TABLE, _LISTING = o.format_flag(TABLES), o.format_flag([*TABLES, "html"])
_BY = flag(
    "FIELD", "Compare the groups with each value of a records' field, source, folder or page."
)
_WHERE = flag("TEST", "Keep the rows with a field such as lemma=buy or year>=1900. Repeat it.")
_COUNT = flag("FIELD,...", "Tally the rows by some fields.")
_PER = flag(
    "",
    "With --by, a rate per thousand words or per sentence.  [default: words]",
    among=["words", "sentence"],
)
_PLOT = flag("FILE", "Draw it too, as .png, .svg or .pdf.")


def write_table(
    question: Question,
    rows: Callable[[Question], Generator[Row, None, None]],
    about: str,
    output: str | None,
    to: str | None,
    plot: str | None = None,
) -> None:
    """Open the outputs, and only then ask for the `rows`. A terminal gets lines as they come."""
    from tds.drawing.plots import plot_format
    from tds.questions.output import Output, formats_of

    format, kind = output_format(output, to, *formats_of(question)), plot and plot_format(plot)
    is_terminal = output is None and sys.stdout.isatty()
    with (
        write_together([output or "-", plot], growing=["-"] if is_terminal else []) as files,
        closing(rows(replace(question, format=format))) as found,
    ):
        assert files[0] is not None
        picture = (files[1], kind) if files[1] and kind else None
        Output(files[0], format, about, say, is_terminal, picture).write(question, found)


def answer(
    corpus: list[str],
    question: Question,
    scoring: ScoringOptions,
    text: TextOptions,
    run: RunOptions,
    *outputs: str | None,
) -> None:
    """Ask a corpus, and write the table. `outputs` are the last arguments of `write_table`."""
    from tds.pipeline.asking import ask

    if isinstance(question, Listing) and any(outputs[2:]) and not (question.by or question.count):
        raise TdsError("--plot needs --by or --count")

    def rows(own: Question) -> Generator[Row, None, None]:
        planned = cache(lambda: command_plan(scoring, text, run, question=own))
        return ask(corpus, own, text, planned, CommandRunner(run), sys.stdout.isatty())

    check_outputs([*corpus, *scoring.paths], outputs[::2])
    write_table(question, rows, " ".join(map(source_name, corpus)), *outputs)


def extract(
    *,
    corpus: list[str],
    triples: bool = flag("", "Give the shortest facts, and not a row a clause."),
    where: list[str] | None = _WHERE,
    count: str | None = _COUNT,
    by: str | None = _BY,
    per: str | None = _PER,
    plot: str | None = _PLOT,
    output: str | None,
    to: str | None = _LISTING,
    scoring: ScoringOptions = _PARSING,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """Say who did what to whom, and whether the text says that it is so.

    A row is a fact only if its status is `asserted`, it is not negated, its tense is not `future`,
    and it has no modal. `--where holding=fact` keeps just those. The table for reading has the deep
    frame; every other format has all fields.

    \b
    Examples:
      echo "The lid never closed." | tds extract -
      tds extract reviews.csv -o facts.xlsx
      tds extract reviews.db --where lemma=break --count agent_name
      tds extract report.pdf --triples -o facts.html
    """
    question = Extract(triples=triples, where=where or (), count=count, by=by, per=per)
    answer(corpus, question, scoring, text, run, output, to, plot)


def entities(
    *,
    corpus: list[str],
    where: list[str] | None = _WHERE,
    count: str | None = _COUNT,
    by: str | None = _BY,
    per: str | None = _PER,
    plot: str | None = _PLOT,
    output: str | None,
    to: str | None = _TABLE,
    scoring: ScoringOptions = _PARSING,
    text: TextOptions,
    run: RunOptions,
) -> None:
    """List the names, pronouns and noun phrases, and say who or what each is.

    The mentions of one thing in a document share their `entity` and its fullest `name`.

    \b
    Examples:
      echo "Ann Lee founded Acme. She sold it." | tds entities -
      tds entities news/ --where type=person --count name
    """
    question = Entities(where=where or (), count=count, by=by, per=per)
    answer(corpus, question, scoring, text, run, output, to, plot)


def search(
    *,
    corpus: list[str] | None = argument("CORPUS...", o.SHARED["corpus"].help, None),
    tree: str | None = flag("PATTERN", "A Tregex or TGrep2 pattern."),
    block: str | None = flag("PATTERN", "Conditions on a block."),
    find: str | None = flag(
        "NAME", "noun-phrases, clauses, relative-clauses, passives, questions or coordinations."
    ),
    where: list[str] | None = _WHERE,
    show_pattern: bool = flag("", "Only print the pattern."),
    count: str | None = _COUNT,
    by: str | None = _BY,
    per: str | None = _PER,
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
    question = Search(
        tree=tree, block=block, find=find, where=where or (), count=count, by=by, per=per
    )
    if show_pattern:
        print(f"--{question.matcher.language} {shlex.quote(question.matcher.text)}")
    elif not corpus:
        raise TdsError("give the files or folders to search")
    else:
        answer(corpus, question, scoring, text, run, output, to, plot)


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
    question = Stats(by=by, measures=o.items([measures or ""]))
    answer(corpus, question, scoring, text, run, output, to, plot)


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
    answer(corpus, SplitConjuncts(split_or=split_or, limit=limit), scoring, text, run, output, to)
