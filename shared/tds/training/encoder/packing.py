"""From a trained parser to its delta, which `tds.ranking.scoring.ready.delta` describes."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import cast

import numpy as np
import onnx

from tds.core.arrays import Array
from tds.core.errors import ModelError
from tds.ranking.scoring.archive import Blob, Writer
from tds.ranking.scoring.contents import ModelContents, fingerprints
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.generative.factors import Generative
from tds.ranking.scoring.model_file import model_bytes
from tds.ranking.scoring.ready.delta import FORMS, Form, Hole, Quantised
from tds.ranking.scoring.ready.pretrained import PretrainedFiles

from .adapters import RANK
from .export import exported_weights

_LEAST_PACKED = 4096
_ROUNDING = float(np.finfo(np.float16).eps)
"""A change is an adapter's if a product of that rank leaves no more than the export's rounding."""


def _store(folder: Writer, name: str, matrix: Array, files: PretrainedFiles) -> str:
    """Write the least that a matrix can be rebuilt from, and say what that is."""
    if name.startswith("encoder."):
        pretrained = files.matrix(name)
        if np.array_equal(matrix, pretrained.astype(np.float16)):
            return "pretrained"
        change = matrix - pretrained
        squares, directions = np.linalg.eigh(change.T @ change)
        if len(squares) > RANK and squares[:-RANK].sum() < np.square(_ROUNDING * matrix).sum():
            down, balance = directions[:, -RANK:], squares[-RANK:] ** 0.25
            Quantised.of(change @ down / balance).save(folder, f"{name}.up")
            Quantised.of(down * balance).save(folder, f"{name}.down")
            return "adapted"
    Quantised.of(matrix).save(folder, name)
    return "trained"


def _fillable(graph: bytes, matrices: Mapping[str, Array]) -> Iterator[tuple[bytes, str, Form]]:
    """A graph's weights that are a form of one of some matrices."""
    for each in onnx.load_from_string(graph).graph.initializer:
        layer, _, form = each.name.rpartition(".")
        name = layer if form == "half" else f"{layer}.weight"
        if form in FORMS and name in matrices:
            yield each.raw_data, name, cast("Form", form)


def _with_holes(graph: bytes, matrices: Mapping[str, Array]) -> tuple[Blob, list[Hole]]:
    fillable = _fillable(graph, matrices)
    found = sorted((graph.index(own), len(own), name, form) for own, name, form in fillable)
    kept, holes, done = bytearray(), [], 0
    for start, size, name, form in found:
        kept += graph[done:start]
        holes.append(Hole(len(kept), name, form))
        done = start + size
    return Blob.of(bytes(kept) + graph[done:]), holes


def _packed(encoder: Encoder, files: PretrainedFiles) -> tuple[Encoder, Writer, dict[str, object]]:
    """An encoder with holes, and the members and header of its delta."""
    weights = exported_weights(blob.data or b"" for blob in encoder.graphs["cuda"])
    matrices = {
        n: w.numpy() for n, w in weights.items() if w.ndim == 2 and w.numel() > _LEAST_PACKED
    }
    cut = {
        device: [_with_holes(blob.data or b"", matrices) for blob in each]
        for device, each in encoder.graphs.items()
    }
    holes = {blob.name: own for each in cut.values() for blob, own in each}
    used, folder = sorted({name for own in holes.values() for _, name, _ in own}), Writer()
    kinds = {name: _store(folder, name, matrices[name], files) for name in used}
    if "pretrained" not in kinds.values():
        raise ModelError("no pretrained weights are left; train with --freeze-embeddings")
    graphs = {device: tuple(blob for blob, _ in each) for device, each in cut.items()}
    places = {name: [(*hole,) for hole in own] for name, own in holes.items()}
    header: dict[str, object] = {"holes": places, "matrices": kinds}
    return replace(encoder, tokenizer="", graphs=graphs), folder, header


def delta_bytes(contents: ModelContents, files: PretrainedFiles) -> bytes:
    """A parser's delta against the pretrained encoder that it was trained from."""
    if (encoder := contents.component(Encoder)) is None:
        raise ModelError("only a model with an encoder has a delta")
    with_holes, folder, header = _packed(encoder, files)
    own = replace(contents, trained_on=fingerprints(()), segmenter=None)
    generative = contents.generative
    emptied = tuple(
        replace(d, keys=d.keys[:0], values=d.values[:0]) for d in generative.distributions
    )
    own = own.with_component(with_holes).with_component(Generative(fingerprints(()), emptied))
    folder.put_bytes("model", model_bytes(own))
    return folder.archive(header)
