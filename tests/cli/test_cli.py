import csv
import gzip
import json
import os
import pty
import subprocess
import sys

import conllu
import pytest

from support.lists import EXAMPLES, TREEBANK, write_lists
from support.processes import PLUGINS, TDS, environment, free_port, tds

KEYS = {"sentences", "f1", "uas", "bds", "bas", "jds"}


def test_help_and_version():
    assert "Examples:" in tds("--help").stdout
    assert "--gold" in tds("rerank", "-h").stdout
    assert tds("--version").stdout.startswith("tds 0.")


def test_rerank_writes_trees_as_they_came_and_a_report(corpus, tmp_path):
    trees, report = tmp_path / "best.mrg", tmp_path / "report.json"
    done = tds(
        "rerank",
        corpus.kbest,
        "-m",
        corpus.model,
        "--gold",
        corpus.gold,
        "-o",
        trees,
        "--report",
        report,
    )
    assert [line.split()[0] for line in done.stdout.splitlines()] == [
        "F1",
        "first-best",
        "tuned",
        "oracle",
    ]
    for line, kbest in zip(trees.read_text().splitlines(), corpus.lists, strict=True):
        assert line in ([tree for _, tree in kbest] or ["(())"])
    record = json.loads(report.read_text())
    assert all(set(record[key]) >= KEYS for key in ("metrics", "first_best", "oracle"))
    evaluated = json.loads(tds("evaluate", corpus.gold, trees, "--json").stdout)
    assert record["metrics"] == {key: evaluated[key] for key in record["metrics"]}


def test_results_do_not_depend_on_jobs_batches_or_standard_input(corpus, tmp_path):
    def run(source, *options, **more):
        report = tmp_path / "report.json"
        done = tds(
            "rerank",
            source,
            "-m",
            corpus.model,
            "--gold",
            corpus.gold,
            "--report",
            report,
            *options,
            **more,
        )
        assert "first-best" in done.stderr
        return done.stdout, report.read_bytes()

    expected = run(corpus.kbest, "--jobs", 1)
    assert run(corpus.kbest, "--jobs", 3, "--batch-size", 1) == expected
    assert run("-", "--batch-size", 9000, input=corpus.kbest.read_text()) == expected


def test_parser_and_k_go_by_descending_score(corpus, tmp_path):
    path = write_lists(tmp_path / "unsorted", [kbest[::-1] for kbest in corpus.lists[:7]], "moses")
    first = "".join(kbest[0][1] + "\n" for kbest in corpus.lists[:7])
    assert tds("rerank", path, "--scorer", "parser").stdout == first
    assert tds("rerank", path, "-m", corpus.model, "-k", 1).stdout == first


def test_ranked_output_is_read_again(corpus, tmp_path):
    lists = [
        [(-1.0 if rank < 4 else float("-inf"), t) for rank, (_, t) in enumerate(k)]
        for k in corpus.lists[:12]
    ]
    path, ranked = write_lists(tmp_path / "tied", lists, "berkeley"), tmp_path / "ranked.jsonl.gz"
    chosen = tds("rerank", path, "-m", corpus.model, "--ranked", ranked).stdout
    records = [json.loads(line) for line in gzip.decompress(ranked.read_bytes()).splitlines()]
    assert [
        r["candidates"][0]["tree"] if r["candidates"] else "(())" for r in records
    ] == chosen.splitlines()
    for candidate in records[0]["candidates"]:
        assert sum(candidate["factors"].values()) == pytest.approx(candidate["total"])
    assert tds("rerank", ranked, "-m", corpus.model).stdout == chosen


