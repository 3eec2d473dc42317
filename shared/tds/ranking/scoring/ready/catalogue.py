"""Which ready models there are, and the parts of them that lie in the package.

`data/catalogue.json` has each one's card. `NAME.delta` has what training added to its pretrained
encoder, and all share `english.counts` and `english.splitter`. These are compressed with Zstandard,
and `models/remake.py` makes them.
"""

import os
from functools import cache
from pathlib import Path
from typing import Any

import orjson

DATA = Path(__file__).with_name("data")
DEFAULT = "en"
COUNTS, SPLITTER = "english.counts", "english.splitter"


@cache
def cards() -> dict[str, dict[str, Any]]:
    """By name. A card's `encoder` says which files of which revision the model is built on."""
    found: dict[str, dict[str, Any]] = orjson.loads((DATA / "catalogue.json").read_bytes())
    return found


def is_ready_name(model: object) -> bool:
    """A file of the same name comes first, and a `Path` is never a name."""
    is_name = isinstance(model, str) and model in cards()
    return is_name and (os.path.isdir(str(model)) or not os.path.exists(str(model)))


def packaged_files(name: str) -> list[Path]:
    """A model's delta, counts and splitter."""
    return [DATA / f"{name}.delta", DATA / COUNTS, DATA / SPLITTER]
