"""The flags that several commands share."""

import math
import re
from collections.abc import Mapping
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tds.core.errors import TdsError
from tds.formats.kbest.reading import READERS
from tds.formats.registry import INPUT_FORMATS, LINE_BREAKS, PARSE_OUTPUTS, TABLES, TREE_TABLES
from tds.pipeline.options import MAX_BATCH_SIZE

if TYPE_CHECKING:
    from ..cluster.connection import Connection
    from ..cluster.runs import Runs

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


def _bytes(text: str) -> int:
    return int(_quantity(text, _BYTES, "500MB or 2GB"))


def choice(*names: str) -> Any:
    """The type of an option that takes one of some names."""
    return StrEnum("Choice", {name: name for name in names})


def items(texts: list[str] | None) -> list[str]:
    """Those of an option that may be repeated, and have commas."""
    return [item for text in texts or () for item in text.replace(",", " ").split()]


STYLES = tuple(name for name in TABLES if name not in ("xlsx", "jsonl"))
if TYPE_CHECKING:
    DeviceName = str
    LineBreak = str
    OutputFormat = str
    Style = str
    Parsed = str
    Table = str
    TextFormat = str
else:
    DeviceName, LineBreak, TextFormat = (
        choice("cpu", "cuda"),
        choice(*LINE_BREAKS),
        choice(*INPUT_FORMATS),
    )
    OutputFormat, Style, Table = choice(*PARSE_OUTPUTS, "jsonl"), choice(*STYLES), choice(*TABLES)
    Parsed = choice(*PARSE_OUTPUTS, "jsonl", *TREE_TABLES)

