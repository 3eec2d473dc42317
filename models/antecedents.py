"""Trains the ranker of `tds.meaning.entities` on LitBank, GUM and MASC, as a model parses them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import torch
from annotated import Annotated, in_its_text, read_annotated
from safetensors.numpy import save
from torch import Tensor, nn

import tds
from tds.meaning.document import Clues, utterances_of
from tds.meaning.entities.mentions import NAME, Mention
from tds.meaning.entities.names import PERSON
from tds.meaning.entities.ranker import VALUES, WEIGHTS, Pairs
from tds.meaning.entities.resolution import Resolver
from tds.meaning.entities.traits import COLUMNS, SURE
from tds.meaning.sentence import Meaning
from tds.syntax.sentence import Sentence

_HIDDEN, _EPOCHS, _RATE, _DECAY = 48, 12, 0.01, 0.3
_HE = COLUMNS.index("he")
_ANAPHORS_A_STEP = 400
_SHARES = {"litbank": 0.5, "gum": 2.0, "masc": 1.2}
_UNMARKED = 0.25
"""MASC leaves many links out, so a mention with none counts so much as having no antecedent."""
_BY_RULES = 0.15
"""A document is also shown as a model with no layers for names would give it, with this weight."""


class Examples(NamedTuple):
    """For each anaphor and each of its candidates: the rows of features, and whether the candidate
    is there and is right. An anaphor has a `weight`."""

    anaphor: Tensor
    candidate: Tensor
    pair: Tensor
    is_there: Tensor
    is_right: Tensor
    weight: Tensor


def gold_entities(document: Annotated, spans: Sequence[tuple[int, int, int]]) -> list[int]:
    """For each of our mentions, as its start, end and head in characters: the number of the marked
    entity, or -1. A marked mention goes to the most similar one whose head it holds."""
    found, (starts, ends, heads) = [-1] * len(spans), np.array(spans).reshape(-1, 3).T
    for number, each in enumerate(sorted(document.mentions, key=lambda m: m.start - m.end)):
        if len(inside := np.flatnonzero((each.start <= heads) & (heads < each.end))):
            apart = abs(starts[inside] - each.start) + abs(ends[inside] - each.end) / 4
            found[inside[apart.argmin()]] = 10**6 + number if each.entity is None else each.entity
    return found


def _misread(clues: list[Clues]) -> list[Clues]:
    """The model has learnt the genders of these very names, and is less often right of new ones. So
    some of the names with no title are given as a man's, as an unknown name mostly is."""

    def mention(own: Mention) -> Mention:
        if own.type != PERSON or own.form != NAME or own.detail or crc32(own.key.encode()) % 6:
            return own
        return own._replace(traits=(*own.traits[:_HE], SURE - 1, 1, *own.traits[_HE + 2 :]))

    return [each._replace(mentions=list(map(mention, each.mentions))) for each in clues]


def _examples(document: Annotated, sentences: list[Sentence]) -> Examples | None:
    clues = _misread([Meaning(each).clues for each in sentences])
    spans = [
        (places[m.start][0], places[m.end - 1][1], places[m.head][0])
        for sentence, own in zip(sentences, clues, strict=True)
        for places in [sentence.located.offsets]
        for m in own.mentions
    ]
    if not spans or not len((pairs := Resolver().pairs(utterances_of(clues))).anaphor):
        return None
    gold = np.array(gold_entities(document, spans))
    anaphors = np.unique(pairs.anaphor)
    is_marked = gold[anaphors] >= 0
    if document.corpus == "masc":
        sizes = dict(zip(*np.unique(gold, return_counts=True), strict=True))
        is_marked &= np.array([sizes[each] > 1 for each in gold[anaphors]])
    unmarked = (
        _UNMARKED * (document.corpus == "masc") * (pairs.own[0, anaphors] >= 8)
    )  # Not he, she.
    is_right = (gold[pairs.anaphor] == gold[pairs.candidate]) & (gold[pairs.anaphor] >= 0)
    return _padded(pairs, is_right, np.where(is_marked, 1, unmarked) * _SHARES[document.corpus])


