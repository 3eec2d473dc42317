import json
import shutil

import pytest

import tds
from support.lists import EXAMPLES, TREEBANK
from support.processes import PLUGINS
from support.processes import tds as command

TUNE = "--tune", EXAMPLES / "train.kbest", TREEBANK, "--features", "dense"


def test_a_class_in_python_with_options_files_and_built_in_scores(model, corpus, tmp_path):
    class Mine(tds.Scorer):
        def score(self, candidates):
            return [
                float(self.options["sign"]) * c.score(self.files["name"].decode())
                for c in candidates
            ]

    (tmp_path / "name").write_text("pcfg")
    lists, files = list(tds.read_kbest(corpus.kbest)), {"name": tmp_path / "name"}
    same, opposite = (
        tds.rerank(lists, model, scorer=Mine, options={"sign": s}, files=files) for s in (1, -1)
    )
    assert same == tds.rerank(lists, model, scorer="pcfg") != opposite


def test_a_class_by_name_runs_only_locally_and_prints_apart(corpus, cluster):
    job = "rerank", corpus.kbest, "--scorer", "tds_test_scorers:Chatty"
    for jobs in 1, 2:
        done = command(*job, "-j", jobs, cwd=PLUGINS["PYTHONPATH"])
        assert done.stdout == command(*job[:3], "parser").stdout
        assert done.stderr.count("thinking") == done.stderr.count("hard") == 119
    assert (
        "never goes to workers" in cluster.tds(*job, env=PLUGINS, status=1).stderr
        or not cluster.keys()
    )
    assert "cannot import" in command(*job, status=1).stderr


def test_an_error_inside_a_generator_keeps_its_detail():
    class Lazy(tds.Scorer):
        def score(self, candidates):
            return (int("many") for _ in candidates)

    with pytest.raises(tds.ScorerError, match="many"):
        tds.rerank([["(NN a)"]], None, scorer=Lazy)


@pytest.mark.parametrize("liking", [3, -3])
def test_a_component_gets_its_weight_and_gain(liking, corpus, tmp_path):
    (tmp_path / "known").write_text(TREEBANK.read_text() + corpus.gold.read_text())
    flags = (
        "--component",
        "knows",
        "--option",
        f"liking={liking}",
        "--file",
        f"trees={tmp_path / 'known'}",
    )
    done = command("train", TREEBANK, *TUNE, *flags, "-o", tmp_path / "m", env=PLUGINS)
    picked = tds.load_model(tmp_path / "m").tuning
    assert picked["plug-in knows weight"] * liking > 0 and "held-out gain" in done.stderr
    command(
        "tune", corpus.model, corpus.kbest, corpus.gold, *flags, "-o", tmp_path / "m", env=PLUGINS
    )
    assert tds.load_model(tmp_path / "m").tuning["plug-in knows gain"] > 0
    (tmp_path / "known").unlink()
    job = "rerank", corpus.kbest, "-m", tmp_path / "m", "--gold", corpus.gold, "--report", "-"
    assert json.loads(command(*job, env=PLUGINS).stdout)["metrics"]["f1"] > 99
    assert "'knows' is not installed" in command(*job, status=1).stderr


def test_the_example_as_a_scorer_and_a_component_on_workers(corpus, cluster, tmp_path):
    site = shutil.copytree(EXAMPLES / "plugin", tmp_path / "site")
    (site / "links-1.dist-info").mkdir()
    (site / "links-1.dist-info/METADATA").write_text("Name: links\nVersion: 1\n")
    (site / "links-1.dist-info/entry_points.txt").write_text(
        "[tds.scorers]\nshort-links = tds_short_links:ShortLinks"
    )
    env, flags = (
        {"PYTHONPATH": str(site)},
        ["--option", "cost=9", "--file", f"free={site / 'free.txt'}"],
    )
    command(
        "train",
        TREEBANK,
        *TUNE,
        "--component",
        "short-links",
        *flags,
        "-o",
        tmp_path / "m",
        env=env,
    )
    cluster.workers(env=env)
    found = []
    for job in (
        ["-m", tmp_path / "m"],
        *(["--scorer", "short-links", *flags[:n]] for n in (0, 2, 4)),
    ):
        found.append(
            command("rerank", corpus.kbest, *job, "--ranked", "-", "-j", 1, env=env).stdout
        )
        assert cluster.tds("rerank", corpus.kbest, *job, "--ranked", "-").stdout == found[-1]
    assert len(set(found)) == 4 and "plug-in short-links" in found[0]


@pytest.fixture
def named_encoder(tmp_path):
    """The environment with a plug-in named `encoder`, which picks the last candidate."""
    site = shutil.copytree(PLUGINS["PYTHONPATH"], tmp_path / "site")
    entries = next(site.glob("*.dist-info")) / "entry_points.txt"
    entries.write_text("[tds.scorers]\nencoder = tds_test_scorers:Waits\n")
    return {"PYTHONPATH": str(site), "SCORER_WAIT": "0"}


def test_a_plugin_named_like_a_built_in_scorer_is_refused(named_encoder, neural, corpus):
    job = "rerank", corpus.kbest, "-m", neural.model, "--scorer", "encoder"
    assert "as a built-in scorer is" in command(*job, env=named_encoder, status=1).stderr


def test_options_that_a_plugin_cannot_get_are_reported():
    class Own(tds.Scorer):
        options = property(lambda self: {"sign": 1})
        files = None

        def score(self, candidates):
            return [self.options["sign"] * len(self.files) * c.rank for c in candidates]

    given = {"options": {"sign": -1}, "files": {"any": TREEBANK}}
    with pytest.warns(UserWarning, match="Own has its own `options`"):
        [tree] = tds.rerank([["(NN a)", "(JJ a)"]], None, scorer=Own, **given)
    assert tree.label() == "JJ"
