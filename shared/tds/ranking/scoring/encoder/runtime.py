"""Running the exported network in ONNX Runtime.

Sentences of like length are read together. On a CPU a sentence's numbers never depend on its
neighbours: how far it is padded hangs on its own length alone, and the scales by which activations
are rounded to 8 bits are fixed in the graph.
"""

import os
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from tds.core.arrays import Array, Ints, offsets
from tds.core.errors import ModelError, TdsError

from .pruning import WordVectors
from .subwords import PaddedBatch, Subwords, padded_batch

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_PADDING = {"cpu": 2, "cuda": 16}
"""A sentence is padded to a multiple of so many pieces."""
_PIECES_AT_ONCE = {"cpu": 600, "cuda": 8000}
"""On a CPU, more would not stay in the cache."""


def has_device(device: str) -> bool:
    """Whether the installed ONNX Runtime was built for a device."""
    import onnxruntime

    return PROVIDERS[device] in onnxruntime.get_available_providers()


def check_device(device: str) -> None:
    """Refuse a GPU that ONNX Runtime cannot start a graph on."""
    from onnxruntime.datasets import get_example

    _session(Path(get_example("mul_1.onnx")).read_bytes(), device)


def _session(graph: bytes, device: str) -> Any:
    import onnxruntime

    no_gpu = TdsError(
        "--device cuda needs a GPU and its CUDA libraries, as in pip install "
        '"onnxruntime-gpu[cuda,cudnn]"; or use --device cpu'
    )
    if not has_device(device):
        raise TdsError(
            "--device cuda needs onnxruntime-gpu, installed after onnxruntime, whose files hide "
            "it: pip install --force-reinstall --no-deps onnxruntime-gpu; or use --device cpu"
        )
    if device == "cuda":
        onnxruntime.preload_dlls()  # pip puts CUDA's libraries where the linker does not look.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # A graph may name outside files for its weights. Nothing can lie under this path.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    unfused = ["SkipLayerNormFusion"]  # The fused kernel is slower than its parts.
    try:
        session = onnxruntime.InferenceSession(
            graph, options, [PROVIDERS[device]], enable_fallback=0, disabled_optimizers=unfused
        )
    except Exception as error:  # Its errors have no common base.
        raise ModelError(f"the model's encoder cannot be loaded: {str(error)[:300]}") from None
    if PROVIDERS[device] not in session.get_providers():
        raise no_gpu
    return session


class Runtime:
    """The encoder, which reads `window` pieces at once, and the heads, which read all the words.

    The CPU's graphs of a model file before version 5 take one sentence at a time.
    """

    def __init__(self, graphs: Sequence[bytes], device: str, window: int) -> None:
        self._body, self._heads = (_session(graph, device) for graph in graphs)
        self._window, self._device = window, device
        self._inputs = {each.name for own in (self._body, self._heads) for each in own.get_inputs()}
        outputs = (each.name for each in self._heads.get_outputs())
        self._outputs = [name for name in outputs if not name.endswith(".pairs")]

    def _width(self, sentence: Subwords) -> int:
        size, step = len(sentence.ids), _PADDING[self._device] if "mask" in self._inputs else 1
        return max(size, min(size + -size % step, self._window))

    def vectors(self, sentences: Sequence[Subwords]) -> Iterator[WordVectors]:
        """Those of all the sentences, in groups of like length."""
        words, widths = (
            np.array([len(s.shapes) - 2 for s in sentences]),
            [*map(self._width, sentences)],
        )
        firsts, order = offsets(words), sorted(range(len(widths)), key=widths.__getitem__)
        for width, alike in groupby(order, widths.__getitem__):
            places = list(alike)
            step = 1 if width > self._window else max(1, _PIECES_AT_ONCE[self._device] // width)
            for some in (places[start : start + step] for start in range(0, len(places), step)):
                outputs = self._together(padded_batch([sentences[n] for n in some], width))
                yield WordVectors(firsts[some], words[some], outputs)

    def _together(self, batch: PaddedBatch) -> dict[str, Array]:
        states, rows = self._states(batch), np.arange(len(batch.pieces))[:, None]
        vectors = states[rows, batch.first]
        vectors += states[rows, batch.last]
        vectors /= 2
        words: dict[str, Any] = {"vectors": vectors, "shapes": batch.shapes, "mirror": batch.mirror}
        if "apart" in self._inputs:  # A GPU's graph before version 5 can also score the pairs.
            words["apart"] = np.zeros((1, 1), np.int64)
        if "mask" in self._inputs:
            return dict(zip(self._outputs, self._heads.run(self._outputs, words), strict=True))
        outputs: dict[str, Array] = {}
        for row, size in enumerate(batch.mirror[:, 0] + 1):
            own = {name: values[row, :size] for name, values in words.items()}
            for name, found in zip(self._outputs, self._heads.run(self._outputs, own), strict=True):
                if not row:
                    shape = len(vectors), vectors.shape[1] - 2, found.shape[1]
                    outputs[name] = np.zeros(shape, np.float32)
                outputs[name][row, : size - 2] = found
        return outputs

    def _read(self, pieces: Ints, cases: Ints, mask: Ints) -> Array:
        if "mask" not in self._inputs:
            return np.stack([self._body.run(None, {"pieces": row})[0] for row in pieces])
        given = {"pieces": pieces, "cases": cases, "mask": mask}
        return np.asarray(self._body.run(None, {n: given[n] for n in self._inputs & {*given}})[0])

    def _states(self, batch: PaddedBatch) -> Array:
        """A long sentence is read in windows that overlap by a quarter. They meet in the middle
        of the overlap. Each window has the sentence's two special tokens."""
        given, size = (batch.pieces, batch.cases, batch.mask), batch.pieces.shape[1]
        if size <= self._window:
            return self._read(*given)
        margin, kept, done = self._window // 8, [], 0
        while done < size:
            start = min(max(done - margin - 1, 0), size - self._window)
            end = start + self._window
            places = [0, *range(start + 1, end - 1), size - 1]
            until = end if end == size else end - margin - 1
            states = self._read(*(rows[:, places] for rows in given))
            kept.append(states[:, done - start : until - start])
            done = until
        return np.concatenate(kept, axis=1)
