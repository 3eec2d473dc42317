"""All that we write, we read; and what cannot be read or written is said."""

import pytest

import tds
from support.lists import TREEBANK
from support.processes import tds as command

LADDER = (
    "(S (NP (PRP They)) (VP (VBD sent) (NP (NP (DT a) (NN ladder)) (, ,) (SBAR (WHNP (WDT which)) "
    "(S (VP (VBZ is) (SBAR (WHNP (WP what)) (S (NP (PRP I)) (VP (VBD was) (VP (VBG waiting) "
    "(PP (IN for))))))))))) (. .))"
)


def test_a_stranded_preposition_is_the_innermost_clauses():
    saved = command("convert", "-", input=LADDER).stdout
    assert saved.count("11]") == 1 and "wait for" in command("extract", "-", input=saved).stdout


@pytest.mark.parametrize("suffix", ["jsonl", "conllu"])
def test_a_large_treebank_is_read_back(data, tmp_path, suffix):
    genres = [data / "masc/train" / name for name in ("blog", "fiction", "face-to-face")]
    to = "conllu" if suffix == "conllu" else "tds"
    command("convert", *genres, "--to", to, "-o", tmp_path / f"a.{suffix}")
    with pytest.warns(UserWarning, match="dropped"):
        assert [*tds.read_structures(tmp_path / f"a.{suffix}")] == [*tds.read_structures(*genres)]


@pytest.mark.parametrize("name", ["x.parquet", "x.xyz", "x.cvs"])
def test_a_suffix_that_we_do_not_know_is_refused(tmp_path, name):
    assert (
        "name it .txt, .csv" in command("extract", TREEBANK, "-o", tmp_path / name, status=1).stderr
    )
    assert not any(tmp_path.iterdir())


def test_skip_bad_passes_over_a_bad_treebank_and_a_bad_line(tmp_path):
    good = "(S (NP (NNS Dogs)) (VP (VBP bark)))\n"
    line = command("convert", "-", input=good).stdout
    files = {"a.mrg": good, "b.mrg": f"{good}(S (NP", "c.jsonl": f'{line}{{"words":[]}}\n{line}'}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert "b.mrg:2" in command("extract", tmp_path, status=1).stderr
    done = command("extract", tmp_path, "--skip-bad", "--to", "csv")
    assert [row.split(",")[0][-5:] for row in done.stdout.splitlines()[1:]] == [
        "a.mrg",
        "jsonl",
        "jsonl",
    ]
    assert "b.mrg:2" in done.stderr and "c.jsonl:2" in done.stderr