FORMATS = "Bracketed trees, TDS JSON Lines (tds or jsonl), UD, or the TDS as CoNLL-U."
To = Annotated[
    OutputFormat | None, typer.Option(help=f"{FORMATS}  [default: by the output's name]")
]
ParseFormat = Annotated[
    Parsed | None,
    typer.Option("--to", help=f"{FORMATS} Or a table of trees.  [default: by the output's name]"),
]
_BY_NAME = "[default: by the output's name, else text]"
TableStyle = Annotated[Style | None, typer.Option("--to", help=_BY_NAME)]
TableFormat = Annotated[Table | None, typer.Option("--to", help=_BY_NAME)]
Samples = Annotated[
    int, typer.Option("--samples", min=100, max=100_000, help="Bootstrap resamples.")
]
BootstrapSeed = Annotated[int, typer.Option("--seed", min=0, help="Seeds the bootstrap.")]
Treebanks = Annotated[
    list[str],
    typer.Argument(
        metavar="TREEBANK...",
        help="Files or folders of trees, TDS or CoNLL-U, or - for standard input.",
    ),
]
Device = Annotated[
    DeviceName | None,
    typer.Option(
        "--device", help="Where the encoder runs, or which workers score.  [default: cpu]"
    ),
]
Fuse = Annotated[bool, typer.Option("--fuse", help="Build the best tree, which may be in no list.")]
Tokenized = Annotated[
    bool, typer.Option("--tokenized", help="Take a sentence a line, with spaces between tokens.")
]
InputFormat = Annotated[
    TextFormat | None,
    typer.Option(help="Plain text, a document or records.  [default: by the file's suffix]"),
]
TextField = Annotated[
    str | None, typer.Option(metavar="NAME", help="The records' field to parse.  [default: text]")
]
Encoding = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="That of the input, such as cp1252.  [default: utf-8]"),
]
SkipBad = Annotated[
    bool,
    typer.Option("--skip-bad", help="Name each bad record or text file, and go on without it."),
]
Suffix = Annotated[
    str | None,
    typer.Option(metavar=".EXT", help="For the files of an output folder.  [default: the input's]"),
]
LineBreaks = Annotated[
    LineBreak | None,
    typer.Option(
        "--line-breaks",
        help="Whether a single line break is a space or ends the sentence. With auto it ends "
        "headings and list items, and not wrapped lines.  [default: auto]",
    ),
]
ListsPath = Annotated[
    str | None,
    typer.Option("--kbest", metavar="FILE", help="Write the parser's own lists as JSON Lines."),
]
KBest = Annotated[
    list[str],
    typer.Argument(metavar="KBEST...", help="k-best files or folders, or - for standard input."),
]
_MODEL = "A name from `tds models`, or a file from `tds train`."
ModelArgument = Annotated[str, typer.Argument(metavar="MODEL", help=_MODEL)]
ModelPath = Annotated[
    str | None,
    typer.Option("--model", "-m", metavar="MODEL", help=f"{_MODEL}  [default: for text, en]"),
]
Gold = Annotated[
    list[str] | None,
    typer.Option(
        "--gold", metavar="GOLD", help="Gold trees for the lists. Repeat it for several files."
    ),
]
Scorer = Annotated[
    str | None,
    typer.Option(
        "--scorer",
        metavar="NAME",
        help="parser, pcfg, tds, tds-tagged, tuned, encoder, parse, a plug-in or module:Class.  "
        "[default: tuned, encoder or tds-tagged, as the model allows; for text, parse]",
    ),
]
Depth = Annotated[
    int | None,
    typer.Option(
        "-k",
        min=1,
        max=10**9,
        metavar="N",
        help="Use each list's N best.  [default: all; for text, the likely ones]",
    ),
]
Aim = Annotated[
    str,
    typer.Option(
        "--aim",
        metavar="METRIC",
        help="What the tuned scorer minimises risk for: f1, uas, bds, bas, jds, or none.",
    ),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help=f"One of {', '.join(READERS)}.  [default: recognised]",
    ),
]
Output = Annotated[
    str | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write here.  [default: standard output]"),
]
ReportPath = Annotated[
    str | None, typer.Option("--report", metavar="JSON", help="Write the counts and metrics here.")
]
RankedPath = Annotated[
    str | None,
    typer.Option("--ranked", metavar="FILE", help="Write every candidate's scores as JSON Lines."),
]
Jobs = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        min=1,
        max=1024,
        metavar="N",
        help="Local processes.  [default: one a core or GPU]",
    ),
]
BatchSize = Annotated[
    int,
    typer.Option(
        "--batch-size",
        min=1,
        max=MAX_BATCH_SIZE,
        metavar="N",
        help="Characters of trees a batch.",
    ),
]
Redis = Annotated[
    str | None,
    typer.Option(
        "--redis",
        metavar="URL",
        envvar="TDS_REDIS_URL",
        help="redis://, rediss://, redis+sentinel:// or unix://.",
    ),
]
Prefix = Annotated[
    str,
    typer.Option("--prefix", envvar="TDS_REDIS_PREFIX", help="What our keys in Redis start with."),
]
Name = Annotated[str, typer.Option("--name", help="A name for the run.  [default: its files]")]
Keep = Annotated[
    float | None,
    typer.Option(
        "--keep",
        parser=_seconds,
        metavar="TIME",
        show_default="7d, or until a command that waits for it has its output",
        help="How long the run and its model stay in Redis after it ends.",
    ),
]
Budget = Annotated[
    int,
    typer.Option(
        "--budget",
        parser=_bytes,
        metavar="SIZE",
        show_default="1GB",
        help="How much compressed input may wait in Redis.",
    ),
]
Runtime = Annotated[
    str | None,
    typer.Option(
        metavar="KIND",
        help="Run the encoder only on this kind of worker, as `status` and reports name it, or on "
        "this machine's with `here`.",
    ),
]
Deadline = Annotated[
    float | None,
    typer.Option(
        "--deadline",
        parser=_seconds,
        metavar="TIME",
        help="How long a worker may spend on one batch.  [default: no limit]",
    ),
]
ModelCache = Annotated[
    int,
    typer.Option(
        "--model-cache",
        parser=_bytes,
        metavar="SIZE",
        show_default="2GB",
        help="Memory for models.",
    ),
]
Follow = Annotated[
    bool, typer.Option("--follow", help="Write results in order as they come, and not at the end.")
]
LogBase = Annotated[
    float | None,
    typer.Option(
        "--log-base",
        parser=_base,
        metavar="BASE",
        help="That of the lists' scores: e, 2 or 10.  [default: the format's]",
    ),
]
KeepOrder = Annotated[
    bool, typer.Option("--keep-order", help="Rank all candidates as the file does.")
]
Options = Annotated[
    list[str] | None,
    typer.Option("--option", metavar="KEY=VALUE", help="A setting for a plug-in. Repeat it."),
]
Files = Annotated[
    list[str] | None,
    typer.Option("--file", metavar="KEY=PATH", help="A file for a plug-in. Repeat it."),
]
KeepFunctionTags = Annotated[
    bool,
    typer.Option(
        "--keep-function-tags", help="Write phrase trees with tags such as -SBJ and -TMP."
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Run = Annotated[str, typer.Argument(metavar="RUN", help="The id that `tds submit` printed.")]


def connect(url: str | None, prefix: str) -> "Connection":
    """The Redis that the user named."""
    from ..cluster.connection import Connection
    from .terminal import say_once

    if not url:
        raise TdsError("say which Redis to use, with --redis URL or TDS_REDIS_URL")
    return Connection(url, prefix, say_once())


def open_runs(url: str | None, prefix: str) -> "Runs":
    """The runs in that Redis."""
    from ..cluster.runs import Runs
    from .terminal import progress, say

    return Runs(connect(url, prefix), say, progress)
