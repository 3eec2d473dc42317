import csv
import json
import re
from pathlib import Path

import nltk
import pytest
from nltk import tgrep
from pytregex.tregex import TregexPattern

import tds
from support.processes import tds as command
from tds.questions.matcher import READY

TREES = """
(S (NP-SBJ (NNP Ann)) (VP (VP (VBD removed) (CC and) (VBD replaced) (NP (NP (DT the) (NN filter)) (PP (IN of) (NP (NNS cars))))) (NP-TMP (NN today))) (. .))
(SQ (VBD Was) (NP-SBJ (NP (DT the) (NN man)) (SBAR (WHNP (WP who)) (S (NP-SBJ (-NONE- *T*)) (VP (VBD left))))) (VP (VBN seen)) (. ?))
"""  # noqa: E501
PATTERNS = [
    "NP < PP", "NP << PP", "VP > S", "NN >> PP", "NP <, DT", "VP <- NP", "NP <2 JJ", "S <: VP",
    "NP $ VP", "NP $. PP", "PP $,, NP", "DT . JJ", "VBD .. SBAR", "NP !< /^NN/", 'DT < i@"the"',
    "SBAR < (WHNP < WP)", "NP [< CC | < CONJP]", "NP < (PP < NP) & > VP", "the",
    "/^NP$/ <<, PRP", "@ N /^NN/; NP < @N", "* < (S !< NP)",
]  # fmt: skip
OF_TREGEX = [
    "@NP $+ @VP", "@PP $- @NP", "@VP <# VBD|VBZ", "@NP < PRP$", "@NP=n < DT", "/^NP-/", "the . JJ",
    "NN ># @NP", "@S <<# VB", "@NP $++ @PP", "@VP <+(VP) VBN", "__ < CC", "@NP <` NNS", "of !> RP",
]  # fmt: skip


