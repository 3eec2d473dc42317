"""Warnings about options that are given twice, or that can have no effect."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from typing import Any

from typer.core import TyperCommand

from tds.formats.writing import is_folder

from .terminal import warn

_WITHOUT_EFFECT: list[tuple[str, Callable[[Mapping[str, Any]], object], str, str]] = [
    ("jobs", lambda p: not p["redis"], "prefix name keep budget deadline", "without --redis"),
    ("jobs", lambda p: p["redis"], "jobs", "with --redis"),
    ("aim", lambda p: p.get("fuse") and "ks" not in p, "aim", "with --fuse"),
    ("tokenized", lambda p: p["tokenized"], "line_breaks", "with --tokenized"),
    ("is_text", lambda p: p["is_text"], "format log_base keep_order", "with --text"),
    ("kbest", lambda p: p.get("scorer") == "parser", "model", "with --scorer parser"),
    ("epochs", lambda p: not (p["tune"] or p["encoder"] or p["base"]), "seed",
     "without --tune or --encoder"),
    ("epochs", lambda p: not (p["encoder"] or p["base"]),
     "freeze_embeddings learning_rate batch_size", "without --encoder or --from"),
    ("silver", lambda p: not p["silver"], "min_confidence silver_ratio", "without --silver"),
    ("component", lambda p: not p["component"], "options files", "without --component"),
    ("suffix", lambda p: not is_folder(p["output"]), "suffix", "unless -o is a folder"),
    ("top", lambda p: p["sentence"], "top", "with --sentence"),
    ("metrics_port", lambda p: not p["metrics_port"], "metrics_host", "without --metrics-port"),
]  # fmt: skip
"""For the commands that have some parameter: when which ones have no effect, and what to say."""
_given: ContextVar[dict[str, str]] = ContextVar("flags")


def no_effect(parameters: str, when: str) -> None:
    """Warn of each of these that the command line has."""
    for name in parameters.split():
        if given := _given.get().pop(name, None):
            warn(f"{given} has no effect {when}")


class Command(TyperCommand):
    """Notes which options were given."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        for option in self.params:  # Typer has no type for pairs that can be repeated.
            option.multiple |= option.nargs == 2
        rest, given = super().parse_args(ctx, list(args)), self.make_parser(ctx).parse_args(args)[2]
        _given.set({each.name or "": each.opts[0] for each in given if each.opts[0][0] == "-"})
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                warn(f"{option.opts[0]} is given {times} times, and only the last counts")
        for parameter, applies, parameters, when in _WITHOUT_EFFECT:
            if parameter in ctx.params and applies(ctx.params):
                no_effect(parameters, when)
        return rest
