"""From the trained network to ONNX graphs, which run without PyTorch, and back.

A CPU's graphs take one sentence, in 8 bits. A GPU's take a padded batch, and their weights keep
their names, so that training can go on from them.
"""

import io
import logging
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from ...core.errors import ModelError
from ...scoring.archive import Blob
from .eight_bits import Means, mean_inputs, row_scaled
from .network import EncoderNetwork, OutputHeads, pair_scores

_MOST_KEPT_IN_32_BITS = 1024
HALF = ".half"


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
        outputs = self.heads(vectors[None], shapes[None], mirror[None])
        return tuple(rows.reshape(-1, int(rows.shape[-1])) for rows in outputs)  # With no copy.


class _BatchStates(_PieceStates):
    def forward(self, pieces: Tensor, mask: Tensor) -> Any:  # type: ignore[override]
        return self.encoder(input_ids=pieces, attention_mask=mask)[0]


class _BatchVectors(nn.Module):
    def __init__(self, heads: OutputHeads) -> None:
        super().__init__()
        self.heads, self.biaffine = heads, [n for n in heads.layers if n.kind == "biaffine"]

    def forward(self, vectors: Tensor, shapes: Tensor, mirror: Tensor, apart: Tensor) -> Any:
        """The pairs are those of as many words as `apart` has."""
        outputs = dict(zip(self.heads.outputs, self.heads(vectors, shapes, mirror), strict=True))
        ends = ([outputs[name][:, : apart.shape[0]] for name in n.outputs] for n in self.biaffine)
        return *outputs.values(), *(pair_scores(left, right, apart) for left, right in ends)


def _traced(
    module: nn.Module, inputs: dict[str, Tensor], outputs: list[str], is_batched: bool = False
) -> onnx.ModelProto:
    """A graph for input of any length."""
    file: Any = io.BytesIO()
    axes = range(1 + is_batched)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {axis: f"{name}_{axis}" for axis in axes} for name in inputs},
            do_constant_folding=not is_batched,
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
                own, path, ["MatMul", "LSTM"], True, reduce_range=True, weight_type=QuantType.QInt8
            )
            return onnx.load(path)
    finally:
        logging.disable(logging.NOTSET)


def _stored(model: onnx.ModelProto) -> Blob:
    """Large float weights are kept in 16 bits, and widened once when the graph is loaded. Of an
    embedding table, only the rows that are looked up are widened."""
    nodes = model.graph.node
    for weights in model.graph.initializer:
        if (
            weights.data_type != onnx.TensorProto.FLOAT
            or np.prod(weights.dims) <= _MOST_KEPT_IN_32_BITS
        ):
            continue
        name, values = weights.name, numpy_helper.to_array(weights).astype(np.float16)
        weights.CopyFrom(numpy_helper.from_array(values, name + HALF))
        users = [place for place, node in enumerate(nodes) if name in node.input]
        place = 0
        if len(users) == 1 and (user := nodes[users[0]]).op_type == "Gather":
            user.input[0], name, place = weights.name, user.output[0], users[0] + 1
            user.output[0] = name + HALF
        cast = helper.make_node("Cast", [name + HALF], [name], to=onnx.TensorProto.FLOAT)
        nodes.insert(place, cast)
    return Blob.of(model.SerializeToString())


def _traced_bodies(
    encoder: Any, pieces: list[int], means: Means
) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    """The encoder's graphs for one sentence and for a batch."""
    ids = torch.tensor(pieces)
    padded = {"pieces": ids.repeat(2, 1), "mask": torch.ones(2, len(ids)).tril(3).long()}
    try:
        with row_scaled(encoder, means):
            body = _traced(_PieceStates(encoder), {"pieces": ids}, ["states"])
        return body, _traced(_BatchStates(encoder), padded, ["states"], True)
    except Exception as error:  # Tracing runs the encoder's own code, which may raise anything.
        raise _not_exportable(str(error)) from error


def _not_exportable(cause: str) -> ModelError:
    cause = cause.partition("\n")[0][:300]
    return ModelError(f"this encoder cannot be exported to ONNX; try another: {cause}")


def check_export(encoder: Any, pieces: list[int], window: int) -> None:
    """A trace keeps only the branches that its short input took. So both graphs are compared with
    PyTorch on a longer input, and at the full window."""
    options, random = onnxruntime.SessionOptions(), np.random.default_rng(0)
    options.log_severity_level, options.intra_op_num_threads = 4, torch.get_num_threads()
    cases = []
    for size in min(37, window), window:
        ids = random.integers(5, encoder.config.vocab_size, size)
        with torch.no_grad():
            cases.append((ids, _PieceStates(encoder).eval()(torch.tensor(ids)).numpy()))
    for graph in _traced_bodies(encoder, pieces, {}):
        for ids, wanted in cases:
            batch = {"pieces": ids[None], "mask": np.ones_like(ids[None])}
            try:
                session = onnxruntime.InferenceSession(
                    graph.SerializeToString(), options, ["CPUExecutionProvider"]
                )
                [found] = session.run(None, batch if graph.graph.input[1:] else {"pieces": ids})
                error = np.abs(found.reshape(wanted.shape) - wanted).max() / np.abs(wanted).max()
            except Exception as failure:  # ONNX Runtime's errors have no common base.
                raise _not_exportable(f"on {len(ids)} word pieces, {failure}") from failure
            if not error < 1e-3:
                raise _not_exportable(f"on {len(ids)} word pieces its graph differs from PyTorch")


def export(
    network: EncoderNetwork, pieces: list[int], usual: list[Tensor]
) -> dict[str, tuple[Blob, Blob]]:
    """For each device, the graphs of the encoder and of the heads. `pieces` is any input, and
    `usual` has some real sentences."""
    network, places = network.cpu(), torch.arange(5)
    words = {
        "vectors": torch.zeros(len(places), network.encoder.config.hidden_size),
        "shapes": places,
        "mirror": places.flip(0),
    }
    body, batched_body = _traced_bodies(
        network.encoder, pieces, mean_inputs(network.encoder, usual)
    )
    heads = _traced(_WordVectors(network.heads), words, network.heads.outputs)
    batch = {name: torch.stack([rows] * 2) for name, rows in words.items()}
    batch["apart"], module = torch.zeros(3, 3).long(), _BatchVectors(network.heads)
    outputs = [*network.heads.outputs, *(layer.pairs for layer in module.biaffine)]
    return {
        "cpu": (_stored(_eight_bit(body)), _stored(_eight_bit(heads))),
        "cuda": (_stored(batched_body), _stored(_traced(module, batch, outputs, True))),
    }


def exported_weights(graphs: Iterable[bytes]) -> dict[str, Tensor]:
    """Those of a GPU's graphs, under their names in an `EncoderNetwork`."""
    found = {}
    for graph in (onnx.load_from_string(data).graph for data in graphs):
        for weights in graph.initializer:
            values = numpy_helper.to_array(weights).astype(np.float32)
            found[weights.name.removesuffix(HALF)] = torch.from_numpy(values)
        # Equal weights are stored once.
        copies = (n for n in graph.node if n.op_type == "Identity" and n.input[0] in found)
        found |= {node.output[0]: found[node.input[0]] for node in copies}
    return found
