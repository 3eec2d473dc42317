"""Why one candidate scored above another: each event and feature in which the two differ."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from tds.conversion.single import convert_tree
from tds.core.arrays import Floats
from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import KBestList
from tds.ranking.decoding.confidence import probabilities
from tds.ranking.decoding.decode import decode, fusing
from tds.ranking.decoding.fusion import credited
from tds.ranking.scoring.checks import check_batch
from tds.ranking.scoring.component import Contributions
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.scorers import BatchScorer, Scorers, Scores
from tds.syntax.labels import retagged
from tds.syntax.probabilities import Probabilities
from tds.syntax.structure import word_heads

_NEGLIGIBLE = 1e-9
_WEIGHED = 50
"""So many of a list's best trees hold nearly all of its probability."""
_FUSED = "Vote"
_JUDGES = {"encoder": "the encoder", "lstm": "the LSTM"}


@dataclass(frozen=True)
class Reason:
    """Something that adds `difference` to our candidate's lead. `side` says which one has it."""

    feature: str
    description: str
    word: str
    side: str
    difference: float
    family: str = ""
    position: int = 0
    judge: str = ""
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Explanation:
    """The choice in one list, against the first-best. The reasons add up to `difference`.

    `trees` are the parser's and ours. A fused tree has no `rank` and no reasons: it is explained by
    the `votes`, which give each bracket's probability by each voter, and by the `threshold`.
    `probabilities` are the encoder's if the scorer has one, and else those of the weighed list.
    """

    candidates: int
    trees: tuple[str, str]
    votes: dict[str, dict[tuple[str, int, int], float]]
    threshold: float | None
    rank: int | None
    totals: tuple[float, float]
    expected_gains: tuple[float, float]
    reasons: list[Reason]
    probabilities: Probabilities | None

    @property
    def difference(self) -> float:
        """Our candidate's score less the first-best's."""
        return self.totals[1] - self.totals[0] if self.rank else 0.0

    @property
    def features(self) -> dict[str, float]:
        """The reasons summed by factor or group of features."""
        sums: defaultdict[str, float] = defaultdict(float)
        for reason in self.reasons:
            sums[reason.feature] += reason.difference
        return dict(sorted(sums.items(), key=lambda item: -abs(item[1])))


def explain(
    kbest: KBestList, scorers: Scorers, scorer: str, aim: str, fuse: bool = False
) -> Explanation:
    """Score one list that has candidates, and account for the choice."""
    checked = check_batch(
        PackedForest.from_lists([kbest]), scorers, [scorer], lambda: [kbest], keeps_names=True
    )
    batch, decision = checked.batch, decode(checked.batch, scorer, None, aim, fuse)
    choice, scores = decision.choices[0], decision.scores
    pair = [0, choice.rank or 0]
    totals, expected_gains = (
        tuple(column[pair].tolist()) for column in (scores.total, decision.expected_gain)
    )
    first, ours = (
        retagged(t, checked.tags.get(0, ())) for t in (kbest.trees[0], choice.written(kbest))
    )
    reasons = _all_reasons(batch, scorer, scores, choice.rank) if choice.rank and not fuse else []
    choices = len(kbest.trees), (first, ours), *_votes(batch, scorer, fuse), choice.rank
    sure = _probabilities(batch, scorer, scores)
    return Explanation(*choices, totals, expected_gains, reasons, sure)


def _probabilities(batch: BatchScorer, scorer: str, scores: Scores) -> Probabilities | None:
    if (linear_model := batch.scorers.linear_model(scorer)) is None:
        return None
    if encoder := linear_model.component(Encoder):
        firsts = np.array([0, len(batch.events.packed.words)])
        return probabilities(encoder.pruned_scores(batch.events), encoder, firsts)[0]
    shares = np.exp((scores.total - scores.total.max()) * (linear_model.inverse_temperature or 1))
    tags, phrases, links = (Counter[tuple[int, int, str]]() for _ in range(3))
    for rank in np.argsort(-shares)[:_WEIGHED].tolist():
        tree, share = batch.packed.tree(rank), shares[rank] / shares.sum()
        heads = enumerate(word_heads(convert_tree(tree).structure))
        tags.update({(word, word, tag): share for word, tag in enumerate(tree.tags)})
        phrases.update({(start, end - 1, chain): share for start, end, chain in tree.phrases})
        links.update({(word, word if head < 0 else head, ""): share for word, head in heads})
    own = [
        [(*part, float(share)) for part, share in each.items()] for each in (tags, phrases, links)
    ]
    return Probabilities(own[0], own[1], [], own[2], [])


