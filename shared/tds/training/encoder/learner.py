"""From a pretrained encoder, or a parser, and a treebank to the `Encoder` component."""

import os
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from tds.core.errors import InputError, ModelError, TdsError
from tds.ranking.decoding.grammar import count_productions
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.encoder.output_layers import OUTPUT_LAYERS
from tds.ranking.scoring.encoder.subwords import Subwords, SubwordTokenizer

from ..progress import Progress
from ..settings import TrainingSettings
from .adapters import add_adapters, merge_adapters
from .eight_bits import cpu_has, is_wide, usual_inputs
from .examples import ExampleMaker
from .export import check_export, export, exported_weights
from .gold import GoldTrees
from .loop import EncoderTrainer, default_epochs
from .network import EncoderNetwork
from .pretrained import load_pretrained, pretrained_of
from .silver import SilverTrees

_USUAL = 200


def _base_encoder(settings: TrainingSettings) -> Encoder | None:
    if settings.base is None:
        return None
    if (encoder := settings.base.component(Encoder)) is None:
        raise ModelError("training goes on only from a parser, and this model has no encoder")
    if not encoder.architecture:
        raise ModelError("this parser's file has no weights to train from; train it again")
    return encoder


def network_of(base: Encoder, module: Any, labels: Mapping[str, Sequence[str]]) -> EncoderNetwork:
    """A parser's network, with its weights in the encoder `module`. The weights of a label or a
    layer that it lacks stay as they were drawn."""
    weights = exported_weights(blob.data or b"" for blob in base.graphs["cuda"])
    network = EncoderNetwork(module, labels, "heads.into_lstm.weight" not in weights)
    for key, values in base.labeller_weights.items():
        layer, _, part = key.partition(".")
        name = part if part == "distance" else f"output.{part}"
        weights[f"heads.output_layers.{layer}.{name}"] = torch.tensor(values)
    with torch.no_grad():
        for name, own in network.named_parameters():
            if name in weights:
                own[: len(weights[name])] = weights[name]
    return network


def usual_sentences(sentences: Sequence[Subwords]) -> Sequence[Subwords]:
    """A sample that shows what inputs the network's layers usually get."""
    return sentences[:: 1 + len(sentences) // _USUAL]


class EncoderLearner:
    """Finds the encoder, the device and the silver trees at once, so that a mistake costs no hour
    of waiting."""

    def __init__(self, settings: TrainingSettings) -> None:
        has_gpu, name = torch.cuda.is_available(), settings.encoder or ""
        if settings.device == "cuda" and not has_gpu:
            raise TdsError("PyTorch finds no GPU; install its CUDA build, or use --device cpu")
        self._device = "cuda" if has_gpu and settings.device != "cpu" else "cpu"
        self._settings, self._base = settings, _base_encoder(settings)
        if self._base:
            self._name = self._base.name
            self._pretrained = pretrained_of(self._base, settings.layers)
        else:
            self._name = os.path.basename(os.path.abspath(name)) if os.path.isdir(name) else name
            self._pretrained = load_pretrained(name, settings.layers)
            check_export(self._pretrained.module, self._pretrained.window)
        self._silver = (
            SilverTrees(settings.silver, settings.min_confidence) if settings.silver else None
        )
        if "OMP_NUM_THREADS" not in os.environ and hasattr(os, "sched_getaffinity"):
            torch.set_num_threads(len(os.sched_getaffinity(0)))

    @property
    def identity(self) -> list[object]:
        """What, besides the gold trees and the settings, tells its training from another."""
        weights = self._pretrained.module.named_parameters()
        samples: list[object] = (
            [blob.name for blob in self._base.graphs["cuda"]]
            if self._base
            else [w.detach().flatten()[:8].tolist() for name, w in weights if "pooler" not in name]
        )
        layers = list(map(tuple, OUTPUT_LAYERS))
        return [self._pretrained.tokenizer, samples, layers, self._silver and self._silver.digest]

    def fit(
        self,
        treebank: GoldTrees,
        held: Collection[int],
        dev: GoldTrees,
        checkpoint: Path | None,
        progress: Progress,
    ) -> Encoder:
        """Train on all but the `held` sentences, and those that are longer than the window."""
        pretrained, settings, base = self._pretrained, self._settings, self._base
        subwords = SubwordTokenizer(pretrained.tokenizer, pretrained.special_tokens)
        window = pretrained.window
        known = {**(self._silver.labels if self._silver else {}), **(base.labels if base else {})}
        maker = ExampleMaker(subwords, known)
        examples = (each for n, each in enumerate(treebank.examples(maker)) if n not in held)
        training = [each for each in examples if len(each.pieces.ids) <= window]
        held_out = [each for each in dev.examples(maker) if len(each.pieces.ids) <= window]
        labels = maker.labels
        if not (training and labels["chain"]):
            raise InputError("the treebank has too few sentences with phrases to train an encoder")
        torch.manual_seed(settings.seed % (1 << 63))
        module = pretrained.module
        network = network_of(base, module, labels) if base else EncoderNetwork(module, labels)
        if settings.freeze_embeddings:
            network.encoder.get_input_embeddings().requires_grad_(False)
        usual = usual_sentences([each.pieces for each in training])
        if settings.adapters:
            # These instructions multiply bytes at four times the speed of floats.
            is_fast = self._device == "cpu" and cpu_has("avx512_vnni", "avx_vnni")
            runs = [partial(network, [each]) for each in usual if is_fast and is_wide(module)]
            add_adapters(module, usual_inputs(network, runs))
        epochs = settings.epochs or default_epochs(network, training, settings)
        progress.say(
            f"training the encoder for {epochs} epochs on the {self._device}, on "
            f"{len(training):,} sentences with {len(held_out):,} held out"
        )
        silver, maker.adds_labels = None, False
        if self._silver:
            progress.say(
                f"{self._silver.kept:,} of {self._silver.offered:,} silver sentences have a "
                f"confidence of at least {settings.min_confidence:g}"
            )
            silver = self._silver.steps(maker, settings.batch_size, window, settings.seed)
        trainer = EncoderTrainer(network.to(self._device), settings, checkpoint)
        trainer.train(training, silver, held_out, labels, epochs, progress)
        progress.step("Exporting the encoder", 0, None)
        merge_adapters(network.encoder)
        productions = count_productions([t for n, t in enumerate(treebank.trees) if n not in held])
        return Encoder(
            self._name,
            pretrained.tokenizer,
            pretrained.special_tokens,
            pretrained.window,
            {layer.name: labels[layer.name] for layer in network.heads.layers},
            network.heads.layers,
            network.heads.labeller_weights(),
            export(network, usual),
            architecture=pretrained.architecture,
            productions=Counter(productions) + Counter(base.productions if base else {}),
        )
