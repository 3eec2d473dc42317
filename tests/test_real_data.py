"""Against CRAFT and the reference programs' output. These skip unless TDS_DATA is set."""

import csv
import json
import re
from itertools import accumulate, compress, islice, pairwise

import pytest

import tds
from support.lists import WRITERS, write_lists
from support.plain import PlainModel
from support.processes import tds as command
from tds.conversion.single import convert_tree
from tds.evaluation.metrics import block_extents, match
from tds.formats.files import read_lines
from tds.formats.nltk_trees import to_text
from tds.formats.treebank import read_tree_texts
from tds.syntax.lemmas import lemma
from tds.text.segmenter import learn_segmenter

pytestmark = pytest.mark.xdist_group("craft")


@pytest.fixture(scope="module")
def craft_model(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("craft") / "model"
    assert "24,248 sentences" in command("train", data / "craft/train", "-o", path).stderr
    return path


@pytest.mark.parametrize("name", ["craft", "gum"])
def test_conversion_agrees_with_the_reference(data, name):
    """Inverted clauses aside, where we differ on purpose. So we do on what is adverbial."""
    trees = list(read_tree_texts([data / f"reference/{name}.mrg"]))
    kept = [not re.search(r"\((SQ|SINV)\b", tree.text) for tree in trees]
    reference, ours = (
        list(compress(tds.read_structures(data / f"reference/{name}.{kind}"), kept))
        for kind in ("tds.jsonl.xz", "mrg")
    )
    scores = tds.evaluate(reference, ours).scores()
    assert scores["bds"] >= 99
    assert scores["bas"] >= 98
    assert scores["jds"] >= 92
    same = []
    for pair in zip(reference, ours, strict=True):
        a, b = ({at: block for block, at in block_extents(side)} for side in pair)
        same += [
            (a[at].original, a[at].derived) == (b[at].original, b[at].derived)
            for at in a.keys() & b.keys()
            if (a[at].derived, b[at].role) != ("noun", "adverbial")
        ]
    assert sum(same) / len(same) >= 0.975


def test_metrics_agree_with_the_reference(data):
    sides = (data / f"reference/metrics.{side}.mrg" for side in ("gold", "test"))
    scores = json.loads(command("evaluate", *sides, "--json").stdout)
    assert [scores[m] for m in ("uas", "bds", "bas")] == pytest.approx(
        [90.53, 95.40, 87.15], abs=0.6
    )
    assert scores["jds"] == pytest.approx(75.72, abs=1.5)


def test_brackets_equal_evalb(data):
    first = [
        kbest.trees[0] if kbest.trees else None
        for kbest in tds.read_kbest(data / "craft/dev.50best.xz")
    ]
    gold = (data / "craft/dev.gold.mrg").read_text(encoding="utf-8").split("\n")[:-1]
    counts = [tds.evaluate([wanted], [tree]) for wanted, tree in zip(gold, first, strict=True)]
    with open(data / "reference/evalb.dev.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [counts[int(row["sentence"]) - 1].f1 for row in rows] == [
        (int(row["gold"]), int(row["test"]), int(row["matched"])) for row in rows
    ]
    assert round(sum(counts, tds.Counts()).score("f1"), 2) == 82.21


def test_dev_through_redis_equals_the_local_run(data, craft_model, cluster, tmp_path):
    cluster.lease = None
    workers = cluster.workers("converter", "scorer", "scorer", "evaluator")
    job = [
        "rerank",
        data / "craft/dev.50best.xz",
        "-m",
        craft_model,
        "--gold",
        data / "craft/dev.gold.mrg",
    ]
    local = command(*job, "--report", tmp_path / "local.json", "-j", 1)
    remote = cluster.tds(*job, "--report", tmp_path / "remote.json", "--batch-size", 1_700_000)
    assert remote.stdout == local.stdout
    assert (tmp_path / "remote.json").read_bytes() == (tmp_path / "local.json").read_bytes()
    assert all(worker.events("finished") for worker in workers)
    report = json.loads((tmp_path / "local.json").read_text())
    assert (report["candidates"], report["warnings"]) == (186_425, [])
    assert report["metrics"]["f1"] >= 81.8
    assert [round(report[key]["f1"], 2) for key in ("first_best", "oracle")] == [82.21, 91.47]
    short = command(*job, "-k", 5, "--report", "-", "-j", 1).stdout
    assert json.loads(short)["metrics"]["f1"] >= 82.4


def test_every_format_gives_the_same_trees(data, craft_model, tmp_path):
    model = tds.load_model(craft_model)
    original = list(islice(tds.read_kbest(data / "craft/dev.50best.xz"), 0, 1000, 8))
    lists = [list(zip(kbest.scores or (), kbest.trees, strict=True)) for kbest in original]
    expected = tds.rerank(original, model)
    for format in WRITERS:
        path = write_lists(tmp_path / format, lists, format)
        assert tds.rerank(tds.read_kbest(path), model) == expected, format


def test_shared_scoring_equals_plain_scoring(data):
    treebank = [to_text(tree).text for tree in tds.read_treebank(data / "craft/dev200.gold.mrg")][
        50:
    ]
    model, plain = tds.train(treebank), PlainModel(treebank)
    for kbest in islice(tds.read_kbest(data / "craft/dev.50best.xz"), 8):
        factors = [plain.factors(tree) for tree in kbest.trees]
        assert tds.score(kbest, model) == pytest.approx([f.total() - f["pcfg"] for f in factors])


def test_a_scorer_tuned_on_a_few_lists_beats_the_first_best(data):
    gold = list(islice(tds.read_treebank(data / "craft/train.gold.mrg.xz"), 2000))
    lists = [kbest.top(10) for kbest in islice(tds.read_kbest(data / "craft/train.50best.xz"), 400)]
    model = tds.train(gold, tune=(lists, gold[:400]))
    gold = list(islice(tds.read_treebank(data / "craft/dev.gold.mrg"), 800))
    lists = [kbest.top(10) for kbest in islice(tds.read_kbest(data / "craft/dev.50best.xz"), 800)]
    tuned, first = (tds.evaluate(gold, tds.rerank(lists, model, k=k)).score("f1") for k in (10, 1))
    assert tuned > first + 0.3


def _segmenter(path):
    return learn_segmenter(tree.words() for tree in read_tree_texts([path]))


def _extents(sentences):
    """Each token's and each sentence's, counted in characters that are not spaces."""
    tokens, whole, end = [], [], 0
    for words in sentences:
        ends = list(accumulate((len("".join(word.split())) for word in words), initial=end))
        tokens += pairwise(ends)
        whole.append((end, end := ends[-1]))
    return tokens, whole


def test_raw_text_is_split_as_the_treebank_splits_it(data):
    def split(segmenter, lines):
        return [[line[a:b] for a, b in s] for line in lines for s in segmenter.sentences(line)]

    text, gold = (
        (data / f"craft/dev.{kind}").read_text("utf-8").split("\n") for kind in ("txt", "tokens")
    )
    ours = split(craft := _segmenter(data / "craft/train"), text)
    pairs = zip(_extents(line.split(" ") for line in gold if line), _extents(ours), strict=True)
    tokens, sentences = (match(*pair).f_score for pair in pairs)
    assert tokens >= 99.5
    assert sentences >= 99
    gum = _segmenter(data / "reference/gum.mrg")
    assert [len(split(each, ["RNA-binding"])[0]) for each in (craft, gum)] == [3, 1]


@pytest.mark.parametrize("name", ["craft/dev200.gold.mrg", "reference/gum.mrg"])
def test_real_treebanks_get_no_warning(data, name):
    assert command("convert", data / name).stderr == ""


def test_a_real_encoder_learns_from_a_few_trees(data):
    treebank = list(islice(tds.read_treebank(data / "craft/train.gold.mrg.xz"), 300))
    encoder = "sentence-transformers/all-MiniLM-L6-v2"
    model = tds.train(treebank, encoder=encoder, layers=1, epochs=3, batch_size=250)
    gold = list(islice(tds.read_treebank(data / "craft/dev.gold.mrg"), 200))
    text = "".join(" ".join(tree.leaves()) + "\n" for tree in gold)
    assert tds.evaluate(gold, tds.parse(text, model, tokenized=True)).score("f1") > 45


def test_masc_is_read_whole_with_no_false_warning(data):
    done = command("convert", data / "masc/train", "--to", "trees")
    assert all("dropped" in line for line in done.stderr.splitlines())
    files = [path for path in (data / "masc/train").rglob("*") if path.is_file()]
    written = "".join(line for path in files for _, line in read_lines(path))
    mark = r""" (?:-[LR][RSC]B-|<(?:\$\$)?(?:bracket|curly)>|[][{}"'`“”‘’]|``|'')\s*\)"""
    assert len(re.findall(mark, done.stdout)) == len(re.findall(mark, written)) > 5000


def test_roles_from_the_shape_agree_with_those_from_function_tags(data):
    subjects, agreeing = [[], []], []
    for number, tree in enumerate(read_tree_texts([data / "masc/dev"])):
        tagged, bare = (convert_tree(tree, tags).structure for tags in (True, False))
        roles = []
        for side, structure in zip(subjects, (tagged, bare), strict=True):
            heads = structure.head_words()
            pairs = [(a, b) for a in structure.blocks() for b in a.dependents]
            side += [(number, heads[id(a)], heads[id(b)]) for a, b in pairs if b.role == "subject"]
            roles.append({heads[id(b)]: b.role for a, b in pairs if a.original == "verb"})
        agreeing += [roles[1].get(word) == role for word, role in roles[0].items()]
    assert match(*subjects).f_score >= 97
    assert 0.9 <= sum(agreeing) / len(agreeing) < 1


def test_lemmas_agree_with_those_of_universal_dependencies(data):
    rows = [line.split("\t") for _, line in read_lines(data / "ud/en_ewt-ud-dev.conllu.xz")]
    same = [lemma(row[1], row[4]).lower() == row[2].lower() for row in rows if row[0].isdigit()]
    assert sum(same) / len(same) > 0.98
