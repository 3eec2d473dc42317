"""The commands, and how an error becomes a message and an exit status.

Each command imports what it needs when it runs, so that `--help` and the workers start quickly.
"""

import gc
import os
import re
import signal
import sys
from itertools import pairwise
from types import FrameType
from typing import Annotated

import typer

from tds.trees.errors import TdsError
from tds.version import __version__

from . import cluster, combine, experiment, explain, parse, rerank, runs, training, trees
from .terminal import say

app = typer.Typer(
    name="tds",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _command in (
    training.train, training.tune, parse.parse, rerank.rerank, combine.combine, trees.evaluate,
    experiment.experiment, trees.convert, trees.draw, explain.explain, cluster.up, cluster.worker,
    cluster.monitor, runs.submit, runs.seal, runs.runs, runs.status, runs.fetch, runs.cancel,
    runs.retry, runs.delete,
):  # fmt: skip
    app.command()(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from tds.trees import forest as hot

        compiled = not (hot.__file__ or "").endswith(".py")
        print(f"tds {__version__} ({'compiled' if compiled else 'pure Python'})")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Pick the best parse of each sentence from a parser's k-best list.

    \b
    Examples:
      tds train treebank/ -o my.model --tune train.50best train.gold.mrg
      tds rerank dev.50best -m my.model --gold dev.gold.mrg -o best.mrg
    """


def _interrupt(signum: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt


def _refuse_stray_url(arguments: list[str]) -> None:
    """Any other error would quote the URL, and with it the password."""
    for before, argument in pairwise(arguments):
        if before != "--redis" and re.match(r"(?!--redis=)(-[\w-]+=)?(rediss?|unix)://", argument):
            raise TdsError("give the Redis URL after --redis, or in TDS_REDIS_URL")


def main() -> None:
    """Run the command line."""
    # The work is split over processes. BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # Imports make many objects and no garbage.
    signal.signal(signal.SIGTERM, _interrupt)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
        signal.signal(signal.SIGHUP, _interrupt)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        _refuse_stray_url(sys.argv)
        app()
    except TdsError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
        sys.exit(1)
    except MemoryError:
        say("error: out of memory")
        sys.exit(1)
