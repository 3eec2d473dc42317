"""The commands, and how an error becomes a message and an exit status.

Each command imports what it needs when it runs, so that `--help` and the workers start quickly.
"""

import gc
import os
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Callable
from itertools import chain, pairwise
from types import FrameType
from typing import Any

import typer
from typer.core import TyperGroup

from tds.core.errors import Notice, TdsError
from tds.version import __version__

from ..protocol.signals import on_stop
from . import choosing, cluster, corpus, evaluate, info, models, runs, training, trees
from .effects import Command
from .flags import with_flags
from .options import SHARED
from .terminal import say, warn

_NOTICES_OF_A_KIND = 4
_VERSION = "Show the version and exit."

COMMANDS: dict[str, list[Callable[..., None]]] = {
    "Parse and rerank": [choosing.parse, choosing.rerank, choosing.combine],
    "Structures": [trees.convert, trees.draw],
    "Corpora": [
        corpus.extract, corpus.entities, corpus.search, corpus.stats, corpus.split_conjuncts
    ],
    "Models": [models.models, info.info, training.train, training.tune],
    "Evaluation": [evaluate.evaluate, evaluate.experiment, evaluate.explain],
    "Workers": [cluster.up, cluster.worker, cluster.monitor],
    "Runs in Redis": [
        runs.submit, runs.seal, runs.runs, runs.status, runs.fetch, runs.cancel, runs.retry,
        runs.delete,
    ],
}  # fmt: skip
"""By heading in the help. A command is a function, whose parameters are its flags."""


def _name(command: Callable[..., None]) -> str:
    return command.__name__.replace("_", "-")


class _Sections(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for title, own in COMMANDS.items():
            rows = [(n.ljust(15), self.commands[n].get_short_help_str(80)) for n in map(_name, own)]
            with formatter.section(title):
                formatter.write_dl(rows)


def _app(first: str) -> typer.Typer:
    """If the `first` argument names a command, no other one's flags are worked out."""
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    plain: dict[str, Any] = {"pretty_exceptions_enable": False, "rich_markup_mode": None}
    app = typer.Typer(
        name="tds",
        cls=_Sections,
        no_args_is_help=True,
        add_completion=False,
        context_settings=settings,
        **plain,
    )
    app.callback()(_root)
    every = {_name(command): command for command in chain(*COMMANDS.values())}
    for name in [first] if first in every else every:
        app.command(name, cls=Command)(with_flags(every[name], SHARED))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        from tds.syntax import forest as hot

        compiled = not (hot.__file__ or "").endswith(".py")
        print(f"tds {__version__} ({'compiled' if compiled else 'pure Python'})")
        raise typer.Exit


def _root(
    version: bool = typer.Option(False, "--version", callback=_print_version, help=_VERSION),
) -> None:
    """Parse raw text, or pick the best parse of each sentence from a parser's k-best list.

    Each tree is converted to a Tesnière Dependency Structure (TDS), and scored on both.

    \b
    Examples:
      tds parse article.txt --to tds
      tds train treebank/ -o my.model --tune train.50best train.gold.mrg
      tds rerank dev.50best -m my.model --gold dev.gold.mrg -o best.mrg
    """


def _interrupt(signum: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def _refuse_stray_url(arguments: list[str]) -> None:
    """Any other error would quote the URL, and with it the password."""
    for before, argument in pairwise(arguments):
        if before != "--redis" and re.match(
            r"(?!--redis=)(-[\w-]+=)?(rediss?(\+sentinel)?|unix)://", argument
        ):
            raise TdsError("give the Redis URL after --redis, or in TDS_REDIS_URL")


def _show_notices() -> None:
    """Ours are shown as one line each, and only the first few of a kind."""
    shown, usual = defaultdict[str, set[str]](set), warnings.showwarning

    def show(message: Warning | str, *details: Any, **more: Any) -> None:
        if not isinstance(message, Notice):
            return usual(message, *details, **more)
        if str(message) not in (same := shown[message.kind]) and len(same) <= _NOTICES_OF_A_KIND:
            same.add(str(message))
            warn(f"{message}" + " (and perhaps in later files)" * (len(same) > _NOTICES_OF_A_KIND))
        return None

    warnings.showwarning = show
    warnings.simplefilter("always", Notice)


def _fill_closed_streams() -> None:
    """Otherwise the next file to be opened would take a closed one's place. Using a standard input
    or output that was closed is still an error."""
    for name, flags, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, flags), mode))


def _run() -> None:
    try:
        _refuse_stray_url(sys.argv)
        _app("".join(sys.argv[1:2]))()
    finally:
        try:
            sys.stdout.flush()
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or the exit would try again.
            if not isinstance(error, BrokenPipeError):
                raise TdsError(f"standard output: cannot write it: {error.strerror}") from None


def main() -> None:
    """Run the command line."""
    # The work is split over processes. BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Imports make many objects and no garbage.
    on_stop(_interrupt)
    _fill_closed_streams()
    _show_notices()
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        _run()
    except TdsError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
        sys.exit(1)
    except MemoryError:
        say("error: out of memory")
        sys.exit(1)
