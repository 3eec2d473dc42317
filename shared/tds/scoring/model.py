"""A trained model and its file: a ZIP archive of one JSON header and plain arrays, with no code."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from ..formats.files import StrPath, source_name, write_whole
from ..trees.errors import ModelError
from .generative.factors import Distribution, Generative
from .generative.steps import Step
from .lstm.network import Network
from .sparse.templates import Template
from .tuned import Tuned, Weights

FORMAT = "tds-model"
VERSION = 1
_HEADER = "model.json"
_KEY, _VALUE = "<u8", "<f4"


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The generative model and the PCFG, and the tuned reranker if one was fitted.

    `sentences` is the size of the treebank, and `tuning` records what was picked on held-out lists.
    """

    _generative: Generative
    _tuned: Tuned | None
    sentences: int
    tuning: dict[str, float]

    @property
    def is_tuned(self) -> bool:
        """Whether the `tuned` scorer can use this model."""
        return self._tuned is not None

    def __repr__(self) -> str:
        return f"<Model of {self.sentences:,} sentences{', tuned' if self.is_tuned else ''}>"

    def save(self, path: StrPath) -> None:
        """Write the model file. The same model always gives the same bytes."""
        with write_whole(path, compress=False) as stream:
            stream.write(model_bytes(self))


def _raw(array: NDArray[Any], kind: str) -> memoryview:
    return np.ascontiguousarray(array, kind).reshape(-1).view(np.uint8).data


def model_bytes(model: Model) -> bytes:
    """The contents of a model's file."""
    generative, tuned = model._generative, model._tuned
    network = tuned.network if tuned else None
    header: dict[str, Any] = {
        "format": FORMAT,
        "version": VERSION,
        "sentences": model.sentences,
        "tuning": model.tuning,
        "steps": [d.step._asdict() | {"outcomes": d.outcomes} for d in generative.distributions],
        "tuned": tuned and {
            "dense": tuned.dense,
            "sharpness": tuned.sharpness,
            "typical_gap": tuned.typical_gap,
            "network": network and {name: w.shape for name, w in network.parameters.items()},
            "templates": [weights.template._asdict() for weights in tuned.sparse],
        },
    }  # fmt: skip
    members: dict[str, bytes | memoryview] = {
        _HEADER: orjson.dumps(header, option=orjson.OPT_INDENT_2)
    }
    members["vocabulary"] = _raw(generative.vocabulary, _KEY)
    tables: dict[str, Distribution | Weights] = {
        **{f"steps/{n}": table for n, table in enumerate(generative.distributions)},
        **{f"templates/{n}": table for n, table in enumerate(tuned.sparse if tuned else ())},
    }
    for name, table in tables.items():
        members[f"{name}.keys"] = _raw(table.keys, _KEY)
        members[f"{name}.values"] = _raw(table.values, _VALUE)
    if network:
        members["network/forms.keys"] = _raw(network.forms, _KEY)
        members["network/claims.keys"] = _raw(network.claims, _KEY)
        for name, weights in network.parameters.items():
            members[f"network/{name}.values"] = _raw(weights, _VALUE)
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, data in members.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return out.getvalue()


def load_model(path: StrPath) -> Model:
    """Read a file that `tds train` or `Model.save` wrote."""
    try:
        return _read(Path(path), source_name(path))
    except OSError as error:
        raise ModelError(f"{source_name(path)}: cannot read it: {error.strerror}") from None


def model_from_bytes(data: bytes, source: str) -> Model:
    """The reverse of `model_bytes`."""
    return _read(io.BytesIO(data), source)


def _read(file: Path | io.BytesIO, source: str) -> Model:
    try:
        with zipfile.ZipFile(file) as archive:
            if any(member.compress_type for member in archive.infolist()):
                raise ValueError("compressed members")
            header = orjson.loads(archive.read(_HEADER))
            if header["format"] != FORMAT:
                raise ValueError("another format")
            if header["version"] != VERSION:
                raise ModelError(
                    f"{source}: the model has format version {header['version']}, and this "
                    f"release reads version {VERSION}; upgrade tds"
                )
            return _model(archive, header)
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, EOFError, RuntimeError):
        raise ModelError(
            f"{source}: not a tds model, or a damaged one; `tds train` writes a model"
        ) from None


def _network(archive: zipfile.ZipFile, shapes: dict[str, list[int]]) -> Network:
    forms, claims = (
        np.frombuffer(archive.read(f"network/{name}.keys"), _KEY) for name in ("forms", "claims")
    )
    parameters = {
        name: np.frombuffer(archive.read(f"network/{name}.values"), _VALUE).reshape(shape)
        for name, shape in shapes.items()
    }
    return Network(forms, claims, parameters)


def _model(archive: zipfile.ZipFile, header: dict[str, Any]) -> Model:
    def table(name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        keys = np.frombuffer(archive.read(f"{name}.keys"), _KEY)
        return keys, np.frombuffer(archive.read(f"{name}.values"), _VALUE).reshape(keys.shape)

    distributions = []
    for number, row in enumerate(header["steps"]):
        step = Step._make(row[name] for name in Step._fields)
        distributions.append(Distribution(step, row["outcomes"], *table(f"steps/{number}")))
    tuned = None
    if fitted := header["tuned"]:
        sparse = tuple(
            Weights(Template._make(row[f] for f in Template._fields), *table(f"templates/{number}"))
            for number, row in enumerate(fitted["templates"])
        )
        network = _network(archive, fitted["network"]) if fitted["network"] else None
        tuned = Tuned(fitted["dense"], sparse, network, fitted["sharpness"], fitted["typical_gap"])
    vocabulary = np.frombuffer(archive.read("vocabulary"), _KEY)
    generative = Generative(vocabulary, tuple(distributions))
    return Model(generative, tuned, header["sentences"], header["tuning"])
