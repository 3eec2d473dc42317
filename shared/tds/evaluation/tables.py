"""The records of experiments and evaluations, as tables in each style."""

from collections.abc import Iterator, Sequence
from typing import Any

from tds.formats.tables import Rows, json_text, percent, table_text

from .metrics import METRICS

METRIC_TITLES = [name.upper() for name in METRICS]
Record = dict[str, Any]
_GAIN_TITLES = ["F1 gain", "95% interval", "p"]
_BREAKDOWNS = {"by_label": "bracket label", "by_category": "block's derived category"}
_GAIN_KEYS = ("gain", "low", "high", "p")
_DETAILS = {
    "precision": "Precision",
    "recall": "Recall",
    "exact_match": "Exact",
    "tagging_accuracy": "Tags",
}


def comparison_table(report: Record, scorer: str) -> str:
    """The first-best or a combination's members, the reranker and the oracle, from a report."""
    before = [(each["name"], each) for each in report.get("members", ())]
    systems = [
        *(before or [("first-best", report["first_best"])]),
        (f"{scorer} fused" if report.get("fused") else scorer, report["metrics"]),
        ("oracle", report["oracle"]),
    ]
    rows = [[name, *(percent(scores[m]) for m in METRICS)] for name, scores in systems]
    return table_text([["", *METRIC_TITLES], *rows])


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
    if style in ("csv", "tsv"):
        return table_text(_unrounded(record["rows"], ["scorer", "k", *METRICS], against), 1, style)
    rows = [
        [row["scorer"], row["k"], *(percent(row[m]) for m in METRICS), *_gain_cells(row[against])]
        for row in record["rows"]
    ]
    return table_text([["Scorer", "k", *METRIC_TITLES, *_GAIN_TITLES], *rows], 1, style)


def evaluation_text(record: Record, style: str) -> str:
    """One system's JSON is its row alone."""
    systems = record["rows"]
    if style == "json":
        return json_text(record if len(systems) > 1 else systems[0]).decode()
    keys, titles = [*METRICS, *_DETAILS], [*METRIC_TITLES, *_DETAILS.values()]
    main: Rows
    if style in ("csv", "tsv"):
        main = _unrounded(systems, ["system", "sentences", *keys], "against_baseline")
    elif len(systems) > 1:
        main = [["System", *titles, *_GAIN_TITLES]]
        for row in systems:
            gains = _gain_cells(row["against_baseline"])
            main.append([row["system"], *(percent(row[key]) for key in keys), *gains])
    else:
        main = _by_length(systems[0], "words", keys, titles)
    tables = [
        (main, 1),
        *_by_file(systems, keys, titles),
        *_breakdowns(systems, len(systems) > 1 or style in ("csv", "tsv")),
        *_errors(systems),
    ]
    return "\n".join(table_text(rows, left, style) for rows, left in tables)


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
        for key, title in _BREAKDOWNS.items():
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
        rows = ([kind, *(each[key].get(kind, "") for each in errors)] for kind in kinds)
        yield [[title, *names], *rows], 1
    examples = [
        [kind, name, example["sentence"], example["error"], example["text"]]
        for kind in errors[0]["examples"]
        for name, each in zip(names, errors, strict=True)
        for example in each["examples"][kind][:2]
    ]
    yield [["Example of", "System", "Sentence", "Error", "Text"], *examples], 5