def _votes(
    batch: BatchScorer, scorer: str, fuse: bool
) -> tuple[dict[str, dict[tuple[str, int, int], float]], float | None]:
    linear_model = batch.scorers.linear_model(scorer)
    if not (fuse or (linear_model and linear_model.inverse_temperature)):
        return {}, None
    posteriors, shares, settings = fusing(batch, scorer, None)
    mixes = {"List": 0.0}
    if linear_model and linear_model.component(Encoder):
        mixes |= {"Encoder": 1.0}
    mixes |= {_FUSED: settings.mix} if fuse else {}
    votes = {}
    for voter, mix in mixes.items():
        spans = credited(
            posteriors.votes("chain", shares, mix), settings.threshold * (voter == _FUSED)
        )
        votes[voter] = {(n, a, b + 1): p for (a, b), own in spans.items() for n, p in own.items()}
    return votes, settings.threshold if fuse else None


def _all_reasons(batch: BatchScorer, scorer: str, scores: Scores, rank: int) -> list[Reason]:
    if (linear_model := batch.scorers.linear_model(scorer)) is None:
        lead = float(scores.total[rank] - scores.total[0])
        return [Reason(scorer, "the plug-in's score", "", "both", lead)]
    contrast = np.zeros(batch.packed.candidates)
    contrast[[0, rank]] = -1, 1
    reasons: list[Reason] = []
    for component, features in linear_model.uses():
        judge = _JUDGES.get(component.kind, "the model")
        for evidence in component.reasons(batch.events, features):
            reasons += _reasons(
                batch, judge, evidence, linear_model.weights[evidence.feature], contrast
            )
    explained = {reason.feature for reason in reasons}
    reasons += [
        Reason(name, f"the dense feature '{name}'", "", "both", float(feature @ contrast))
        for name, feature in scores.features.items()
        if name not in explained
    ]
    return _merged(reasons)


def _reasons(
    batch: BatchScorer, judge: str, evidence: Contributions, weight: float, contrast: Floats
) -> Iterator[Reason]:
    feature, form, events = evidence.feature, evidence.form, batch.events[evidence.family]
    values = weight * evidence.values
    counts = events.counts(contrast)
    differing = np.flatnonzero(counts * values)
    columns = {name: events.column(name)[differing] for text in form[1::2] for name in text.split()}
    names, words = batch.events.view.names or {}, batch.events.packed.words
    for row, (event, position) in enumerate(
        zip(differing, events.position[differing], strict=True)
    ):
        shown = {name: names.get(int(keys[row]), keys[row]) for name, keys in columns.items()}
        description = "".join(
            ", ".join(f"{name} = {shown[name]}" for name in text.split()) if place % 2 else text
            for place, text in enumerate(form)
        )
        side = "ours" if counts[event] > 0 else "parser's"
        word = f"{position + 1} {words[position]}"
        difference = float(counts[event] * values[event])
        about = evidence.family, position, judge, (*columns,)
        yield Reason(feature, description, word, side, difference, *about)


def _merged(reasons: list[Reason]) -> list[Reason]:
    """Largest first. Events that differ only in columns which a step or template does not look at
    cancel out here."""
    merged: dict[tuple[str, str], list[Reason]] = defaultdict(list)
    for reason in reasons:
        merged[reason.feature, reason.description].append(reason)
    kept = []
    for same in merged.values():
        total = sum(reason.difference for reason in same)
        if abs(total) > _NEGLIGIBLE:
            first = next(reason for reason in same if reason.difference * total > 0)
            kept.append(replace(first, difference=total))
    return sorted(kept, key=lambda reason: -abs(reason.difference))
