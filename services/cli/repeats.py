"""Warnings about options that are given twice, or that can have no effect."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from typer.core import TyperCommand

from .terminal import warn

_ONLY_REDIS = ["prefix", "name", "keep", "budget", "deadline"]
_RUNS = ("rerank", "parse", "combine", "experiment")
_IDLE: list[tuple[tuple[str, ...], Callable[[Mapping[str, Any]], object], list[str], str]] = [
    (_RUNS, lambda p: not p["redis"], _ONLY_REDIS, "without --redis"),
    (_RUNS, lambda p: p["redis"], ["jobs"], "with --redis"),
    (("rerank", "parse", "submit", "explain"), lambda p: p["fuse"], ["aim"], "with --fuse"),
    (("parse", "submit"), lambda p: p["tokenized"], ["line_breaks"], "with --tokenized"),
    (
        ("submit",),
        lambda p: p["to"] or p["resume"],
        [*_ONLY_REDIS[1:], "option", "file"],
        "on a run that exists",
    ),
    (("submit",), lambda p: p["text"], ["format", "log_base", "keep_order"], "with --text"),
    (
        ("rerank", "submit", "explain"),
        lambda p: p["scorer"] == "parser",
        ["model"],
        "with --scorer parser",
    ),
    (
        ("train",),
        lambda p: not (p["tune"] or p["encoder"]),
        ["seed"],
        "without --tune or --encoder",
    ),
    (("explain",), lambda p: p["sentence"], ["top"], "with --sentence"),
    (("worker",), lambda p: not p["metrics_port"], ["metrics_host"], "without --metrics-port"),
]

given: dict[str, list[tuple[str, ...]]] = {}
"""By parameter, each time that it was given on the command line: the flag, and its values."""


def no_effect(parameters: Iterable[str], when: str) -> None:
    """Warn of each of these that was given."""
    for name in parameters:
        if name in given:
            warn(f"{given.pop(name)[0][0]} has no effect {when}")


class Command(TyperCommand):
    """Notes what was given, since the parser keeps only an option's last value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        options = {flag: p for p in self.params for flag in (*p.opts, *p.secondary_opts)}
        words = iter(list(args))
        rest = super().parse_args(ctx, args)
        for word in words:
            if word == "--":
                break
            flag, attached = word.partition("=")[::2] if word[:2] == "--" else (word[:2], word[2:])
            if word.startswith("-") and (option := options.get(flag)):
                count = 0 if getattr(option, "is_flag", False) else option.nargs
                values = [attached] if attached or word.endswith("=") else []
                values += [next(words, "") for _ in range(count - len(values))]
                given.setdefault(option.name or "", []).append((flag, *values))
        for option in self.params:
            times = given.get(option.name or "", [])
            adds_up = option.multiple or (self.name, option.name) == ("train", "tune")
            if len({each[1:] or each for each in times}) > 1 and not adds_up:
                warn(f"{times[-1][0]} is given {len(times)} times, and only the last counts")
        for commands, applies, parameters, when in _IDLE:
            if self.name in commands and applies(ctx.params):
                no_effect(parameters, when)
        return rest
