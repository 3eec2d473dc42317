"""Fitting the tuned scorer: each component's learner sees every tuning list once, and then the
components are joined on the last fold."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product

from ..batch.tables import Tables
from ..evaluation.alignment import with_gold
from ..events.families import BatchEvents
from ..formats.kbest.lists import KBestList
from ..formats.treebank import TreeText
from ..scoring.contents import Recipe
from ..scoring.encoder.component import Encoder
from ..scoring.generative.factors import Generative
from ..scoring.lists.features import ListFeatures, typical_gap
from ..trees.errors import InputError
from ..trees.forest import Forest
from ..trees.labels import OWN_TAGS, is_untagged, retagged, tally_forest, tally_warnings
from .ablations import ABLATIONS
from .folds import FOLDS, Example, Folds
from .held_lists import SHARPNESS, HeldLists, Trial, weighted
from .linear import Linear, LinearLearner
from .lstm import LstmLearner
from .progress import Progress

TRUST = (0.0, 0.1, 0.2, 0.4, 0.8)
"""The weights tried for the LSTM, which its families of claims take in these shares."""
CLAIM_SHARES = {"bracket claims": 1.0, "link claims": 0.5, "tag claims": 0.5}


def read_examples(
    lists: Iterable[KBestList],
    gold: Iterable[TreeText],
    progress: Progress,
    encoder: Encoder | None = None,
) -> deque[Example]:
    """The lists that offer a choice, each with its gold tree. Those with placeholders for tags get
    the `encoder`'s."""
    examples: deque[Example] = deque()
    tallies = Counter[str]()
    for kbest, tree in with_gold(lists, gold):
        if len(kbest.trees) > 1:
            forest = Forest()
            forest.add(kbest.trees[0])
            if len(forest.words) > 2 and is_untagged(
                [n.label.name for n in forest.nodes if not n.children]
            ):
                kbest = _tagged(kbest, forest.words, encoder)
                tallies[OWN_TAGS] += 1
            else:
                tallies += tally_forest(forest)
            examples.append((kbest, tree))
            progress.step("Reading the tuning lists", len(examples), None)
    if len(examples) < FOLDS:
        raise InputError(f"tuning needs at least {FOLDS} lists with two or more candidates")
    for warning in tally_warnings(tallies, len(examples), "tuning "):
        progress.warn(warning)
    return examples


def _tagged(kbest: KBestList, words: list[str], encoder: Encoder | None) -> KBestList:
    if encoder is None:
        raise InputError(
            "the words have placeholders for tags; tag them, or train a model with --encoder and "
            "give these lists to `tds tune`",
            kbest.source,
            kbest.line,
        )
    tags = encoder.best_tags(encoder.read([words]))
    return replace(kbest, trees=[retagged(tree, tags) for tree in kbest.trees])


def fit_linear(
    treebank: Sequence[Tables],
    whole: Generative,
    examples: deque[Example],
    features: str,
    seed: int,
    progress: Progress,
    lstm: LstmLearner | None = None,
) -> tuple[Linear, HeldLists]:
    """The linear model, and the lists of the last fold. `examples` is emptied on the way."""
    count, folds = len(examples), Folds(treebank, whole, examples)
    lists = ListFeatures(typical_gap(kbest.scores for kbest, _ in examples))
    held, learner = HeldLists(), LinearLearner(lists, ABLATIONS[features])
    for part in folds:
        progress.step("Scoring the tuning lists by fold", count - len(examples), count)
        batch = BatchEvents(part.tables, part.model.known)
        learner.observe(part, batch)
        if lstm:
            lstm.observe(part, batch)
        if part.fold == FOLDS - 1:
            held.observe(part, batch)
    linear = learner.fit(held, seed, progress)
    picked = {"lists": count, "lists_in_treebank": folds.overlap, **linear.picked}
    return replace(linear, picked=picked), held


def tune(
    treebank: Sequence[Tables],
    whole: Generative,
    examples: deque[Example],
    features: str,
    seed: int,
    progress: Progress,
) -> tuple[Recipe, dict[str, float], Trial]:
    """The scorer, and a record of what was picked. `examples` is emptied on the way."""
    lstm = LstmLearner(whole.known) if ABLATIONS[features].network else None
    linear, held = fit_linear(treebank, whole, examples, features, seed, progress, lstm)
    network, judged = lstm.fit(held, seed, progress) if lstm else (None, [{}] * len(held.batches))
    parts = [own | other for own, other in zip(linear.held_parts, judged, strict=True)]

    def trusting(trust: float) -> dict[str, float]:
        return {family: trust * share for family, share in CLAIM_SHARES.items() if network}

    trials = {
        (trust, sharpness): held.f1(
            weighted(parts, linear.held_weights | trusting(trust)), sharpness
        )
        for trust, sharpness in product(TRUST if network else (0.0,), SHARPNESS)
    }
    trust, sharpness = max(trials, key=trials.__getitem__)
    components = (linear.lists, whole, linear.sparse, *filter(None, [network]))
    weights = linear.weights | trusting(trust)
    for name in linear.sparse.parts:  # `--ranked` has them last.
        weights[name] = weights.pop(name)
    trial = Trial(held, weighted(parts, linear.held_weights | trusting(trust)))
    picked = {
        **linear.picked,
        "network_weight": trust,
        "sharpness": sharpness,
        "held_out_f1": trials[trust, sharpness],
        "held_out_first_best_f1": held.first_best_f1(),
    }
    return Recipe(components, weights, sharpness), picked, trial
