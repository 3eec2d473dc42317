"""The functions that `tds` exports. They take `nltk.Tree` objects or strings."""

import math
import os
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from .conversion.reading import read_parses, warning_of_labels
from .conversion.single import convert_tree
from .corpus.api import search, split_conjuncts, stats
from .documents.assembly import documents_of
from .documents.document import Document, Sentence
from .documents.parser import Parser
from .documents.views import BlockView, Span, Token
from .drawing.svg import draw_svg
from .drawing.text import draw_text
from .evaluation.corpus import Evaluation, aligned
from .evaluation.metrics import Counts
from .formats import records
from .formats.files import StrPath, source_name
from .formats.kbest.builder import ListBuilder
from .formats.kbest.lists import KBestList
from .formats.kbest.reading import read_lists
from .formats.nltk_trees import TreeLike, to_nltk, to_text
from .formats.treebank import TreeText, read_tree_texts
from .pipeline.data import EXPECTED_GAIN, TOTAL, Batch
from .pipeline.results import written_trees
from .pipeline.run import run_batch
from .pipeline.settings import PipelineSettings
from .scoring.lists.scale import scale_warning
from .scoring.model import Model, as_model, contents_of, load_model
from .scoring.plugin_setup import PluginSetup
from .scoring.plugins import Candidate, Scorer
from .scoring.scorers import Scorers
from .training.progress import Progress
from .training.settings import TrainingSettings
from .training.train import train_model
from .trees.errors import InputError, notice, require_many
from .trees.forest import NO_PARSE
from .trees.labels import tally_warnings
from .trees.parse import Parse
from .trees.structure import Block, Category, Frame, JunctionKind, Role, Structure

if TYPE_CHECKING:
    import nltk

__all__ = [
    "Block",
    "BlockView",
    "Candidate",
    "Category",
    "Counts",
    "Document",
    "Frame",
    "JunctionKind",
    "KBestList",
    "Model",
    "Parser",
    "Role",
    "Scorer",
    "Sentence",
    "Span",
    "Structure",
    "Token",
    "convert",
    "draw_svg",
    "draw_text",
    "evaluate",
    "load_model",
    "parse",
    "read_documents",
    "read_kbest",
    "read_records",
    "read_structures",
    "read_treebank",
    "rerank",
    "score",
    "search",
    "split_conjuncts",
    "stats",
    "train",
    "tune",
]  # fmt: skip

Candidates: TypeAlias = "KBestList | Sequence[TreeLike | tuple[TreeLike, float]]"
"""One sentence's list: from `read_kbest`, or trees, or pairs of tree and natural-log score."""
_CANDIDATES_A_BATCH = 5000
_WARNING = Progress(warn=notice)

# A structure is plain data. This lets a notebook draw it.
Structure._repr_svg_ = draw_svg  # type: ignore[attr-defined]


def read_treebank(*paths: StrPath) -> "Iterator[nltk.Tree | None]":
    """Stream the trees of files and folders as they are written, with None for a failed parse."""
    for tree in read_tree_texts(paths):
        yield to_nltk(tree.text) if tree.words() else None


def read_kbest(
    path: StrPath,
    format: str | None = None,
    *,
    log_base: float | None = None,
    keep_order: bool = False,
) -> Iterator[KBestList]:
    """Stream a file's k-best lists, sorted by score unless `keep_order`. The format is recognised,
    and the scores' base is the format's, unless they are given."""
    if log_base is not None and not log_base > 1:
        raise InputError("log_base must be above 1")
    return read_lists(path, format, log_base, keep_order)


def read_structures(*paths: StrPath) -> Iterator[Structure]:
    """Stream the structures of TDS JSON Lines files, or of treebanks, which are converted."""
    return (parse.structure for parse in warning_of_labels(read_parses(paths, True)))


def read_documents(*paths: StrPath) -> Iterator[Document]:
    """Stream the documents in what `tds parse --to tds` wrote, one for each text that it read.

    Such a file does not keep what lay between sentences, so a document has spaces there. A treebank
    gives one document, with a line of text for each tree.
    """
    return documents_of(warning_of_labels(read_parses(paths, function_tags=True)))


