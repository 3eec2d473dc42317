"""An experiment's F1 against k."""

from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from tds.pipeline.settings import FIRST_BEST, ORACLE
from tds.trees.errors import TdsError

Record = dict[str, Any]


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
