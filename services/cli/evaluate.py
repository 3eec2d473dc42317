"""`tds evaluate`."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated, Any

import typer

from tds.formats.files import source_name
from tds.formats.writing import write_together, write_whole
from tds.trees.errors import InputError

from . import options as o
from .paths import check_outputs
from .repeats import no_effect
from .terminal import progress, warn

if TYPE_CHECKING:
    from tds.evaluation.corpus import Evaluation


def evaluate(
    gold: Annotated[
        str,
        typer.Argument(
            metavar="GOLD", help="Trees, TDS JSON Lines or CoNLL-U, in a file or a folder."
        ),
    ],
    tests: Annotated[
        list[str], typer.Argument(metavar="TEST...", help="The same sentences, by each system.")
    ],
    as_json: o.Json = False,
    breakdown: Annotated[
        bool, typer.Option("--breakdown", help="Add tables by length, label and category.")
    ] = False,
    errors: Annotated[bool, typer.Option("--errors", help="Add the kinds of error.")] = False,
    lenient: Annotated[
        bool, typer.Option("--lenient", help="F1 without NML, NX, NAC or a label twice on a span.")
    ] = False,
    evalb: Annotated[
        bool, typer.Option("--evalb", help="Give evalb's figures and report instead.")
    ] = False,
    prm: Annotated[
        str | None, typer.Option(metavar="FILE", help="evalb's parameters.  [default: Collins's]")
    ] = None,
    sentences: Annotated[
        str | None,
        typer.Option("--sentences", metavar="FILE", help="Write each sentence's counts as TSV."),
    ] = None,
    output: o.Output = None,
    to: o.TableStyle = None,
    samples: o.Samples = 10_000,
    seed: o.BootstrapSeed = 0,
) -> None:
    """Score parses against gold: F1, UAS, BDS, BAS and JDS.

    Each system after the first has a paired-bootstrap interval and p-value against the first.
    If the gold is a folder, each of its files and sub-folders has a row too.

    \b
    Examples:
      tds evaluate dev.gold.mrg best.mrg --breakdown --sentences counts.tsv
      tds evaluate dev.gold.mrg first.mrg best.mrg --errors -o table.md
      tds evaluate dev.gold.mrg best.mrg --evalb --prm COLLINS.prm
    """
    from ..protocol.sources import Source
    from .presentation import evaluation_text, style_of

    Source(tests, [gold])
    if len(tests) > 1 and Source([gold]).is_pipe:
        raise InputError("several systems need the gold as a file, which can be read again")
    check_outputs([gold, *tests, prm], [sentences, output])
    if len(tests) == 1:
        no_effect(["samples", "seed"], "with one system")
    if evalb or prm:
        no_effect(["as_json", "breakdown", "errors", "lenient", "sentences", "to"], "with --evalb")
        return _evalb(gold, tests, prm, output or "-")
    place = output or (None if sentences == "-" else "-")
    with write_together([sentences, place]) as (counts, file):
        record = _record(gold, tests, counts, breakdown, errors, lenient, (samples, seed))
        text = evaluation_text(record, "json" if as_json else style_of(output, to))
        _ = file.write(text.encode()) if file else sys.stderr.write(text)
    for row in record["rows"]:
        for warning in row["warnings"]:
            warn(f"{row['system']}: {warning}" if len(tests) > 1 else warning)
    return None


def _evalb(gold: str, tests: Sequence[str], prm: str | None, output: str) -> None:
    from tds.conversion.reading import read_written_trees
    from tds.drawing.words import printable
    from tds.evaluation.evalb_report import evalb_report
    from tds.evaluation.evalb_settings import collins, read_settings

    if len(tests) > 1:
        raise InputError("evalb's report is for one system; give one test file")
    settings = read_settings(prm) if prm else collins()
    trees = list(read_written_trees([gold])), list(read_written_trees(tests, blanks=True))
    with write_whole(output) as file:
        for line in evalb_report(*trees, settings, lambda e: print(printable(e), file=sys.stderr)):
            file.write(f"{line}\n".encode())


def _record(
    gold: str,
    tests: Sequence[str],
    counts: IO[bytes] | None,
    breakdown: bool,
    with_errors: bool,
    lenient: bool,
    bootstrap: tuple[int, int],
) -> dict[str, Any]:
    import numpy as np

    from tds.conversion.reading import read_parses
    from tds.evaluation.corpus import Evaluation, aligned
    from tds.evaluation.error_types import ErrorTable
    from tds.evaluation.metrics import METRICS, Match
    from tds.evaluation.significance import compare_systems

    from .outputs import lines
    from .rows import csv_line

    several, rows, by_sentence = len(tests) > 1, [], list[list[int]]()
    is_folder = os.path.isdir(gold)
    if counts:
        columns = [f"{metric}_{count}" for metric in METRICS for count in Match._fields]
        counts.write(
            lines(
                [
                    "\t".join(
                        [
                            "sentence",
                            "words",
                            *columns,
                            *["system"] * several,
                            *["file"] * is_folder,
                        ]
                    )
                ]
            )
        )
    for place, test in enumerate(tests, 1):
        evaluation, errors, by_file = Evaluation(lenient), ErrorTable(), dict[str, Evaluation]()
        pairs = aligned(read_parses([gold]), read_parses([test], blanks=True))
        with progress() as report:
            for number, pair in enumerate(pairs, 1):
                row = evaluation.add(*pair).to_row()
                by_sentence += [row] * several
                file = Path(pair[0].place[0] or "").parts[len(Path(gold).parts) :] * is_folder
                if file:
                    by_file.setdefault(file[0], Evaluation(lenient)).add(*pair)
                report("Sentences", number, None)
                if with_errors:
                    errors.add(number, *pair)
                if counts:
                    cells = [number, len(pair[0].structure.words), *row[1:], *[place] * several]
                    counts.write(csv_line([*cells, *["/".join(file)] * is_folder], "\t").encode())
        if not evaluation.total.sentences:
            raise InputError("there are no trees to evaluate", source_name(gold))
        own = _evaluation_record(evaluation, breakdown) | {"system": source_name(test)}
        if is_folder:
            own["by_file"] = {name: _evaluation_record(e, False) for name, e in by_file.items()}
        own |= {"lenient": True} if lenient else {}
        rows.append(own | ({"errors": errors.record()} if with_errors else {}))
    if several:
        table = np.array(by_sentence).reshape(len(tests), -1, len(row)).swapaxes(0, 1)
        for own, (_, gains) in zip(rows, compare_systems(table, 0, *bootstrap), strict=True):
            valid = {m: g for m, g in gains.items() if None not in (own[m], rows[0][m])}
            own["against_baseline"] = valid
    samples, seed = bootstrap
    return {"sentences": rows[0]["sentences"], "samples": samples, "seed": seed, "rows": rows}


def _evaluation_record(evaluation: "Evaluation", breakdown: bool) -> dict[str, Any]:
    from ..protocol.totals import counts_record

    record = counts_record(evaluation.total) | evaluation.details
    record["warnings"] = evaluation.warnings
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
