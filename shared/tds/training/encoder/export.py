"""From the trained network to ONNX graphs, which run without PyTorch."""

import io
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from ...scoring.archive import Blob
from ...trees.errors import ModelError
from .network import OUTPUTS, EncoderNetwork, OutputHeads

_LARGE = 1024


class _PieceStates(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, pieces: Tensor) -> Any:
        return self.encoder(input_ids=pieces[None])[0][0]


class _WordVectors(nn.Module):
    def __init__(self, heads: OutputHeads) -> None:
        super().__init__()
        self.heads = heads

    def forward(self, vectors: Tensor, shapes: Tensor, mirror: Tensor) -> tuple[Tensor, ...]:
        return tuple(rows[0] for rows in self.heads(vectors[None], shapes[None], mirror[None]))


def _traced(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    """A graph for one sentence of any length."""
    file: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "length"} for name in inputs},
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _eight_bit(model: onnx.ModelProto) -> onnx.ModelProto:
    """The weights take only seven of the bits, or their sums could overflow on AVX2."""
    logging.disable(logging.WARNING)  # It advises a step that does nothing for these graphs.
    try:
        with tempfile.TemporaryDirectory() as folder:
            path, own = Path(folder, "graph.onnx"), onnx.ModelProto()
            own.CopyFrom(model)
            quantize_dynamic(
                own, path, ["MatMul"], True, reduce_range=True, weight_type=QuantType.QInt8
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)


def _stored(model: onnx.ModelProto) -> Blob:
    """Large float weights are kept in 16 bits, and widened once when the graph is loaded."""
    for weights in model.graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and np.prod(weights.dims) > _LARGE:
            name, values = weights.name, numpy_helper.to_array(weights).astype(np.float16)
            weights.CopyFrom(numpy_helper.from_array(values, f"{name}.half"))
            cast = helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    return Blob.of(model.SerializeToString())


def export(network: EncoderNetwork, pieces: list[int]) -> dict[str, tuple[Blob, Blob]]:
    """For each device, the graphs of the encoder and of the heads. `pieces` is any input."""
    network, places = network.cpu(), torch.arange(5)
    words = {
        "vectors": torch.zeros(len(places), network.encoder.config.hidden_size),
        "shapes": places,
        "mirror": places.flip(0),
    }
    try:
        body = _traced(_PieceStates(network.encoder), {"pieces": torch.tensor(pieces)}, ["states"])
    except Exception as error:  # Tracing runs the encoder's own code, which may raise anything.
        cause = str(error).partition("\n")[0][:300]
        raise ModelError(
            f"this encoder cannot be exported to ONNX; try another: {cause}"
        ) from error
    heads = _traced(_WordVectors(network.heads), words, list(OUTPUTS))
    return {
        "cpu": (_stored(_eight_bit(body)), _stored(_eight_bit(heads))),
        "cuda": (_stored(body), _stored(heads)),
    }
