import zipfile

import numpy as np
import pytest
from hypothesis import given, settings

import tds
from support.lists import TREEBANK
from support.plain import PlainModel, chunk_tags
from support.trees import trees
from tds.core.arrays import KeyTable, distinct
from tds.forest.packed_forest import PackedForest
from tds.formats.kbest.lists import KBestList
from tds.ranking.events.families import BatchEvents
from tds.ranking.scoring.generative.factors import step_keys
from tds.ranking.scoring.generative.steps import FACTORS
from tds.ranking.scoring.model import contents_of

TRAINING = TREEBANK.read_text().splitlines()


def events_of(model, lists):
    packed = PackedForest.from_lists(KBestList(texts, None, [0] * len(texts)) for texts in lists)
    return BatchEvents(packed, contents_of(model).generative.known)


@pytest.fixture(scope="module")
def plain():
    return PlainModel(TRAINING)


def assert_as_plain(model, plain, lists):
    fast = contents_of(model).generative.score(events_of(model, lists), FACTORS, None)
    for row, tree in enumerate(tree for texts in lists for tree in texts):
        assert {name: logs[row] for name, logs in fast.items()} == pytest.approx(
            plain.factors(tree), abs=1e-5
        )


def test_shared_scoring_equals_plain_scoring(model, plain, corpus):
    assert_as_plain(model, plain, [[tree for _, tree in kbest] for kbest in corpus.lists[:24]])


@settings(max_examples=150)
@given(trees)
def test_shared_scoring_equals_plain_scoring_on_random_trees(model, plain, tree):
    assert_as_plain(model, plain, [[f"(S1 {tree.replace('AUX', 'VBD')})"]])


def test_each_distribution_sums_to_one(model, corpus):
    """Over the outcomes of training and the one for all others, in seen and new contexts."""
    seen = events_of(model, [[tree] for tree in TRAINING])
    new = events_of(model, [[tree for _, tree in kbest] for kbest in corpus.lists[:6]])
    assert {d.step.factor for d in contents_of(model).generative.distributions} == set(FACTORS)
    for distribution in contents_of(model).generative.distributions:
        step = distribution.step
        _, outcomes = step_keys(step, seen[step.family], seen[step.family].select(step.condition))
        outcomes = np.append(np.unique(outcomes), np.uint64(12345))
        for events in seen[step.family], new[step.family]:
            contexts, own = step_keys(step, events, events.select(step.condition))
            total = sum(
                distribution.probabilities(contexts, np.full_like(own, o)) for o in outcomes
            )
            assert total == pytest.approx(1, abs=1e-5), step.name


def test_chunk_tags():
    assert chunk_tags(tds.convert(TRAINING[0])) == "N N I N -N C N +I O".split()


@pytest.mark.parametrize("scorer", ["pcfg", "tds", "tds-tagged", "tuned"])
def test_charniaks_auxiliaries_score_as_verbs(model, scorer):
    tree = (
        "(S (NP (PRP It)) (VP ({} is) (VP ({} being) (VP (TO to) (VP ({} have) (VP (VBN sung)))))))"
    )
    treebank, charniak = tree.format("VBZ", "VBG", "VB"), tree.format("AUX", "AUXG", "AUX")
    assert tds.score([charniak], model, scorer=scorer) == tds.score(
        [treebank], model, scorer=scorer
    )


@pytest.mark.parametrize("scorer", ["pcfg", "tds", "tds-tagged"])
def test_generative_scorers_ignore_the_parser_and_allow_anything(model, scorer):
    good, odd = (
        TRAINING[1],
        "(ODD (ODD Snoopy) (X (CC is) (Y flying)) (Z on) (Z the) (Z doghouse) (. .))",
    )
    scores = tds.score([(odd, 0), (good, -500)], model, scorer=scorer)
    assert scores == tds.score([odd, good], model, scorer=scorer)
    assert -np.inf < scores[0] < scores[1] < 0


def test_the_same_input_gives_the_same_file_and_it_loads(tmp_path, corpus):
    for name in "ab":
        tds.train(TRAINING).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    loaded = tds.load_model(tmp_path / "a")
    assert tds.score(corpus.last[:1], loaded) == tds.score(corpus.last[:1], tds.train(TRAINING))


def test_a_damaged_or_later_model_is_refused(tmp_path, corpus):
    whole = corpus.model.read_bytes()
    for content in b"", b"(S (NN x))", whole[:-100], whole[:50_000] + b"oops" + whole[50_004:]:
        (tmp_path / "model").write_bytes(content)
        with pytest.raises(tds.ModelError, match="not a tds model"):
            tds.load_model(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model", "w") as archive:
        archive.writestr("model.json", '{"format": "tds-model", "version": 99}')
    with pytest.raises(tds.ModelError, match="version 99"):
        tds.load_model(tmp_path / "model")


def test_key_tables_and_distinct_keys():
    keys = np.random.default_rng(0).integers(0, 2**64, 5000, np.uint64)
    stored = np.sort(keys[:3000])
    hits, values = KeyTable(stored, np.arange(3000)).find(keys)
    assert hits.tolist() == list(range(3000))
    assert (stored[values] == keys[:3000]).all()
    repeated = np.concatenate([keys, keys[::3]])
    kept, place = distinct(repeated)
    assert len(kept) == 5000
    assert (repeated[kept][place] == repeated).all()
