"""Fitting a finished model to another parser's lists, with no treebank."""

from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tds.core.errors import InputError, notice
from tds.ranking.scoring.component import Component
from tds.ranking.scoring.contents import LinearModel, ModelContents, fingerprints
from tds.ranking.scoring.encoder.component import Encoder
from tds.ranking.scoring.lists.features import ListFeatures, typical_gap
from tds.ranking.scoring.lstm.network import LstmNetwork
from tds.ranking.scoring.plugin_score import PluginScore
from tds.ranking.scoring.sparse.weights import SparseFeatures
from tds.syntax.spelling import sentence_key

from ..encoder.phases import ENCODER_PRIOR_WEIGHTS, MAX_DEV_LISTS
from ..generative.folds import FOLDS, TuningExample
from ..progress import Progress
from ..tuning import fit_log_linear, read_examples
from .plugins import with_plugins
from .stacker import Stacker

LISTS_FOR_SPARSE = 2000
"""From so many lists on, sparse features are learnt, unless the model has some from far more."""
_FITTED_TO_LISTS = SparseFeatures, LstmNetwork


def retune(
    contents: ModelContents,
    pairs: Iterable[TuningExample],
    seed: int,
    progress: Progress,
    plugins: Sequence[PluginScore] = (),
) -> ModelContents:
    """The components stay as they are, and the weights that add them up are fitted anew."""
    every = read_examples(pairs, progress, contents.component(Encoder))
    if "parse" in contents.fitted:
        notice(
            "tuning fits the reranking of another parser's lists, and changes nothing in `tds "
            "parse`; to adapt the parser itself, use `tds train TREES --from MODEL`"
        )
    examples, start = _unseen(contents, every)
    full_model, count = contents.generative, len(examples)
    list_features = ListFeatures(typical_gap(kbest.scores for kbest, _ in examples))
    others = [each for each in start.components if not isinstance(each, ListFeatures | PluginScore)]
    earlier = (each for each in start.components if isinstance(each, PluginScore))
    plugins = [*{each.name: each for each in (*earlier, *plugins)}.values()]
    weights = dict.fromkeys([*list_features.features, *full_model.features], 0.0) | start.weights
    is_fitted = any(isinstance(each, _FITTED_TO_LISTS) for each in others)
    seen = contents.tuned_on.tolist() if is_fitted else []
    tuned_on = fingerprints([*seen, *(sentence_key(tree.words()) for _, tree in examples)])
    of_parsing = {n: value for n, value in contents.tuning.items() if n.startswith("parse_")}
    sparse_lists = contents.tuning.get("sparse_lists", contents.tuning.get("lists", 0))
    sparse_lists *= start.component(SparseFeatures) is not None
    log_linear = None
    if count >= max(LISTS_FOR_SPARSE, sparse_lists / 2):
        dev_lists = examples[-min(count // FOLDS, MAX_DEV_LISTS) :]
        log_linear, _ = fit_log_linear([], full_model, deque(examples), "linear", seed, progress)
        others = [each for each in others if not isinstance(each, SparseFeatures)]
        weights, sparse_lists = weights | log_linear.dev_weights, count
    else:
        dev_lists = examples[-MAX_DEV_LISTS:]
    components: list[Component] = [list_features, *others]
    stacker = Stacker.of_lists(dev_lists, full_model, components, progress)
    components += [log_linear.sparse] if log_linear else []
    progress.step("Stacking the components", 0, None)
    weights = {name: weights.get(name, 0.0) for each in components for name in each.features}
    start = LinearModel(tuple(components), weights)
    tuned, tuning, out_of_fold = stacker.fit(start, log_linear.dev_features if log_linear else {})
    fitted = {**contents.fitted, "tuned": tuned}
    if "encoder" in fitted:
        fitted["encoder"] = stacker.fit(fitted["encoder"])[0]
    tuning_record = {"lists": count, "sparse_lists": sparse_lists, **tuning, **of_parsing}
    contents = replace(contents, fitted=fitted, tuning=tuning_record, tuned_on=tuned_on)
    if not plugins:
        return contents
    return with_plugins(contents, out_of_fold, dev_lists, full_model, plugins, progress)


def _unseen(
    contents: ModelContents, examples: Iterable[TuningExample]
) -> tuple[list[TuningExample], LinearModel]:
    """The lists that no component was fitted to, and the model to start from. If the model was
    tuned on most of their sentences, it gives up what it learnt from lists instead."""
    encoder = contents.component(Encoder)
    start = contents.fitted.get("tuned") or LinearModel(
        (contents.generative, *filter(None, [encoder])),
        ENCODER_PRIOR_WEIGHTS if encoder else {"parser": 0.5},
    )
    keyed = [(sentence_key(example[1].words()), example) for example in examples]
    seen, tuned_on = set(contents.trained_on.tolist()), set(contents.tuned_on.tolist())
    if not seen:
        notice(
            "this model keeps no fingerprints of its sentences, so make sure yourself that it was "
            "not trained on these"
        )
    fresh = [key for key, _ in keyed if key not in seen]
    kept = tuple(each for each in start.components if not isinstance(each, _FITTED_TO_LISTS))
    if kept != start.components and 2 * sum(key in tuned_on for key in fresh) > len(fresh):
        notice(
            "the model was tuned on these sentences, so what it learnt from those lists is dropped"
        )
        start = replace(start, components=kept)
    elif kept != start.components:
        seen |= tuned_on
    unseen = [example for key, example in keyed if key not in seen]
    if len(unseen) < FOLDS:
        raise InputError(
            f"the model was trained on the sentences of {len(keyed) - len(unseen):,} of these "
            f"{len(keyed):,} lists; tune on lists of other sentences, such as a dev set's"
        )
    if len(unseen) < len(keyed):
        notice(
            f"{len(keyed) - len(unseen):,} of {len(keyed):,} lists are left out, because the model "
            "was trained on their sentences"
        )
    return unseen, start
