"""The records of experiments and evaluations, as tables in each style."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tds.drawing.latex import latex_text
from tds.drawing.words import printable
from tds.evaluation.metrics import METRICS

from .outputs import json_text
from .rows import csv_line
from .terminal import METRIC_TITLES, percent, table

Record = dict[str, Any]
Rows = Sequence[Sequence[object]]
_GAIN_TITLES = ["F1 gain", "95% interval", "p"]
_GAIN_KEYS = ("gain", "low", "high", "p")
_DETAILS = {
    "precision": "Precision",
    "recall": "Recall",
    "exact_match": "Exact",
    "tagging_accuracy": "Tags",
}
_SUFFIXES = {".md": "markdown", ".tex": "latex", ".csv": "csv", ".json": "json"}


def style_of(output: str | None, to: str | None) -> str:
    """The style that was asked for, or else the one that the output's name suggests."""
    plain_name = re.sub(r"\.(gz|bz2|xz)$", "", (output or "").lower())
    return to or _SUFFIXES.get(Path(plain_name).suffix, "text")


def _markdown(rows: Rows, left: int) -> str:
    titles, *body = (
        [re.sub(r"[|\\<*`]", r"\\\g<0>", printable(str(c))) for c in row] for row in rows
    )
    rule = ["---" if place < left else "---:" for place in range(len(titles))]
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, rule, *body))


def _latex(rows: Rows, left: int) -> str:
    titles, *body = (" & ".join(latex_text(str(c)) for c in row) + r" \\" for row in rows)
    opening = rf"\begin{{tabular}}{{{'l' * left}{'r' * (len(rows[0]) - left)}}}"
    return "\n".join([opening, r"\hline", titles, r"\hline", *body, r"\hline", "\\end{tabular}\n"])


def _csv(rows: Rows, left: int = 1) -> str:
    return "".join(csv_line(row) for row in rows)


TABLES: Mapping[str, Callable[[Rows, int], str]] = {
    "text": table,
    "markdown": _markdown,
    "latex": _latex,
    "csv": _csv,
}


def _gain_cells(gains: Record) -> list[str]:
    if not (gain := gains.get("f1")):
        return ["", "", ""]
    interval = f"[{gain['low']:+.2f}, {gain['high']:+.2f}]"
    return [f"{gain['gain']:+.2f}", interval, f"{max(gain['p'], 1e-4):.4f}"]


def _unrounded(rows: Sequence[Record], keys: Sequence[str], against: str) -> Rows:
    """For CSV, which has the gains on every metric."""
    pairs = [(metric, key) for metric in METRICS for key in _GAIN_KEYS]
    return [
        [*keys, *(f"{metric}_{key}" for metric, key in pairs)],
        *(
            [*map(row.get, keys), *(row.get(against, {}).get(m, {}).get(key) for m, key in pairs)]
            for row in rows
        ),
    ]


def experiment_text(record: Record, style: str) -> str:
    """Gains are over the baseline, which is the first-best unless another was named."""
    if style == "json":
        return json_text(record).decode()
    against = "against_baseline" if "baseline" in record else "against_first_best"
    if style == "csv":
        return _csv(_unrounded(record["rows"], ["scorer", "k", *METRICS], against))
    rows = [
        [row["scorer"], row["k"], *(percent(row[m]) for m in METRICS), *_gain_cells(row[against])]
        for row in record["rows"]
    ]
    return TABLES[style]([["Scorer", "k", *METRIC_TITLES, *_GAIN_TITLES], *rows], 1)


def evaluation_text(record: Record, style: str) -> str:
    """One system's JSON is its row alone."""
    systems = record["rows"]
    if style == "json":
        return json_text(record if len(systems) > 1 else systems[0]).decode()
    keys, titles = [*METRICS, *_DETAILS], [*METRIC_TITLES, *_DETAILS.values()]
    main: Rows
    if style == "csv":
        main = _unrounded(systems, ["system", "sentences", *keys], "against_baseline")
    elif len(systems) > 1:
        main = [["System", *titles, *_GAIN_TITLES]] + [
            [
                row["system"],
                *(percent(row[key]) for key in keys),
                *_gain_cells(row["against_baseline"]),
            ]
            for row in systems
        ]
    else:
        main = _by_length(systems[0], "words", keys, titles)
    tables = [
        (main, 1),
        *_by_file(systems, keys, titles),
        *_breakdowns(systems, len(systems) > 1 or style == "csv"),
        *_errors(systems),
    ]
    return "\n".join(TABLES[style](rows, left) for rows, left in tables)


def _by_file(
    systems: Sequence[Record], keys: Sequence[str], titles: Sequence[str]
) -> Iterator[tuple[Rows, int]]:
    named = ["system"] * (len(systems) > 1)
    rows = [
        [name, *(row[key] for key in named), own["sentences"], *(percent(own[key]) for key in keys)]
        for row in systems
        for name, own in row.get("by_file", {}).items()
    ]
    if rows:
        yield [["file", *named, "sentences", *titles], *rows], 1 + len(named)


def _by_length(row: Record, title: str, keys: Sequence[str], titles: Sequence[str]) -> Rows:
    groups = {"all": row} | row.get("by_length", {})
    return [[title, "sentences", *titles]] + [
        [name, group["sentences"], *(percent(group[key]) if key in group else "" for key in keys)]
        for name, group in groups.items()
    ]


def _breakdowns(systems: Sequence[Record], named: bool) -> Iterator[tuple[Rows, int]]:
    for row in (row for row in systems if "by_length" in row):
        whose = f"{row['system']}: " * named
        if named:
            yield _by_length(row, f"{whose}words", METRICS, METRIC_TITLES), 1
        for key, title in (
            ("by_label", "bracket label"),
            ("by_category", "block's derived category"),
        ):
            rows = [
                [name, m["gold"], m["test"], m["matched"], percent(m["f_score"])]
                for name, m in row[key].items()
            ]
            if rows:
                yield [[whose + title, "gold", "test", "matched", "F"], *rows], 1


def _errors(systems: Sequence[Record]) -> Iterator[tuple[Rows, int]]:
    if "errors" not in systems[0]:
        return
    names, errors = [row["system"] for row in systems], [row["errors"] for row in systems]
    for key, title in ("counts", "Error"), ("label_confusions", "Label: gold → test"):
        kinds = dict.fromkeys(kind for each in errors for kind in each[key])
        yield (
            [[title, *names], *([kind, *(e[key].get(kind, "") for e in errors)] for kind in kinds)],
            1,
        )
    examples = [
        [kind, name, example["sentence"], example["error"], example["text"]]
        for kind in errors[0]["examples"]
        for name, each in zip(names, errors, strict=True)
        for example in each["examples"][kind][:2]
    ]
    yield [["Example of", "System", "Sentence", "Error", "Text"], *examples], 5
