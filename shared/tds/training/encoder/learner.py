"""From a pretrained encoder and a treebank to the `Encoder` component."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import torch

from ...batch.packed_forest import PackedForest
from ...scoring.encoder.component import Encoder
from ...scoring.encoder.output_layers import OUTPUT_LAYERS
from ...scoring.encoder.subwords import SubwordTokenizer
from ...trees.errors import InputError, TdsError
from ..progress import Progress
from .examples import make_examples
from .export import export
from .loop import EncoderTrainer, default_epochs
from .network import EncoderNetwork
from .pretrained import load_pretrained


class EncoderLearner:
    """Finds the encoder and the device at once, so that a mistake costs no hour of waiting."""

    def __init__(self, name: str, device: str) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise TdsError("PyTorch finds no GPU; install its CUDA build, or use --device cpu")
        self._device = (
            device if device != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
        )
        self._name = os.path.basename(os.path.abspath(name)) if os.path.isdir(name) else name
        self._pretrained = load_pretrained(name)
        if "OMP_NUM_THREADS" not in os.environ and hasattr(os, "sched_getaffinity"):
            torch.set_num_threads(len(os.sched_getaffinity(0)))

    @property
    def identity(self) -> list[object]:
        """What tells it from another encoder of the same name."""
        weights = self._pretrained.module.named_parameters()
        sums = [w.detach().flatten()[:8].tolist() for name, w in weights if "pooler" not in name]
        return [self._pretrained.tokenizer, sums]

    def fit(
        self,
        treebank: Sequence[PackedForest],
        held: Collection[int],
        epochs: int | None,
        seed: int,
        checkpoint: Path | None,
        progress: Progress,
    ) -> Encoder:
        """Train on all but the `held` sentences, and those that are longer than the window."""
        pretrained = self._pretrained
        subwords = SubwordTokenizer(pretrained.tokenizer, pretrained.special_tokens)
        examples, labels = make_examples(treebank, subwords)
        fitting = [(n, e) for n, e in enumerate(examples) if len(e.pieces.ids) <= pretrained.window]
        training = [example for place, example in fitting if place not in held]
        held_out = [example for place, example in fitting if place in held]
        if not (training and labels["chain"]):
            raise InputError("the treebank has too few sentences with phrases to train an encoder")
        torch.manual_seed(seed % (1 << 63))
        network = EncoderNetwork(pretrained.module, labels).to(self._device)
        epochs = epochs or default_epochs(network, training)
        progress.say(
            f"training the encoder for {epochs} epochs on the {self._device}, on "
            f"{len(training):,} sentences with {len(held_out):,} held out"
        )
        EncoderTrainer(network, checkpoint).train(
            training, held_out, labels, epochs, seed, progress
        )
        progress.step("Exporting the encoder", 0, None)
        graphs = export(network, [*pretrained.special_tokens] * 2)
        reading = pretrained.tokenizer, pretrained.special_tokens, pretrained.window
        return Encoder(
            self._name, *reading, labels, OUTPUT_LAYERS, network.heads.labeller_weights(), graphs
        )
