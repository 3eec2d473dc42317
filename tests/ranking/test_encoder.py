import io
import json
import zipfile

import numpy as np
import pytest

import tds
from support.lists import EXAMPLES
from support.processes import hiding
from support.processes import tds as command
from tds.forest.packed_forest import PackedForest
from tds.ranking.events.part_scores import FLOOR, scores_from_record, scores_to_record
from tds.ranking.scoring.checks import check_batch
from tds.ranking.scoring.encoder.runtime import Runtime, has_device
from tds.ranking.scoring.encoder.subwords import PaddedBatch
from tds.ranking.scoring.scorers import Scorers
from tds.syntax.span_tree import SpanTree

KBEST, GOLD = EXAMPLES / "dev.kbest", EXAMPLES / "dev.gold.mrg"


@pytest.fixture(scope="module")
def loaded(neural):
    return tds.load_model(neural.model)


def test_a_candidates_features_are_sums_of_the_encoders_scores(neural, loaded):
    tree = "(S (NP (DT The) (NN dog)) (VP (VBD slept) (ZZ (QQ .))))"
    flat = "(S (DT The) (NN dog) (VBD slept) (. .))"
    line = json.dumps({"candidates": [{"tree": flat}, {"tree": tree}]})
    done = command(
        "rerank", "-", "-m", neural.model, "--scorer", "encoder", "--ranked", "-", input=line
    )
    [features] = [c["factors"] for c in json.loads(done.stdout)["candidates"] if c["tree"] == tree]
    encoder, weights = Scorers(loaded).encoder(), Scorers(loaded).linear_model("encoder").weights
    pruned_scores = encoder.predict([["The", "dog", "slept", "."]])

    def score_of(layer, left, right, label=None):
        number = encoder.labels[layer].index(label) if label else 0
        return pruned_scores[layer].find(np.array([left]), np.array([right]), number)[0]

    spans = score_of("phrase", 0, 1) + score_of("phrase", 2, 3) + score_of("phrase", 3, 3)
    labels = score_of("chain", 0, 1, "NP") + score_of("chain", 2, 3, "VP") + FLOOR - spans
    assert score_of("phrase", 0, 1) > 0 > score_of("phrase", 1, 2)
    for feature, value in (
        ("spans", spans),
        ("labels", labels),
        ("tags", FLOOR - score_of("tag", 3, 3, ".")),
    ):
        assert features[feature] == pytest.approx(weights[feature] * value, abs=1e-6)


def test_pruned_scores_survive_a_message_and_ignore_their_neighbours(loaded):
    encoder, words = Scorers(loaded).encoder(), ["Mary", "is", "singing"]
    alone, second = encoder.predict([words]), encoder.predict([["Dogs"] * 90, [], words])
    carried = scores_from_record(json.loads(json.dumps(scores_to_record(second))))
    for layer in alone:
        rows = alone[layer]
        found = carried[layer].find(rows.left + 90, rows.right + 90, rows.label)
        assert found.tolist() == rows.value.tolist()


@pytest.mark.parametrize("size", [17, 18, 29, 200])
def test_windows_give_each_piece_its_own_state_with_context(size, monkeypatch):
    def read(self, pieces, cases, mask):
        [ids] = pieces
        assert len(ids) == 16 and (ids[0], ids[-1]) == (0, size - 1)
        return np.column_stack([ids, np.minimum(np.arange(16), np.arange(16)[::-1])])[None]

    monkeypatch.setattr(Runtime, "_read", read)
    runtime = object.__new__(Runtime)
    runtime._window = 16
    [states] = runtime._states(PaddedBatch(*[np.arange(size)[None]] * 7))
    assert states[:, 0].tolist() == list(range(size)) and states[3:-3, 1].min() >= 3


