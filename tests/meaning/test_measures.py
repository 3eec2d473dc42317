"""No outside measure of the rows may drop by a point. The figures are those of docs/results.md."""

import openie
import pytest
import roles

pytestmark = pytest.mark.xdist_group("measures")


def test_propbank(en, data):
    gold = roles.read_columns(data / "roles/propbank-ewt.dev.conllu.xz")
    found = roles.propbank(gold, roles.parsed(en, gold))
    for name, figure in {"core": 88.4, "time": 80.5, "place": 68.2, "noun": 53.0}.items():
        assert found[name][2] > figure - 1, name


def test_facts(en, data):
    gold = roles.read_columns(data / "roles/factuality-ewt.dev.tsv.xz")
    happened, share = roles.facts(gold, roles.parsed(en, gold))
    assert happened > 96.2 - 1 and share > 50.7 - 1


def test_carb_and_benchie(en, data):
    tuples = openie.carb_gold(data / "openie/carb-dev.tsv")
    assert openie.carb(tuples, openie.extracted(en, tuples))[0][2] > 58.4 - 1
    facts = openie.benchie_gold(data / "openie/benchie-dev.txt")
    triples = openie.as_triples(openie.extracted(en, facts, True))
    assert openie.benchie(facts, triples)[2] > 54.1 - 1
