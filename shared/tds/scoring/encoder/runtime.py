"""Running the exported network in ONNX Runtime.

A CPU reads one sentence at a time. Padding and 8-bit activations would otherwise make a sentence's
numbers depend on its neighbours, and so on the batch size. A GPU reads padded batches.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...batch.arrays import Ints
from ...core.errors import ModelError, TdsError
from ...events.view import signed_bucket
from .sentence_scores import Array
from .subwords import Subwords, padded_batch

PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_PIECES_A_BATCH = 16_000
_PIECES_A_TURN = 1000
"""On a CPU each graph takes so many in its turn, while its weights are in the cache."""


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


def _groups(sentences: Iterable[Subwords], pieces: int) -> Iterator[list[Subwords]]:
    group: list[Subwords] = []
    size = 0
    for sentence in sentences:
        group.append(sentence)
        if (size := size + len(sentence.ids)) >= pieces:
            yield group
            group, size = [], 0
    if group:
        yield group


class Runtime:
    """The encoder, which reads `window` pieces at once, and the heads, which read all the words."""

    def __init__(self, graphs: Sequence[bytes], device: str, window: int) -> None:
        self._body, self._heads = (_session(graph, device) for graph in graphs)
        self._window, self._outputs = window, [each.name for each in self._heads.get_outputs()]
        self._takes_batches = any(each.name == "mask" for each in self._body.get_inputs())

    def vectors(self, sentences: Iterable[Subwords]) -> Iterator[dict[str, Array]]:
        """For each sentence, the outputs of each layer, with a row for each word."""
        for some in _groups(sentences, _PIECES_A_BATCH if self._takes_batches else _PIECES_A_TURN):
            if not self._takes_batches:
                states = [self._states(each.ids) for each in some]
                yield from list(map(self._alone, some, states))
                continue
            found: dict[int, dict[str, Array]] = {}
            for places in self._of_like_length(some):
                found.update(zip(places, self._together([some[n] for n in places]), strict=True))
            yield from map(found.pop, range(len(some)))

    def _alone(self, pieces: Subwords, states: Array) -> dict[str, Array]:
        bounds = pieces.bounds
        words = {
            "vectors": (states.take(bounds[:-1], 0) + states.take(bounds[1:] - 1, 0)) / 2,
            "shapes": pieces.shapes,
            "mirror": np.arange(len(pieces.shapes) - 1, -1, -1),
        }
        return dict(zip(self._outputs, self._heads.run(self._outputs, words), strict=True))

    def _of_like_length(self, sentences: Sequence[Subwords]) -> Iterator[list[int]]:
        """A sentence that is longer than the window is a batch of its own."""
        places: list[int] = []
        for place in sorted(range(len(sentences)), key=lambda n: len(sentences[n].ids)):
            size = len(sentences[place].ids)
            if places and (size > self._window or size * len(places) > _PIECES_A_BATCH // 2):
                yield places
                places = []
            places.append(place)
        yield places

    def _together(self, sentences: Sequence[Subwords]) -> Iterator[dict[str, Array]]:
        """A long sentence's pairs are left to `SentenceScores`, which takes a few rows at once."""
        batch = padded_batch(sentences)
        is_long = batch.pieces.shape[1] > self._window
        if is_long:
            states = self._states(sentences[0].ids)[None]
        else:
            states = self._body.run(None, {"pieces": batch.pieces, "mask": batch.mask})[0]
        rows, places = np.arange(len(states))[:, None], np.arange(batch.shapes.shape[1] - 2)
        paired = places[:1] if is_long else places
        words = {
            "vectors": (states[rows, batch.first] + states[rows, batch.last]) / 2,
            "shapes": batch.shapes,
            "mirror": batch.mirror,
            "apart": signed_bucket(paired - paired[:, None]),
        }
        outputs = dict(zip(self._outputs, self._heads.run(self._outputs, words), strict=True))
        for row, size in enumerate(len(each.shapes) - 2 for each in sentences):
            yield {
                name: values[row, :size, : size if name.endswith(".pairs") else None]
                for name, values in outputs.items()
                if not (is_long and name.endswith(".pairs"))
            }

    def _read(self, ids: Ints) -> Array:
        if self._takes_batches:
            batch = {"pieces": ids[None], "mask": np.ones_like(ids[None])}
            return np.asarray(self._body.run(None, batch)[0][0])
        return np.asarray(self._body.run(None, {"pieces": ids})[0])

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
