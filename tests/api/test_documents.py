import copy
import gc
import itertools
import json
import multiprocessing
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tds
from support.processes import tds as command
from support.releases import RELEASES
from support.trees import nested
from tds.formats.nltk_trees import to_text
from tds.pipeline.pool import in_pool
from tds.ranking.scoring.scorers import Scorers
from tds_services import RunError

MODEL = RELEASES / "05526cb/encoder.model"
TEXT = '\ufeff Mary is singing (an "old" song).\r\nThe dog\r\nslept.\r\n\r\n“Ωμέγα” <b> left \n'
TEXTS = [TEXT, "", "The girl cut the cake with a knife.", " \n", "We left. " * 700]
SONG = (
    "(S (NP (NNP Mary)) (VP (VBZ is) (VP (VBG singing) (NP (DT an) (ADJP (JJ old) (CC and) "
    "(JJ sad)) (NN song)) (PP (IN at) (NP (NN home))))) (. .))"
)


@pytest.fixture(scope="module")
def parser():
    return tds.Parser(MODEL, k=4)


@pytest.fixture
def song(tmp_path):
    (tmp_path / "song").write_text(SONG)
    return next(tds.read_documents(tmp_path / "song")).sentences[0]


def summary(document):
    return [
        (s.start, s.text, s.tree, s.structure, s.confidence,
         [(t.start, t.end, t.form) for t in s.tokens])
        for s in document.sentences
    ]  # fmt: skip


@pytest.mark.parametrize("fuse", [False, True])
def test_a_document_has_the_commands_trees_and_offsets(fuse, tmp_path):
    (tmp_path / "text").write_bytes(TEXT.encode())
    job = "parse", tmp_path / "text", "-m", MODEL, "--to", "jsonl", *["--fuse"] * fuse
    command(*job, "-o", tmp_path / "out")
    records = map(json.loads, (tmp_path / "out").read_text().splitlines())
    document = tds.Parser(MODEL, fuse=fuse)(TEXT)
    for sentence, record in zip(document.sentences, records, strict=True):
        assert to_text(sentence.tree).text == record["tree"]
        assert [[token.start, token.end] for token in sentence.tokens] == record["offsets"]
        assert (sentence.text, sentence.confidence) == (record["text"], record["confidence"])
        assert [token.form for token in sentence.tokens] == sentence.tree.leaves()
    first = document.sentences[0].tokens
    assert [(token.text, token.form) for token in first[3:6:2]] == [("(", "-LRB-"), ('"', "``")]
    first, second = tds.read_documents(tmp_path / "out", tmp_path / "out")
    assert summary(first) == summary(second) == summary(document)
    assert first.source == str(tmp_path / "text")


@settings(max_examples=40)
@given(st.text(st.characters(codec="utf-8", min_codepoint=32) | st.sampled_from('\n\ufeff ."(a')))
def test_every_text_is_the_documents_at_its_offsets(parser, text):
    document = parser(text)
    assert document.text == text
    for sentence in document.sentences:
        for each in sentence, *sentence.tokens, *sentence.phrases(), *sentence.blocks():
            assert each.text == text[each.start : each.end] != ""
        subtrees = [tree for tree in sentence.tree.subtrees() if tree.height() > 2][1:]
        assert [(p.label, [t.form for t in p.tokens]) for p in sentence.phrases()] == [
            (tree.label(), tree.leaves()) for tree in subtrees
        ]


def test_phrases_know_their_heads_parents_and_children(song):
    assert [span.text for span in song.phrases("NP")] == ["Mary", "an old and sad song", "home"]
    whole, (_, noun, place, _) = song.phrases()[0], song.phrases("NP", "PP")
    assert (whole.parent, whole.head.text, place.head.text) == (None, "singing", "home")
    assert [(c.label, c.text) for c in noun.children][:2] == [("DT", "an"), ("ADJP", "old and sad")]
    assert noun.head == song.tokens[7] and noun.head.tag == "NN" and noun.parent.label == "VP"
    assert all(child.parent == noun for child in noun.children)


def test_blocks_know_their_governors_tokens_and_extent(song):
    root, mary, noun, junction, old, _, place = song.blocks()
    assert [view.block for view in song.blocks()] == list(song.structure.blocks())
    assert [token.text for token in noun.tokens] == ["an", "song"]
    assert (root.text, noun.text) == (song.text, "an old and sad song")
    assert (root.governor, noun.governor, root.dependents) == (None, root, [mary, noun, place])
    assert (old.governor, old.junction, junction.conjuncts[0]) == (noun, junction, old)
    assert (junction.head.text, place.original, place.derived) == ("old", "noun", "adverb")


