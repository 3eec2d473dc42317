"""The tables of rules, and what they add to a row. The expected values are model-labelled."""
# ruff: noqa: E501

from dataclasses import replace
from pathlib import Path
from statistics import mean

import pytest

import tds
from support.propositions import frame, holding, said
from tds.meaning.propositions.control import CONTROL
from tds.meaning.propositions.holding import DUTY, STANCE
from tds.meaning.propositions.rows import Writer
from tds.meaning.propositions.statements import statements
from tds.meaning.sentence import Meaning


def duty(row):
    return f"{row.lemma} {row.duty or ''}".strip()


RULES = [
    pytest.param(rule, notation, id=rule.name)
    for table, notation in ((STANCE, holding), (CONTROL, frame), (DUTY, duty))
    for section in table.sections.values()
    for rule in section
]


def letters(text):
    return "".join(filter(str.isalnum, text))


@pytest.fixture(scope="module")
def trees():
    """The examples' own, since some rules are for shapes that a parser gives only now and then.
    `tds parse --keep-function-tags` makes one for a new example."""
    [document] = tds.read_documents(Path(__file__).with_name("examples.mrg"))
    return {letters(each.text): each for each in document.sentences}


@pytest.mark.parametrize(("rule", "notation"), RULES)
def test_a_rule_decides_its_example(trees, rule, notation):
    parse = trees[letters(rule.example)].parse
    frames = Meaning(parse).frames
    writer = Writer(frames, parse)
    rows = [
        writer.clause(each).row for each in statements(frames) if rule.name in each.stance.rules
    ]
    assert rule.gives in [notation(tds.Proposition(**row)) for row in rows]


def test_nine_in_ten_examples_give_their_row_from_text(en):
    def gives(rule, notation):
        return rule.gives in map(notation, en(rule.example).sentences[0].propositions)

    assert mean(gives(*each.values) for each in RULES) > 0.9


@pytest.mark.parametrize(
    ("text", "notation", "expected"),
    [
        ("In the landlord's view, the tenant broke the boiler.", holding, "break reported by the landlord"),
        ("The fish was supposedly fresh.", holding, "be reported"),
        ("The room was not big but very clean.", holding, "be negated; be"),
        ("At no time did Acme sell the data.", holding, "sell negated"),
        ("Under no theory shall the seller pay.", holding, "pay negated shall"),
        ("With no money, had she stayed, she would starve.", holding, "stay conditional; starve would conditional"),
        ("The firm has two partners: Ana Roe and Bo Lim.", frame, "the firm|have|two partners; Ana Roe and Bo Lim|be|two partners"),
        ("Zero users reported a crash.", holding, "report negated"),
        ("Acme has yet to deliver the parts.", holding, "deliver negated"),
        ("Provided that the buyer pays, the seller ships the goods.", holding, "pay conditional; ship conditional"),
        ("Keep the receipt in case the pump fails.", frame, "|keep|the receipt; the pump|fail"),
        ("If needed, I can come fix it.", frame, "I|come; I|fix|it"),
        ("The balance is -200 dollars. It cost -$200.", frame, "the balance|be|-200 dollars; it|cost|-$200"),
        ("Ann said that the lid broke, and Tom said that the lid broke.", holding, "say; break reported by Ann; say; break reported by Tom"),
        ("Acme and Beta raised their prices.", frame, "Acme|raise|their prices; Beta|raise|their prices"),
        ("Great soup, rude waiters.", frame, "soup|be|great; waiters|be|rude"),
        ("The harbour\nboard sold the old\ncrane.", frame, "the harbour board|sell|the old crane"),
        ("The auction took place in June.", frame, "the auction|take place"),
        ("Acme's purchase of Beta surprised the market.", frame, "Acme|purchase|Beta; Acme's purchase of Beta|surprise|the market"),
        ("She cited sections 2 and 5.", frame, "she|cite|sections 2 and 5"),
        ("Attached is a draft of the lease.", frame, "|attach|a draft of the lease"),
    ],
)  # fmt: skip
def test_rows(en, text, notation, expected):
    assert said(en(text), notation) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We fly to Rome tomorrow.", {"tense": "future", "time": "tomorrow"}),
        ("We are moving to Oslo.", {"tense": "future"}),
        ("Prices are going up.", {"tense": "present"}),
        ("It was in the barn that the farmer found the key.", {"lemma": "find", "place": "in the barn", "tense": "past"}),
        ("Ann met Tom in Paris on Monday.", {"time": "on Monday", "place": "in Paris"}),
        ("In March the firm cut prices and in June closed two shops.", {"lemma": "close", "time": "in June", "adjuncts": ["in June"]}),
        ("If it rains, you must close the lid.", {"duty": "required", "condition": "if it rains", "construction": "clause"}),
        ("It is forbidden to feed the ducks.", {"lemma": "feed", "duty": "forbidden", "construction": "noun"}),
    ],
)  # fmt: skip
def test_the_last_rows_fields(en, text, expected):
    row = en(text).sentences[0].propositions[-1].to_dict()
    assert {name: row[name] for name in expected} == expected
    for name in {"time", "place"} & {*expected}:
        assert " ".join(text[a:b] for a, b in row["offsets"][name]) == row[name]


def test_a_link_that_the_parser_doubts_makes_no_fact(en):
    [sentence] = en("We left because it rained.").sentences
    parse = sentence.parse
    links = [(a, b, kind, 0.1 if a == 4 else p) for a, b, kind, p in parse.probabilities.links]
    parse = replace(parse, probabilities=parse.probabilities._replace(links=links))
    assert [each.row["status"] for each in Meaning(parse).claims()] == ["asserted", "unclear"]


@pytest.mark.parametrize(("size", "rows"), [(10, 100), (33, 1)])
def test_conjuncts_give_every_row_up_to_the_limit_and_a_warning_past_it(
    tmp_path, recwarn, size, rows
):
    names = " (CC and) ".join(f"(NP (NNP N{n}))" for n in range(size))
    (tmp_path / "a.mrg").write_text(f"(S (NP {names}) (VP (VBD saw) (NP {names})))")
    assert len(list(tds.extract(tmp_path / "a.mrg"))) == rows
    assert any("1,000 rows" in str(each.message) for each in recwarn) == (rows == 1)
