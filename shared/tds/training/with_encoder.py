"""The phases of a training with an encoder: the linear model, the encoder, and the joins."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import TYPE_CHECKING

from ..batch.tables import Tables
from ..decoding.parser import DEFAULT_K, parse_lists
from ..events.families import BatchEvents
from ..formats.kbest.lists import KBestList, in_batches
from ..formats.treebank import TreeText
from ..scoring.contents import Contents, Recipe
from ..scoring.encoder.component import Encoder
from ..text.segmenter import learn_segmenter
from ..trees.spelling import sentence_key
from .checkpoints import Checkpoints, digest
from .folds import Example, FoldBatch, sentence_keys, without
from .held_lists import Trial
from .held_out import held_out_count, held_out_places
from .joining import Joiner
from .linear import Linear
from .settings import TrainingSettings
from .tuning import fit_linear

if TYPE_CHECKING:
    from .encoder.learner import EncoderLearner

ENCODER_START = {
    "spans": 0.2, "labels": 0.2, "likely brackets": 0.5, "tags": 0.1, "governors": 0.1,
    "link kinds": 0.05, "likely governors": 0.0, "junctions": 0.05, "likely junctions": 0.0,
}  # fmt: skip
"""The weights towards which the encoder's parts are pulled."""
_LINEAR_START = 0.4
LISTS_A_BATCH = 64
MOST_JOINED = 3000


def train_with_encoder(
    contents: Contents,
    treebank: Sequence[Tables],
    examples: deque[Example],
    learner: "EncoderLearner",
    settings: TrainingSettings,
    checkpoints: Checkpoints,
) -> tuple[Contents, Trial | None]:
    """`contents` has the generative model, and `examples`, which may be none, is emptied."""
    progress, whole, seed = checkpoints.progress, contents.generative, settings.seed
    joined = list(islice(reversed(examples), min(held_out_count(len(examples)), MOST_JOINED)))[::-1]
    held = held_out_places(
        list(chain.from_iterable(map(sentence_keys, treebank))),
        [sentence_key(gold.words()) for _, gold in joined],
    )
    trees, linear = digest(tables.to_record() for tables in treebank), None
    if examples:
        lists = ([kbest.trees, kbest.scores, gold.text] for kbest, gold in examples)
        linear = checkpoints.once(
            "linear",
            digest(chain([trees, settings.features, str(seed)], lists)),
            Linear,
            lambda: fit_linear(treebank, whole, examples, settings.features, seed, progress)[0],
        )
        examples.clear()
    inputs = digest([trees, sorted(held), learner.identity, settings.epochs, str(seed)])
    state = checkpoints.path("epochs", inputs)
    encoder = checkpoints.once(
        "encoder",
        inputs,
        Encoder,
        lambda: learner.fit(treebank, held, settings.epochs, seed, state, progress),
    )
    progress.step("Joining the encoder's parts on its own lists", 0, None)
    own = _own_lists(treebank, held, encoder)
    alone = Recipe((encoder,), ENCODER_START, 1.0)
    parser = Recipe((whole, encoder), dict.fromkeys(whole.parts, 0.0) | ENCODER_START, 1.0)
    parser, parsing, _ = own.join(parser)
    picked = {f"parse_{name}": value for name, value in parsing.items()}
    if linear:
        progress.step("Joining the components on the held-out lists", 0, None)
        joiner = Joiner()
        for group in in_batches(joined, LISTS_A_BATCH):
            part = FoldBatch(0, whole, *zip(*group, strict=True))
            joiner.observe(part, BatchEvents(part.tables, whole.known), [encoder])
        joiner.add_parts(linear.last_fold())
        start = {name: _LINEAR_START * weight for name, weight in linear.held_weights.items()}
        components = linear.lists, whole, linear.sparse, encoder
        tuned, tuning, trial = joiner.join(Recipe(components, start | ENCODER_START))
        fitted, picked = (
            {"tuned": tuned, "encoder": joiner.join(alone)[0]},
            linear.picked | tuning | picked,
        )
    else:
        fitted, trial = {"encoder": own.join(alone)[0]}, None
    progress.step("Learning where tokens and sentences end", 0, None)
    sentences = (t.words[start:end] for t in treebank for start, end in pairwise(t.first_word))
    segmenter = learn_segmenter(sentences)
    return replace(
        contents, fitted=fitted | {"parse": parser}, tuning=picked, segmenter=segmenter
    ), trial


def _own_lists(treebank: Sequence[Tables], held: set[int], encoder: Encoder) -> Joiner:
    """The encoder's own lists for the sentences that it held out."""
    rows = [(tables, row) for tables in treebank for row in range(tables.candidates)]
    gold = [TreeText(rows[place][0].tree(rows[place][1])) for place in sorted(held)[-MOST_JOINED:]]
    joiner, generative = Joiner(), without(treebank, held)
    for trees in in_batches(gold, LISTS_A_BATCH):
        sentences = [(KBestList([], None, []), tree.words()) for tree in trees]
        lists, beliefs = parse_lists(encoder, sentences, DEFAULT_K)
        part = FoldBatch(0, generative, lists, trees)
        batch = BatchEvents(part.tables, generative.known)
        batch.notes[encoder.kind] = beliefs
        joiner.observe(part, batch, [generative, encoder])
    return joiner
