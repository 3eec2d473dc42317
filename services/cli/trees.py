"""The commands that work on treebanks: evaluate, convert and draw."""

import shutil
import sys
from contextlib import nullcontext
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tds.formats.files import source_name, write_whole
from tds.trees.errors import InputError

from . import options as o
from .terminal import METRIC_TITLES, percent, progress, table

if TYPE_CHECKING:
    from tds.evaluation.corpus import Evaluation


class Target(StrEnum):
    jsonl = "jsonl"
    conllu = "conllu"


class Medium(StrEnum):
    svg = "svg"
    text = "text"


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="Trees, or TDS JSON Lines.")],
    test: Annotated[str, typer.Argument(metavar="TEST", help="The same sentences, parsed.")],
    as_json: o.Json = False,
    breakdown: Annotated[
        bool, typer.Option("--breakdown", help="Add tables by length, label and category.")
    ] = False,
    sentences: Annotated[
        str | None,
        typer.Option("--sentences", metavar="FILE", help="Write each sentence's counts as TSV."),
    ] = None,
) -> None:
    """Score parses against gold: F1, UAS, BDS, BAS and JDS.

    \b
    Example:
      tds evaluate dev.gold.mrg best.mrg --breakdown --sentences counts.tsv
    """
    from tds.evaluation.corpus import Evaluation, aligned, read_parses
    from tds.evaluation.metrics import METRICS, Match

    from .outputs import json_text, lines

    if gold == test == "-":
        raise InputError("only one input can be standard input")
    o.check_outputs([gold, test], [sentences])
    evaluation = Evaluation()
    with write_whole(sentences) if sentences else nullcontext() as file, progress() as report:
        columns = [f"{metric}_{count}" for metric in METRICS for count in Match._fields]
        if file:
            file.write(lines(["\t".join(["sentence", "words", *columns])]))
        for number, pair in enumerate(aligned(read_parses([gold]), read_parses([test])), 1):
            row = [number, len(pair[0].structure.words), *evaluation.add(*pair).to_row()[1:]]
            report("Sentences", number, None)
            if file:
                file.write(lines(["\t".join(map(str, row))]))
        if not evaluation.total.sentences:
            raise InputError("there are no trees to evaluate", source_name(gold))
    stream = sys.stderr if sentences == "-" else sys.stdout
    record = _evaluation_record(evaluation, breakdown)
    stream.write(json_text(record).decode() if as_json else _evaluation_tables(record))


def _evaluation_record(evaluation: "Evaluation", breakdown: bool) -> dict[str, Any]:
    from ..protocol.totals import counts_record

    record = counts_record(evaluation.total)
    if breakdown:
        lengths = evaluation.by_length.items()
        record["by_length"] = {name: counts_record(c) for name, c in lengths if c.sentences}
        for key, matches in (
            ("by_label", evaluation.by_label),
            ("by_category", evaluation.by_category),
        ):
            ordered = sorted(matches.items(), key=lambda item: (-item[1].gold, item[0]))
            record[key] = {name: {**m._asdict(), "f_score": m.f_score} for name, m in ordered}
    return record


def _evaluation_tables(record: dict[str, Any]) -> str:
    from tds.evaluation.metrics import METRICS

    groups = {"all": record} | record.get("by_length", {})
    rows = [[name, g["sentences"], *(percent(g[m]) for m in METRICS)] for name, g in groups.items()]
    text = table([["words", "sentences", *METRIC_TITLES], *rows])
    for key, title in ("by_label", "bracket label"), ("by_category", "block's derived category"):
        if matches := record.get(key):
            rows = [
                [name, m["gold"], m["test"], m["matched"], percent(m["f_score"])]
                for name, m in matches.items()
            ]
            text += "\n" + table([[title, "gold", "test", "matched", "F"], *rows])
    return text


def convert(
    treebanks: o.Treebanks,
    output: o.Output = None,
    to: Annotated[Target, typer.Option(help="TDS JSON Lines, or CoNLL-U.")] = Target.jsonl,
    function_tags: Annotated[
        bool, typer.Option(help="Let function tags such as -TMP decide categories.")
    ] = True,
) -> None:
    """Convert trees to Tesnière Dependency Structures.

    \b
    Examples:
      tds convert treebank/ -o treebank.tds.jsonl
      tds convert treebank.tds.jsonl --to conllu
    """
    from tds.evaluation.corpus import read_parses
    from tds.formats.conllu import to_conllu
    from tds.formats.jsonl import to_json

    o.check_outputs(treebanks, [output])
    number = 0
    with write_whole(output or "-") as file, progress() as report:
        for number, parse in enumerate(read_parses(treebanks, function_tags), 1):
            structure = parse.structure
            text = (
                to_conllu(structure, number) if to == Target.conllu else to_json(structure) + "\n"
            )
            file.write(text.encode())
            report("Sentences", number, None)
        if not number:
            raise InputError("there are no trees to convert", source_name(treebanks[0]))


def draw(
    treebanks: o.Treebanks,
    sentence: Annotated[
        int,
        typer.Option("--sentence", "-n", min=1, max=10**12, metavar="N", help="Which one, from 1."),
    ] = 1,
    output: o.Output = None,
    to: Annotated[
        Medium | None, typer.Option(help="[default: svg if the output is named .svg, else text]")
    ] = None,
) -> None:
    """Draw a sentence's TDS, as SVG or as text.

    \b
    Examples:
      tds draw treebank.mrg --sentence 3 -o third.svg
      echo "(S (NP (NNS Dogs)) (VP (VBP bark)))" | tds draw -
    """
    from tds.drawing.svg import draw_svg
    from tds.drawing.text import draw_text
    from tds.evaluation.corpus import read_parses

    o.check_outputs(treebanks, [output])
    if to is None and (output or "").lower().endswith((".png", ".pdf", ".jpg", ".jpeg")):
        raise InputError("pictures are SVG or text; name the output .svg or .txt")
    parse = next(islice(read_parses(treebanks, function_tags=True), sentence - 1, None), None)
    if parse is None:
        raise InputError(f"there is no sentence {sentence}", source_name(treebanks[-1]))
    if to == Medium.svg or (to is None and (output or "").lower().endswith(".svg")):
        picture = draw_svg(parse.structure)
    else:
        on_terminal = output is None and sys.stdout.isatty()
        picture = draw_text(
            parse.structure, shutil.get_terminal_size().columns if on_terminal else 400
        )
    with write_whole(output or "-") as file:
        file.write(picture.encode())
