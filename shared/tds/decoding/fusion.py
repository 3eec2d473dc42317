"""Building the tree with the best expected F1, from the list's brackets and the encoder's."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..batch.arrays import Floats, Ints
from ..events.families import BatchEvents
from ..scoring.contents import Fusion
from ..scoring.encoder.component import Encoder, chain_probabilities
from .chart import Chart, Phrase, write_tree

_NEGLIGIBLE = 0.003
_SPLIT_CREDIT = 0.5
Votes = dict[tuple[int, int], dict[str, float]]
"""By first and last word in the batch, the probability of each chain of labels, or of each tag."""


class _Rows(NamedTuple):
    left: Ints
    right: Ints
    text: list[str]


class Fused(NamedTuple):
    """One sentence's tree. Its words are counted from the sentence's first."""

    phrases: list[Phrase]
    tags: list[str]
    text: str


def label_probabilities(chains: dict[str, float]) -> dict[str, float]:
    """From a span's chains, the probability of each label.

    >>> label_probabilities({"VP": 0.5, "S VP": 0.25})
    {'VP': 0.75, 'S': 0.25}
    """
    labels: dict[str, float] = {}
    for chain, probability in chains.items():
        for label in dict.fromkeys(chain.split(" ")):
            labels[label] = labels.get(label, 0.0) + probability
    return labels


def _credited(votes: Votes, threshold: float) -> Votes:
    """Each span's labels' probabilities, with some credit for a split vote.

    Voters may agree that a VP starts at a word, and split on where it ends. Leaving it out would
    cost little F1, but would leave its verb bare. So of the ends that miss the threshold, the
    likeliest gets part of the others' votes.

    >>> _credited({(0, 1): {"VP": 0.25}, (0, 2): {"VP": 0.5}, (0, 3): {"VP": 0.25}}, 0.5)
    {(0, 1): {'VP': 0.25}, (0, 2): {'VP': 0.75}, (0, 3): {'VP': 0.25}}
    """
    spans = {span: label_probabilities(dict(sorted(votes[span].items()))) for span in sorted(votes)}
    missed: dict[tuple[int, str], list[tuple[float, int]]] = defaultdict(list)
    for (left, right), labels in spans.items():
        for label, probability in labels.items():
            if probability <= threshold:
                missed[left, label].append((probability, right))
    for (left, label), ends in missed.items():
        if len(ends) > 1:
            own, right = max(ends)
            spans[left, right][label] += _SPLIT_CREDIT * (sum(each for each, _ in ends) - own)
    return spans


class Ballot:
    """All that a batch's lists, and its encoder if there is one, have to say."""

    def __init__(self, batch: BatchEvents, encoder: Encoder | None) -> None:
        self._batch = batch
        self._listed = {head: self._claimed(f"{head} claims") for head in ("chain", "tag")}
        self._believed: dict[str, tuple[_Rows, Floats]] = {}
        if encoder:
            beliefs = encoder.beliefs(batch)
            likelihoods = {
                "chain": chain_probabilities(beliefs),
                "tag": np.exp(beliefs["tag"].value),
            }
            for head, values in likelihoods.items():
                rows, kept = beliefs[head], values > _NEGLIGIBLE
                texts = [encoder.labels[head][label] for label in rows.label[kept].tolist()]
                self._believed[head] = _Rows(rows.left[kept], rows.right[kept], texts), values[kept]
        # A tag that is scored as another, as AUX is, is written as the list writes it.
        tables, texts_of = batch.tables, batch.view.texts
        own = batch.view.symbols(tables.labels).take(tables.node_label)
        self._spellings = {
            (int(tables.node_start[leaf]), texts_of[int(batch.view.label[leaf])]): texts_of[
                int(own[leaf])
            ]
            for leaf in np.flatnonzero(own != batch.view.label)[::-1]
        }

    def _claimed(self, family: str) -> _Rows:
        events = self._batch[family]
        left, right = (events.column(end).view(np.int64) for end in ("left", "right"))
        texts = self._batch.view.texts
        return _Rows(left, right, [texts[key] for key in events.column("claim").tolist()])

    def votes(self, head: str, shares: Floats, mix: float) -> Votes:
        """Those for chains or tags, given each candidate's share of its list."""
        votes: Votes = defaultdict(dict)
        believed = self._believed.get(head)
        listed = self._batch[f"{head} claims"].counts(shares) * (1 - mix if believed else 1)
        voters = [
            (self._listed[head], listed),
            *([(believed[0], mix * believed[1])] if believed else []),
        ]
        for rows, values in voters:
            kept = np.flatnonzero(values > 0)
            columns = (column[kept].tolist() for column in (rows.left, rows.right, values))
            for row, left, right, value in zip(kept.tolist(), *columns, strict=True):
                span, text = votes[left, right], rows.text[row]
                span[text] = span.get(text, 0.0) + value
        return votes

    def fuse(self, shares: Floats, settings: Fusion) -> list[Fused | None]:
        """A tree for each sentence that has a list. Ties go to the first in the alphabet."""
        tables, bounds = self._batch.tables, self._batch.tables.first_word.tolist()
        worth: list[dict[Phrase, float]] = [{} for _ in bounds[1:]]
        is_one_phrase = [False] * len(worth)
        spans = self.votes("chain", shares, settings.mix)
        for (left, right), labels in _credited(spans, settings.threshold).items():
            chains = spans[left, right]
            sentence, total = tables.word_sentence[left], sum(sorted(chains.values()))
            first, end = bounds[sentence : sentence + 2]
            whole = (left, right + 1) == (first, end) and total >= 0.5
            if whole or max(labels.values()) > settings.threshold:
                loss, chain = min(
                    (
                        sum(settings.threshold - labels[name] for name in each.split(" ")),
                        -likely,
                        each,
                    )
                    for each, likely in chains.items()
                )[::2]
                if whole or loss < 0:
                    worth[sentence][left - first, right + 1 - first, chain] = -loss
                is_one_phrase[sentence] |= whole
        votes = self.votes("tag", shares, settings.mix)
        tags = [min((-p, tag) for tag, p in votes[w, w].items())[1] for w in range(bounds[-1])]
        trees: list[Fused | None] = []
        for sentence, (first, end) in enumerate(pairwise(bounds)):
            if first == end:
                trees.append(None)
                continue
            phrases = Chart(end - first, worth[sentence]).best(1, is_one_phrase[sentence])[0][1]
            written = [self._spellings.get((w, tags[w]), tags[w]) for w in range(first, end)]
            text = write_tree(phrases, written, tables.words[first:end])
            trees.append(Fused(phrases, tags[first:end], text))
        return trees

    def ranks(self, trees: list[Fused | None], k: int | None) -> Ints:
        """The rank of the first candidate that is the fused tree, or -1."""
        tables = self._batch.tables
        chosen: dict[str, set[tuple[int, int, str]]] = {"chain": set(), "tag": set()}
        for first, tree in zip(tables.first_word.tolist(), trees, strict=False):
            if tree:
                chosen["chain"].update((first + a, first + b - 1, c) for a, b, c in tree.phrases)
                chosen["tag"].update((w, w, tag) for w, tag in enumerate(tree.tags, first))
        sizes = np.array([len(tree.phrases) + len(tree.tags) if tree else 0 for tree in trees])
        lead = -sizes[tables.candidate_sentence].astype(float)
        for head, rows in self._listed.items():
            claims = zip(rows.left.tolist(), rows.right.tolist(), rows.text, strict=True)
            signs = np.array([1.0 if claim in chosen[head] else -1.0 for claim in claims])
            lead += self._batch[f"{head} claims"].totals(signs)
        ranks = tables.best(lead, k)
        is_same = np.append(lead, -1)[tables.first_candidate[:-1] + ranks] == 0
        return np.where(is_same, ranks, -1)
