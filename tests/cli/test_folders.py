"""An output is what this command would write, or the command fails."""

import json
import os
import resource
import subprocess
from pathlib import Path

import pytest

from support.lists import write_lists
from support.processes import PLUGINS, TDS, environment, tds, until
from tds.formats.files import open_bytes

PARSER = "--scorer", "parser"
SLOW = "--scorer", "waits", "-j", 1
PLUGIN = """
import tds, helper
class Pick(tds.Scorer):
    def score(self, candidates):
        return [helper.SIGN * rank for rank in range(len(candidates))]
"""


@pytest.fixture(autouse=True)
def inputs(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for place, name in enumerate(["in/a", "in/b", "in/c", "p1/part", "p2/part"]):
        Path(name).parent.mkdir(exist_ok=True)
        write_lists(Path(name), corpus.lists[10 * place + 10 :][:10])


def contents(folder):
    files = (path for path in sorted(Path(folder).rglob("*")) if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_runs_share_a_folder_only_with_disjoint_outputs_and_the_next_replaces_a_draft(cluster):
    slow = [*TDS, "rerank", "in", *SLOW, "-o", "out/", "--report", "report"]
    running = cluster.spawn(slow, PLUGINS | {"SCORER_WAIT": "60"})
    until(lambda: any(path.stat().st_size for path in Path("out").glob(".tds-*.jsonl")))
    for output in "out/", "report":
        assert "another run is" in tds("rerank", "in/b", *PARSER, "-o", output, status=1).stderr
    tds("rerank", "p1", *PARSER, "-o", "out/")
    assert running.alive() and len(list(Path("out").glob(".tds-*.jsonl"))) == 1
    running.kill()
    tds("rerank", "in", *PARSER, "-o", "out/", "--report", "report")
    assert list(contents("out")) == ["a", "b", "c", "part"] and not list(Path().rglob("*.part"))


@pytest.mark.parametrize("bad", ["", "1 x\n-1\n(S", "2 x\n-1\n(S (A a))\n-2\n(S (A b))\n"])
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_file_is_named_and_the_others_are_finished(bad, jobs):
    tds("rerank", "in", *PARSER, "-o", "whole/")
    Path("in/b").write_text(bad)
    done = tds("rerank", "in", *PARSER, "-j", jobs, "-o", "out/", "--report", "report", status=1)
    assert "in/b" in done.stderr and not Path("report").exists() and not Path("out/b").exists()
    assert all(contents("whole")[name] == Path("out", name).read_text() for name in "ac")


@pytest.mark.parametrize("change", ["nothing", "input", "emptied", "scorer", "helper"])
def test_a_file_is_kept_only_if_this_run_would_make_it(change, corpus):
    Path("mine.py").write_text(PLUGIN)
    Path("helper.py").write_text("SIGN = 1")
    env = {"PYTHONDONTWRITEBYTECODE": "1"} if change == "helper" else {}
    scorer = ("--scorer", "mine:Pick") if change == "helper" else ("-m", corpus.model)
    job = "rerank", "in", *scorer, "--ranked", "-", "-o"
    Path("in/d").touch()
    tds(*job, "out/", status=1, env=env)
    write_lists(Path("in/d"), corpus.lists[:5])
    if change == "input":
        write_lists(Path("in/a"), corpus.lists[90:93])
    elif change == "emptied":
        Path("out/a").write_text("")
    elif change == "scorer":
        Path("out/a").write_text(tds("rerank", "in/a", *PARSER).stdout)
    elif change == "helper":
        Path("helper.py").write_text("SIGN = -1")
    resumed, afresh = tds(*job, "out/", env=env), tds(*job, "new/", env=env)
    assert (contents("out"), resumed.stdout) == (contents("new"), afresh.stdout)
    kept = {"nothing": "3 file(s) that", "helper": ""}.get(change, "2 file(s) that")
    assert kept in resumed.stderr and ("were kept" in resumed.stderr) == bool(kept)


def test_small_files_that_share_batches_give_the_workers_bytes(corpus, cluster):
    Path("many").mkdir()
    for number, kbest in enumerate(corpus.lists):
        write_lists(Path(f"many/{number:03}"), [kbest])
    job = "rerank", "many", "-m", corpus.model, "--ranked", "-"
    cluster.workers("all")
    local = tds(*job, "--gold", corpus.gold, "-o", "here/", "--report", "here/r.json")
    remote = tds(
        *job,
        "--gold",
        corpus.gold,
        "-o",
        "there/",
        "--report",
        "there/r.json",
        "--redis",
        cluster.url,
    )
    assert (local.stdout, contents("here")) == (remote.stdout, contents("there"))
    Path("many/050").write_text("2 x\n-1\n(S (A a))\n-2\n(S (A b))\n")
    assert "many/050" in tds(*job, "-o", "most/", status=1).stderr
    assert len(list(Path("most").glob("[0-9]*"))) == 119


def test_names_stay_apart(cluster, client):
    cluster.workers("all")
    run = cluster.tds("submit", "p1", *PARSER, "--open").stdout.strip()
    assert "is called p2/part" in cluster.tds("submit", "p2", "--to", run).stderr
    cluster.tds("fetch", run, "--wait", "-o", "out/", "--suffix", ".mrg")
    expected = [tds("rerank", name, *PARSER).stdout for name in ("p2/part", "p1/part")]
    assert contents("out") == dict(zip(["p2/part.mrg", "part.mrg"], expected, strict=True))
    for old, new in ("a", b"\xe8"), ("b", b"\xe9"):
        os.rename(f"in/{old}", b"in/" + new)
    report = client.fetch(client.submit("in", scorer="parser")).report
    assert [each["file"] for each in report["files"]] == ["c", "\\xe8", "\\xe9"]
    message = tds("rerank", "p1", "p2", *PARSER, "-o", "out/", status=1).stderr
    assert "p1/part and p2/part" in message


def test_no_output_replaces_an_input_or_the_model(cluster, corpus):
    cluster.workers("all")
    Path("out").mkdir()
    Path("out/part").write_bytes(model := corpus.model.read_bytes())
    before, job = contents("p1"), ("p1", "-m", "out/part")
    assert "already an input" in tds("rerank", *job, "-o", "out/", status=1).stderr
    run = cluster.tds("submit", *job).stdout.strip()
    for output in "p1/", "p1/part", "out/":
        assert "is an input" in cluster.tds("fetch", run, "--wait", "-o", output, status=1).stderr
    assert (contents("p1"), Path("out/part").read_bytes()) == (before, model)


def test_an_output_folder_takes_a_suffix(neural):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("Dogs bark.")
    job = "parse", "texts", "-m", neural.model, "--to", "tds", "-o", "out/", "--suffix", "jsonl"
    tds(*job)
    assert json.loads(contents("out")["a.jsonl"])["text"] == "Dogs bark."
    Path("texts/a.csv").write_text("text\nCats purr.")
    assert "a.csv and a.txt" in tds(*job, status=1).stderr


def test_a_full_disk_names_the_file():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    done = tds("rerank", "in", *PARSER, "-j", 1, "-o", "out/", preexec_fn=limit, status=1)
    assert "out/a: cannot write it" in done.stderr and not contents("out")


def test_a_single_tree_is_answered_at_once(corpus):
    command = [*TDS, "rerank", "-", *PARSER, "--follow"]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(), text=True, **pipes) as process:
        for tree in corpus.last[:3]:
            print(tree, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{tree}\n"
    assert process.returncode == 0


def test_fetch_names_the_bad_file_that_a_run_went_on_without(cluster):
    cluster.workers("all")
    Path("in/b").write_text("garbage")
    run = tds("rerank", "in", *PARSER, "-o", "out/", "--redis", cluster.url, status=1).stderr
    run = run.split("run ")[1].split()[0]
    for output in "again/", "one":
        assert "in/b:1" in cluster.tds("fetch", run, "-o", output, status=1).stderr
    assert contents("again").items() <= contents("out").items() and "c" in contents("again")
    assert not Path("one").exists()


def test_a_linked_folder_is_followed_and_a_loop_is_refused():
    Path("in/more").symlink_to("../p1")
    assert not tds("rerank", "in", *PARSER, "-o", "out/").stderr
    assert Path("out/more/part").read_text() == tds("rerank", "p1", *PARSER).stdout
    Path("p1/back").symlink_to("../in")
    refused = tds("rerank", "in", *PARSER, "-o", "new/", status=1).stderr
    assert "in/more/back: this link leads back" in refused


def test_a_skipped_file_gets_no_output_and_no_output_has_a_misleading_name(neural):
    Path("texts").mkdir()
    Path("texts/a.csv").write_text("text\nCats purr.")
    Path("texts/bad.txt").write_bytes(b"caf\xe9")
    Path("texts/empty.txt").touch()
    tds("parse", "texts", "-m", neural.model, "--to", "tds", "--skip-bad", "-o", "out/")
    assert list(contents("out")) == ["a.jsonl", "empty.txt"]


def test_an_outputs_name_picks_its_format_or_is_refused(neural):
    Path("a.txt").write_text("Cats purr.")
    job = "parse", "a.txt", "-m", neural.model, "-j", 1
    for name, to in ("p.conllu", "ud"), ("p.jsonl", "tds"), ("p.mrg", "trees"):
        tds(*job, "-o", f"{name}.zst")
        with open_bytes(f"{name}.zst") as file:
            assert file.read().decode() == tds(*job, "--to", to).stdout
        assert Path(f"{name}.zst").read_bytes().startswith(b"\x28\xb5\x2f\xfd")
    for wrong in ["-o", "p.pdf"], ["--to", "tds", "-o", "p.csv"]:
        assert "cannot be written as" in tds(*job, *wrong, status=1).stderr


def test_every_reader_takes_an_encoding(neural):
    Path("a.mrg").write_bytes("(S (NP (NNP Zoë)) (VP (VBZ sings)))".encode("cp1252"))
    for job in ["search", "--tree", "NP"], ["extract"], ["split-conjuncts"], ["convert"], ["draw"]:
        assert "Zoë" in tds(*job, "a.mrg", "--encoding", "cp1252").stdout
        assert "--encoding" in tds(*job, "a.mrg", status=1).stderr


def test_a_tds_file_keeps_all_that_the_parser_found(en):
    Path("a.txt").write_text("The dog slept all day.")
    tds("parse", "a.txt", "-j", 1, "-o", "a.jsonl")
    for job in ["search", "--tree", "NP-SBJ|NP-TMP"], ["extract"]:
        saved, fresh = (tds(*job, name, "--to", "jsonl").stdout for name in ("a.jsonl", "a.txt"))
        assert saved == fresh != ""


def test_a_bad_file_that_is_named_first_costs_only_itself():
    Path("empty").touch()
    assert "empty" in tds("rerank", "empty", "in/a", *PARSER, "-o", "out/", status=1).stderr
    assert contents("out")["a"] == tds("rerank", "in/a", *PARSER).stdout
    assert "empty" not in contents("out")


def test_files_of_the_same_sentences_get_that_warning_and_no_false_one():
    for name in "one", "two":
        Path(name).write_text("2\t1\n-1.0\n( (S (NN a)) )\n-2.0\n( (NP (NN a)) )\n\n")
    said = tds("rerank", "one", "two", *PARSER, "--log-base", "e").stderr
    assert "tds combine" in said and "--log-base" not in said
