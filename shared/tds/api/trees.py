"""The public functions on trees, which are `nltk.Tree` objects or strings, and on models."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from tds.conversion.single import convert_tree
from tds.core.errors import InputError, notice, require_many
from tds.evaluation.alignment import with_gold
from tds.evaluation.corpus import Evaluation, aligned
from tds.evaluation.metrics import Counts
from tds.formats.files import StrPath
from tds.formats.kbest.builder import ListBuilder
from tds.formats.kbest.lists import KBestList
from tds.formats.nltk_trees import TreeLike, to_nltk, to_text
from tds.formats.parses import warning_of_labels
from tds.pipeline.batching import cut_batches
from tds.pipeline.data import EXPECTED_GAIN, TOTAL, Batch
from tds.pipeline.options import BATCH_SIZE, ScoringOptions
from tds.pipeline.planning import make_plan
from tds.pipeline.runner import run_batch
from tds.pipeline.totals import Totals
from tds.pipeline.writing import write_outcome
from tds.ranking.scoring.model import Model, as_model, contents_of
from tds.ranking.scoring.plugins import Scorer
from tds.syntax.forest import NO_PARSE
from tds.syntax.sentence import Sentence
from tds.syntax.structure import Structure
from tds.syntax.tree_text import TreeText
from tds.training.progress import SILENT
from tds.training.settings import TrainingSettings
from tds.training.train import train_model

from .options import paths_of
from .parser import Parser

if TYPE_CHECKING:
    import nltk

Candidates: TypeAlias = "KBestList | Sequence[TreeLike | tuple[TreeLike, float]]"
"""One sentence's list: from `read_kbest`, or trees, or pairs of tree and natural-log score."""


def convert(tree: TreeLike) -> Structure:
    """A tree's TDS. Function tags, where it has them, help to decide categories and roles."""
    (parse,) = warning_of_labels([convert_tree(to_text(tree), function_tags=True)])
    return parse.structure


def train(
    trees: Iterable[TreeLike],
    *,
    tune: tuple[Iterable[Candidates], Iterable[TreeLike]] | None = None,
    seed: int = 0,
    encoder: StrPath | None = None,
    epochs: int | None = None,
    device: str = "auto",
    checkpoints: StrPath | None = None,
    dev: Iterable[TreeLike] | None = None,
    base: Model | StrPath | None = None,
    silver: StrPath | Sequence[StrPath] = (),
    min_confidence: float = TrainingSettings.min_confidence,
    silver_ratio: float = TrainingSettings.silver_ratio,
    layers: int | None = None,
    adapters: bool = False,
    freeze_embeddings: bool = False,
    learning_rate: float | None = None,
    batch_size: int = TrainingSettings.batch_size,
) -> Model:
    """Train the generative model, and the tuned scorer if `tune` has lists and their gold trees.

    `encoder` is a name on the Hugging Face hub or a folder. A training with one can go on from the
    folder `checkpoints` after it was killed. `base` is a parser to go on from, and the other
    settings are those of `tds train`.
    """
    tuning = tune and with_gold(_lists(tune[0]), _texts(tune[1], "gold"))
    settings = TrainingSettings(
        seed=seed,
        encoder=None if encoder is None else os.fspath(encoder),
        epochs=epochs,
        device=device,
        base=None if base is None else contents_of(as_model(base)),
        layers=layers,
        adapters=adapters,
        freeze_embeddings=freeze_embeddings,
        learning_rate=learning_rate,
        batch_size=batch_size,
        silver=paths_of(silver),
        min_confidence=min_confidence,
        silver_ratio=silver_ratio,
    )
    dev_trees = None if dev is None else _texts(dev, "dev")
    folder = None if checkpoints is None else Path(checkpoints)
    return Model(train_model(_texts(trees, "trees"), tuning, settings, SILENT, folder, dev_trees))


def tune(
    model: Model | StrPath, lists: Iterable[Candidates], gold: Iterable[TreeLike], *, seed: int = 0
) -> Model:
    """A copy of a model that is fitted to another parser's lists."""
    from tds.training.stacking.retuning import retune

    pairs = with_gold(_lists(lists), _texts(gold, "gold"))
    return Model(retune(contents_of(as_model(model)), pairs, seed, SILENT))


