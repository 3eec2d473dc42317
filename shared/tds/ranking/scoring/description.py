"""What can be said of a model's file, or of a ready model without fetching it."""

from pathlib import Path
from typing import Any

from tds.formats.files import StrPath

from .archive import open_archive
from .contents import GENERATIVE_SCORERS
from .model import contents_of, load_model
from .model_file import VERSION
from .ready.assembly import packaged_contents
from .ready.catalogue import is_ready_name

_HELD_OUT = {"first_best": "first_best_f1", "model": "f1", "fused": "fused_f1"}


def describe_model(path: StrPath) -> dict[str, Any]:
    """As JSON data, with None for what an earlier release did not record."""
    if is_ready_name(path):
        version, contents = VERSION, packaged_contents(str(path), False)
    else:
        contents = contents_of(load_model(path))
        with open_archive(Path(path)) as archive:
            version = archive.header()["version"]
    origin, picked = contents.origin, contents.tuning
    return {
        "format_version": version,
        "card": origin.get("card"),
        "from": origin.get("from"),
        "release": origin.get("release"),
        "sentences": contents.sentences,
        "components": [
            {"kind": c.kind, "name": getattr(c, "name", None)} for c in contents.components
        ],
        "scorers": [*GENERATIVE_SCORERS, *contents.fitted],
        "weights": {name: linear_model.weights for name, linear_model in contents.fitted.items()},
        "seed": origin.get("seed"),
        "settings": origin.get("settings", {}),
        "tuning": picked,
        "held_out": {
            job: {name: picked.get(f"{prefix}held_out_{key}") for name, key in _HELD_OUT.items()}
            for job, prefix in (("reranking", ""), ("parsing", "parse_"))
            if f"{prefix}held_out_f1" in picked
        },
        "files": origin.get("files", []),
    }
