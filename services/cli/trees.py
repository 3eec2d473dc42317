"""The commands that work on treebanks: convert and draw."""

import shutil
import sys
from enum import StrEnum
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from tds.formats.files import source_name
from tds.formats.outputs import write_parse
from tds.formats.writing import write_whole
from tds.trees.errors import InputError

from . import options as o
from .paths import check_outputs
from .terminal import progress, warn

_PICTURES = ("", ".svg", ".txt", ".text", ".md", ".log")


class Medium(StrEnum):
    svg = "svg"
    text = "text"


def convert(
    treebanks: o.Treebanks,
    output: o.Output = None,
    to: Annotated[o.OutputFormat, typer.Option(help=o.FORMATS_HELP)] = o.OutputFormat["tds"],
    function_tags: Annotated[
        bool, typer.Option(help="Let function tags such as -TMP decide categories and roles.")
    ] = True,
    keep_function_tags: o.KeepFunctionTags = False,
) -> None:
    """Convert trees to Tesnière Dependency Structures.

    \b
    Examples:
      tds convert treebank/ -o treebank.tds.jsonl
      tds convert treebank.tds.jsonl --to conllu
    """
    from tds.conversion.reading import read_parses, warning_of_labels

    check_outputs(treebanks, [output])
    number = 0
    with write_whole(output or "-") as file, progress() as report:
        for number, parse in enumerate(warning_of_labels(read_parses(treebanks, function_tags)), 1):
            file.write(f"{write_parse(parse, number, to.value, keep_function_tags)}\n".encode())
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
    from tds.conversion.reading import read_parses, warning_of_labels
    from tds.drawing.svg import draw_svg
    from tds.drawing.text import draw_text

    check_outputs(treebanks, [output])
    if to is None and (output or "").lower().endswith((".png", ".pdf", ".jpg", ".jpeg")):
        raise InputError("pictures are SVG or text; name the output .svg or .txt")
    parse = next(islice(read_parses(treebanks, function_tags=True), sentence - 1, None), None)
    if parse is None:
        raise InputError(f"there is no sentence {sentence}", source_name(treebanks[-1]))
    if to is None and (suffix := Path(output or "").suffix.lower()) not in _PICTURES:
        warn(f"there is no {suffix} format, so {output} gets box-drawing text; pictures are .svg")
    (parse,) = warning_of_labels([parse])
    if to == Medium.svg or (to is None and (output or "").lower().endswith(".svg")):
        picture = draw_svg(parse.structure)
    else:
        on_terminal = output is None and sys.stdout.isatty()
        picture = draw_text(
            parse.structure, shutil.get_terminal_size().columns if on_terminal else 400
        )
    with write_whole(output or "-") as file:
        file.write(picture.encode())
