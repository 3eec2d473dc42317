"""From the trained network to ONNX graphs, which run without PyTorch, and back.

Both devices' graphs take a padded batch. A CPU's multiply in 8 bits. A GPU's have the network's own
weights under their names, so that training can go on from them.
"""

import io
import warnings
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from tds.core.errors import ModelError
from tds.ranking.scoring.archive import Blob
from tds.ranking.scoring.encoder.subwords import Subwords

from .eight_bits import is_wide, rounded, usual_inputs
from .network import EncoderBody, EncoderNetwork

_MOST_KEPT_IN_32_BITS = 1024
HALF = ".half"


class _Heads(nn.Module):
    """Their weights get the names that they have in the whole network."""

    def __init__(self, network: EncoderNetwork) -> None:
        super().__init__()
        self.heads = network.heads

    def forward(self, vectors: Tensor, shapes: Tensor, mirror: Tensor) -> Any:
        return self.heads(vectors, shapes, mirror)


def _traced(module: nn.Module, inputs: dict[str, Tensor], outputs: list[str]) -> onnx.ModelProto:
    """A graph for any number of sentences of any length."""
    file: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: {0: "sentences", 1: "length"} for name in inputs},
            do_constant_folding=False,
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _stored(model: onnx.ModelProto) -> Blob:
    """Large float matrices are kept in 16 bits, and widened once when the graph is loaded. Of an
    embedding table, only the rows that are looked up are widened."""
    nodes = model.graph.node
    for weights in model.graph.initializer:
        is_large = np.prod(weights.dims) > _MOST_KEPT_IN_32_BITS and len(weights.dims) > 1
        if weights.data_type != onnx.TensorProto.FLOAT or not is_large:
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


def _traced_body(body: EncoderBody) -> onnx.ModelProto:
    mask = torch.ones(2, 6).tril(4).long()
    try:
        return _traced(body, {"pieces": mask + 1, "cases": 2 * mask, "mask": mask}, ["states"])
    except Exception as error:  # Tracing runs the encoder's own code, which may raise anything.
        raise _not_exportable(str(error)) from error


def _not_exportable(cause: str) -> ModelError:
    cause = cause.partition("\n")[0][:300]
    return ModelError(f"this encoder cannot be exported to ONNX; try another: {cause}")


def check_export(encoder: Any, window: int) -> None:
    """A trace keeps only the branches that its short input took. So the graph is compared with
    PyTorch on a longer input, and at the full window."""
    options, random = onnxruntime.SessionOptions(), np.random.default_rng(0)
    options.log_severity_level, options.intra_op_num_threads = 4, torch.get_num_threads()
    graph = _traced_body(body := EncoderBody(encoder)).SerializeToString()
    for size in min(37, window), window:
        ids = random.integers(5, encoder.config.vocab_size, (1, size))
        batch = {"pieces": ids, "cases": np.zeros_like(ids), "mask": np.ones_like(ids)}
        with torch.no_grad():
            wanted = body(*map(torch.tensor, batch.values())).numpy()
        try:
            session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
            error = np.abs(session.run(None, batch)[0] - wanted).max() / np.abs(wanted).max()
        except Exception as failure:  # ONNX Runtime's errors have no common base.
            raise _not_exportable(f"on {size} word pieces, {failure}") from failure
        if not error < 1e-3:
            raise _not_exportable(f"on {size} word pieces its graph differs from PyTorch")


def export(network: EncoderNetwork, usual: Sequence[Subwords]) -> dict[str, tuple[Blob, Blob]]:
    """For each device, the graphs of the encoder and of the heads. `usual` has some real sentences,
    from which a CPU's graphs get their scales."""
    network, places = network.cpu(), torch.arange(5).repeat(2, 1)
    vectors = torch.zeros(*places.shape, network.encoder.config.hidden_size)
    words = {"vectors": vectors, "shapes": places, "mirror": places.flip(1)}
    body, heads = EncoderBody(network.encoder, network.cases), _Heads(network)

    def graphs() -> tuple[Blob, Blob]:
        return _stored(_traced_body(body)), _stored(_traced(heads, words, network.heads.outputs))

    inputs = usual_inputs(network, (partial(network, [each]) for each in usual))
    with rounded(network, inputs, is_wide(network.encoder)):
        for_a_cpu = graphs()
    return {"cpu": for_a_cpu, "cuda": graphs()}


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