def test_sentences_that_are_already_split(parser):
    document = parser.tokens([["New York", "(", "slept"], [], iter(["Go"])])
    assert document.text == "New York ( slept\n\nGo"
    first, empty, last = document.sentences
    assert first.tree.leaves() == ["New\xa0York", "-LRB-", "slept"]
    assert (first.tokens[0].text, empty.tree, empty.phrases(), last.start) == (
        "New York",
        None,
        [],
        18,
    )
    for bad in ["We", "left"], [["We", ""]], [[1]], "We left", [["a"] * 10_001]:
        with pytest.raises(tds.InputError):
            parser.tokens(bad)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_pipe_is_lazy_and_in_order(parser, jobs):
    documents = list(parser.pipe(zip(TEXTS, itertools.count()), jobs=jobs))
    assert [(each.text, each.meta) for each in documents] == list(zip(TEXTS, itertools.count()))
    assert list(map(summary, documents)) == [summary(parser(text)) for text in TEXTS]
    assert documents[1].sentences == documents[3].sentences == []
    for text in "We left.", "":
        read = itertools.count()
        endless = parser.pipe((text for _ in read), jobs=jobs)
        assert next(endless).text == text and next(read) < 1000
        endless.close()
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_text_loses_no_other(parser, jobs):
    texts = ["We left.", ("D\0o\0g\0", 7), None, "\ud800", "Go."]
    documents = parser.pipe(texts, jobs=jobs)
    assert next(documents).text == "We left."
    with pytest.raises(tds.InputError, match="<text 2>:1: this is binary"):
        next(documents)
    with pytest.warns(UserWarning, match="<text [234]>"):
        documents = list(parser.pipe(texts, jobs=jobs, errors="report"))
    assert [bool(each.error) for each in documents] == [False, True, True, True, False]
    assert (documents[1].meta, len(documents[4].sentences)) == (7, 1)
    with pytest.raises(tds.InputError, match="not one str"):
        parser.pipe("We left.")


def test_documents_models_and_parsers_are_pickled(parser, tmp_path):
    document = parser(TEXT)
    expected, span = summary(document), document.sentences[0].phrases()[1]
    assert summary(pickle.loads(pickle.dumps(document))) == expected
    assert pickle.loads(pickle.dumps(span)).parent.text == span.parent.text
    assert summary(tds.Parser(copy.deepcopy(parser.model), k=4)(TEXT)) == expected
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert summary(pool.apply(parser, [TEXT])) == expected
    (tmp_path / "deep").write_text(nested(900))
    (deep,) = tds.read_documents(tmp_path / "deep")
    assert deep.sentences[0].tree and deep.sentences[0].blocks()
    assert pickle.loads(pickle.dumps(deep)).sentences[0].structure == deep.sentences[0].structure


def test_one_parser_in_many_threads_and_beside_a_fork():
    parser, texts = tds.Parser(MODEL, k=4), [f"Mary cut {n} cakes. " * n for n in range(1, 25)]
    with ThreadPoolExecutor(8) as threads:
        found = threads.map(parser, texts)
        forked = list(parser.pipe(texts, jobs=2))
    assert list(map(summary, found)) == list(map(summary, forked))


def test_blas_has_one_thread_during_a_batch_and_the_users_number_after_it(monkeypatch):
    from threadpoolctl import ThreadpoolController

    from tds.pipeline.as_a_guest import at_work

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    blas = ThreadpoolController().select(user_api="blas")
    with blas.limit(limits=3):
        with at_work():
            assert 1 in {each["num_threads"] for each in blas.info()} and not gc.isenabled()
        assert {each["num_threads"] for each in blas.info()} == {3} and gc.isenabled()


def test_the_default_number_of_jobs_follows_a_limit_on_the_cores(monkeypatch):
    from tds.pipeline.pool import usable_cores

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # It is read where a container's quota is.
    assert usable_cores() == 1


def test_a_fork_waits_until_no_other_thread_parses():
    from tds.pipeline.as_a_guest import at_work

    child = multiprocessing.get_context("fork").Process(target=int)
    with at_work():
        (forking := threading.Thread(target=child.start)).start()
        forking.join(0.2)
        assert child.pid is None
    forking.join()
    child.join()
    assert child.exitcode == 0


def test_a_document_draws_itself(parser):
    page = parser(TEXT)._repr_html_()
    assert page.count("<svg") == 3 and "&lt;b&gt;" in page and "<b>" not in page
    assert "And 680 more" in parser(TEXTS[-1])._repr_html_()