def read_records(
    path: StrPath,
    *,
    text_field: str | None = None,
    input_format: str | None = None,
    encoding: str | None = None,
    skip_bad: bool = False,
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Stream a JSON Lines, CSV or TSV file as pairs of a text and its other fields, which
    `Parser.pipe` takes."""
    options = records.TextFileOptions(
        text_field=text_field, input_format=input_format, encoding=encoding, skip_bad=skip_bad
    )
    if options.format_of(path) == "text":
        raise InputError("its suffix is not one of records; give input_format", source_name(path))
    return (record[:2] for record in records.read_records(path, options))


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
    tuning = tune and (_lists(tune[0]), _texts(tune[1], "gold"))
    name = None if encoder is None else os.fspath(encoder)
    settings = TrainingSettings(
        "all",
        seed,
        name,
        epochs,
        device,
        base=None if base is None else contents_of(as_model(base)),
        layers=layers,
        adapters=adapters,
        freeze_embeddings=freeze_embeddings,
        learning_rate=learning_rate,
        batch_size=batch_size,
        silver=[silver] if isinstance(silver, str | os.PathLike) else silver,
        min_confidence=min_confidence,
        silver_ratio=silver_ratio,
    )
    dev_trees = None if dev is None else _texts(dev, "dev")
    folder = None if checkpoints is None else Path(checkpoints)
    return Model(train_model(_texts(trees, "trees"), tuning, settings, _WARNING, folder, dev_trees))


def tune(
    model: Model, lists: Iterable[Candidates], gold: Iterable[TreeLike], *, seed: int = 0
) -> Model:
    """A copy of a model that is fitted to another parser's lists."""
    from .training.stacking.retuning import retune

    return Model(retune(contents_of(model), _lists(lists), _texts(gold, "gold"), seed, _WARNING))


def parse(
    text: str,
    model: Model,
    *,
    tokenized: bool = False,
    line_breaks: str = "auto",
    k: int | None = None,
    fuse: bool = False,
) -> "list[nltk.Tree | None]":
    """A tree for each sentence of some raw text, as `tds parse` gives. With `tokenized` each line
    is a sentence, and an empty one gives None."""
    contents_of(model)
    parser = Parser(model, k=k, fuse=fuse, line_breaks=line_breaks, tokenized=tokenized)
    return [sentence.tree for sentence in parser(text).sentences]


def score(candidates: Candidates, model: Model | None, *, scorer: str | None = None) -> list[float]:
    """The score of each candidate of one sentence, in the order given. Higher is better.

    The generative scorers give natural-log probabilities. A failed parse scores minus infinity.
    """
    kbest, scorers = next(_lists([candidates])), Scorers(model)
    name = scorers.resolve(scorer)
    settings = PipelineSettings((name,), aim="none", ranked=True)
    columns = run_batch(Batch([kbest]), settings, scorers).ranking.scores
    totals = columns[TOTAL if kbest.scores else EXPECTED_GAIN]
    if isinstance(candidates, KBestList):
        return totals
    by_place = dict(zip(kbest.lines, totals, strict=True))
    return [by_place.get(place + 1, -math.inf) for place in range(len(candidates))]


def rerank(
    lists: Iterable[Candidates],
    model: Model | None,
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
    setup = PluginSetup.of(options, files)
    scorers = Scorers(model, setup)
    name = scorers.resolve(_named(scorer, setup), aim)
    if k is not None and k < 1:
        raise InputError("k must be at least 1")
    settings = PipelineSettings((name,), aim=aim, fuse=fuse)
    chosen: list[nltk.Tree | None] = []
    scale, tallies = [0, 0, 0], Counter[str]()
    for group in _groups(kbest.top(k) for kbest in _lists(lists)):
        outcome = run_batch(Batch(group), settings, scorers)
        chosen += (None if tree == NO_PARSE else to_nltk(tree) for tree in written_trees(outcome))
        scale = [a + b for a, b in zip(scale, outcome.ranking.spread_counts, strict=True)]
        tallies += outcome.tallies
    for warning in filter(None, [scale_warning(*scale), *tally_warnings(tallies, len(chosen))]):
        warnings.warn(warning, stacklevel=2)
    return chosen


def _named(scorer: "str | type[Scorer] | Scorer | None", setup: PluginSetup) -> str | None:
    if scorer is None or isinstance(scorer, str):
        return scorer
    kind = scorer if isinstance(scorer, type) else type(scorer)
    setup.classes[name := f"{kind.__module__}:{kind.__qualname__}"] = scorer
    return name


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


def _parses(items: "Iterable[TreeLike | Structure]", name: str) -> Iterator[Parse]:
    require_many(items, name)
    for number, item in enumerate(items, 1):
        place = f"<{name}>", number
        yield (
            Parse(item, None, place)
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


def _groups(lists: Iterator[KBestList]) -> Iterator[list[KBestList]]:
    group: list[KBestList] = []
    size = 0
    for kbest in lists:
        group.append(kbest)
        size += 5 + len(kbest.trees)
        if size >= _CANDIDATES_A_BATCH:
            yield group
            group, size = [], 0
    if group:
        yield group
