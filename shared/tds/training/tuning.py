"""Fitting the tuned scorer to k-best lists and their gold trees.

Every setting is picked by F1 on the last fold, with the weights fitted to the other four. The
weights are then fitted to all five.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np

from ..batch.arrays import Floats, Keys, on_grid
from ..batch.tables import Tables
from ..evaluation.gold import BatchGold
from ..events.families import BatchEvents
from ..events.items import Items, posterior
from ..scoring.generative.factors import Generative
from ..scoring.lstm.network import Network
from ..scoring.sparse.templates import ABLATIONS, TEMPLATES, Ablation, Template
from ..scoring.tuned import Tuned, Weights, dense_features, score_gaps
from ..trees.errors import InputError
from .design import Lesson, choose_features, lesson
from .fitting import Fitted, Settings, fit
from .folds import FOLDS, Example, Folds
from .lstm import Learner, Reading

LEAST_LISTS = 3
"""A feature must tell candidates apart in at least this many lists."""
GRID = tuple(Settings(penalty, margin) for penalty in (10, 30, 90) for margin in (0.5, 1.0))
SHARPNESS = (0.35, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0)
TRUST = (0.0, 0.1, 0.2, 0.4, 0.8)
"""The weights tried for the network, which its families of claims take in these shares."""
CLAIM_SHARES = {"bracket claims": 1.0, "link claims": 0.5, "tag claims": 0.5}
_HELD_OUT_RATES = np.linspace(1, 0.15, 11)
_FINAL_RATES = np.linspace(0.35, 0, 4)
"""The network's learning rate between passes, as a share of the full rate."""

Report = Callable[[str, int, int | None], None]
"""Hears what is being done, how much of it is done, and how much there is if that is known."""


@dataclass
class _Material:
    """The tuning lists, prepared. The last lessons and readings are those of `held_out`."""

    dense_names: list[str] = field(default_factory=list)
    lessons: list[Lesson] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    held_out: list[tuple[Lesson, Items, Tables]] = field(default_factory=list)

    def f1(self, scores: Sequence[Floats], sharpness: float) -> float:
        """The held-out F1 of choosing by minimum risk under some scores."""
        matched = size = 0
        for (each, brackets, _), values in zip(self.held_out, scores, strict=True):
            gains = brackets.gains(posterior(each.tables, sharpness * values))
            chosen = each.tables.best(gains) + each.tables.first_candidate[:-1]
            matched += int(each.matched[chosen].sum())
            size += int(each.size[chosen].sum())
        return 200 * matched / size if size else 100.0


def tune(
    treebank: Sequence[Tables],
    whole: Generative,
    examples: deque[Example],
    features: str,
    seed: int,
    report: Report,
) -> tuple[Tuned, dict[str, float]]:
    """The reranker, and a record of what was picked. `examples` is emptied on the way."""
    if (lists := len(examples)) < FOLDS:
        raise InputError(f"tuning needs at least {FOLDS} lists with two or more candidates")
    ablation, folds = ABLATIONS[features], Folds(treebank, whole, examples)
    templates = [template for template in TEMPLATES if template.group in ablation.groups]
    gaps = score_gaps(kbest.scores for kbest, _ in examples)
    typical_gap = float(np.median(gaps)) if len(gaps) else 0.0
    material = _prepare(folds, lists, ablation, templates, typical_gap, report)
    keys = choose_features(material.lessons, LEAST_LISTS)
    count = sum(map(len, keys))

    settings, scores = _pick_settings(material, count, seed, report)
    report("Fitting the weights to all folds", 0, None)
    fitted = fit(material.lessons, count, settings, seed)
    dense = dict(zip(material.dense_names, fitted.dense.tolist(), strict=True))
    material.lessons.clear()

    network, judged = None, [np.zeros(len(values)) for values in scores]
    if ablation.network:
        network, judged = _learn_network(material, whole, seed, report)
    trials = {
        (trust, sharpness): material.f1(
            [s + trust * j for s, j in zip(scores, judged, strict=True)], sharpness
        )
        for trust, sharpness in product(TRUST if network else TRUST[:1], SHARPNESS)
    }
    trust, sharpness = max(trials, key=trials.__getitem__)
    if network:
        dense |= {family: trust * share for family, share in CLAIM_SHARES.items()}
    return Tuned(dense, _weights(templates, keys, fitted), network, sharpness, typical_gap), {
        "lists": lists,
        "lists_in_treebank": folds.overlap,
        "features": count,
        "penalty": settings.penalty,
        "margin": settings.margin,
        "network_weight": trust,
        "sharpness": sharpness,
        "held_out_f1": trials[trust, sharpness],
    }


def _prepare(
    folds: Folds,
    lists: int,
    ablation: Ablation,
    templates: Sequence[Template],
    typical_gap: float,
    report: Report,
) -> _Material:
    material, done = _Material(), 0
    for part in folds:
        report("Scoring the tuning lists by fold", done, lists)
        done += len(part.lists)
        tables, known = Tables.from_lists(part.lists), part.model.known
        batch = BatchEvents(tables, known)
        brackets = Items.brackets(batch.view)
        dense = dense_features(
            brackets, part.model.factors(batch, ablation.factors), typical_gap, None
        )
        material.dense_names = list(dense)
        made = lesson(
            batch, np.column_stack(list(dense.values())), BatchGold(tables, part.gold), templates
        )
        material.lessons.append(made)
        if ablation.network:
            material.readings.append(
                Reading.of(batch, BatchEvents(Tables.from_trees(part.gold), known))
            )
        if part.fold == FOLDS - 1:
            # A copy of the tables has none of the links that were cached on them.
            material.held_out.append((made, replace(brackets, tables=made.tables), replace(tables)))
    return material


def _pick_settings(
    material: _Material, features: int, seed: int, report: Report
) -> tuple[Settings, list[Floats]]:
    """The best of the grid, and the held-out candidates' scores under it."""
    trials = []
    for done, settings in enumerate(GRID):
        report("Trying settings on the held-out fold", done, len(GRID))
        fitted = fit(material.lessons[: -len(material.held_out)], features, settings, seed)
        scores = [fitted.scores(each) for each, _, _ in material.held_out]
        trials.append((max(material.f1(scores, s) for s in SHARPNESS), settings, scores))
    return max(trials, key=lambda trial: trial[0])[1:]


def _learn_network(
    material: _Material, whole: Generative, seed: int, report: Report
) -> tuple[Network, list[Floats]]:
    """The network, and how it judged the held-out candidates before it learned them too."""
    learner, sizes = Learner(material.readings, seed), [len(r.lengths) for r in material.readings]
    material.readings.clear()
    learner.learn(
        sum(sizes[: -len(material.held_out)]),
        _HELD_OUT_RATES,
        partial(report, "Training the network"),
    )
    network, judged = learner.network(), []
    for _, _, tables in material.held_out:
        totals = network.totals(BatchEvents(replace(tables), whole.known))
        judged.append(
            np.sum([share * totals[name] for name, share in CLAIM_SHARES.items()], axis=0)
        )
    learner.learn(sum(sizes), _FINAL_RATES, partial(report, "Training the network on all folds"))
    return learner.network(), judged


def _weights(
    templates: Sequence[Template], keys: Sequence[Keys], fitted: Fitted
) -> tuple[Weights, ...]:
    values = np.split(
        on_grid(fitted.sparse).astype(np.float32), np.cumsum([*map(len, keys)], dtype=int)
    )
    return tuple(map(Weights, templates, keys, values))
