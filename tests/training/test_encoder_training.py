from unittest import mock

import numpy as np
import pytest

import tds
from support.encoders import make_encoder, with_subjects
from support.lists import EXAMPLES, TREEBANK, make_lists
from support.processes import free_port
from support.processes import tds as command
from tds.evaluation.alignment import with_gold
from tds.formats.kbest.reading import read_lists
from tds.formats.treebank import read_tree_texts
from tds.ranking.scoring.encoder import pruning
from tds.ranking.scoring.encoder.runtime import Runtime
from tds.ranking.scoring.encoder.subwords import SubwordTokenizer
from tds.ranking.scoring.model_file import model_bytes
from tds.syntax.tree_text import TreeText
from tds.training.encoder.gold import GoldTrees
from tds.training.progress import Progress
from tds.training.settings import TrainingSettings
from tds.training.train import train_model

KBEST, GOLD = EXAMPLES / "dev.kbest", EXAMPLES / "dev.gold.mrg"


def test_the_encoder_learns(neural):
    model = tds.load_model(neural.model)
    assert model.tuning["parse_held_out_first_best_f1"] > 55
    trees = list(tds.read_treebank(TREEBANK))[:30]
    parsed = tds.parse("\n".join(" ".join(tree.leaves()) for tree in trees), model, tokenized=True)
    assert tds.evaluate(trees, parsed).score("f1") > 80


@pytest.mark.parametrize("kind", ["bert", "roberta", "modernbert"])
def test_the_exported_network_is_the_trained_one(kind, tmp_path, monkeypatch):
    import torch

    from tds.training.encoder.examples import ExampleMaker
    from tds.training.encoder.export import export
    from tds.training.encoder.network import EncoderNetwork
    from tds.training.encoder.pretrained import load_pretrained

    settings = {"layers": 2, "local_attention": 8} if kind == "modernbert" else {}
    found = load_pretrained(str(make_encoder(tmp_path, kind, **settings)))
    subwords = SubwordTokenizer(found.tokenizer, found.special_tokens)
    maker = ExampleMaker(subwords, {})
    examples = GoldTrees.of(
        TreeText(with_subjects(t)) for t in GOLD.read_text().splitlines()
    ).examples(maker)
    network = EncoderNetwork(found.module, maker.labels).eval()
    with torch.no_grad():
        for weights in *network.heads.parameters(), network.cases.weight:
            weights += 0.05 * torch.randn_like(weights)
        pieces = [example.pieces for example in examples]
        padded, losses = network(pieces), [float(network.loss([each])) for each in examples]
    graphs, long, longs = export(network, pieces), subwords.split(["dog", "is"] * 80), []
    monkeypatch.setattr(pruning, "FLOOR", -np.inf)
    monkeypatch.setattr(pruning, "_ROWS_A_WORD", 10**6)
    monkeypatch.setattr(pruning, "_PAIRS_A_WORD", 10**6)
    monkeypatch.setattr(pruning, "_PAIRS_AT_ONCE", 50)
    for device, tolerance in ("cuda", 0.01), ("cpu", 0.15):
        runtime = Runtime([blob.data for blob in graphs[device]], "cpu", found.window)
        longs += runtime.vectors([long])
        for number, example in enumerate(examples):
            [vectors] = runtime.vectors([example.pieces])
            for name, rows in padded.items():
                wanted = rows[number, : example.words].numpy()
                assert vectors.outputs[name][0] == pytest.approx(wanted, abs=tolerance)
            layers, weights = network.heads.layers, network.heads.labeller_weights()
            loss = loss_of(
                pruning.prune([vectors], layers, weights, -np.inf), layers, example.parts
            )
            assert loss == pytest.approx(losses[number], rel=tolerance / 5)
    assert longs[0].outputs.keys() == longs[1].outputs.keys()
    assert longs[0].outputs["tag"] == pytest.approx(longs[1].outputs["tag"], abs=0.15)


def loss_of(scores, layers, parts):
    total = 0
    for layer in layers:
        (first, last, label), rows = parts[layer.name].T, scores[layer.name]
        own = rows.find(first, last, 0 if layer.kind == "biaffine" else label)
        if layer.kind == "labeller":
            own -= scores[layer.of].find(first, last)
        elif layer.over == "spans":
            total += np.logaddexp(0, rows.value).sum()
        total -= own.sum() * (2 if layer.name == "function" else 1)  # Function tags count double.
    return total


