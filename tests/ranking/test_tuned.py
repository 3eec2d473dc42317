import math

import pytest

import tds
from support.lists import EXAMPLES, TREEBANK, make_lists
from tds.analysis.explanation.reasons import explain
from tds.forest.packed_forest import PackedForest
from tds.formats.nltk_trees import to_text
from tds.ranking.scoring.model import contents_of
from tds.ranking.scoring.model_file import model_bytes
from tds.ranking.scoring.scorers import AIMS, BatchScorer, Scorers


def pairs(lists, score=lambda score, rank: score):
    return [[(tree, score(s, rank)) for rank, (s, tree) in enumerate(kbest)] for kbest in lists]


def test_tuning_beats_the_first_best_on_other_sentences(model, corpus):
    gold, lists = list(tds.read_treebank(corpus.gold)), list(tds.read_kbest(corpus.kbest))
    tuned, first = (
        tds.evaluate(gold, tds.rerank(lists, model, scorer=s)) for s in (None, "parser")
    )
    assert tuned.score("f1") > first.score("f1") + 1


def test_overlap_with_the_treebank_is_found_and_training_is_seeded(model):
    assert model.tuning["lists_in_treebank"] == model.tuning["lists"] == 40
    tune = list(tds.read_kbest(EXAMPLES / "train.kbest")), list(tds.read_treebank(TREEBANK))
    assert model_bytes(contents_of(tds.train(tune[1], tune=tune))) == model_bytes(
        contents_of(model)
    )
    others = (EXAMPLES / "dev.gold.mrg").read_text().splitlines()
    apart = tds.train(tune[1], tune=(pairs(make_lists(others, 3), lambda *_: None), others))
    assert apart.tuning["lists_in_treebank"] == 0
    assert tds.rerank(tune[0][:1], apart)[0].leaves()[0] == "Mary"


def test_scores_depend_neither_on_sharing_nor_on_the_batch(model, corpus):
    lists = list(tds.read_kbest(corpus.kbest))[:30]
    together = BatchScorer(PackedForest.from_lists(lists), Scorers(model)).scores("tuned")
    assert together.total.tolist() == [
        score for kbest in lists for score in tds.score(kbest, model)
    ]
    kbest = lists[0]
    for rank, tree in enumerate(kbest.trees[1:], 1):
        two = tds.KBestList([kbest.trees[0], tree], None, [1, 2])
        alone = BatchScorer(PackedForest.from_lists([two]), Scorers(model)).scores("tuned").features
        for feature in "tds features", "phrase features", "fill", "bracket claims", "link claims":
            assert alone[feature][1] == together.features[feature][rank]
    assert all(feature.any() for feature in together.features.values())


@pytest.mark.parametrize(
    "score",
    [
        lambda score, rank: None,
        lambda score, rank: -1.0,
        lambda score, rank: -math.inf,
        lambda score, rank: -math.inf if rank > 1 else score,
        lambda score, rank: math.inf if rank == 1 else score,
        lambda score, rank: 1e308 * (-1) ** rank,
    ],
    ids=["none", "tied", "all -inf", "some -inf", "+inf", "huge and unsorted"],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_parser_scores_work(model, corpus, score):
    lists = pairs(corpus.lists[:6], score)
    assert all(math.isfinite(value) for kbest in lists for value in tds.score(kbest, model))
    for tree, kbest in zip(tds.rerank(lists, model), lists, strict=True):
        assert to_text(tree).text in dict(kbest)


def test_one_candidate_and_none(model):
    chosen = tds.rerank([["(NN dog)"], [], ["(())"]], model)
    assert [tree and tree.leaves() for tree in chosen] == [["dog"], None, None]
    assert tds.rerank([[]], model) == [None]


@pytest.mark.parametrize("aim", AIMS)
def test_every_aim_beats_the_first_best_on_its_metric(model, corpus, aim):
    gold, lists = list(tds.read_treebank(corpus.gold)), list(tds.read_kbest(corpus.kbest))
    metric = "f1" if aim == "none" else aim
    ours = tds.evaluate(gold, tds.rerank(lists, model, aim=aim))
    assert ours.score(metric) > tds.evaluate(gold, tds.rerank(lists, model, k=1)).score(metric)


@pytest.mark.filterwarnings("error")
def test_scores_on_another_scale_are_reported(model, corpus):
    tds.rerank(pairs(corpus.lists), model)
    for factor, word in (20, "far apart"), (0.02, "close together"):
        with pytest.warns(UserWarning, match=f"different scale.*{word}"):
            tds.rerank(pairs(corpus.lists, lambda score, _, by=factor: by * score), model)


@pytest.mark.parametrize("scorer", ["pcfg", "tds", "tds-tagged", "tuned"])
def test_reasons_add_up_to_the_difference_in_score(model, corpus, scorer):
    lists = [kbest for kbest in tds.read_kbest(corpus.kbest) if kbest.trees][:12]
    found = [explain(kbest, Scorers(model), scorer, "f1") for kbest in lists]
    assert any(explanation.rank for explanation in found)
    for explanation, kbest in zip(found, lists, strict=True):
        scores = tds.score(kbest, model, scorer=scorer)
        total = sum(reason.difference for reason in explanation.reasons)
        assert total == pytest.approx(scores[explanation.rank] - scores[0], abs=1e-5)


def test_scorers_that_the_model_cannot_serve():
    with pytest.raises(tds.ModelError, match="--tune"):
        tds.rerank([], tds.train(["(NN dog)"]), scorer="tuned")
    with pytest.raises(tds.ScorerError, match="not installed"):
        tds.rerank([["(NN dog)"]], None, scorer="os.system")
    with pytest.raises(tds.InputError, match="at least 5 lists"):
        tds.train(["(NN dog)"], tune=([["(NN dog)", "(VB dog)"]], ["(NN dog)"]))
