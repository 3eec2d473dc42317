"""Comparing groups of documents."""

import random
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import tds
from support.processes import tds as command

ACTIVE = "(S (NP (PRP We)) (VP (VBD won)))\n"
PASSIVE = "(S (NP (PRP It)) (VP (VBD was) (VP (VBN won))))\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def group(name, size, most):
    """Writes its documents, and gives each one's passives and words."""
    Path(name).mkdir()
    drawn = random.Random(name)
    counts = [(drawn.randint(0, most), drawn.randint(3, 12)) for _ in range(size)]
    for number, (passive, active) in enumerate(counts):
        Path(name, f"{number}.mrg").write_text(PASSIVE * passive + ACTIVE * active)
    return np.array([(passive, 3 * passive + 2 * active) for passive, active in counts])


def test_the_figures_are_scipys():
    counts = np.concatenate([group("a", 25, 4), group("b", 20, 6)])
    sides = np.arange(25), np.arange(25, 45)

    def rate(documents, axis=-1):
        return 1000 * counts[documents, 0].sum(axis) / counts[documents, 1].sum(axis)

    def gap(first, second, axis=-1):
        return rate(second, axis) - rate(first, axis)

    def interval(data, statistic):
        found = stats.bootstrap(data, statistic, method="percentile", random_state=1)
        return pytest.approx([*found.confidence_interval], abs=1.5)

    rows = list(tds.search(["a", "b"], find="passives", by="folder"))
    for row, side in zip(rows, sides, strict=True):
        assert row["rate"] == pytest.approx(rate(side), abs=1e-4)
        assert [row["low"], row["high"]] == interval([side], rate)
    assert row["difference"] == pytest.approx(gap(*sides), abs=1e-4)
    assert [row["difference_low"], row["difference_high"]] == interval(sides, gap)
    p = stats.permutation_test(sides, gap, random_state=1).pvalue
    assert 0.01 < p < 0.5 and row["p"] == pytest.approx(p, abs=0.015)
    t = stats.ttest_ind(*(rate(side[:, None]) for side in sides[::-1])).statistic
    assert row["effect_size"] == pytest.approx(
        t * (1 / 25 + 1 / 20) ** 0.5 * (1 - 3 / 171), abs=1e-3
    )


def test_a_group_with_no_match_has_its_row_and_a_small_one_says_so():
    group("none", 5, 0), group("few", 4, 3)
    none, few = tds.search(["none", "few"], find="passives", by="folder", per="sentence")
    assert (none["count"], none["rate"], none["low"], none["note"]) == (0, 0, 0, None)
    assert few["rate"] == round(few["count"] / few["sentences"], 4)
    assert few["low"] is few["p"] is None and "too few documents" in few["note"]
    assert "too few documents" in command("stats", "none", "few", "--by", "folder").stderr


def test_each_measure_has_its_interval_and_its_test():
    group("a", 8, 0), group("b", 8, 20)
    first, second = tds.stats(["a", "b"], by="folder")
    assert first["MLS"] == first["MLS_low"] == 2 < second["MLS_low"] < second["MLS"]
    assert second["MLS_p"] < 0.01 and second["MLS_difference"] == pytest.approx(second["MLS"] - 2)


@pytest.mark.parametrize(
    ("values", "has_line"),
    [("1990 2000 2010", True), ("2020-01-05 2020-02-01", True), ("a b", False)],
)
def test_a_plot_has_a_line_for_numbers_and_dates(en, values, has_line):
    rows = (
        f"{value},{text}\n" for value in values.split() for text in ["It was won.", "We won."] * 3
    )
    Path("r.csv").write_text("when,text\n" + "".join(rows))
    command("search", "r.csv", "-j", 1, "--find", "passives", "--by", "when", "--plot", "p.svg")
    drawn = Path("p.svg").read_text()
    assert ('id="trend"' in drawn) == has_line and 'id="intervals"' in drawn
