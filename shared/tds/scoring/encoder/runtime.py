"""Running the exported network in ONNX Runtime.

It reads one sentence at a time. Padding and 8-bit activations would otherwise make a sentence's
numbers depend on its neighbours, and so on the batch size.
"""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...batch.arrays import Ints
from ...trees.errors import ModelError, TdsError
from .sentence_scores import Array
from .subwords import Subwords

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}


def has_device(device: str) -> bool:
    """Whether the installed ONNX Runtime was built for a device."""
    import onnxruntime

    return PROVIDERS[device] in onnxruntime.get_available_providers()


def _session(graph: bytes, device: str) -> Any:
    import onnxruntime

    no_gpu = TdsError(
        "--device cuda needs a GPU, its CUDA libraries, and onnxruntime-gpu in place of "
        "onnxruntime; install them, or use --device cpu"
    )
    if not has_device(device):
        raise no_gpu
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # A graph may name outside files for its weights. Nothing can lie under this path.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    try:
        session = onnxruntime.InferenceSession(
            graph, options, [PROVIDERS[device]], enable_fallback=0
        )
    except Exception as error:  # Its errors have no common base.
        raise ModelError(f"the model's encoder cannot be loaded: {str(error)[:300]}") from None
    if PROVIDERS[device] not in session.get_providers():
        raise no_gpu
    return session


class Runtime:
    """The encoder, which reads `window` pieces at once, and the heads, which read all the words."""

    def __init__(self, graphs: Sequence[bytes], device: str, window: int) -> None:
        self._body, self._heads = (_session(graph, device) for graph in graphs)
        self._window, self._outputs = window, [each.name for each in self._heads.get_outputs()]

    def vectors(self, pieces: Subwords) -> dict[str, Array]:
        """The outputs of each layer, with a row for each word."""
        states, bounds = self._states(pieces.ids), pieces.bounds
        words = {
            "vectors": (states[bounds[:-1]] + states[bounds[1:] - 1]) / 2,
            "shapes": pieces.shapes,
            "mirror": np.arange(len(pieces.shapes) - 1, -1, -1),
        }
        return dict(zip(self._outputs, self._heads.run(None, words), strict=True))

    def _read(self, ids: Ints) -> Array:
        states: Array = self._body.run(None, {"pieces": ids})[0]
        return states

    def _states(self, ids: Ints) -> Array:
        """Windows overlap by a quarter, and the middle of the overlap is where they are joined."""
        if len(ids) <= self._window:
            return self._read(ids)
        margin, kept, done = self._window // 8, [], 0
        while done < len(ids):
            start = min(max(done - margin - 1, 0), len(ids) - self._window)
            end = start + self._window
            states = self._read(np.concatenate([ids[:1], ids[start + 1 : end - 1], ids[-1:]]))
            until = end if end == len(ids) else end - margin - 1
            kept.append(states[done - start : until - start])
            done = until
        return np.concatenate(kept)
