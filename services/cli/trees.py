"""The commands that work on treebanks: convert and draw."""

import shutil
import sys
from enum import StrEnum
from itertools import islice
from typing import Annotated

import typer

from tds.formats.files import plain_suffix, source_name
from tds.formats.outputs import write_parse
from tds.formats.writing import write_whole
from tds.trees.errors import InputError
from tds.trees.parse import Parse

from ..protocol.options import model_file
from . import options as o
from .paths import check_outputs
from .repeats import given, no_effect
from .terminal import progress, warn


class Medium(StrEnum):
    svg = "svg"
    text = "text"
    latex = "latex"


_PICTURES = {".svg": Medium.svg, ".tex": Medium.latex} | dict.fromkeys(
    ("", ".txt", ".text", ".md", ".log"), Medium.text
)


def convert(
    treebanks: o.Treebanks,
    output: o.Output = None,
    to: Annotated[o.OutputFormat, typer.Option(help=o.FORMATS_HELP)] = o.OutputFormat["tds"],
    function_tags: Annotated[
        bool, typer.Option(help="Let function tags such as -TMP decide categories and roles.")
    ] = True,
    keep_function_tags: o.KeepFunctionTags = False,
) -> None:
    """Convert phrase trees or UD to Tesnière Dependency Structures.

    \b
    Examples:
      tds convert treebank/ -o treebank.tds.jsonl
      tds convert treebank.tds.jsonl --to ud
      tds convert fr_gsd-ud-dev.conllu -o french.tds.jsonl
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
    treebanks: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="TREEBANK...", help="Files or folders of trees, TDS or CoNLL-U, or -."
        ),
    ] = None,
    sentence: Annotated[
        int,
        typer.Option("--sentence", "-n", min=1, max=10**12, metavar="N", help="Which one, from 1."),
    ] = 1,
    text: Annotated[
        str | None, typer.Option(metavar="SENTENCE", help="Parse this, in the place of a file.")
    ] = None,
    tree: Annotated[
        bool, typer.Option("--tree", help="Draw the phrase tree, not the TDS.")
    ] = False,
    model: o.ModelPath = None,
    output: o.Output = None,
    to: Annotated[
        Medium | None, typer.Option(help="[default: by the output's name, .svg or .tex, else text]")
    ] = None,
) -> None:
    """Draw a sentence's TDS or phrase tree, as SVG, LaTeX or text.

    \b
    Examples:
      tds draw treebank.mrg --sentence 3 -o third.svg
      tds draw --text "Dogs bark at cats." --tree -o dogs.tex
    """
    from tds.conversion.reading import read_parses, warning_of_labels

    if bool(treebanks) == (text is not None):
        raise InputError("give either files of trees, or a sentence with --text")
    check_outputs([*(treebanks or ()), model_file(model)], [output])
    suffix = plain_suffix(output or "")
    if to is None and suffix in (".png", ".pdf", ".jpg", ".jpeg"):
        raise InputError("pictures are SVG, LaTeX or text; name the output .svg, .tex or .txt")
    if text is None:
        no_effect(["model"], "without --text")
        parses = read_parses(treebanks or (), function_tags=True)
    else:
        from tds.documents.parser import Parser

        found = Parser(model)(text).sentences
        if len(found) > 1 and "sentence" not in given:
            warn(f"the text has {len(found)} sentences, and the first is drawn; -n picks another")
        parses = (each._parse for each in found)
    if (parse := next(islice(parses, sentence - 1, None), None)) is None:
        raise InputError(
            f"there is no sentence {sentence}", source_name((treebanks or ["--text"])[-1])
        )
    if to is None and suffix not in _PICTURES:
        warn(f"there is no {suffix} format, so {output} gets box-drawing text; pictures are .svg")
    (parse,) = warning_of_labels([parse])
    width = shutil.get_terminal_size().columns if output is None and sys.stdout.isatty() else 400
    picture = _picture(parse, tree, to or _PICTURES.get(suffix, Medium.text), width)
    with write_whole(output or "-") as file:
        file.write(picture.encode())


def _picture(parse: Parse, is_tree: bool, medium: Medium, width: int) -> str:
    from tds.drawing.latex import structure_as_latex, tree_as_latex
    from tds.drawing.phrase_tree import tree_as_svg, tree_as_text, tree_rows
    from tds.drawing.svg import draw_svg
    from tds.drawing.text import draw_text

    if not is_tree:
        if medium == Medium.text:
            return draw_text(parse.structure, width)
        return (draw_svg if medium == Medium.svg else structure_as_latex)(parse.structure)
    if parse.tree is None:
        raise InputError("this sentence has a TDS and no phrase tree", *parse.place)
    rows = tree_rows(parse.tree)
    if medium == Medium.text:
        return tree_as_text(rows, width)
    return tree_as_svg(rows) if medium == Medium.svg else tree_as_latex(rows)