@pytest.fixture
def trees(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.mrg").write_text(TREES)
    return "a.mrg"


def texts(corpus, **pattern):
    return [row["text"] for row in tds.search(corpus, **pattern)]


@pytest.mark.parametrize(
    ("language", "pattern", "expected"),
    [
        ("tree", "NP < PP", ["the filter of cars"]),
        ("tree", "NP-TMP", ["today"]),
        ("tree", "NP $. (VP < VBN) | $ NP-TMP", ["the man who left"]),
        ("tree", "NP-SBJ < NP", ["the man who left"]),
        ("tree", "the . filter", ["the"]),
        ("tree", "filter !> NN", []),
        ("tree", "/^NP-/ < NNP|NN", ["Ann", "today"]),
        ("tree", "NP=n < (NP $+ (PP > =n))", ["the filter of cars"]),
        ("block", "role=object governor.lemma=replace", ["the filter of cars"]),
        ("block", "dependent.role=subject dependent.word=WHO", ["who left"]),
        ("block", "dependent.role=subject dependent.word=today", []),
        ("block", "junction tag~^VB !word=removed or functional=of", ["replaced", "of cars"]),
        ("block", "original=noun !dependent role!=subject|modifier", ["today"]),
        ("block", "lemma==car", ["of cars"]),
        ("block", 'word="today"|"cars"', ["of cars", "today"]),
        ("block", 'word~"^to" role!="subject"', ["today"]),
        ("block", "lemma=see words=6", ["Was the man who left seen ?"]),
        ("find", "relative-clauses", ["who left"]),
        ("find", "passives", ["Was the man who left seen ?"]),
        ("find", "questions", ["Was the man who left seen ?"]),
        ("find", "coordinations", ["Ann removed and replaced the filter of cars today ."]),
    ],
)
def test_a_pattern(trees, language, pattern, expected):
    assert texts(trees, **{language: pattern}) == expected


@pytest.mark.parametrize("name", READY)
def test_a_ready_pattern_is_shown_as_it_can_be_given(trees, name):
    import shlex

    shown = shlex.split(command("search", "--find", name, "--show-pattern").stdout)
    found = command("search", trees, "--find", name).stdout
    assert found and command("search", trees, *shown).stdout == found


@pytest.mark.parametrize(
    ("flag", "pattern", "place"),
    [
        ("--tree", "NP < (PP", 9), ("--tree", "NP < /(/", 7), ("--block", "role=objet", 6),
        ("--block", "tag=NN governor.colour=red", 17), ("--block", "word~(", 6), ("--block", "", 1),
    ],
)  # fmt: skip
def test_a_bad_pattern_is_refused_before_any_file_is_read(flag, pattern, place):
    assert f"at character {place}:" in command("search", "none.txt", flag, pattern, status=1).stderr


def test_the_matches_are_nltks(data):
    path = min((data / "masc/dev/blog").iterdir())
    [document] = tds.read_documents(path)
    trees = [nltk.ParentedTree.convert(sentence.tree) for sentence in document.sentences]
    for pattern in PATTERNS:
        expected = [
            (number, " ".join(node.leaves()) if isinstance(node, nltk.Tree) else node)
            for number, nodes in enumerate(tgrep.tgrep_nodes(pattern, trees), 1)
            for node in nodes
        ]
        found = [(row["sentence"], row["text"]) for row in tds.search(path, tree=pattern)]
        plain = [
            sorted((n, re.sub(r"-[LR].B-|\W", "", t)) for n, t in s) for s in (expected, found)
        ]
        assert expected and plain[0] == plain[1], pattern


def test_the_counts_are_tregexs(data, tmp_path):
    [document] = tds.read_documents(min((data / "masc/dev/blog").iterdir()))
    for pattern in OF_TREGEX:
        # pytregex finds no head in a phrase that has a function tag.
        trees = (s.tree if "#" in pattern else s.tagged_tree for s in document.sentences if s.tree)
        (path := tmp_path / "a.mrg").write_text("\n".join(each.pformat(1 << 30) for each in trees))
        spelt = pattern.replace("PRP$", r"/^PRP\$$/")  # pytregex cannot read the plain form.
        expected = len({*map(id, TregexPattern(spelt).findall(path.read_text()))})
        assert len(texts(path, tree=pattern)) == expected > 0, pattern


def test_a_word_is_found_in_any_of_its_forms_and_once(en):
    for pattern in 'RB < "n\'t"', "RB < n’t", "RB < /^n't$/":
        assert texts(en("He didn’t go. She didn't stay."), tree=pattern) == ["n’t", "n't"]
    assert texts(en("Cats and dogs sleep."), block="role=subject") == ["Cats", "dogs"]
    assert len(texts(en("He has gotten arrested twice. He got arrested."), find="passives")) == 2


def test_a_filter_compares_what_it_names_or_says_why_not(en, trees):
    big = 1234567890123456788
    rows = zip((big, big + 1, "007", 7), (1999, 2010, "n/a", ""), strict=True)
    Path("r.csv").write_text("id,year,text\n" + "".join(f"{a},{b},We left.\n" for a, b in rows))
    command("parse", "r.csv", "-o", saved := "r.jsonl")
    documents = list(tds.read_documents(saved))

    def ids(test):
        return [row["id"] for row in tds.search(documents, tree="ROOT", where=test)]

    assert ids("year>=2000") == ids("year==2010") == ids(f"id={big + 1}") == [str(big + 1)]
    assert (ids("id=7"), ids("id=007")) == (["7"], ["007"])
    assert (ids("year="), ids("year!=")) == (["7"], [str(big), str(big + 1), "007"])
    for test, cause in ("yaer>1", "nothing has the field 'yaer'"), ("year>1 and id<9", "one test"):
        assert cause in command("search", saved, "--tree", "S", "--where", test, status=1).stderr


@pytest.fixture
def pages(en, trees):
    Path("r.csv").write_text(
        "page,sentence,head,year,text\n3,9,A,1900,Lids break.\n4,8,A,1950,Cups fell. Dogs bark.\n"
    )
    command("parse", "r.csv", "-o", "r.jsonl")
    return "r.jsonl"


@pytest.mark.parametrize("source", ["r.csv", "r.jsonl"])
def test_a_filter_takes_the_columns_as_the_table_names_them(pages, source):
    for test, expected in {
        "page=3": ["Lids"], "page!=3": ["Cups", "Dogs"], "sentence=2": ["Dogs"],
        "meta.sentence=9": ["Lids"], "head=Cups": ["Cups"], "meta.head=B": [],
        'year!="1950"': ["Lids"],
    }.items():  # fmt: skip
        assert texts(source, find="noun-phrases", where=test) == expected, test


def test_a_rate_is_of_the_sentences_that_a_filter_keeps(pages):
    def rate(test):
        [row] = tds.search(pages, find="noun-phrases", where=test, by="meta.head")
        return row["documents"], row["words"], row["count"]

    assert rate("year>=1950") == (1, 4, 2) and rate("sentence=1") == (2, 4, 2)
    assert rate("lemma=dog") == (2, 6, 1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tree": "S", "where": "start=>5"}, "one test"),
        ({"tree": "S", "where": "start<>5"}, "one test"),
        ({"tree": "S", "where": "confidence<high"}, "is a number"),
        ({"tree": "S", "where": "year>1,900"}, "no commas"),
        ({"tree": "S", "where": "lemma=a|b"}, "one value"),
        ({"tree": "S", "where": "sentence=9", "by": "source"}, "no sentence"),
        ({"tree": "S", "per": "sentence"}, "needs `by`"),
        ({"tree": "/a{99999999999999999999}/"}, "too large"),
        ({"block": "word~a{99999999999999999999}"}, "too large"),
    ],
)
def test_a_slip_is_refused_and_not_taken_for_no_match(trees, options, cause):
    with pytest.raises(tds.InputError, match=cause):
        list(tds.search(trees, **options))


