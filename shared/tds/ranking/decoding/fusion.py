"""Building the tree with the best expected F1, from the list's brackets and the encoder's."""

from collections import defaultdict
from itertools import pairwise
from operator import neg
from typing import NamedTuple

import numpy as np

from tds.core.arrays import Floats, Ints
from tds.syntax.forest import Phrase
from tds.syntax.span_tree import SpanTree

from ..events.families import BatchEvents
from ..scoring.contents import Fusion
from ..scoring.encoder.component import Encoder, chain_probabilities
from .chart import Chart

_NEGLIGIBLE = 0.003
_SPLIT_CREDIT = 0.5
LabelPosteriors = dict[tuple[int, int], dict[str, float]]
"""By first and last word in the batch, the probability of each chain of labels, or of each tag."""


class _Rows(NamedTuple):
    left: Ints
    right: Ints
    text: list[str]


class Fused(NamedTuple):
    """One sentence's tree, and its tags as they are scored: a verb's in the place of AUX."""

    tree: SpanTree
    scored_tags: list[str]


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


def credited(votes: LabelPosteriors, threshold: float) -> LabelPosteriors:
    """Each span's labels' probabilities, with some credit for a split vote.

    Voters may agree that a VP starts at a word, and split on where it ends. Leaving it out would
    cost little F1, but would leave its verb bare. So of the ends that miss the threshold, the
    likeliest gets part of the others' votes.

    >>> credited({(0, 1): {"VP": 0.25}, (0, 2): {"VP": 0.5}, (0, 3): {"VP": 0.25}}, 0.5)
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


class SpanPosteriors:
    """The probability of each labelled span and tag, by a batch's lists and by the encoder."""

    def __init__(self, batch: BatchEvents, encoder: Encoder | None) -> None:
        self._batch = batch
        self._from_lists = {layer: self._parts_of(f"{layer} claims") for layer in ("chain", "tag")}
        self._from_encoder: dict[str, tuple[_Rows, Floats]] = {}
        if encoder:
            pruned_scores = encoder.pruned_scores(batch)
            likelihoods = {
                "chain": chain_probabilities(pruned_scores),
                "tag": np.exp(pruned_scores["tag"].value),
            }
            for layer, values in likelihoods.items():
                rows, kept = pruned_scores[layer], values > _NEGLIGIBLE
                texts = [encoder.labels[layer][label] for label in rows.label[kept].tolist()]
                own_rows = _Rows(rows.left[kept], rows.right[kept], texts)
                self._from_encoder[layer] = own_rows, values[kept]
        # A tag that is scored as another, as AUX is, is written as the list writes it.
        packed, texts_of = batch.packed, batch.view.texts
        own = batch.view.symbols(packed.labels).take(packed.node_label)
        leaves = np.flatnonzero(own != batch.view.label)[::-1]
        columns = (each[leaves].tolist() for each in (packed.node_start, batch.view.label, own))
        self._spellings = {(w, texts_of[a]): texts_of[b] for w, a, b in zip(*columns, strict=True)}

    def _parts_of(self, family: str) -> _Rows:
        events = self._batch[family]
        left, right = (events.column(end).view(np.int64) for end in ("left", "right"))
        texts = self._batch.view.texts
        return _Rows(left, right, [texts[key] for key in events.column("claim").tolist()])

    def votes(self, layer: str, list_posteriors: Floats, mix: float) -> LabelPosteriors:
        """Those for chains or tags, given each candidate's share of its list."""
        votes: LabelPosteriors = defaultdict(dict)
        listed = self._batch[f"{layer} claims"].counts(list_posteriors)
        voters = [(self._from_lists[layer], listed)]
        if own := self._from_encoder.get(layer):
            voters = [(self._from_lists[layer], listed * (1 - mix)), (own[0], mix * own[1])]
        for rows, values in voters:
            kept = np.flatnonzero(values > 0)
            columns = (column[kept].tolist() for column in (rows.left, rows.right, values))
            for row, left, right, value in zip(kept.tolist(), *columns, strict=True):
                span, text = votes[left, right], rows.text[row]
                span[text] = span.get(text, 0.0) + value
        return votes

    def fuse(self, list_posteriors: Floats, settings: Fusion) -> list[Fused | None]:
        """A tree for each sentence that has a list. Ties go to the first in the alphabet."""
        packed, bounds = self._batch.packed, self._batch.packed.first_word.tolist()
        span_scores: list[dict[Phrase, float]] = [{} for _ in bounds[1:]]
        is_whole = [False] * len(span_scores)
        spans = self.votes("chain", list_posteriors, settings.mix)
        for (left, right), labels in credited(spans, settings.threshold).items():
            chains = spans[left, right]
            sentence, total = packed.word_sentence[left], sum(sorted(chains.values()))
            first, end = bounds[sentence : sentence + 2]
            whole = (left, right + 1) == (first, end) and total >= 0.5
            if whole or max(labels.values()) > settings.threshold:
                losses = (sum(settings.threshold - labels[n] for n in c.split(" ")) for c in chains)
                loss, _, chain = min(zip(losses, map(neg, chains.values()), chains, strict=True))
                if whole or loss < 0:
                    span_scores[sentence][left - first, right + 1 - first, chain] = -loss
                is_whole[sentence] |= whole
        votes = self.votes("tag", list_posteriors, settings.mix)
        tags = [min((-p, tag) for tag, p in votes[w, w].items())[1] for w in range(bounds[-1])]
        trees: list[Fused | None] = []
        for sentence, (first, end) in enumerate(pairwise(bounds)):
            if first == end:
                trees.append(None)
                continue
            [(_, phrases)] = Chart(end - first, span_scores[sentence]).best(1, is_whole[sentence])
            written = [self._spellings.get((w, tags[w]), tags[w]) for w in range(first, end)]
            tree = SpanTree(packed.words[first:end], written, phrases)
            trees.append(Fused(tree, tags[first:end]))
        return trees

    def ranks(self, trees: list[Fused | None], k: int | None) -> Ints:
        """The rank of the first candidate that is the fused tree, or -1."""
        packed = self._batch.packed
        chosen: dict[str, set[tuple[int, int, str]]] = {"chain": set(), "tag": set()}
        for first, fused in zip(packed.first_word.tolist(), trees, strict=False):
            if fused:
                (_, _, phrases), tags = fused
                chosen["chain"].update((first + a, first + b - 1, c) for a, b, c in phrases)
                chosen["tag"].update((w, w, tag) for w, tag in enumerate(tags, first))
        sizes = np.array([len(f.tree.phrases) + len(f.tree.tags) if f else 0 for f in trees])
        lead = -sizes[packed.candidate_sentence].astype(float)
        for layer, rows in self._from_lists.items():
            parts = zip(rows.left.tolist(), rows.right.tolist(), rows.text, strict=True)
            signs = np.array([1.0 if part in chosen[layer] else -1.0 for part in parts])
            lead += self._batch[f"{layer} claims"].totals(signs)
        ranks = packed.best(lead, k)
        is_same = np.append(lead, -1)[packed.first_candidate[:-1] + ranks] == 0
        return np.where(is_same, ranks, -1)