def _padded(pairs: Pairs, is_right: np.ndarray, weights: np.ndarray, width: int = 26) -> Examples:
    anaphors, starts, sizes = np.unique(pairs.anaphor, return_index=True, return_counts=True)
    is_there = np.arange(width) < sizes[:, None]
    places = (starts[:, None] + np.arange(width)) * is_there
    own = pairs.own.T[anaphors], pairs.own.T[pairs.candidate[places]], pairs.joint.T[places]
    columns = *(e.astype(np.int16) for e in own), is_there, is_right[places] & is_there, weights
    return Examples(*(torch.from_numpy(each[weights > 0]) for each in columns))


def examples_of(parser: tds.Parser, folder: Path, part: str) -> Iterator[Examples]:
    """Those of each document."""
    for document in read_annotated(folder, part, *_SHARES):
        sentences = in_its_text(parser, document)
        plain = [replace(each, probabilities=None) for each in sentences]
        for own, share in (sentences, 1.0), (plain, _BY_RULES):
            if found := _examples(document, own):
                kept = torch.rand(len(found.weight)) < share
                yield Examples(*(each[kept] for each in found))


class Ranker(nn.Module):
    """As `tds.meaning.entities.ranker` runs it."""

    def __init__(self, own: int, joint: int) -> None:
        super().__init__()
        self.anaphor, self.candidate, self.pair = (
            nn.Parameter(0.05 * torch.randn(VALUES * count, _HIDDEN)) for count in (own, own, joint)
        )
        self.score = nn.Parameter(0.1 * torch.randn(_HIDDEN))

    def losses(self, examples: Examples) -> Tensor:
        """Minus the log-probability of each anaphor's right candidates, or of its having none."""

        def summed(rows: Tensor, table: Tensor) -> Tensor:
            flat = rows.long().flatten(0, -2)
            found = nn.functional.embedding_bag(flat, table, mode="sum")
            return found.view(*rows.shape[:-1], -1)

        hidden = summed(examples.anaphor, self.anaphor)[:, None] + summed(examples.pair, self.pair)
        hidden = torch.relu(hidden + summed(examples.candidate, self.candidate))
        scores = nn.functional.dropout(hidden, 0.1, self.training) @ self.score
        scores = nn.functional.pad(scores.masked_fill(~examples.is_there, -1e4), (0, 1))
        is_right = torch.cat([examples.is_right, ~examples.is_right.any(1, keepdim=True)], 1)
        return scores.logsumexp(1) - scores.masked_fill(~is_right, -1e4).logsumexp(1)


def trained(examples: Examples) -> Ranker:
    """With Adam, at a rate that falls to nothing."""
    ranker = Ranker(examples.anaphor.shape[-1], examples.pair.shape[-1])
    orders = (torch.randperm(len(examples.weight)) for _ in range(_EPOCHS))
    steps = [step for order in orders for step in torch.split(order, _ANAPHORS_A_STEP)]
    optimiser = torch.optim.AdamW(ranker.parameters(), _RATE, weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(steps))
    for step in steps:
        own = Examples(*(each[step] for each in examples))
        optimiser.zero_grad()
        torch.autograd.backward((ranker.losses(own) * own.weight).mean())
        optimiser.step()
        schedule.step()
    return ranker.eval()


def save_ranker(ranker: Ranker) -> None:
    """Into the package."""
    weights = {name: each.detach().half().numpy() for name, each in ranker.named_parameters()}
    Path(str(files("tds.meaning.entities") / WEIGHTS)).write_bytes(save(weights))


def train_ranker(model: str, folder: Path) -> None:
    """From the corpora in a `folder`."""
    torch.manual_seed(0)
    documents = examples_of(tds.Parser(model), folder, "train")
    save_ranker(trained(Examples(*map(torch.cat, zip(*documents, strict=True)))))
