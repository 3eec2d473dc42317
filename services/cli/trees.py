"""The commands that work on treebanks: convert and draw."""

import shutil
import sys
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from tds.conversion.writing import write_parse
from tds.core.errors import InputError
from tds.formats.files import encoded, source_name
from tds.formats.paths import check_outputs
from tds.formats.registry import PARSE_OUTPUTS, output_format
from tds.formats.writing import write_whole
from tds.pipeline.options import model_file
from tds.trees.parse import Parse

from . import options as o
from .effects import is_given, no_effect
from .terminal import progress, warn

_MEDIA = "text", "svg", "latex"
if TYPE_CHECKING:
    Medium = str
else:
    Medium = o.choice(*_MEDIA)


def convert(
    treebanks: o.Treebanks,
    output: o.Output = None,
    to: o.To = None,
    function_tags: Annotated[
        bool, typer.Option(help="Let function tags such as -TMP decide categories and roles.")
    ] = True,
    keep_function_tags: o.KeepFunctionTags = False,
    encoding: o.Encoding = None,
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
    number, format = 0, output_format(output, to, "tds", *PARSE_OUTPUTS)
    parses = read_parses(encoded(treebanks, encoding), function_tags)
    with write_whole(output or "-") as file, progress() as report:
        for number, parse in enumerate(warning_of_labels(parses), 1):
            file.write(f"{write_parse(parse, number, format, keep_function_tags)}\n".encode())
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
    encoding: o.Encoding = None,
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
    medium = output_format(output, to, *_MEDIA)
    if text is None:
        no_effect(["model"], "without --text")
        parses = read_parses(encoded(treebanks or (), encoding), function_tags=True)
    else:
        from tds.documents.parser import Parser

        found = Parser(model)(text).sentences
        if len(found) > 1 and not is_given("sentence"):
            warn(f"the text has {len(found)} sentences, and the first is drawn; -n picks another")
        parses = (each.parse for each in found)
    if (parse := next(islice(parses, sentence - 1, None), None)) is None:
        raise InputError(
            f"there is no sentence {sentence}", source_name((treebanks or ["--text"])[-1])
        )
    (parse,) = warning_of_labels([parse])
    width = shutil.get_terminal_size().columns if output is None and sys.stdout.isatty() else 400
    picture = _picture(parse, tree, medium, width)
    with write_whole(output or "-") as file:
        file.write(picture.encode())


def _picture(parse: Parse, is_tree: bool, medium: str, width: int) -> str:
    from tds.drawing.latex import structure_as_latex, tree_as_latex
    from tds.drawing.phrase_tree import tree_as_svg, tree_as_text, tree_rows
    from tds.drawing.svg import draw_svg
    from tds.drawing.text import draw_text

    if not is_tree:
        if medium == "text":
            return draw_text(parse.structure, width)
        return (draw_svg if medium == "svg" else structure_as_latex)(parse.structure)
    if parse.tree is None:
        raise InputError("this sentence has a TDS and no phrase tree", *parse.place)
    rows = tree_rows(parse.tree)
    if medium == "text":
        return tree_as_text(rows, width)
    return tree_as_svg(rows) if medium == "svg" else tree_as_latex(rows)
