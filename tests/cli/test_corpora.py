import json
import lzma
import os
import subprocess

import pytest

from support.lists import write_lists
from support.processes import TDS, environment, tds, until

NAMES = [f"{folder}/{number}.kbest" for folder in "ab" for number in range(3)]


@pytest.fixture
def job(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for place, name in enumerate(NAMES):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        write_lists(tmp_path / "in" / name, corpus.lists[20 * place :][:20])
    return "in", "--gold", corpus.gold, "--batch-size", 12_000


def joined(folder):
    assert [str(p.relative_to(folder)) for p in sorted(folder.rglob("*")) if p.is_file()] == NAMES
    return "".join((folder / name).read_text() for name in NAMES)


def test_a_folder_in_and_a_folder_out_here_and_on_workers(job, corpus, cluster, tmp_path):
    whole = tds("rerank", corpus.kbest, *job[1:], "-m", corpus.model, "--report", "whole").stdout
    tds(
        "rerank", *job, "-m", corpus.model, "-o", "out/", "--report", "report", "--ranked", "ranked"
    )
    assert joined(tmp_path / "out") == whole
    report = json.loads((tmp_path / "report").read_text())
    files = report.pop("files")
    assert report == json.loads((tmp_path / "whole").read_text())
    assert [(each["file"], each["metrics"]["sentences"]) for each in files] == [
        (n, 20) for n in NAMES
    ]
    ranked = [json.loads(line)["file"] for line in (tmp_path / "ranked").read_text().splitlines()]
    assert ranked == [name for name in NAMES for _ in range(20)]
    run = cluster.tds("submit", *job, "-m", corpus.model).stdout.strip()
    workers = [cluster.worker("all", "--exit-when-idle", 1) for _ in range(2)]
    cluster.tds("fetch", run, "--follow", "-o", "fetched/", "--report", "again")
    assert joined(tmp_path / "fetched") == whole and [worker.wait() for worker in workers] == [0, 0]
    assert (tmp_path / "again").read_text() == (tmp_path / "report").read_text()


def test_a_killed_corpus_goes_on_from_its_finished_files(job, corpus, cluster, tmp_path):
    job = "rerank", *job, "-j", 1, "-o", "out/", "--report", "report", "--ranked", "-"
    model, stalling = ("-m", corpus.model), tmp_path / "out" / NAMES[4]
    stalling.parent.mkdir(parents=True)
    os.mkfifo(stalling)
    killed = cluster.spawn([*TDS, *job, *model])
    until((tmp_path / "out" / NAMES[3]).exists)
    killed.kill()
    stalling.unlink()
    inode = (tmp_path / "out" / NAMES[0]).stat().st_ino
    resumed = tds(*job, *model)
    assert "were kept" in resumed.stderr and (tmp_path / "out" / NAMES[0]).stat().st_ino == inode
    outputs = joined(tmp_path / "out"), resumed.stdout, (tmp_path / "report").read_text()
    afresh = tds(*job, *model)
    assert "were kept" not in afresh.stderr
    assert outputs == (joined(tmp_path / "out"), afresh.stdout, (tmp_path / "report").read_text())


def test_other_settings_start_a_corpus_again(job, tmp_path):
    job = "rerank", "in", "--scorer", "parser", "-o", "out/"
    (tmp_path / "in" / NAMES[-1]).write_text("1 x\n-1\n(S")
    tds(*job, status=1)
    (tmp_path / "in" / NAMES[-1]).write_text("(S (NN x))")
    assert "were kept" not in tds(*job, "--to", "tds").stderr
    assert (tmp_path / "out" / NAMES[0]).read_text().startswith("{")


def test_folders_that_would_lose_data_are_refused(job):
    for words, cause in {
        "in -o in/": "inside the input",
        "in/a/0.kbest -o in/a/": "already an input",
        "in/a in/b -o out/": "same name",
    }.items():
        assert cause in tds("rerank", *words.split(), "--scorer", "parser", status=1).stderr


def test_text_folders_keep_empty_and_compressed_files(neural, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/empty").touch()
    (tmp_path / "in/one.xz").write_bytes(lzma.compress(b"Dogs bark."))
    tds("parse", tmp_path / "in", "-m", neural.model, "-o", f"{tmp_path}/out/")
    assert (tmp_path / "out/empty").read_text() == ""
    assert lzma.decompress((tmp_path / "out/one.xz").read_bytes()).startswith(b"(ROOT")


@pytest.mark.parametrize("where", ["-j 1", "-j 2", "--redis"])
def test_a_pipe_is_answered_as_it_goes(where, corpus, cluster):
    flags = (
        [*where.split(), cluster.url] if where == "--redis" and cluster.workers() else where.split()
    )
    command = [*TDS, "rerank", "-", "--scorer", "parser", "--follow", *flags]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, env=environment(), text=True, **pipes) as process:
        for text, kbest in zip(
            corpus.kbest.read_text().split("\n\n"), corpus.lists[:3], strict=False
        ):
            print(text, file=process.stdin, flush=True)
            assert process.stdout.readline() == f"{kbest[0][1]}\n"
    assert process.returncode == 0
