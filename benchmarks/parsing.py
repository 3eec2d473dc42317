"""The part of `make bench` for the accuracy of the ready models' trees."""

import tempfile
from collections import Counter
from itertools import pairwise
from statistics import fmean, mean

from guidelines import read_normalised
from measure import table

import tds
from tds.evaluation.metrics import METRICS


def is_ill_formed(tree):
    """Whether an `nltk.Tree` has a preposition with no PP, a verb right under S, or a wh-phrase
    with no clause."""
    for phrase in tree.subtrees(lambda node: node.height() > 2):
        parent, *below = (node.label().split("-")[0] for node in (phrase, *phrase))
        if (
            (parent in ("VP", "S") and ("IN", "NP") in pairwise(below))
            or (parent == "S" and any(label.startswith("VB") for label in below))
            or (parent in ("S", "VP", "NP") and {"WHNP", "WHPP"} & {*below})
        ):
            return True
    return False


def _tagged_brackets(sentence):
    return {
        (s.label, s.tokens[0].index, len(s.tokens)): s.function_tags for s in sentence.phrases()
    }


def _function_tag_f1(gold, parsed):
    """On the brackets that are right."""
    counts = Counter()
    for pair in zip(gold, parsed, strict=True):
        wanted, found = map(_tagged_brackets, pair)
        for bracket in wanted.keys() & found.keys():
            counts["both"] += len({*wanted[bracket]} & {*found[bracket]})
            counts["all"] += len(wanted[bracket]) + len(found[bracket])
    return 200 * counts["both"] / counts["all"]


def _f1(gold, parsed):
    return tds.evaluate(*([each.tree for each in side] for side in (gold, parsed)), lenient=True).f1


def _parsed(parser, gold):
    return parser.tokens([token.form for token in each.tokens] for each in gold).sentences


def _gold(path, is_normalised):
    """As the models were taught it, or as it is."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        trees = read_normalised(path) if is_normalised else ()
        print(*(tree.pformat(10**9) for tree in trees), sep="\n", file=file, flush=True)
        documents = tds.read_documents(file.name if is_normalised else path)
        return [each for document in documents for each in document.sentences if each.tokens]


def accuracy(data, runs):
    """From gold tokens, on each genre of MASC's dev and on each domain of MCTB."""
    for model in data.models:
        _accuracy(model, data.masc)


def _accuracy(model, masc):
    parser, rows, dev = tds.Parser(model), [], ([], [])
    genres, domains = sorted((masc / "dev").iterdir()), sorted(masc.with_name("mctb").glob("*.mrg"))

    def row(name, gold, parsed):
        ill_formed = 100 * mean(is_ill_formed(sentence.tree) for sentence in parsed)
        return [name, len(gold), _f1(gold, parsed).f_score, ill_formed]

    for path in *genres, *domains:
        gold = _gold(path, path in genres)
        rows.append(row(path.stem, gold, parsed := _parsed(parser, gold)))
        if path in genres:
            dev[0].extend(gold), dev[1].extend(parsed)
    means = [mean(each[column] for each in rows[len(genres) :]) for column in (2, 3)]
    rows += [["MCTB, mean", "", *means], row("MASC's dev", *dev)]
    as_it_is = _gold(masc / "dev", False)
    rows.append(row("MASC's dev, not normalised", as_it_is, _parsed(parser, as_it_is)))
    table(model, ["Trees", "Sentences", "Lenient F1", "Ill-formed, %"], *rows)
    print(f"\nFunction tags on MASC's dev: F1 {_function_tag_f1(*dev):.2f}")
    confidence, sizes = zip(*((s.confidence, len(s.phrases())) for s in dev[1]), strict=True)
    print(f"Mean confidence: {100 * fmean(confidence):.2f}")
    print(f"The same, weighted by brackets: {100 * fmean(confidence, sizes):.2f}")
    rows = []
    for name, parsed in (
        ("first-best", _parsed(tds.Parser(model, k=1), dev[0])),
        ("reranked", dev[1]),
    ):
        counts = tds.evaluate(
            *([each.tree for each in side] for side in (dev[0], parsed)), lenient=True
        )
        rows.append([name, *map(counts.score, METRICS)])
    table("What reranking adds on MASC's dev", ["Tree", *map(str.upper, METRICS)], *rows)
    rows = []
    for low, high in (0.99, 1), (0.95, 0.99), (0.95, 1), (0.9, 0.95), (0.8, 0.9), (-1, 0.8):
        pairs = [pair for pair in zip(*dev, strict=True) if low < pair[1].confidence <= high]
        exact = 100 * mean(len({*_f1([gold], [parsed])}) == 1 for gold, parsed in pairs)
        f1 = _f1(*zip(*pairs, strict=True)).f_score
        rows.append([f"{max(low, 0)} to {high}", len(pairs), f1, exact])
    table("Confidence on MASC's dev", ["Confidence", "Sentences", "F1", "Exactly right, %"], *rows)
