"""Dev sets, going on from a parser, silver trees, adapters and students."""

import json
from unittest import mock

import numpy as np
import pytest

import tds
from support.lists import EXAMPLES, TREEBANK
from support.processes import tds as command
from support.releases import RELEASES
from tds.formats.treebank import read_tree_texts
from tds.ranking.scoring.scorers import Scorers
from tds.training.encoder.held_out import sample_passages
from tds.training.progress import Progress
from tds.training.settings import TrainingSettings
from tds.training.train import train_model

TREES, DEV = TREEBANK.read_text().splitlines(), EXAMPLES / "dev.gold.mrg"
TEXT = "\n".join(" ".join(tree.leaves()) for tree in tds.read_treebank(TREEBANK))


def f1(model, trees=TREES):
    return tds.evaluate(trees, tds.parse(TEXT, model, tokenized=True)).score("f1")


def weights_of(model):
    from tds.training.encoder.export import exported_weights

    return exported_weights(blob.data for blob in Scorers(model).encoder().graphs["cuda"])


def test_every_source_gives_its_share_of_the_held_out_sentences():
    files = [f"news/{n // 40}" for n in range(19_000)] + ["news/chat.mrg"] * 1000
    held = sample_passages(files, 1000)
    assert len(set(held)) == 1000
    assert sum(place >= 19_000 for place in held) == 50
    assert len({place // 2000 for place in held}) == 10
    assert len(sample_passages([f"{n // 3}/a" for n in range(9000)], 450)) == 450


def test_dev_trees_pick_the_epoch_and_none_is_held_out(neural):
    said, settings = [], TrainingSettings(encoder=str(neural.encoder), epochs=3)

    def train():
        trees, dev = read_tree_texts([TREEBANK]), read_tree_texts([DEV])
        return weights_of(
            tds.Model(train_model(trees, None, settings, Progress(say=said.append), None, dev))
        )

    scores = [(f1, 0.0) for f1 in (5, 9, 7, 9, 5, 6, 7, 7)]
    with mock.patch("tds.training.encoder.loop.held_out_f1", side_effect=scores):
        a, b = train(), train()
    assert "on 40 sentences with 12 held out" in said[0]
    assert [line[:15] for line in said if "keeping" in line] == [
        "keeping epoch 2",
        "keeping epoch 3",
    ]
    assert not a["heads.shapes.weight"].equal(b["heads.shapes.weight"])


def test_a_parser_goes_on_from_its_weights_and_learns_a_new_label(neural):
    base = tds.load_model(neural.model)
    same = tds.train(TREES[:5], base=base, epochs=1, dev=TREES[5:], learning_rate=np.float64(1e-9))
    assert f1(same) == pytest.approx(f1(base), abs=2) and same.is_tuned
    renamed = [tree.replace("(VP ", "(PRED ") for tree in TREES]
    with pytest.warns(UserWarning, match="PRED"):
        adapted = tds.train(
            renamed,
            base=neural.model,
            epochs=25,
            batch_size=60,
            dev=[tree.replace("(VP ", "(PRED ") for tree in DEV.read_text().splitlines()],
        )
        assert f1(adapted, renamed) > f1(base, renamed) + 10


def test_silver_trees_are_filtered_and_learnt_from(neural, tmp_path):
    silver = tmp_path / "silver.jsonl"
    command(
        "parse", "-", "--tokenized", "-m", neural.model, "--to", "tds", "-o", silver, input=TEXT
    )
    confidences = sorted(json.loads(line)["confidence"] for line in silver.read_text().splitlines())
    (tmp_path / "gold.mrg").write_text("\n".join(TREES[:6]))
    job = "train", tmp_path / "gold.mrg", "--encoder", neural.encoder, "--epochs", 30, "-o"
    options = "--silver", silver, "--silver-ratio", 4, "--min-confidence", confidences[3]
    done = command(*job, tmp_path / "both", *options, "--dev", DEV)
    assert "37 of 40 silver sentences" in done.stderr and "step 150 of 150" in done.stderr
    assert f1(tds.load_model(tmp_path / "both")) > 65
    silver.write_text(silver.read_text() + '{"words": []}\n')
    assert "silver.jsonl:41: expected" in command(*job, tmp_path / "m", *options, status=1).stderr


def test_adapters_change_only_the_linear_layers_and_are_merged(neural):
    base = tds.load_model(neural.model)
    before, after = (
        weights_of(base),
        weights_of(tds.train(TREES, base=base, adapters=True, epochs=2, dev=TREES[:5])),
    )
    assert before.keys() == after.keys()
    changed = {n for n in before if n.startswith("encoder.") and not before[n].equal(after[n])}
    assert len(changed) == 6 and not any("embeddings" in n or "bias" in n for n in changed)


def test_a_student_has_the_first_layers(tmp_path):
    from support.encoders import make_encoder

    encoder = make_encoder(tmp_path, layers=3)
    names = weights_of(tds.train(TREES, encoder=encoder, layers=2, epochs=1))
    assert {name.split(".")[3] for name in names if ".layer." in name} == {"0", "1"}
    with pytest.raises(tds.ModelError, match="only 3 layers"):
        tds.train(TREES, encoder=encoder, layers=4)


def test_refusals(neural, corpus):
    for settings, cause in (
        ({"base": RELEASES / "05526cb/encoder.model"}, "no weights to train from"),
        ({"base": corpus.model}, "no encoder"),
        ({"base": neural.model, "encoder": neural.encoder}, "not both"),
        ({"base": neural.model}, "add --dev"),
        ({"adapters": True}, "about an encoder"),
        ({"encoder": neural.encoder, "learning_rate": -1}, "above 0"),
        ({"encoder": neural.encoder, "dev": []}, "no trees"),
    ):
        with pytest.raises(tds.TdsError, match=cause):
            tds.train(TREES, **settings)
