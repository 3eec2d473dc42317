"""The examples in the README, the docs and the docstrings, run as they are written."""

import ast
import doctest
import importlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.processes import environment, free_port

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]
PATH = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return found


def shell(script, env=None):
    command = ["bash", "-euo", "pipefail", "-c", script]
    done = subprocess.run(
        command, env=environment(PATH | (env or {})), capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "checkout/examples")
    monkeypatch.chdir(tmp_path / "checkout")


def test_the_readme_from_a_sentence_to_a_fetched_result(cluster, en):
    port = str(free_port())
    facts, files, trees, lists, up, remote = (
        b.replace("6380", port) for b in blocks("README.md", "sh")
    )
    assert [shell(facts), shell(trees)] == blocks("README.md", "text")
    shell(files + lists)
    started = cluster.spawn(["bash", "-c", f"exec {up}"], PATH)
    started.says("Monitor:")
    shell(remote)
    started.signal(signal.SIGINT)
    assert started.wait() == 0
    assert Path("fetched.mrg").read_bytes() == Path("best.mrg").read_bytes()
    assert Path("facts-from-workers.xlsx").read_bytes() == Path("facts.xlsx").read_bytes()
    assert Path("mary.svg").read_bytes() == (ROOT / "docs/images/mary.svg").read_bytes()


@pytest.mark.parametrize(
    "page", ["structure", "scorers", "evaluation", "parsing", "models", "ud", "input"]
)
def test_local_commands(page, en):
    shell("".join(blocks(f"docs/{page}.md", "sh")))


@pytest.mark.parametrize("page", ["propositions", "entities"])
def test_commands_print_what_the_page_shows(page, en):
    shutil.copy(ROOT / "LICENSE-APACHE", ".")
    printed = list(map(shell, blocks(f"docs/{page}.md", "sh")))
    assert printed == blocks(f"docs/{page}.md", "text")


def test_the_page_on_the_store(en):
    shell("".join(blocks("docs/store.md", "sh")))
    result = doctest.testfile(str(ROOT / "docs/store.md"), module_relative=False)
    assert (result.failed, result.attempted) == (0, 5)


def test_the_corpus_tutorial(en):
    printed = shell("".join(blocks("docs/corpus.md", "sh")))
    assert printed.endswith("Ann washed the cups.\nAnn dried the cups.\n")
    assert len(Path("complexity.csv").read_text().splitlines()) == 1 + 3
    assert Path("complexity.png").read_bytes().startswith(b"\x89PNG")
    assert ",who " in Path("relatives.csv").read_text().replace('"', "")
    assert "[{NP}" in Path("figure.tex").read_text()


def test_the_commands_for_runs(cluster):
    cluster.workers()
    shell("".join(blocks("docs/runs.md", "sh")), {"TDS_REDIS_URL": cluster.url})
    assert len(Path("all.mrg").read_text().splitlines()) == 40 + 12


def test_the_python_page(cluster, monkeypatch, en):
    cluster.workers("all")
    monkeypatch.setenv("TDS_REDIS_URL", cluster.url)
    monkeypatch.delenv("TDS_REDIS_PREFIX", raising=False)
    result = doctest.testfile(str(ROOT / "docs/python.md"), module_relative=False, encoding="utf-8")
    assert (result.failed, result.attempted > 10) == (0, True)


def test_the_plugin_on_the_python_page(tmp_path):
    (tmp_path / "my_package.py").write_text(blocks("docs/python.md", "python")[0])
    entry = (
        blocks("docs/python.md", "toml")[0].replace('"', "").replace("project.entry-points.", "")
    )
    (tmp_path / "mine-1.dist-info").mkdir()
    (tmp_path / "mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1\n")
    (tmp_path / "mine-1.dist-info/entry_points.txt").write_text(entry)
    shell("tds rerank examples/dev.kbest --scorer few-blocks -o out", {"PYTHONPATH": str(tmp_path)})
    assert len(Path("out").read_text().splitlines()) == 12


def test_docstrings():
    """They are read from the source, since a compiled module loses them."""
    runner, written = doctest.DocTestRunner(), 0
    for package, folder in ("tds", "shared/tds"), ("tds_services", "services"):
        for path in (ROOT / folder).rglob("*.py"):
            if ">>> " not in (source := path.read_text("utf-8")):
                continue
            written += source.count(">>> ")
            name = ".".join([package, *path.relative_to(ROOT / folder).with_suffix("").parts])
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    text, names = ast.get_docstring(node) or "", vars(importlib.import_module(name))
                    runner.run(doctest.DocTestParser().get_doctest(text, names, name, None, 0))
    assert (runner.failures, runner.tries) == (0, written)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


@pytest.mark.parametrize("script", ["bench", "chaos"])
def test_the_benchmarks_start(script):
    folders = {"PYTHONPATH": os.pathsep.join(str(ROOT / name) for name in ("tests", "models"))}
    assert "usage:" in shell(f"python {ROOT}/benchmarks/{script}.py --help", folders)
