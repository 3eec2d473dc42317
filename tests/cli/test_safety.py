"""Nothing is lost, and no option is passed over without a word."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import tds
from support.lists import EXAMPLES, TREEBANK
from support.processes import PLUGINS, TDS, environment
from support.processes import tds as command

KBEST, GOLD = EXAMPLES / "dev.kbest", EXAMPLES / "dev.gold.mrg"


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k").write_bytes(KBEST.read_bytes())

    def run(line, status=1):
        script = f"{line.replace('RERANK', ' '.join(TDS) + ' rerank -j 1 --scorer parser')}"
        done = subprocess.run(
            ["bash", "-c", script], env=environment(), capture_output=True, text=True
        )
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        assert "Exception ignored" not in done.stderr and not list(tmp_path.glob(".tds-*"))
        return done.stderr

    return run


@pytest.mark.parametrize(
    "line", ["RERANK - -o k < k", "RERANK k >> k", "RERANK /dev/stdin -o k < k"]
)
def test_an_input_is_never_written_over(shell, line):
    assert "already an input" in shell(line)
    assert Path("k").read_bytes() == KBEST.read_bytes()


@pytest.mark.parametrize(
    "arguments",
    [
        ("train", TREEBANK, "--tune", KBEST, GOLD, "--component", "knows"),
        ("tune", "MODEL", KBEST, GOLD, "--component", "knows"),
        ("experiment", KBEST, "--gold", GOLD, "--scorer", "knows", "-m", "MODEL"),
        ("rerank", KBEST, "--scorer", "knows", "-m", "MODEL"),
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_plug_ins_file_is_an_input_too(corpus, tmp_path, arguments):
    known = shutil.copy(GOLD, tmp_path / "known")
    given = [corpus.model if each == "MODEL" else each for each in arguments]
    given += "--file", f"trees={known}", "--option", "liking=1", "-o", known
    assert "already an input" in command(*given, env=PLUGINS, status=1).stderr
    assert known.read_bytes() == GOLD.read_bytes()


def test_python_compares_and_explains_as_the_commands_do(tmp_path):
    command("rerank", KBEST, "--scorer", "parser", "-o", first := tmp_path / "first.mrg")
    assert tds.compare(GOLD, first, GOLD) == json.loads(
        command("evaluate", GOLD, first, GOLD, "--json").stdout
    )
    page = command("explain", KBEST, "--scorer", "parser", "--sentence", 2).stdout
    assert tds.explain(KBEST, scorer="parser", sentence=2) == page


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: tds.explain(KBEST, scorer="parser", sentence=0), "sentence must be at least 1"),
        (lambda: tds.explain(KBEST, scorer="parser", top=0), "top must be at least 1"),
        (lambda: tds.explain([], scorer="parser"), "give a file of lists"),
        (lambda: tds.compare(GOLD), "give a file to compare"),
        (lambda: tds.compare(GOLD, GOLD, GOLD, samples=0), "samples must be at least 100"),
        (lambda: tds.compare(GOLD, GOLD, GOLD, seed=-1), "seed must be at least 0"),
        (lambda: tds.experiment(KBEST, GOLD, scorers=["parser"], samples=0), "at least 100"),
    ],
)
def test_python_refuses_what_the_commands_refuse(call, cause):
    with pytest.raises(tds.InputError, match=cause):
        call()


def test_drawn_text_is_split_as_the_flags_say():
    drawn = "draw", "--text", "Dogs bark at\ncats", "--line-breaks"
    assert "cats" in command(*drawn, "space").stdout
    assert "cats" not in command(*drawn, "end").stdout


@pytest.mark.parametrize("name", ["/proc/self/fd/1", "/dev/stdout", "link"])
def test_a_descriptor_is_appended_to(shell, name):
    shell(f"echo kept > log; ln -s /dev/fd/1 link; RERANK k -o {name} >> log", 0)
    assert (
        Path("log").read_text().startswith("kept\n(") and Path("log").read_text().count("\n") == 13
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("RERANK k -o /dev/full", "/dev/full: cannot write it: No space left"),
        ("RERANK k > /dev/full", "standard output: cannot write it: No space left"),
        ("RERANK k >&-", "standard output: cannot write it"),
        ("ulimit -f 1; trap '' XFSZ; RERANK k -o big", "big: cannot write it: File too large"),
        ("ln -s loop loop; RERANK k -o loop", "loop: cannot write it: Too many levels"),
        ("RERANK k --ranked newdir/", "newdir/: cannot write it: it is a folder"),
    ],
)
def test_when_one_output_fails_none_appears(shell, line, cause):
    Path("report").write_text("old")
    assert cause in shell(f"{line} --report report")
    assert Path("report").read_text() == "old" and not Path("newdir").exists()


def test_repeated_tuning_lists_add_up(tmp_path):
    tunes = "--tune", EXAMPLES / "train.kbest", TREEBANK, "--tune", KBEST, GOLD
    done = command("train", TREEBANK, *tunes, "--features", "dense", "-o", tmp_path / "m")
    assert tds.load_model(tmp_path / "m").tuning["lists"] == 52 and "warning" not in done.stderr


@pytest.mark.parametrize(
    ("words", "warning"),
    [
        ("rerank k --scorer parser -k 2 -k3", "-k is given 2 times"),
        ("rerank k --scorer=tds --scorer parser", "--scorer is given 2 times"),
        ("convert G --function-tags --no-function-tags", "is given 2 times"),
        ("rerank k -m M --scorer tds --aim uas", "--aim has no effect with the scorer tds"),
        ("rerank k --scorer parser --keep 1h", "--keep has no effect without --redis"),
        ("rerank k -m M -k 2 --aim uas", ""),
    ],
)
def test_options_that_are_lost(shell, corpus, words, warning):
    done = command(*({"M": corpus.model, "G": GOLD}.get(word, word) for word in words.split()))
    assert warning in done.stderr and done.stderr.count("warning") == bool(warning)


def test_settings_for_a_run_that_exists(cluster, client):
    run = client.submit(KBEST, scorer="parser", seal=False)
    assert (
        "--keep has no effect" in cluster.tds("submit", KBEST, "--to", run, "--keep", "1h").stderr
    )


def test_local_commands_need_no_posix_signals(tmp_path, corpus):
    (tmp_path / "sitecustomize.py").write_text(
        "import signal\nfor name in 'SIGHUP', 'SIGALRM', 'SIGUSR1', 'setitimer':\n"
        "    delattr(signal, name)\n"
    )
    env = {"PYTHONPATH": str(tmp_path)}
    assert "rerank" in command("--help", env=env).stdout
    assert command("rerank", KBEST, "-m", corpus.model, "-j", 2, env=env).stdout.count("\n") == 12


def test_the_sdist_has_all_that_the_tests_need(tmp_path):
    root = EXAMPLES.parent
    for name in "shared", "services", "tests", "examples", "deploy", "docs":
        shutil.copytree(root / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    wanted = {str(p.relative_to(tmp_path)) for p in tmp_path.rglob("*") if p.is_file()}
    for name in "pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE":
        shutil.copy(root / name, tmp_path)
    script = "from setuptools import build_meta; build_meta.build_sdist('dist')"
    subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"TDS_PURE": "1"},
        check=True,
        capture_output=True,
    )
    with tarfile.open(next((tmp_path / "dist").iterdir())) as archive:
        assert wanted <= {name.partition("/")[2] for name in archive.getnames()}


@pytest.mark.parametrize("flag", ["--report", "--ranked"])
def test_following_empties_no_output_before_all_are_open(tmp_path, flag):
    (output := tmp_path / "out.mrg").write_text("kept")
    job = "rerank", KBEST, "--scorer", "parser", "--follow", "-o", output
    assert "cannot write" in command(*job, flag, tmp_path / "missing/more.json", status=1).stderr
    assert output.read_text() == "kept"
    command(*job)
    assert output.read_text() == command(*job[:4]).stdout
