"""An experiment's record as a table in each style, and as a plot."""

import csv
import io
import re
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from tds.evaluation.metrics import METRICS
from tds.trees.errors import TdsError

from ..protocol.plan import FIRST_BEST, ORACLE
from .outputs import json_text
from .terminal import METRIC_TITLES, percent, table

Record = dict[str, Any]
_TITLES = ["Scorer", "k", *METRIC_TITLES, "F1 gain", "95% interval", "p"]
_GAIN_KEYS = ("gain", "low", "high", "p")
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}


def _rows(record: Record) -> list[list[str]]:
    rows = [_TITLES]
    for row in record["rows"]:
        cells = ["", "", ""]
        if gain := row["against_first_best"].get("f1"):
            interval = f"[{gain['low']:+.2f}, {gain['high']:+.2f}]"
            cells = [f"{gain['gain']:+.2f}", interval, f"{max(gain['p'], 1e-4):.4f}"]
        rows.append([row["scorer"], str(row["k"]), *(percent(row[m]) for m in METRICS), *cells])
    return rows


def _markdown(record: Record) -> str:
    titles, *rows = ([cell.replace("|", r"\|") for cell in row] for row in _rows(record))
    rule = ["---", *["---:"] * (len(titles) - 1)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (titles, rule, *rows))


def _latex(record: Record) -> str:
    def escape(cell: str) -> str:
        return re.sub(r"[\\~^&%$#_{}]", lambda c: _LATEX.get(c[0], "\\" + c[0]), cell)

    titles, *rows = (" & ".join(map(escape, row)) + r" \\" for row in _rows(record))
    opening = rf"\begin{{tabular}}{{l{'r' * (len(_TITLES) - 1)}}}"
    return "\n".join([opening, r"\hline", titles, r"\hline", *rows, r"\hline", "\\end{tabular}\n"])


def _csv(record: Record) -> str:
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    pairs = [(metric, key) for metric in METRICS for key in _GAIN_KEYS]
    writer.writerow(["scorer", "k", *METRICS, *(f"{metric}_{key}" for metric, key in pairs)])
    for row in record["rows"]:
        gains = [row["against_first_best"].get(metric, {}).get(key) for metric, key in pairs]
        writer.writerow([row["scorer"], row["k"], *(row[metric] for metric in METRICS), *gains])
    return out.getvalue()


STYLES: Mapping[str, Callable[[Record], str]] = {
    "text": lambda record: table(_rows(record)),
    "markdown": _markdown,
    "latex": _latex,
    "csv": _csv,
    "json": lambda record: json_text(record).decode(),
}


def check_plot(path: str) -> None:
    """Refuse, before the work, a plot that could not be made after it."""
    if Path(path).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise TdsError(f"{path}: name the plot .png, .svg or .pdf")
    if find_spec("matplotlib") is None:
        raise TdsError("--plot needs Matplotlib: install tds with the extra [plot]")


def draw_plot(record: Record, file: IO[bytes], kind: str) -> None:
    """F1 against k. Lines differ by marker as well as colour. The oracle is far above the rest,
    so it has a strip of its own."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4.8), dpi=130, layout="constrained")
    above, below = figure.subplots(2, 1, sharex=True, height_ratios=[1, 3])
    first, *rows = record["rows"]
    for number, scorer in enumerate(dict.fromkeys(row["scorer"] for row in rows)):
        own = [row for row in rows if row["scorer"] == scorer]
        ks, scores = [1, *(row["k"] for row in own)], [first["f1"], *(row["f1"] for row in own)]
        axes, colour = (above, "black") if scorer == ORACLE else (below, f"C{number}")
        axes.plot(ks, scores, marker="os^Dv*P"[number % 7], color=colour, label=scorer)
    below.axhline(first["f1"] or 0, color="grey", linestyle=":", label=FIRST_BEST)
    below.set(xscale="log", xlabel="k (candidates a sentence)")
    below.set_xticks(ks, [str(k) for k in ks])
    below.minorticks_off()
    for axes in above, below:
        axes.set_ylabel("F1")
        axes.grid(alpha=0.25)
        axes.legend(frameon=False, fontsize="small")
    figure.savefig(file, format=kind)
