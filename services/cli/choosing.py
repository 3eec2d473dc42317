"""The commands that choose trees: parse, rerank and combine."""

import os
from typing import Any

from tds.core.errors import TdsError
from tds.formats.files import plain_suffix, source_name
from tds.formats.paths import check_outputs
from tds.formats.registry import SUFFIXES, TREE_TABLES, TextOptions
from tds.formats.writing import is_folder
from tds.pipeline.options import ListOptions, OutputPaths, ScoringOptions
from tds.pipeline.outputs import format_of
from tds.pipeline.sources import Source
from tds.questions.kinds import Trees

from ..protocol.defaults import RunOptions
from . import options as o
from .corpus import answer
from .execution import CommandRunner, command_plan, run_command
from .flags import argument, flag, group
from .terminal import say, warn


def parse(
    *,
    texts: list[str] = argument(
        "TEXT...", "Files or folders of text or records, or - for standard input."
    ),
    scoring: ScoringOptions = group(
        k=flag("-k N", "Trees to choose from.  [default: the likely ones]", within=(1, 10_000))
    ),
    to: str | None = o.format_flag([*o.PARSES, *TREE_TABLES], f"{o.FORMATS} Or a table of trees."),
    text: TextOptions,
    gold: list[str] | None,
    keep_function_tags: bool,
    follow: bool,
    paths: OutputPaths,
    run: RunOptions,
) -> None:
    """Parse raw text, with the ready English model or one of your own.

    Sentences and tokens are split as in the model's treebank. A blank line always ends a sentence.
    Documents are HTML, Markdown, .docx or PDF. Records are JSON, CSV, TSV, .xlsx or mail, and their
    other fields are kept by --to tds and ud, and in a table of trees: .csv, .tsv or .xlsx.

    -o NAME.db makes a store, which the other commands answer from at once. Run again, it parses
    only what is new or changed.

    \b
    Examples:
      echo "Dogs bark at cats." | tds parse -
      tds parse articles/ -m en-large --to tds -o parsed/ --suffix .jsonl
      tds parse reviews/ -o reviews.db
      tds parse reviews.csv --text-field body --to tds -o reviews.tds.jsonl
    """
    if plain_suffix(paths.output or "") in SUFFIXES["store"]:
        if to or gold or follow or any(paths.taken[1:]):
            raise TdsError(
                "a store is one file, with no --to, and no gold, lists or report beside it"
            )
        return _store(paths.output or "", texts, scoring, text, run)
    check_outputs([*texts, *(gold or ()), *scoring.paths], paths.taken)
    if to in TREE_TABLES or (not to and plain_suffix(paths.output or "")[1:] in TREE_TABLES):
        if gold or follow or any(paths.taken[1:]) or is_folder(paths.output):
            raise TdsError("a table of trees is one file, with no gold, lists or report beside it")
        question = Trees(function_tags=keep_function_tags)
        return answer(texts, question, scoring, text, run, paths.output, to)
    kept = {"gold": bool(gold), "ranked": bool(paths.ranked), "lists": bool(paths.lists)}
    written: dict[str, Any] = {"to": format_of(paths, to), "function_tags": keep_function_tags}
    source = Source(texts, gold or (), text=text, others=scoring.paths, is_followed=follow)
    return run_command(*command_plan(scoring, text, run, **written, **kept), source, run, paths)


def _store(
    path: str, texts: list[str], scoring: ScoringOptions, text: TextOptions, run: RunOptions
) -> None:
    from tds.pipeline.storing import update_store

    if plain_suffix(path) != os.path.splitext(path)[1].lower():
        raise TdsError("a store is compressed already, so end its name in .db or .sqlite")
    counts = update_store(path, texts, text, *command_plan(scoring, text, run), CommandRunner(run))
    said = "{new:,} new document(s), {changed:,} changed, {unchanged:,} unchanged"
    kept = "; it keeps {others:,} that this input did not give" * bool(counts["others"])
    say(f"{source_name(path)}: {(said + kept).format_map(counts)}")


def rerank(
    *,
    kbest: list[str],
    scoring: ScoringOptions,
    gold: list[str] | None,
    reading: ListOptions,
    to: str | None,
    keep_function_tags: bool,
    follow: bool,
    paths: OutputPaths = group("lists"),
    run: RunOptions,
) -> None:
    """Choose the best tree of each k-best list.

    Writes each chosen tree as the parser wrote it, one a line. With --gold it also prints the
    metrics of the first-best, the reranker and the oracle. With --redis the workers do the work.

    \b
    Examples:
      tds rerank dev.50best.xz -m my.model -o best.mrg
      tds rerank lists/ -m my.model -o best/
      tds rerank dev.50best.xz -m my.model --gold dev.mrg -o best.mrg --report report.json
    """
    source = Source(kbest, gold or (), reading, others=scoring.paths, is_followed=follow)
    check_outputs([*kbest, *(gold or ()), *scoring.paths], paths.taken)
    written = {"to": format_of(paths, to), "function_tags": keep_function_tags}
    planned = command_plan(
        scoring, None, run, gold=bool(gold), ranked=bool(paths.ranked), **written
    )
    if twins := source.same_sentences():
        warn(
            f"{twins[0]} and {twins[1]} start with the same sentences, and are reranked one after "
            "the other; to make one tree of several parsers' outputs, use `tds combine`"
        )
    run_command(*planned, source, run, paths)


def combine(
    *,
    members: list[str] = argument(
        "FILE...", "Each parser's trees or lists for the same sentences."
    ),
    scoring: ScoringOptions = group("aim fuse options files"),
    weights: str | None = flag(
        "W,W,...", "The weight of each file's vote, and optionally the model's."
    ),
    threshold: float | None = flag(
        "SHARE", "Keep a bracket that has over this share of the vote.  [default: 0.5]"
    ),
    tune: str | None = flag("GOLD", "Learn the weights from gold for the first sentences."),
    gold: list[str] | None,
    reading: ListOptions = group("log_base keep_order"),
    to: str | None,
    keep_function_tags: bool,
    paths: OutputPaths = group("lists suffix"),
    run: RunOptions,
) -> None:
    """Fuse several parsers' outputs into one better tree a sentence.

    With a model, that votes too, so even one parser's trees can be mended.

    \b
    Examples:
      tds combine a.mrg b.mrg c.50best -o combined.mrg
      tds combine a.mrg b.mrg -m my.model --tune first300.gold.mrg -o combined.mrg
    """
    from tds.api.combining import plan_combination

    check_outputs([*members, *(gold or ()), tune, *scoring.paths], paths.taken)
    try:
        given = None if weights is None else [float(each) for each in o.items([weights])]
    except ValueError:
        raise TdsError("--weights takes numbers, with commas between them") from None
    written: dict[str, Any] = {"to": format_of(paths, to), "function_tags": keep_function_tags}
    how = Source(members, gold or (), reading), scoring, given, threshold, tune, say
    run_command(*plan_combination(*how, ranked=bool(paths.ranked), **written), run, paths)
