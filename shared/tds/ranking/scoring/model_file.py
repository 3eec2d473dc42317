"""A model's file: a ZIP archive of one JSON header and plain arrays, with no code.

Keys are hashes of event columns, so every version depends on `symbol`, `hash_columns` and
`scramble`, on the buckets of lengths, and on what each column means. None of those may change: give
a new meaning a new column. `tests/releases/` holds them to this.
"""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

import orjson

from tds.core.errors import ModelError
from tds.text.segmenter import Segmenter

from .archive import Blob, Reader, Record, Writer, open_archive
from .component import Component
from .contents import Fusion, LinearModel, ModelContents
from .encoder.component import Encoder
from .generative.factors import Generative
from .lists.features import ListFeatures
from .lstm.network import LstmNetwork
from .migration import read_version_1, with_todays_fields
from .plugin_score import PluginScore
from .sparse.weights import SparseFeatures

FORMAT = "tds-model"
VERSION = 5
_KINDS = Generative, ListFeatures, SparseFeatures, LstmNetwork, Encoder, PluginScore
COMPONENTS: dict[str, type[Component]] = {each.kind: each for each in _KINDS}


def model_bytes(contents: ModelContents) -> bytes:
    """The contents of a model's file."""
    archive, header = _written(contents)
    return archive.archive(header)


def model_in_pieces(contents: ModelContents) -> tuple[bytes, list[Blob]]:
    """The file without its large weights, and those of them that run on the model's device."""
    archive, header = _written(contents)
    encoder = contents.component(Encoder)
    return archive.archive(header, False), list(encoder.graphs[encoder.device] if encoder else ())


def _written(contents: ModelContents) -> tuple[Writer, Record]:
    archive, components = Writer(), contents.components
    archive.put_keys("trained on", contents.trained_on)
    archive.put_keys("tuned on", contents.tuned_on)
    archive.put_bytes("segmenter.json", orjson.dumps(contents.segmenter))
    return archive, {
        "format": FORMAT,
        "version": VERSION,
        "sentences": contents.sentences,
        "tuning": contents.tuning,
        "origin": contents.origin,
        "scorers": {
            name: {
                "components": list(map(components.index, linear_model.components)),
                "weights": linear_model.weights,
                "sharpness": linear_model.inverse_temperature,
                "fusion": linear_model.fusion and linear_model.fusion._asdict(),
            }
            for name, linear_model in contents.fitted.items()
        },
        "components": [
            {"kind": each.kind, **each.save(archive.inside(str(number)))}
            for number, each in enumerate(components)
        ],
    }


def _read(header: Record, archive: Reader) -> ModelContents:
    components = []
    for number, record in enumerate(header["components"]):
        if record["kind"] not in COMPONENTS:
            raise ModelError(f"its component {record['kind']!r} is unknown here; upgrade tds")
        components.append(COMPONENTS[record["kind"]].load(record, archive.inside(str(number))))
    if not isinstance(generative := components[0], Generative):
        raise ValueError("no generative model")
    fitted = {
        name: LinearModel(
            tuple(components[n] for n in row["components"]),
            row["weights"],
            row["sharpness"],
            row["fusion"] and Fusion(**row["fusion"]),
        )
        for name, row in header["scorers"].items()
    }
    counts = orjson.loads(archive.data("segmenter.json"))
    records = header["sentences"], fitted, header["tuning"], header["origin"]
    seen = archive.keys("trained on"), archive.keys("tuned on")
    return ModelContents(generative, *records, *seen, Segmenter(**counts) if counts else None)


def read_model(
    file: Path | io.BytesIO,
    source: str,
    device: str = "cpu",
    blobs: Mapping[str, bytes] | None = None,
) -> ModelContents:
    """A model of any version up to this release's. `blobs` are weights that came apart from it."""
    try:
        with open_archive(file, blobs, device) as archive:
            header = archive.header()
            if header["format"] != FORMAT:
                raise ValueError("another format")
            if header["version"] not in range(1, VERSION + 1):
                raise ModelError(
                    f"the model has format version {header['version']}, and this release reads "
                    f"up to version {VERSION}; upgrade tds"
                )
            read = read_version_1 if header["version"] == 1 else _read
            return _checked(read(with_todays_fields(header), archive))
    except ModelError as error:
        raise ModelError(f"{source}: {error}") from None
    except (zipfile.BadZipFile, LookupError, TypeError, ValueError, EOFError, RuntimeError):
        raise ModelError(
            f"{source}: not a tds model, or a damaged one; `tds train` writes a model"
        ) from None


def _checked(contents: ModelContents) -> ModelContents:
    for linear_model in contents.fitted.values():
        given = {feature for component in linear_model.components for feature in component.features}
        if unknown := sorted(linear_model.weights.keys() - given):
            raise ModelError(f"none of its components gives {unknown[0]!r}; upgrade tds")
    return contents
