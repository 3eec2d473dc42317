import json
import signal

import conllu
import pytest

import tds
from support.lists import EXAMPLES, TREEBANK
from support.processes import hiding, until
from support.processes import tds as command
from tds.formats.nltk_trees import to_text
from tds.pipeline.pool import default_jobs
from tds.ranking.decoding.parser import BEAM, LIKELY_K
from tds.ranking.scoring.encoder.runtime import PROVIDERS

GOLD = EXAMPLES / "dev.gold.mrg"
TEXT = '\ufeffMary is singing (an "old" song).\r\nThe dog\r\nslept.\r\n\r\n“Ωμέγα” at http://a.org/x_(y)z\n1\t2\n'


@pytest.fixture
def parse(neural, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_bytes(TEXT.encode())
    lines = [" ".join(tree.leaves()) + "\n" for tree in tds.read_treebank(GOLD)]
    (tmp_path / "tokens").write_text("".join(lines))
    return lambda *words, **more: command("parse", *words, "-m", neural.model, "-j", 1, **more)


def test_each_output_has_the_same_parses(parse, neural):
    trees = parse("text").stdout.splitlines()
    assert trees == [to_text(tree).text for tree in tds.parse(TEXT, tds.load_model(neural.model))]
    assert len(trees) == 3 and all(tree.startswith("(ROOT (") for tree in trees)
    assert " -LRB-)" in trees[0] and " ``)" in trees[0] and '"' not in trees[0]
    records = list(map(json.loads, parse("text", "--to", "tds").stdout.splitlines()))
    sentences = conllu.parse(parse("text", "--to", "conllu").stdout)
    for number, (record, sentence) in enumerate(zip(records, sentences, strict=True), 1):
        assert [TEXT[a:b] for a, b in record["offsets"]] == record["words"]
        assert [word["form"] for word in sentence] == record["words"]
        assert [w["misc"]["TokenRange"] for w in sentence] == [
            f"{a}:{b}" for a, b in record["offsets"]
        ]
        assert sentence.metadata["text"] == " ".join(record["text"].split())
        assert sentence.metadata["sent_id"] == str(number)
        assert 0 < float(sentence.metadata["confidence"]) == record["confidence"] < 1
    assert [record["tree"].replace("-SBJ", "") for record in records] == trees
    assert records[1]["confidence"] > records[2]["confidence"]


def test_its_lists_rerank_to_the_same_result(parse, neural):
    for more in [], ["--fuse"]:
        job = "--gold", GOLD, "--ranked", "-", "-o", "out", "-k", 7, *more
        parsed = parse("tokens", "--tokenized", "--kbest", "lists", *job)
        again = command("rerank", "lists", "-m", neural.model, "--scorer", "parse", "-j", 1, *job)
        assert (parsed.stdout, parsed.stderr) == (again.stdout, again.stderr)
    lists = list(tds.read_kbest("lists"))
    assert [len(set(kbest.trees)) for kbest in lists] == [7] * 12
    assert tds.evaluate(tds.read_treebank(GOLD), tds.read_treebank("out")).score("f1") > 60


def test_tokenized_lines_keep_their_places(parse):
    done = parse(
        "-", "--tokenized", "--fuse", "-k", 2, input=f"Dogs ( bark\n\n{'cats ' * 700}\n \n"
    )
    trees = [tds.convert(line).words for line in done.stdout.splitlines()]
    assert trees == [("Dogs", "-LRB-", "bark"), (), ("cats",) * 700, ()]
    assert "<stdin>:3: a sentence of 700 words" in done.stderr
    assert (
        parse("-", input="").stdout == ""
        and parse("-", "--tokenized", input="\n").stdout == "(())\n"
    )


def test_refusals(parse, neural, corpus):
    assert "is a treebank" in parse(GOLD, status=1).stderr
    assert "--encoder" in command("parse", "text", "-m", corpus.model, status=1).stderr
    assert "text:1: sentence 1 differs" in parse("text", "--gold", GOLD, status=1).stderr


def test_workers_give_the_local_bytes_although_parsers_are_killed(
    parse, neural, cluster, client, tmp_path
):
    (tmp_path / "long").write_text((tmp_path / "tokens").read_text() * 25)
    local = parse("long", "--to", "conllu", "--fuse", "--kbest", "lists").stdout
    bare = hiding(tmp_path / "bare", "torch", "transformers", "onnxruntime", "tokenizers")
    cluster.workers(env=bare)
    flags = "--text", "--write", "conllu", "--fuse", "--kbest", "--batch-size", 60_000
    run = cluster.tds("submit", "long", "-m", neural.model, *flags, env=bare).stdout.strip()
    assert client.status(run).idle_stages == ["parser"]
    for _ in range(2):
        victim = cluster.worker("parser")
        until(lambda victim=victim: len(victim.events("claimed")) > 1)
        victim.signal(signal.SIGKILL)
    cluster.worker("parser")
    assert cluster.tds("fetch", run, "--wait", "--kbest", "fetched").stdout == local
    assert (tmp_path / "fetched").read_text() == (tmp_path / "lists").read_text()
    assert client.status(run).candidates > client.status(run).sentences


def test_function_tags_are_predicted_and_written_when_asked_for(neural, cluster):
    job, text = ("parse", "-", "-m", neural.model), "Mary is singing an old and beautiful song."
    plain, kept = (
        command(*job, *flag, input=text).stdout for flag in ([], ["--keep-function-tags"])
    )
    assert kept == plain.replace("(S (NP ", "(S (NP-SBJ ") != plain
    record = json.loads(command(*job, "--to", "tds", input=text).stdout)
    assert record["tree"] == kept.strip() and record["lemmas"][:4] == ["Mary", "be", "sing", "a"]
    assert "\tsinging\tsing\t" in command(*job, "--to", "conllu", input=text).stdout
    (sentence,) = tds.Parser(neural.model)(text).sentences
    assert sentence.phrases("NP")[0].function_tags == ("SBJ",) and sentence.tokens[1].lemma == "be"
    cluster.workers("all")
    assert cluster.tds(*job, "--keep-function-tags", input=text).stdout == kept


def test_a_list_has_the_likely_trees_unless_k_is_given(neural):
    job = "parse", "-", "-m", neural.model, "-o", "/dev/null", "--kbest", "-"
    lines = (
        command(*job, *k, input="The girl cut the cake with a dog.").stdout
        for k in ([], ["-k", 20])
    )
    likely, twenty = ([each["score"] for each in json.loads(line)["candidates"]] for line in lines)
    assert len(twenty) == 20 > len(likely)
    assert likely == [score for score in twenty if score >= twenty[0] - BEAM][:LIKELY_K]


def test_the_gpus_graphs_parse_as_the_cpus_do(neural, monkeypatch):
    monkeypatch.setitem(PROVIDERS, "cuda", PROVIDERS["cpu"])
    text = "\n".join(" ".join(tree.leaves()) for tree in tds.read_treebank(TREEBANK))
    models = (tds.load_model(neural.model, device=device) for device in ("cpu", "cuda"))
    assert tds.evaluate(*(tds.parse(text, m, tokenized=True) for m in models)).score("f1") > 97
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    assert default_jobs("cuda") == 2