def test_a_killed_training_goes_on_to_the_same_model(neural, tmp_path):
    steps = []

    def train(folder, stop=None):
        def step(name, done, total):
            steps.append((name.split()[0], done))
            if steps[-1] == stop:
                raise KeyboardInterrupt

        steps.clear()
        tuning = with_gold(read_lists(EXAMPLES / "train.kbest"), read_tree_texts([TREEBANK]))
        settings = TrainingSettings(encoder=str(neural.encoder), epochs=4)
        trees = read_tree_texts([TREEBANK])
        return model_bytes(train_model(trees, tuning, settings, Progress(step), folder))

    unbroken = train(None)
    with mock.patch("tds.training.encoder.loop.CHECKPOINT_SECONDS", -1):
        for stop in ("Training", 2), ("Stacking", 0):
            with pytest.raises(KeyboardInterrupt):
                train(tmp_path, stop)
    assert [done for name, done in steps if name == "Training"] == [2, 3]
    assert not any(name in ("Scoring", "Trying") for name, _ in steps)
    assert train(tmp_path) == unbroken
    assert not any(name in ("Training", "Exporting") for name, _ in steps)
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:1000])
    with pytest.warns(UserWarning, match="is damaged"):
        assert train(tmp_path) == unbroken


def test_the_command_needs_only_a_treebank(neural, tmp_path):
    done = command(
        "train", TREEBANK, "-o", tmp_path / "m", "--encoder", neural.encoder, "--epochs", 2
    )
    assert "epoch 2 of 2: held-out F1" in done.stderr and "min left" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["m"]
    model = tds.load_model(tmp_path / "m")
    assert tds.parse("Dogs bark.", model)[0].leaves() == ["Dogs", "bark", "."]
    lists = list(tds.read_kbest(KBEST))
    assert tds.rerank(lists, model) == tds.rerank(lists, model, scorer="encoder")


def test_encoders_that_cannot_be_used(tmp_path):
    import transformers

    transformers.GPT2Config().save_pretrained(tmp_path / "decoder")
    (tmp_path / "empty").mkdir()
    for name, cause in ("decoder", "not a BERT- or RoBERTa-like"), ("empty", "holds no encoder"):
        with pytest.raises(tds.ModelError, match=cause):
            tds.train(tds.read_treebank(TREEBANK), encoder=tmp_path / name)
    env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "HF_HOME": str(tmp_path / "cache"),
        "HF_HUB_OFFLINE": "1",
    }
    done = command("train", TREEBANK, "-o", tmp_path / "m", "--encoder", "a/b", env=env, status=1)
    assert "cannot reach the Hugging Face hub" in done.stderr


def other_parsers_lists(gold):
    """Lists whose scores are worse than useless."""
    return [[(tree, -score) for score, tree in kbest] for kbest in make_lists(gold, 6, seed=3)]


@pytest.mark.parametrize("kind", ["generative", "tuned", "encoder"])
def test_tuning_to_another_parser_gains(kind, model, neural):
    plain = tds.train(tds.read_treebank(TREEBANK))
    start = {"generative": plain, "tuned": model, "encoder": tds.load_model(neural.model)}[kind]
    gold, seen = GOLD.read_text().splitlines() * 8, TREEBANK.read_text().splitlines()[:3]
    with pytest.warns(UserWarning, match="3 of 99 lists are left out|nothing in") as told:
        tuned = tds.tune(start, other_parsers_lists(gold + seen), gold + seen)
    assert "3 of 99" in str(told[-1].message)
    assert ("nothing in `tds parse`" in str(told[0].message)) == (kind == "encoder")
    lists = other_parsers_lists(gold[::-1])
    first = tds.evaluate(gold[::-1], tds.rerank(lists, None, scorer="parser")).score("f1")
    assert tds.evaluate(gold[::-1], tds.rerank(lists, tuned)).score("f1") > first + 3
    assert tuned.tuning["lists"] == 96 and tuned.tuning["held_out_f1"] > first
    with pytest.raises(tds.InputError, match="trained on the sentences of 9 of"):
        tds.tune(start, other_parsers_lists(seen * 3), seen * 3)


def test_tuning_twice_on_the_same_sentences_forgets_the_first_lists():
    gold = GOLD.read_text().splitlines() * 4
    lists = other_parsers_lists(gold)
    with mock.patch("tds.training.stacking.retuning.LISTS_FOR_SPARSE", 40):
        first = tds.tune(tds.train(tds.read_treebank(TREEBANK)), lists, gold)
    with pytest.warns(UserWarning, match="is dropped"):
        second = tds.tune(first, lists, gold)
    assert (first.tuning["sparse_lists"], second.tuning["sparse_lists"]) == (48, 0)


def test_an_encoder_that_exports_wrongly_is_refused_before_training(tmp_path):
    folder = make_encoder(tmp_path / "encoder", "longformer", 2, attention_window=8)
    refused = command("train", TREEBANK, "-o", tmp_path / "m", "--encoder", folder, status=1)
    assert "cannot be exported" in refused.stderr and "training the" not in refused.stderr
