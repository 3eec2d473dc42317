"""Warnings about options that are given twice, or that can have no effect."""

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import Any

from typer.core import TyperCommand

from .paths import is_folder
from .terminal import warn

_ONLY_REDIS = ["prefix", "name", "keep", "budget", "deadline"]
_RUNS = ("rerank", "parse", "combine", "experiment", "search", "stats", "split-conjuncts")
_WITHOUT_EFFECT: list[
    tuple[tuple[str, ...], Callable[[Mapping[str, Any]], object], list[str], str]
] = [
    (_RUNS, lambda p: not p["redis"], _ONLY_REDIS, "without --redis"),
    (_RUNS, lambda p: p["redis"], ["jobs"], "with --redis"),
    (("rerank", "parse", "submit", "explain"), lambda p: p["fuse"], ["aim"], "with --fuse"),
    (("parse", "submit"), lambda p: p["tokenized"], ["line_breaks"], "with --tokenized"),
    (("submit",), lambda p: p["is_text"], ["format", "log_base", "keep_order"], "with --text"),
    (
        ("rerank", "submit", "explain"),
        lambda p: p["scorer"] == "parser",
        ["model"],
        "with --scorer parser",
    ),
    (
        ("train",),
        lambda p: not (p["tune"] or p["encoder"] or p["base"]),
        ["seed"],
        "without --tune or --encoder",
    ),
    (
        ("rerank", "parse", "fetch"),
        lambda p: not is_folder(p["output"]),
        ["suffix"],
        "unless -o is a folder",
    ),
    (("explain",), lambda p: p["sentence"], ["top"], "with --sentence"),
    (("worker",), lambda p: not p["metrics_port"], ["metrics_host"], "without --metrics-port"),
]

given: dict[str, list[Any]] = {}
"""By parameter, its value each time that it was given on the command line."""
_flags: dict[str, str] = {}


def no_effect(parameters: Iterable[str], when: str) -> None:
    """Warn of each of these that was given."""
    for name in parameters:
        if given.pop(name, None):
            warn(f"{_flags[name]} has no effect {when}")


class Command(TyperCommand):
    """Notes all that was given, since an option keeps only its last value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, list(args))
        options = [copy(each) for each in self.params if each.param_type_name == "option"]
        adding_up = {"tune"} if self.name == "train" else set()
        for option in options:
            adding_up |= {option.name or ""} if option.multiple else set()
            option.multiple, _flags[option.name or ""] = True, option.opts[0]
        # The same parser reads the arguments once more, with every option collecting its values.
        given.update(TyperCommand(self.name, params=options).make_parser(ctx).parse_args(args)[0])
        for name, values in given.items():
            if len(set(values)) > 1 and name not in adding_up:
                warn(f"{_flags[name]} is given {len(values)} times, and only the last counts")
        for commands, applies, parameters, when in _WITHOUT_EFFECT:
            if self.name in commands and applies(ctx.params):
                no_effect(parameters, when)
        return rest