def test_a_number_and_its_text_are_one_group(pages):
    Path("more.jsonl").write_text('{"year": 1900, "text": "Cats purr."}')
    given = pages, "more.jsonl", "--find", "noun-phrases", "--to", "jsonl"
    for flag in "--by", "--count":
        rows = map(json.loads, command("search", *given, flag, "year").stdout.splitlines())
        assert {row["year"]: row["count"] for row in rows} == {"1900": 2, "1950": 2}


def test_a_negation_that_is_not_known_matches_neither_way(trees):
    rows = "1 Er er PRON _ _ 2 nsubj _ _\n2 schläft schlafen VERB _ _ 0 root _ _\n\n"
    Path("de.conllu").write_text(rows.replace(" ", "\t"))
    assert texts("de.conllu", block="lemma=schlafen") == ["Er schläft"]
    assert not texts("de.conllu", block="negated=true|false")


def test_our_own_ud_is_searched_by_its_penn_tags(en, trees):
    command("parse", "-", "-o", "own.conllu", input="The lid was broken by Ann.")
    assert (
        len(texts("own.conllu", find="passives")) == len(texts("own.conllu", block="tag~^VB")) == 1
    )


def test_matches_have_their_context_and_are_filtered_by_number(en, trees):
    Path("r.csv").write_text("year,text\n950,We saw a dog there.\n1990,They fed the cat twice.\n")
    [row] = tds.search("r.csv", block="role=object", where=["year>1000", "confidence<=1"])
    assert (row["left"], row["text"], row["right"]) == ("They fed", "the cat", "twice.")
    assert not texts("r.csv", block="role=object confidence<0.1")


def test_a_rows_source_and_number_draw_its_sentence(en, trees):
    Path("a.txt").write_text("It rains.\n")
    Path("b.txt").write_text("We left. The cat purrs.\n")
    Path("r.csv").write_text("id,text\n1,We left. We ran.\n2,We sang. The cat purrs.\n")
    command("parse", "a.txt", "b.txt", "r.csv", "-j", 1, "-o", "all.jsonl")
    for row in tds.search("all.jsonl", tree="NN < cat"):
        where = f"id={row['id']}" if "id" in row else f"source={row['source']}"
        for given in "all.jsonl", row["source"]:
            assert "purrs" in command("draw", given, "--where", where, "-n", row["sentence"]).stdout
    assert "--where" in command("draw", "all.jsonl", "-n", 2, status=1).stderr


def test_rows_of_records_in_csv_and_json_lines_here_and_on_workers(en, trees, cluster):
    records = [
        {"text": "Hi. We met @ann.", "id": "=1+1", "score": "-3"},
        {"text": "We left.", "start": [1], "id": "b"},
    ]
    Path("r.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    job = "search", "r.jsonl", trees, "--tree", "NP !< NP !> NP|PP", "-j", 1
    command(*job, "-o", "out.csv")
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert list(rows[0])[:5] == ["source", "id", "score", "meta.start", "sentence"]
    assert [rows[1][key] for key in ("id", "score", "sentence", "start", "text")] == [
        "'=1+1",
        "-3",
        "2",
        "11",
        "'@ann",
    ]
    cluster.workers("all")
    exact = command(*job[:-2], "--to", "jsonl", "--redis", cluster.url).stdout.splitlines()
    assert list(map(json.loads, exact)) == list(tds.search(["r.jsonl", trees], tree=job[4]))
    assert json.loads(exact[1])["text"] == "@ann"
    assert command(*job, "--count", "id", "--to", "csv").stdout == "id,count\n'=1+1,2\n,2\nb,1\n"
    assert "source" in command(*job, "--count", "year", status=1).stderr


def test_a_pipe_may_hold_text_or_trees_and_a_document_is_searched_as_it_is(en):
    for given in "The dog slept.", "(S (NP (DT The) (NN dog)) (VP (VBD slept)))":
        assert "[The dog]  slept" in command("search", "-", "--tree", "NP", input=given).stdout
    [row] = tds.search(en("Oh.  The dog slept."), tree="NP")
    assert (row["sentence"], row["start"], row["end"], row["head"]) == (2, 5, 12, "dog")
