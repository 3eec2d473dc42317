"""Plots: an experiment's F1 against k, and a corpus's measures."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import IO, Any

from tds.core.errors import TdsError
from tds.core.extras import require_extra
from tds.core.printing import printable
from tds.formats.registry import names_a_format, output_format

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
    rows: Sequence[Record], panels: Mapping[str, str], is_grouped: bool, file: IO[bytes], kind: str
) -> None:
    """A panel for each measure, by its title. Groups are a line if their field is a number or a
    date. Otherwise a row is a bar, or many are a histogram."""
    from matplotlib.figure import Figure

    field = next(iter(rows[0]), "") if rows else ""
    places = _on_a_scale([row[field] for row in rows]) if is_grouped else None
    is_few = len(rows) <= _MOST_BARS
    height = 3.4 if places or not is_few else 1.4 + 0.32 * len(rows)
    figure = Figure(figsize=(2.4 + 3 * len(panels), height), dpi=130, layout="constrained")
    every = figure.subplots(1, len(panels), sharey=is_few and not places, squeeze=False)[0]
    for axes, (name, label) in zip(every, panels.items(), strict=True):
        value, low, high = (_column(rows, name, end) for end in ("", "low", "high"))
        if places:
            _line(axes, places, value, low, high)
            axes.set(xlabel=_plain(field), ylabel=label)
        elif is_few:
            axes.barh(range(len(rows)), value, color="#93b8e0")
            axes.hlines(range(len(rows)), low, high, color="black", gid="intervals")
            axes.set_xlabel(label)
        else:
            axes.hist([each for each in value if each == each], 20, color="C0")
            axes.set(xlabel=label, ylabel="groups" if is_grouped else "documents")
        axes.grid(alpha=0.25, axis="y" if places else "x")
    if is_few and not places:
        every[0].set_yticks(range(len(rows)), [_plain(str(row[field])[-40:]) for row in rows])
        every[0].invert_yaxis()
    if is_grouped and any(each == each for each in low):
        figure.suptitle("With 95% intervals, from resampling documents", fontsize="small")
    figure.savefig(file, format=kind)


def _column(rows: Sequence[Record], name: str, end: str) -> list[float]:
    """A measure's values, or one end of their intervals."""
    found = (row.get(f"{name}_{end}", row.get(end)) if end else row[name] for row in rows)
    return [math.nan if each is None else each for each in found]


def _on_a_scale(values: Sequence[object]) -> list[Any] | None:
    """As numbers or as dates, though a CSV file has them as text. A missing one is None."""
    texts = ["" if each is None else str(each).strip() for each in values]
    readers = float, lambda text: datetime.fromisoformat(text + "-01" * (len(text) == 7))
    for read in readers if sum(map(bool, texts)) > 1 else ():
        with suppress(ValueError):
            return [read(text) if text else None for text in texts]
    return None


def _line(axes: Any, places: list[Any], *columns: list[float]) -> None:
    points = sorted(each for each in zip(places, *columns, strict=True) if each[0] is not None)
    at, value, low, high = zip(*points, strict=True)
    axes.plot(at, value, marker="o", markersize=4, color="C0", gid="trend")
    axes.vlines(at, low, high, color="C0", alpha=0.6, gid="intervals")
    axes.set_ylim(bottom=0)
    axes.tick_params(axis="x", labelrotation=30 * isinstance(at[0], datetime))
    if isinstance(at[0], float):
        axes.xaxis.get_major_locator().set_params(integer=all(each.is_integer() for each in at))
        axes.ticklabel_format(axis="x", useOffset=False)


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
