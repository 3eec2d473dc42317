"""A model's file: a ZIP archive of one JSON header and plain arrays, with no code.

Keys are hashes of event columns, so every version depends on `symbol`, `combine` and `scramble`,
on the buckets of lengths, and on what each column means. None of those may change: give a new
meaning a new column. `tests/releases/` holds them to this.
"""

import io
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path

from ..trees.errors import ModelError
from .archive import Reader, Record, Writer, open_archive
from .component import Component
from .contents import Contents, Recipe
from .generative.factors import Generative
from .lists.features import ListFeatures
from .lstm.network import Network
from .sparse.weights import SparseFeatures
from .version_1 import read_version_1

FORMAT = "tds-model"
VERSION = 2
_KINDS: tuple[type[Component], ...] = (Generative, ListFeatures, SparseFeatures, Network)
COMPONENTS = {each.kind: each for each in _KINDS}


def model_bytes(contents: Contents) -> bytes:
    """The contents of a model's file."""
    archive, components = Writer(), contents.components
    header = {
        "format": FORMAT,
        "version": VERSION,
        "sentences": contents.sentences,
        "tuning": contents.tuning,
        "scorers": {
            name: vars(recipe) | {"components": list(map(components.index, recipe.components))}
            for name, recipe in contents.fitted.items()
        },
        "components": [
            {"kind": each.kind, **each.save(archive.inside(str(number)))}
            for number, each in enumerate(components)
        ],
    }
    return archive.archive(header)


def _read_version_2(header: Record, archive: Reader) -> Contents:
    components = []
    for number, record in enumerate(header["components"]):
        if record["kind"] not in COMPONENTS:
            raise ModelError(f"its component {record['kind']!r} is unknown here; upgrade tds")
        components.append(COMPONENTS[record["kind"]].load(record, archive.inside(str(number))))
    if not isinstance(generative := components[0], Generative):
        raise ValueError("no generative model")
    fitted = {
        name: Recipe(
            tuple(components[n] for n in row["components"]), row["weights"], row["sharpness"]
        )
        for name, row in header["scorers"].items()
    }
    return Contents(generative, header["sentences"], fitted, header["tuning"])


READERS: Mapping[int, Callable[[Record, Reader], Contents]] = {
    1: read_version_1,
    2: _read_version_2,
}


def read_model(file: Path | io.BytesIO, source: str) -> Contents:
    """A model of any version up to this release's."""
    try:
        with open_archive(file) as archive:
            header = archive.header()
            if header["format"] != FORMAT:
                raise ValueError("another format")
            if header["version"] not in READERS:
                raise ModelError(
                    f"the model has format version {header['version']}, and this release reads "
                    f"up to version {VERSION}; upgrade tds"
                )
            return _checked(READERS[header["version"]](header, archive))
    except ModelError as error:
        raise ModelError(f"{source}: {error}") from None
    except (zipfile.BadZipFile, LookupError, TypeError, ValueError, EOFError, RuntimeError):
        raise ModelError(
            f"{source}: not a tds model, or a damaged one; `tds train` writes a model"
        ) from None


def _checked(contents: Contents) -> Contents:
    for recipe in contents.fitted.values():
        given = {part for component in recipe.components for part in component.parts}
        if unknown := sorted(recipe.weights.keys() - given):
            raise ModelError(f"none of its components gives {unknown[0]!r}; upgrade tds")
    return contents