@pytest.mark.parametrize("fuse", [False, True])
def test_awkward_sentences(loaded, fuse):
    odd = ["x" * 500, "\u200b", "😀", "-LRB-", "[SEP]"]
    sentences = [odd, ["\u200b"], ["dog"] * 1000]
    leaves = [" ".join(f"(NN {word})" for word in words) for words in sentences]
    lists = [[f"(S {each})", f"(S (NP {each}))"] for each in leaves]
    *trees, failed = tds.rerank([*lists, []], loaded, fuse=fuse)
    assert [tree.leaves() for tree in trees] == sentences and failed is None
    assert tds.rerank([[]], loaded, fuse=fuse) == [None]


def test_workers_without_pytorch_give_the_local_bytes(neural, cluster, tmp_path):
    job = "rerank", KBEST, "--gold", GOLD, "--fuse", "--ranked", "-", "-m"
    local = command(*job, neural.model, "-j", 2)
    cluster.workers(env=hiding(tmp_path / "site", "torch", "transformers", "onnx"))
    for size in 1, 2_000_000:
        remote = cluster.tds(*job, neural.model, "--batch-size", size, "--keep", "1h")
        assert remote.stdout == local.stdout and local.stderr in remote.stderr
    stored = list(cluster.redis.scan_iter("*:model:*"))
    assert len(stored) == 3 and all(0 < cluster.redis.ttl(key) <= 3600 for key in stored)
    command("tune", neural.model, KBEST, GOLD, "-o", tmp_path / "retuned")
    cluster.tds(*job, tmp_path / "retuned")
    assert len(list(cluster.redis.scan_iter("*:model:*"))) == 4


def test_only_training_an_encoder_needs_the_extra(neural, tmp_path):
    env = hiding(tmp_path / "site", "torch", "transformers", "onnx", "onnxruntime", "tokenizers")
    job = "rerank", KBEST, "-m", neural.model
    assert command(*job, "--scorer", "tds", "--fuse", env=env).stdout.count("\n") == 12
    training = "train", GOLD, "-o", tmp_path / "m", "--encoder", neural.encoder
    assert 'pip install ".[train]"' in command(*training, env=env, status=1).stderr


def test_a_missing_gpu_is_named(neural):
    if has_device("cuda"):
        pytest.skip("ONNX Runtime is built for a GPU here")
    done = command("rerank", KBEST, "-m", neural.model, "--device", "cuda", status=1)
    assert "onnxruntime-gpu" in done.stderr


def test_cut_weights_are_an_error(neural, tmp_path):
    data, out = neural.model.read_bytes(), io.BytesIO()
    with zipfile.ZipFile(neural.model) as whole, zipfile.ZipFile(out, "w") as cut:
        for name in whole.namelist():
            cut.writestr(name, whole.read(name)[: -9 if name.startswith("weights/") else None])
    for damaged in data[:-5000], out.getvalue():
        (tmp_path / "m").write_bytes(damaged)
        with pytest.raises(tds.ModelError, match="damaged"):
            tds.load_model(tmp_path / "m")


def test_a_graph_cannot_name_an_outside_file(loaded, tmp_path, monkeypatch):
    import onnx

    monkeypatch.chdir(tmp_path)
    graph = onnx.load_from_string(Scorers(loaded).encoder().graphs["cpu"][0].data)
    onnx.save(graph, "graph", save_as_external_data=True, location="outside", size_threshold=4000)
    assert (tmp_path / "outside").stat().st_size
    with pytest.raises(tds.ModelError, match="cannot be loaded"):
        Runtime([(tmp_path / "graph").read_bytes()] * 2, "cpu", 64)


def test_the_parsers_own_xx_is_no_placeholder(loaded):
    packed, scorers = PackedForest.from_trees([SpanTree(["w"], ["XX"], [])]), Scorers(loaded)
    for scores, retagged in (None, 1), (scorers.encoder().predict([["w"]]), 0):
        assert len(check_batch(packed, scorers, ["encoder"], list, False, scores).tags) == retagged
