"""The commands that work on treebanks: convert and draw."""

import os
import shutil
import sys
from functools import cache, partial

from tds.core.errors import InputError
from tds.formats.files import encoded, plain_suffix, source_name
from tds.formats.parses import write_parse
from tds.formats.paths import check_outputs
from tds.formats.registry import DOCUMENTS, PARSE_OUTPUTS, SUFFIXES, TextOptions, output_format
from tds.formats.writing import write_whole
from tds.pipeline.options import ScoringOptions, model_file

from . import options as o
from .execution import command_plan
from .flags import argument, flag
from .terminal import progress, warn

_MEDIA = "text", "svg", "png", "pdf", "latex"
_DOCUMENTS = {suffix for name in DOCUMENTS for suffix in SUFFIXES[name]}


def convert(
    *,
    treebanks: list[str],
    output: str | None,
    to: str | None = o.format_flag(
        [*o.PARSES, "text"], f"{o.FORMATS} Or text, for a document's prose."
    ),
    function_tags: bool = flag(
        "--function-tags/--no-function-tags",
        "Let function tags such as -TMP decide categories and roles.",
        True,
    ),
    keep_function_tags: bool,
    encoding: str | None,
) -> None:
    """Convert phrase trees or UD to Tesnière Dependency Structures, or a document to text.

    \b
    Examples:
      tds convert treebank/ -o treebank.tds.jsonl
      tds convert treebank.tds.jsonl --to ud
      tds convert fr_gsd-ud-dev.conllu -o french.tds.jsonl
      tds convert report.pdf -o report.txt
    """
    from tds.formats.parses import read_parses, warning_of_labels

    check_outputs(treebanks, [output])
    if to == "text" or (not to and all(plain_suffix(each) in _DOCUMENTS for each in treebanks)):
        return _write_text(treebanks, output, encoding)
    number, format = 0, output_format(output, to, "tds", *PARSE_OUTPUTS)
    parses = read_parses(encoded(treebanks, encoding), function_tags)
    with write_whole(output or "-") as file, progress() as report:
        for number, parse in enumerate(warning_of_labels(parses), 1):
            file.write(f"{write_parse(parse, number, format, keep_function_tags)}\n".encode())
            report("Sentences", number, None)
        if not number:
            raise InputError("there are no trees to convert", source_name(treebanks[0]))
    return None


def _write_text(paths: list[str], output: str | None, encoding: str | None) -> None:
    from tds.api.reading import read_text

    output_format(output, None, "text")
    if len(paths) > 1 or os.path.isdir(paths[0]):
        raise InputError("give one document at a time, since each has offsets of its own")
    with write_whole(output or "-") as file:
        file.write(read_text(paths[0], encoding=encoding).encode())


def draw(
    *,
    files: list[str] | None = argument(
        "FILE...", "Files or folders of anything that `search` takes.", None
    ),
    sentence: int | None = flag(
        "--sentence -n N",
        "Its number in its document, as rows have it.  [default: 1]",
        within=(1, 10**12),
    ),
    where: list[str] | None = flag(
        "FIELD=VALUE", "Which document, by its source or a record's field."
    ),
    given: str | None = flag("--text SENTENCE", "Parse this, in the place of a file."),
    tree: bool = flag("", "Draw the phrase tree, not the TDS."),
    deep: bool = flag("", "Add each verb's links to its agent, patient and recipient."),
    model: str | None,
    text: TextOptions,
    output: str | None,
    to: str | None = o.format_flag(_MEDIA),
) -> None:
    """Draw a sentence's TDS or phrase tree, as text, SVG, PNG, PDF or LaTeX.

    \b
    Examples:
      tds draw treebank.mrg --sentence 3 -o third.svg
      tds draw reviews.csv --where id=r7 --sentence 2 --deep -o r7.png
      tds draw --text "Dogs bark at cats." --tree -o dogs.tex
    """
    from tds.drawing.pictures import picture
    from tds.formats.parses import warning_of_labels
    from tds.pipeline.asking import parses_of
    from tds.pipeline.picking import has_fields, picked

    if bool(files) == (given is not None) or (tree and deep):
        raise InputError("give either files or a sentence with --text, and --tree or --deep")
    if not all("=" in each for each in where or ()):
        raise InputError("--where takes a field and its value, as in id=7")
    check_outputs([*(files or ()), model_file(model)], [output])
    medium = output_format(output, to, *_MEDIA)
    fields = dict(each.split("=", 1) for each in where or ())
    if given is None:
        planned = cache(lambda: command_plan(ScoringOptions(model), text, documents=True))
        parses = parses_of(files or (), text, planned, partial(has_fields, fields))
    else:
        from tds.api.parser import Parser

        parser = Parser(model, tokenized=text.tokenized, line_breaks=text.line_breaks or "auto")
        found = parser(given).sentences
        if len(found) > 1 and not sentence:
            warn(f"the text has {len(found)} sentences, and the first is drawn; -n picks another")
        parses = (each.parse for each in found)
    parse = picked(parses, sentence, fields)
    if parse is None:
        name = source_name((files or ["--text"])[-1])
        raise InputError(f"there is no sentence {sentence or 1}{' there' * bool(where)}", name)
    (parse,) = warning_of_labels([parse])
    width = shutil.get_terminal_size().columns if output is None and sys.stdout.isatty() else 400
    with write_whole(output or "-") as file:
        file.write(picture(parse, medium, tree, deep, width))
