"""From a trained parser to the files of a ready model in the package, and its card's figures."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np
import orjson

import tds
from tds.formats.compression import zstd
from tds.formats.treebank import read_tree_texts
from tds.ranking.decoding.grammar import count_productions
from tds.ranking.scoring.contents import ModelContents, fingerprints
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.encoder.subwords import SubwordTokenizer
from tds.ranking.scoring.model import contents_of
from tds.ranking.scoring.model_file import model_bytes
from tds.ranking.scoring.ready.catalogue import DATA, cards, packaged_files
from tds.ranking.scoring.ready.pretrained import pretrained_files
from tds.text.segmenter import Segmenter, learn_segmenter
from tds.training.encoder.gold import GoldTrees
from tds.training.encoder.packing import delta_bytes
from tds.training.encoder.phases import stacker_of_own_lists
from tds.training.generative.counting import train_generative
from tds.training.generative.folds import sentence_keys

LEAST_COUNT = 3
"""Rarer events are pruned, which keeps the package within 30 MB."""
_COMPOUND = re.compile(r"[a-z]{4,}-[a-z]{3,}")


def _splitter(gold: GoldTrees) -> Segmenter:
    """From the documents that split compounds at their hyphens, as OntoNotes does."""
    lead = Counter[str | None]()
    for text, tree in zip(gold.texts, gold.trees, strict=True):
        whole = sum(bool(_COMPOUND.fullmatch(word)) for word in tree.words)
        lead[text.source] += tree.tags.count("HYPH") - 4 * whole
    pairs = zip(gold.texts, gold.trees, strict=True)
    return learn_segmenter(tree.words for text, tree in pairs if lead[text.source] >= 0)


@cache
def _shared(masc: Path) -> tuple[ModelContents, Segmenter, Mapping[str, int]]:
    """The pruned counts, the splitter and the productions. The splitter learns only from what
    people wrote."""
    gold = GoldTrees.of(read_tree_texts([masc / "train", masc / "gapping.mrg"]))
    folders = [each for each in sorted((masc / "train").iterdir()) if each.is_dir()]
    genres = GoldTrees.of(read_tree_texts(folders))
    weights = [np.ones(packed.candidates) for packed in gold.batches]
    seen = fingerprints(sentence_keys(gold.batches))
    generative = train_generative(gold.batches, weights, LEAST_COUNT)
    counts = ModelContents(generative, len(gold.texts), trained_on=seen)
    return counts, _splitter(genres), count_productions(gold.trees)


def package(name: str, path: Path, masc: Path) -> None:
    """The scorers' weights are fitted again, since the counts are now pruned."""
    counts, splitter, productions = _shared(masc)
    contents, files = contents_of(tds.load_model(path)), pretrained_files(name)
    trained = contents.component(Encoder)
    assert trained is not None
    encoder = replace(trained, productions=productions)
    dev = GoldTrees.of(read_tree_texts([masc / "dev"]))
    words = sorted({word for tree in dev.trees for word in tree.words})
    own, hubs = (
        SubwordTokenizer(text, encoder.special_tokens).split(words).ids
        for text in (encoder.tokenizer, files.tokenizer())
    )
    assert np.array_equal(own, hubs), "the hub's tokenizer is not the one that was trained with"
    contents = contents.with_component(encoder).with_component(counts.generative)
    stacker = stacker_of_own_lists(dev, counts.generative, encoder)
    contents = replace(
        contents,
        fitted={scorer: stacker.fit(each)[0] for scorer, each in contents.fitted.items()},
        sentences=counts.sentences,
        tuning={},
        origin=contents.origin | {"files": []},
    )
    parts = delta_bytes(contents, files), model_bytes(counts), orjson.dumps(splitter)
    for target, data in zip(packaged_files(name), parts, strict=True):
        target.write_bytes(zstd.compress(data, 15))


def f1_from_gold_tokens(parser: tds.Parser, path: Path) -> float:
    """The lenient one."""
    gold = [s for document in tds.read_documents(path) for s in document.sentences if s.tokens]
    parsed = parser.tokens([token.form for token in each.tokens] for each in gold).sentences
    trees = ([each.tree for each in side] for side in (gold, parsed))
    return tds.evaluate(*trees, lenient=True).f1.f_score or 0.0


def record_figures(name: str, dev: Path, mctb: Path) -> None:
    """On a model's card."""
    parser, domains = tds.Parser(name), sorted(mctb.glob("*.mrg"))
    cards()[name]["figures"] = {
        "F1 on MASC's dev": round(f1_from_gold_tokens(parser, dev), 2),
        "F1 on MCTB, mean of five": round(mean(f1_from_gold_tokens(parser, p) for p in domains), 2),
    }
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    (DATA / "catalogue.json").write_bytes(orjson.dumps(cards(), option=options))
