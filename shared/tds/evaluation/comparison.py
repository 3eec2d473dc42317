"""Several systems' files against one gold."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tds.core.errors import InputError
from tds.formats.files import StrPath, encoded, is_pipe, source_name
from tds.formats.parses import read_parses

from .corpus import Evaluation, aligned
from .error_types import ErrorTable
from .metrics import METRICS, Match
from .significance import check_bootstrap, compare_systems

_COUNTS = [f"{metric}_{count}" for metric in METRICS for count in Match._fields]


def compare_files(
    gold: StrPath,
    tests: Sequence[StrPath],
    *,
    breakdown: bool = False,
    errors: bool = False,
    lenient: bool = False,
    samples: int = 10_000,
    seed: int = 0,
    encoding: str | None = None,
    on_sentence: Callable[[dict[str, Any]], None] = lambda _: None,
) -> dict[str, Any]:
    """A row for each system, with its gains over the first. `on_sentence` hears each sentence's
    counts. If the gold is a folder, each of its files and sub-folders is counted apart too."""
    check_bootstrap(samples, seed)
    if not tests:
        raise InputError("give a file to compare with the gold")
    gold, *tests = encoded([gold, *tests], encoding)
    several, is_folder, rows, by_sentence = len(tests) > 1, os.path.isdir(gold), [], []
    if is_pipe(gold) and (several or os.fspath(gold) == os.fspath(tests[0])):
        raise InputError(
            "only one input can be standard input, and not the gold of several systems"
        )
    for place, test in enumerate(tests, 1):
        evaluation, kinds, by_file = (
            Evaluation(lenient, breakdown),
            ErrorTable(),
            dict[str, Evaluation](),
        )
        for number, pair in enumerate(
            aligned(read_parses([gold]), read_parses([test], blanks=True)), 1
        ):
            counts = evaluation.add(*pair).to_row()
            by_sentence += [counts] * several
            own = {"sentence": number, "words": len(pair[0].structure.words)}
            own |= dict(zip(_COUNTS, counts[1:], strict=True)) | (
                {"system": place} if several else {}
            )
            if file := Path(pair[0].place[0] or "").parts[len(Path(gold).parts) :] * is_folder:
                by_file.setdefault(file[0], Evaluation(lenient, False)).add(*pair)
            if errors:
                kinds.add(number, *pair)
            on_sentence(own | ({"file": "/".join(file)} if is_folder else {}))
        if not evaluation.total.sentences:
            raise InputError("there are no trees to evaluate", source_name(gold))
        row = _record(evaluation, breakdown) | {"system": source_name(test)}
        row |= {"by_file": {n: _record(e, False) for n, e in by_file.items()}} if is_folder else {}
        row |= {"lenient": True} if lenient else {}
        rows.append(row | ({"errors": kinds.record()} if errors else {}))
    if several:
        table = np.array(by_sentence).reshape(len(tests), -1, len(counts)).swapaxes(0, 1)
        for row, (_, gains) in zip(rows, compare_systems(table, 0, samples, seed), strict=True):
            row["against_baseline"] = {
                m: g for m, g in gains.items() if None not in (row[m], rows[0][m])
            }
    return {"sentences": rows[0]["sentences"], "samples": samples, "seed": seed, "rows": rows}


def _record(evaluation: Evaluation, breakdown: bool) -> dict[str, Any]:
    record = evaluation.total.record() | evaluation.details | {"warnings": evaluation.warnings}
    if breakdown:
        lengths = evaluation.by_length.items()
        record["by_length"] = {
            name: counts.record() for name, counts in lengths if counts.sentences
        }
        for key in "by_label", "by_category":
            ordered = sorted(getattr(evaluation, key).items(), key=lambda m: (-m[1].gold, m[0]))
            record[key] = {name: {**m._asdict(), "f_score": m.f_score} for name, m in ordered}
    return record
