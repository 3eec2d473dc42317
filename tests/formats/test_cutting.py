"""Lists that are cut and read later are those that are read at once."""

from pathlib import Path

import pytest

from support.lists import WRITERS, write_lists
from support.processes import tds as command
from tds.formats.kbest.reading import read_lists
from tds.formats.kbest.unread import UnreadLists, cut_lists


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("format", [*WRITERS, "trees"])
def test_every_format_is_cut_unread(corpus, tmp_path, format, ending):
    path = tmp_path / "lists"
    if format == "trees":
        path.write_bytes(Path(corpus.gold).read_bytes())
    else:
        write_lists(path, corpus.lists, format)
    path.write_bytes(path.read_bytes().replace(b"\n", ending))
    for size in 7001, 10**7:
        items = list(cut_lists(path, size, None, None, None, False, False))
        assert {type(each) for each in items} == {UnreadLists}
        assert [kbest for each in items for kbest in each.read()] == list(read_lists(path))


@pytest.mark.parametrize("change", [lambda g: g[:70] + g[71:], lambda g: [*g[:70], g[3], *g[71:]]])
def test_workers_and_the_submitter_name_the_first_tree_that_is_out_of_step(
    corpus, cluster, tmp_path, change
):
    (gold := tmp_path / "gold").write_text(
        "".join(change(Path(corpus.gold).read_text().splitlines(True)))
    )
    job = "rerank", corpus.kbest, "--scorer", "parser", "--gold", gold, "--batch-size", 9000
    cluster.workers("all")
    cause = command(*job, "-j", 1, status=1).stderr.partition("error: ")[2].partition("\n")[0]
    assert "sentence 71 differs" in cause and f"{gold}:71" in cause
    for how in ["-j", 2], ["--redis", cluster.url]:
        assert cause in command(*job, *how, status=1).stderr