def test_convert_and_evaluate_keep_what_parse_wrote(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_bytes(TEXT.encode())
    for to in "tds", "trees", "conllu":
        command("parse", "text", "-m", MODEL, "--to", to, "-o", to, "-j", 1)
        assert command("convert", "tds", "--to", to).stdout == (tmp_path / to).read_text()
    assert json.loads(command("evaluate", "trees", "tds", "--json").stdout)["f1"] == 100
    assert "FMeasure       = 100.00" in command("evaluate", "tds", "trees", "--evalb").stdout


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"offsets": [[0, 4]]}, "a start and an end for each word"),
        ({"text": "Other words."}, "does not have its 'words'"),
        ({"tree": "(S (NN other))"}, "other words"),
        ({"tree": "(S (NN Mary)"}, "in its 'tree', the tree is not closed"),
        ({"confidence": "high"}, "'confidence' must be"),
    ],
)
def test_a_damaged_line_is_refused_with_its_place(damage, cause, tmp_path):
    line = (RELEASES / "05526cb/parsed.tds.jsonl").read_text().splitlines()[0]
    (tmp_path / "f").write_text(f"{line}\n{json.dumps(json.loads(line) | damage)}\n")
    with pytest.raises(tds.InputError, match=f"f:2: .*{cause}"):
        list(tds.read_documents(tmp_path / "f"))


def test_a_client_takes_texts_and_files_and_gives_documents(parser, cluster, client, tmp_path):
    cluster.workers("all")
    texts = [(TEXT, {"id": 1}), *TEXTS[1:4]]
    run = client.submit(texts=iter(texts), model=MODEL, k=4, batch_size=1, seal=False)
    (tmp_path / "file").write_bytes(TEXT.encode())
    client.add(run, texts={"named": "Go."})
    client.add(run, [tmp_path / "file"] * 2, seal=True)
    documents = client.fetch(run).documents()
    assert [each.text for each in documents] == [*TEXTS[:4], "Go.", TEXT, TEXT]
    assert [each.source for each in documents][3:6] == ["<text 4>", "named", str(tmp_path / "file")]
    assert [each.meta for each in documents][:2] == [{"id": 1}, None]
    assert list(map(summary, documents)) == [summary(parser(each.text)) for each in documents]
    with pytest.raises(tds.InputError, match="<text 1>: its meta must be JSON"):
        client.submit(texts=[("Go.", object())], model=MODEL)
    lists = client.submit(RELEASES / "05526cb/dev.kbest", scorer="parser")
    with pytest.raises(RunError, match="kept no documents"):
        client.fetch(lists).documents()


def test_workers_take_no_word_for_a_treebanks_markup(parser, cluster, client):
    texts = ["1=yes 2=no", "a <bracket> b"]
    cluster.workers("all")
    run = client.submit(texts=texts, model=MODEL, tokenized=True)
    for text, document in zip(texts, client.fetch(run).documents(), strict=True):
        assert document.sentences[0].tree == parser.tokens([text.split()]).sentences[0].tree


def test_an_error_in_the_input_comes_after_the_results_before_it():
    def batches():
        yield from (1, 2)
        raise tds.InputError("cut short")

    found = []
    with pytest.raises(tds.InputError), in_pool(_same, batches(), Scorers(None), [], 2) as results:
        found += results
    assert found == [1, 2]


def _same(batch, scorers):
    return batch


def test_a_sentence_gives_its_best_trees_its_function_tags_and_its_probabilities(en):
    [sentence] = tds.Parser(en.model, k=3)("We saw the man with the telescope.").sentences
    trees, scores = zip(*sentence.best_trees, strict=True)
    assert trees[0] == sentence.tree and len({*map(str, trees)}) == 3
    assert list(scores[1:]) == sorted(scores[1:], reverse=True)
    assert sentence.tagged_tree[0, 0].label() == "NP-SBJ"
    sure = {phrase.text: phrase.probability for phrase in sentence.phrases("NP")}
    assert 0.95 < sure["the telescope"] <= 1
    links = {block.head.text: block.probability for block in sentence.blocks()}
    assert 0.3 < links["telescope"] < links["We"] <= 1


def test_every_entry_point_takes_a_models_name_or_file(en, corpus, model):
    assert tds.parse("Dogs bark.", "en") == [en("Dogs bark.").sentences[0].tree]
    kbest = next(tds.read_kbest(corpus.kbest))
    assert tds.score(kbest, "en") == tds.score(kbest, en.model)
    assert tds.score(kbest, corpus.model) == tds.score(kbest, model)
    assert tds.rerank([kbest], str(corpus.model)) == tds.rerank([kbest], model)