def test_bad_input_leaves_nothing_behind(corpus, tmp_path):
    text, gold = corpus.kbest.read_text(), corpus.gold.read_text().splitlines(keepends=True)
    lines = text.splitlines(keepends=True)
    files = {
        "broken": "".join(
            [*lines[:1000], *(line.replace("(. .)", "(.)") for line in lines[1000:])]
        ),
        "short": text[:-200].rpartition("\n")[0],
        "gapped": "".join(gold[:50] + gold[51:]),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    model, output = ["-m", corpus.model], tmp_path / "out"
    output.write_text("earlier")
    for arguments, message in [
        (
            [tmp_path / "broken", *model, "--batch-size", 5000, "-j", 2],
            "broken:1001: the tag '.' has no word",
        ),
        ([tmp_path / "short", *model], "cut short"),
        ([corpus.kbest, *model, "--gold", tmp_path / "gapped"], "sentence 51 differs"),
        ([corpus.kbest, "-m", corpus.gold], "not a tds model"),
        ([corpus.kbest], "needs a model"),
        ([tmp_path / "absent", *model], "absent: cannot read it"),
        ([output, *model], "already an input"),
        ([corpus.kbest, *model, "--report", tmp_path / "no/folder"], "cannot write it"),
        ([corpus.kbest, *model, "--scorer", "nonesuch"], "not installed"),
        ([corpus.kbest, "--scorer", "miscounts"], "one number for each candidate"),
        ([corpus.kbest, "--scorer", "raises"], "cannot stomach"),
        (
            [corpus.kbest, *model, "--redis", f"redis://127.0.0.1:{free_port()}"],
            "cannot reach Redis",
        ),
    ]:
        assert message in tds("rerank", *arguments, "-o", output, status=1, env=PLUGINS).stderr
        assert output.read_text() == "earlier"
        assert {path.name for path in tmp_path.iterdir()} == {*files, "out"}
    assert tds("rerank", tmp_path / "broken", *model, "--batch-size", 1, status=1).stdout == ""


def test_convert_reads_its_own_output_and_writes_conllu(tmp_path):
    lines = tds("convert", TREEBANK).stdout
    assert tds("convert", "-", input=lines).stdout == lines
    sentences = conllu.parse(tds("convert", "-", "--to", "conllu", input=lines).stdout)
    assert len(sentences) == 40
    assert all(sum(token["head"] == 0 for token in sentence) == 1 for sentence in sentences)
    mary = {token["form"]: token for token in sentences[0]}
    assert [mary[word]["head"] for word in ("is", "old", "and", "beautiful")] == [3, 8, 5, 5]
    assert mary["old"]["misc"]["Junction"] == mary["and"]["misc"]["Block"]
    assert (mary["is"]["misc"]["Role"], mary["song"]["misc"]["Derived"]) == ("functional", "noun")
    (tmp_path / "tds.jsonl").write_text(lines)
    scores = json.loads(tds("evaluate", TREEBANK, tmp_path / "tds.jsonl", "--json").stdout)
    assert (scores["f1"], scores["bas"]) == (100, 100)


def test_evaluate_breaks_its_counts_down(corpus, tmp_path):
    test, rows = tmp_path / "test", tmp_path / "rows.tsv"
    test.write_text("\n".join(corpus.last))
    record = json.loads(
        tds("evaluate", corpus.gold, test, "--json", "--breakdown", "--sentences", rows).stdout
    )
    matched = record["counts"]["f1"]["matched"]
    assert (
        sum(
            int(r["f1_matched"])
            for r in csv.DictReader(rows.read_text().splitlines(), delimiter="\t")
        )
        == matched
    )
    assert sum(label["matched"] for label in record["by_label"].values()) == matched
    assert sum(group["sentences"] for group in record["by_length"].values()) == 120
    assert "adverb" in tds("evaluate", corpus.gold, test, "--breakdown").stdout


def test_an_experiment_agrees_with_single_runs(corpus, tmp_path, cluster):
    job = [corpus.kbest, "-m", corpus.model, "--gold", corpus.gold]
    experiment = ["experiment", *job, "-k", "2,6", "--samples", 500]
    text = tds(*experiment, "--to", "json", "--plot", tmp_path / "f1.png").stdout
    rows = {(row["scorer"], row["k"]): row for row in json.loads(text)["rows"]}
    assert len(rows) == 1 + 2 * 5
    for scorer, k in ("tuned", 2), ("pcfg", 6):
        report = json.loads(
            tds("rerank", *job, "--scorer", scorer, "-k", k, "--report", "-").stdout
        )
        for key, row in (
            ("metrics", (scorer, k)),
            ("oracle", ("oracle", k)),
            ("first_best", ("first-best", 1)),
        ):
            assert all(report[key][metric] == rows[row][metric] for metric in KEYS)
    gain = rows["tuned", 6]["against_first_best"]["f1"]
    assert 0 < gain["low"] < gain["gain"] < gain["high"]
    assert gain["p"] < 0.05
    assert (tmp_path / "f1.png").read_bytes().startswith(b"\x89PNG")
    cluster.workers()
    assert cluster.tds(*experiment, "--to", "json", "--batch-size", 30_000).stdout == text


@pytest.mark.parametrize(
    ("name", "start"),
    [("t.md", "| Scorer | k |"), ("t.tex", "\\begin{tabular}"), ("t.csv", "scorer,k,f1")],
)
def test_an_experiment_takes_its_style_from_the_output(tmp_path, name, start):
    job = [
        EXAMPLES / "dev.kbest",
        "--gold",
        EXAMPLES / "dev.gold.mrg",
        "--scorer",
        "parser",
        "-k",
        3,
    ]
    tds("experiment", *job, "-o", tmp_path / name)
    text = (tmp_path / name).read_text()
    assert text.startswith(start)
    assert "1.0" in text, "a system that is the first-best has a p-value of 1"


def test_progress_shows_on_a_terminal(tmp_path):
    ours, theirs = pty.openpty()
    command = [*TDS, "train", TREEBANK, "-o", tmp_path / "model"]
    with subprocess.Popen(command, stderr=theirs, env=environment({"TERM": "xterm"})):
        shown = b""
        while b"trained on" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"Counting events" in shown


def test_the_library_loads_nothing_of_the_services():
    code = "import sys; from tds import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"redis", "rq", "prometheus_client", "typer", "tds_services"} & set(loaded)
    assert "tds.api" in loaded


def test_outputs_destroy_nothing(corpus, tmp_path):
    inside = tmp_path / "treebank" / "one.mrg"
    inside.parent.mkdir()
    inside.write_text("(NP (NN a))\n")
    assert "already an input" in tds("train", inside.parent, "-o", inside, status=1).stderr
    job = ["rerank", corpus.kbest, "--scorer", "parser"]
    with open(inside, "ab") as log:
        subprocess.run([*TDS, *job, "-o", "/dev/stdout"], env=environment(), stdout=log, check=True)
    assert inside.read_text() == "(NP (NN a))\n" + tds(*job).stdout
    tds(*job, "-o", "/dev/full", "--report", tmp_path / "report", status=1)
    assert not (tmp_path / "report").exists()


def test_a_misplaced_url_is_not_quoted():
    error = tds("worker", "scorer", "redis://:hunter2@127.0.0.1:1", status=1).stderr
    assert "--redis" in error
    assert "hunter2" not in error
