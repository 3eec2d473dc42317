"""Plots: an experiment's F1 against k, and a corpus's measures."""

from collections.abc import Sequence
from typing import IO, Any

from ..core.errors import TdsError
from ..core.extras import require_extra
from ..core.printing import printable
from ..formats.registry import names_a_format, output_format

Record = dict[str, Any]
_MOST_BARS = 60


def plot_format(path: str) -> str:
    """Refuses, before the work, a plot that could not be made after it."""
    if not names_a_format(path):
        raise TdsError(f"{path}: name the plot .png, .svg or .pdf")
    require_extra("plot", "--plot")
    return output_format(path, None, "png", "svg", "pdf")


def _plain(text: object) -> str:
    """Matplotlib reads mathematics between dollars, and hides a label that starts with `_`."""
    shown = printable(str(text)).replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def draw_measures(
    rows: Sequence[Record], measures: Sequence[str], is_grouped: bool, file: IO[bytes], kind: str
) -> None:
    """A panel for each measure, with a bar for each row, or a histogram of many."""
    from matplotlib.figure import Figure

    is_few = len(rows) <= _MOST_BARS
    if is_grouped:
        rows = sorted(rows, key=lambda row: _in_order(next(iter(row.values()))))
    size = 2 + 2.2 * len(measures), 1.2 + 0.28 * len(rows) if is_few else 3
    figure = Figure(figsize=size, dpi=130, layout="constrained")
    panels = figure.subplots(1, len(measures), sharey=is_few, squeeze=False)[0]
    for axes, name in zip(panels, measures, strict=True):
        if is_few:
            axes.barh(range(len(rows)), [row[name] or 0 for row in rows], color="C0")
        else:
            axes.hist([row[name] for row in rows if row[name] is not None], 20, color="C0")
        axes.set_xlabel(name)
        axes.grid(axis="x", alpha=0.25)
    if is_few:
        names = [_plain(str(next(iter(row.values())))[-40:]) for row in rows]
        panels[0].set_yticks(range(len(rows)), names)
        panels[0].invert_yaxis()
    else:
        panels[0].set_ylabel("groups" if is_grouped else "documents")
    figure.savefig(file, format=kind)


def _in_order(value: object) -> tuple[int, str]:
    """Years and other whole numbers come in their order, though a CSV file has them as text."""
    return (len(str(value)) if str(value).isdigit() else 1000), str(value)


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
        axes, colour = (above, "black") if scorer == "oracle" else (below, f"C{number}")
        axes.plot(ks, scores, marker="os^Dv*P"[number % 7], color=colour, label=_plain(scorer))
    below.axhline(first["f1"] or 0, color="grey", linestyle=":", label=first["scorer"])
    below.set(xscale="log", xlabel="k (candidates a sentence)")
    below.set_xticks(ks, [str(k) for k in ks])
    below.minorticks_off()
    for axes in above, below:
        axes.set_ylabel("F1")
        axes.grid(alpha=0.25)
        axes.legend(frameon=False, fontsize="small")
    figure.savefig(file, format=kind)
