"""Fitting the tuned scorer to k-best lists and their gold trees."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from itertools import pairwise

import numpy as np

from ..arrays import Floats, Keys, on_grid
from ..errors import InputError
from ..events.families import BatchEvents
from ..gold import BatchGold
from ..kbest.lists import KBestList
from ..spelling import canonical
from ..tables import Tables
from ..treebank import TreeText
from .design import Lesson, choose_features, lesson
from .features import ABLATIONS, TEMPLATES, Template
from .fitting import Fitted, Settings, fit
from .generative import Generative, train_generative
from .risk import Items, posterior
from .tuned import Tuned, Weights, dense_features, score_gaps

FOLDS = 5
LEAST_LISTS = 3
"""A feature must tell candidates apart in at least this many lists."""
GRID = tuple(Settings(penalty, margin) for penalty in (10, 30, 90) for margin in (0.5, 1.0))
SHARPNESS = (0.5, 0.7, 1.0, 1.4, 2.0, 3.0)
_LESSON_LISTS = 64
_LESSON_CANDIDATES = 4000

Report = Callable[[str, int, int | None], None]
"""Hears what is being done, how much of it is done, and how much there is if that is known."""
Example = tuple[KBestList, TreeText]


def sentence_key(words: Iterable[str]) -> bytes:
    """The same for a sentence in a raw treebank and in cleaned gold, which may respell its
    brackets, quotes and inner spaces."""
    letters = "".join(filter(str.isalnum, canonical("".join(words))))
    return blake2b(letters.encode(), digest_size=8).digest()


def tune(
    treebank: Sequence[Tables],
    whole: Generative,
    examples: deque[Example],
    ablation: str,
    seed: int,
    report: Report,
) -> tuple[Tuned, dict[str, float]]:
    """Fit the reranker, with the settings that do best on the last fold when it is held out.

    `examples` is emptied on the way, to save memory. Also returns what was picked.
    """
    if len(examples) < FOLDS:
        raise InputError(f"tuning needs at least {FOLDS} lists with two or more candidates")
    groups, factors = ABLATIONS[ablation]
    templates = [template for template in TEMPLATES if template.group in groups]
    lists = len(examples)
    gaps = score_gaps([kbest.scores for kbest, _ in examples])
    typical_gap = float(np.median(gaps)) if len(gaps) else 0.0
    folds, names, overlap = _lessons(
        treebank, whole, examples, templates, factors, typical_gap, report
    )
    lessons = [each for fold in folds for each in fold]
    report("Choosing features", 0, None)
    keys = choose_features(lessons, len(templates), LEAST_LISTS)
    features = sum(map(len, keys))

    trials = []
    for done, settings in enumerate(GRID):
        report("Trying settings on the held-out fold", done, len(GRID))
        fitted = fit(lessons[: -len(folds[-1])], features, settings, seed)
        scores = [fitted.scores(each) for each in folds[-1]]
        trials += [
            (_f1(folds[-1], scores, sharpness), settings, sharpness) for sharpness in SHARPNESS
        ]
    f1, settings, sharpness = max(trials, key=lambda trial: trial[0])
    report("Fitting on all folds", 0, None)
    fitted = fit(lessons, features, settings, seed)
    dense = dict(zip(names, fitted.dense.tolist(), strict=True))
    tuned = Tuned(dense, _weights(templates, keys, fitted), sharpness, typical_gap)
    return tuned, {
        "lists": lists,
        "lists_in_treebank": overlap,
        "features": features,
        "penalty": settings.penalty,
        "margin": settings.margin,
        "sharpness": sharpness,
        "held_out_f1": f1,
    }


def _lessons(
    treebank: Sequence[Tables],
    whole: Generative,
    examples: deque[Example],
    templates: Sequence[Template],
    factors: Sequence[str],
    typical_gap: float,
    report: Report,
) -> tuple[list[list[Lesson]], list[str], int]:
    """Consecutive folds of lessons, each scored by a generative model that has not seen it; the
    names of the dense features; and how many lists' sentences are in the treebank."""
    tree_keys = [
        [sentence_key(tables.words[start:end]) for start, end in pairwise(tables.first_word)]
        for tables in treebank
    ]
    in_treebank = {key for keys in tree_keys for key in keys}
    list_keys = [sentence_key(gold.words()) for _, gold in examples]
    total, names = len(examples), list[str]()
    folds: list[list[Lesson]] = []
    for start, end in pairwise(total * fold // FOLDS for fold in range(FOLDS + 1)):
        seen = in_treebank.intersection(list_keys[start:end])
        weights = [np.array([float(key not in seen) for key in keys]) for keys in tree_keys]
        model = train_generative(treebank, weights) if seen else whole
        folds.append([])
        while (done := total - len(examples)) < end:
            report("Scoring the tuning lists by fold", done, total)
            lists, gold = zip(*_take(examples, min(_LESSON_LISTS, end - done)), strict=True)
            batch = BatchEvents(Tables.from_lists(lists), model.known)
            brackets = Items.brackets(batch.view)
            dense = dense_features(brackets, model.factors(batch, factors), typical_gap, None)
            names, matrix = list(dense), np.column_stack(list(dense.values()))
            folds[-1].append(
                lesson(batch, brackets, matrix, BatchGold(batch.tables, gold), templates)
            )
            if len(folds) < FOLDS:
                folds[-1][-1].brackets = None
    return folds, names, sum(key in in_treebank for key in list_keys)


def _take(examples: deque[Example], most: int) -> list[Example]:
    taken: list[Example] = []
    candidates = 0
    while len(taken) < most and candidates < _LESSON_CANDIDATES:
        taken.append(examples.popleft())
        candidates += len(taken[-1][0].trees)
    return taken


def _f1(lessons: Sequence[Lesson], scores: Sequence[Floats], sharpness: float) -> float:
    matched = size = 0
    for each, values in zip(lessons, scores, strict=True):
        assert each.brackets is not None
        gains = each.brackets.gains(posterior(each.tables, sharpness * values))
        chosen = each.tables.best(gains) + each.tables.first_candidate[:-1]
        matched += int(each.matched[chosen].sum())
        size += int(each.size[chosen].sum())
    return 200 * matched / size if size else 100.0


def _weights(
    templates: Sequence[Template], keys: Sequence[Keys], fitted: Fitted
) -> tuple[Weights, ...]:
    values = np.split(on_grid(fitted.sparse).astype(np.float32), np.cumsum([*map(len, keys)]))
    return tuple(map(Weights, templates, keys, values))