def parse(
    text: str,
    model: Model | StrPath | None = None,
    *,
    tokenized: bool = False,
    line_breaks: str = "auto",
    k: int | None = None,
    fuse: bool = False,
) -> "list[nltk.Tree | None]":
    """A tree for each sentence of some raw text, as `tds parse` gives. With `tokenized` each line
    is a sentence, and an empty one gives None."""
    parser = Parser(model, k=k, fuse=fuse, line_breaks=line_breaks, tokenized=tokenized)
    return [sentence.tree for sentence in parser(text).sentences]


def score(
    candidates: Candidates, model: Model | StrPath | None, *, scorer: str | None = None
) -> list[float]:
    """The score of each candidate of one sentence, in the order given. Higher is better.

    The generative scorers give natural-log probabilities. A failed parse scores minus infinity.
    """
    kbest = next(_lists([candidates]))
    planned = make_plan(ScoringOptions(model, scorer, aim="none"), ranked=True)
    columns = run_batch(Batch([kbest]), *planned).ranking.scores
    totals = columns[TOTAL if kbest.scores else EXPECTED_GAIN]
    if isinstance(candidates, KBestList):
        return totals
    by_place = dict(zip(kbest.lines, totals, strict=True))
    return [by_place.get(place + 1, -math.inf) for place in range(len(candidates))]


def rerank(
    lists: Iterable[Candidates],
    model: Model | StrPath | None,
    *,
    scorer: "str | type[Scorer] | Scorer | None" = None,
    k: int | None = None,
    aim: str = "f1",
    fuse: bool = False,
    options: Mapping[str, object] | None = None,
    files: Mapping[str, StrPath] | None = None,
) -> "list[nltk.Tree | None]":
    """The chosen tree of each list, or None where the parser failed.

    `scorer` is a name, or a `Scorer` of your own. `options` and `files` are for a plug-in.
    """
    scoring = ScoringOptions(model, None, k, aim, fuse, None, options, files)
    plan, scorers = make_plan(scoring, names=[] if scorer is None else [scorer])
    totals, trees = Totals(plan), list[str]()
    for batch in cut_batches(((kbest.top(k), None) for kbest in _lists(lists)), BATCH_SIZE):
        (result,) = write_outcome(run_batch(batch.read(), plan, scorers), plan)
        totals.add(result)
        trees += result.trees
    for warning in totals.warnings:
        notice(warning)
    return [None if tree == NO_PARSE else to_nltk(tree) for tree in trees]


def evaluate(
    gold: "Iterable[TreeLike | Structure]",
    test: "Iterable[TreeLike | Structure]",
    *,
    lenient: bool = False,
) -> Counts:
    """The counts of the five metrics. F1 needs phrase trees on both sides. With `lenient` it leaves
    out `NML`, `NX` and `NAC`, and counts a label once over a span."""
    evaluation = Evaluation(lenient)
    for pair in aligned(_parses(gold, "gold"), _parses(test, "test")):
        evaluation.add(*pair)
    for warning in evaluation.warnings:
        notice(warning)
    return evaluation.total


def _texts(trees: Iterable[TreeLike], name: str) -> Iterator[TreeText]:
    require_many(trees, name)
    return (to_text(tree, f"<{name}>", number) for number, tree in enumerate(trees, 1))


def _parses(items: "Iterable[TreeLike | Structure]", name: str) -> Iterator[Sentence]:
    require_many(items, name)
    for number, item in enumerate(items, 1):
        place = f"<{name}>", number
        yield (
            Sentence(item, None, place)
            if isinstance(item, Structure)
            else convert_tree(to_text(item, *place))
        )


def _lists(lists: Iterable[Candidates]) -> Iterator[KBestList]:
    require_many(lists, "lists")
    for number, candidates in enumerate(lists, 1):
        if isinstance(candidates, KBestList):
            yield candidates
            continue
        require_many(candidates, "a sentence's candidates")
        source = f"<list {number}>"
        builder = ListBuilder(source, None)
        for place, item in enumerate(candidates, 1):
            tree, value = item if isinstance(item, tuple) else (item, None)
            if value is not None and math.isnan(value):
                raise InputError("the score is not a number", source, place)
            text = to_text(tree, source, place).text
            builder.add(text, None if value is None else float(value), place)
        yield builder.build().ranked()
