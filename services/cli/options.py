"""The flags that several commands share."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import typer

from tds.core.errors import TdsError
from tds.formats.kbest.reading import READERS
from tds.formats.registry import INPUT_FORMATS, LINE_BREAKS, PARSE_OUTPUTS, TABLES
from tds.pipeline.options import MAX_BATCH_SIZE

from ..protocol.defaults import Address
from .flags import Flag, argument, flag, key_value
from .terminal import progress, say

if TYPE_CHECKING:
    from ..client.runs import Runs
    from ..protocol.connection import Connection

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_BYTES = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "k": 10**3, "m": 10**6, "g": 10**9}


def _quantity(text: str, units: Mapping[str, int], example: str) -> float:
    found = re.fullmatch(r"([0-9]{1,13}(?:\.[0-9]+)?) ?([a-z]*)", str(text).lower())
    if not found or found[2] not in units or not 1 <= float(found[1]) * units[found[2]] < 1e13:
        raise typer.BadParameter(f"expected something like {example}")
    return float(found[1]) * units[found[2]]


def _seconds(text: str) -> float:
    return _quantity(text, _SECONDS, "90s, 30m, 12h or 7d")


def _base(text: str) -> float:
    if text not in ("e", "2", "10"):
        raise typer.BadParameter("expected e, 2 or 10")
    return math.e if text == "e" else float(text)


def size(text: str) -> int:
    """In bytes."""
    return int(_quantity(text, _BYTES, "500MB or 2GB"))


def items(texts: list[str] | None) -> list[str]:
    """Those of an option that may be repeated, and have commas."""
    return [item for text in texts or () for item in text.replace(",", " ").split()]


def format_flag(among: Sequence[str], about: str = "") -> Any:
    """`--to`, with what the help says `about` the formats."""
    default = "[default: by the output's name" + ("]" if about else ", else text]")
    return flag("--to", f"{about}  {default}".strip(), among=among)


STYLES = tuple(name for name in TABLES if name not in ("xlsx", "jsonl"))
PARSES = (*PARSE_OUTPUTS, "jsonl")
DEVICES = ("cpu", "cuda")
FORMATS = "Bracketed trees, TDS JSON Lines (tds or jsonl), UD, or the TDS as CoNLL-U."
_MODEL = "A name from `tds models`, or a file from `tds train`."
MODEL = argument("MODEL", _MODEL)
_PAIRS: dict[str, Any] = {"kind": list[str], "parser": key_value}

SHARED: dict[str, Flag] = {
    # Input
    "kbest": argument("KBEST...", "k-best files or folders, or - for standard input."),
    "treebanks": argument(
        "TREEBANK...", "Files or folders of trees, TDS or CoNLL-U, or - for standard input."
    ),
    "corpus": argument(
        "CORPUS...",
        "Files or folders of text, documents, records, stores, trees, TDS or CoNLL-U, or -.",
    ),
    "gold": flag("GOLD", "Gold trees for the lists. Repeat it for several files."),
    "format": flag("NAME", f"One of {', '.join(READERS)}.  [default: recognised]"),
    "log_base": flag(
        "BASE", "That of the lists' scores: e, 2 or 10.  [default: the format's]", parser=_base
    ),
    "keep_order": flag("", "Rank all candidates as the file does."),
    "tokenized": flag("", "Take a sentence a line, with spaces between tokens."),
    "line_breaks": flag(
        "",
        "Whether a single line break is a space or ends the sentence. With auto it ends headings "
        "and list items, and not wrapped lines.  [default: auto]",
        among=LINE_BREAKS,
    ),
    "input_format": flag(
        "",
        "Plain text, a document or records.  [default: by the file's suffix]",
        among=INPUT_FORMATS,
    ),
    "text_field": flag("NAME", "The records' field to parse.  [default: text]"),
    "encoding": flag("NAME", "That of the input, such as cp1252.  [default: utf-8]"),
    "skip_bad": flag("", "Name each bad record or text file, and go on without it."),
    # Scoring
    "model": flag("--model -m MODEL", f"{_MODEL}  [default: for text, en]", kind=str),
    "scorer": flag(
        "NAME",
        "parser, pcfg, tds, tds-tagged, tuned, encoder, parse, a plug-in or module:Class.  "
        "[default: tuned, encoder or tds-tagged, as the model allows; for text, parse]",
    ),
    "k": flag(
        "-k N",
        "Use each list's N best.  [default: all; for text, the likely ones]",
        within=(1, 10**9),
    ),
    "aim": flag(
        "METRIC", "What the tuned scorer minimises risk for: f1, uas, bds, bas, jds, or none."
    ),
    "fuse": flag("", "Build the best tree, which may be in no list."),
    "device": flag(
        "", "Where the encoder runs, or which workers score.  [default: cpu]", among=DEVICES
    ),
    "options": flag("--option KEY=VALUE", "A setting for a plug-in. Repeat it.", **_PAIRS),
    "files": flag("--file KEY=PATH", "A file for a plug-in. Repeat it.", **_PAIRS),
    "samples": flag("N", "Bootstrap resamples.", 10_000, within=(100, 100_000)),
    "seed": flag("N", "Seeds the bootstrap.", 0, within=(0, None)),
    # Output
    "output": flag("--output -o FILE", "Write here.  [default: standard output]"),
    "to": format_flag(PARSES, FORMATS),
    "keep_function_tags": flag("", "Write phrase trees with tags such as -SBJ and -TMP."),
    "suffix": flag(".EXT", "For the files of an output folder.  [default: the input's]"),
    "report": flag("JSON", "Write the counts and metrics here."),
    "ranked": flag("FILE", "Write every candidate's scores as JSON Lines."),
    "lists": flag("--kbest FILE", "Write the parser's own lists as JSON Lines."),
    "follow": flag("", "Write results in order as they come, and not at the end."),
    "as_json": flag("--json", "Print JSON."),
    # Running
    "jobs": flag("--jobs -j N", "Local processes.  [default: one a core or GPU]", within=(1, 1024)),
    "batch_size": flag(
        "N",
        "Characters of trees a batch.  [default: 2500000, or 8000000 with --redis]",
        within=(1, MAX_BATCH_SIZE),
    ),
    "redis": flag(
        "URL", "redis://, rediss://, redis+sentinel:// or unix://.", envvar="TDS_REDIS_URL"
    ),
    "prefix": flag("", "What our keys in Redis start with.", envvar="TDS_REDIS_PREFIX"),
    "run": argument("RUN", "The id that `tds submit` printed."),
    "name": flag("", "A name for the run.  [default: its files]"),
    "keep": flag(
        "TIME",
        "How long the run and its model stay in Redis after it ends.",
        parser=_seconds,
        show_default="7d, or until a command that waits for it has its output",
    ),
    "budget": flag(
        "SIZE", "How much compressed input may wait in Redis.", parser=size, show_default="1GB"
    ),
    "deadline": flag(
        "TIME", "How long a worker may spend on one batch.  [default: no limit]", parser=_seconds
    ),
    "runtime": flag(
        "KIND",
        "Run the encoder only on this kind of worker, as `status` and reports name it, or on "
        "this machine's with `here`.",
    ),
}
"""By the name of a parameter, or of a dataclass's field."""


def connect(address: Address) -> "Connection":
    """The Redis that the user named."""
    from ..protocol.connection import Connection

    if not address.redis:
        raise TdsError("say which Redis to use, with --redis URL or TDS_REDIS_URL")
    return Connection(address.redis, address.prefix, cache(say))  # It says each thing once.


def open_runs(address: Address) -> "Runs":
    """The runs in that Redis."""
    from ..client.runs import Runs

    return Runs(connect(address), say, progress)
