"""The part of `make bench` for PropBank's arguments and for facts. docs/results.md defines the
measures."""

import lzma
from collections import Counter, defaultdict

from measure import table

import tds

_CORE = ("agent", "patient", "recipient")
_NUMBERED = tuple(f"ARG{number}" for number in range(6))
FIGURES = {
    "core": ("VERB", _CORE, _NUMBERED[:2], _NUMBERED),
    "time": ("VERB", ("time",), ("ARGM-TMP",), ("ARGM-TMP",)),
    "place": ("VERB", ("place",), ("ARGM-LOC",), ("ARGM-LOC", *_NUMBERED)),
    "noun": ("NOUN", _CORE, _NUMBERED[:2], _NUMBERED),
}
"""The predicates' tag, our fields, the arguments to find, and those that make a field right."""


def read_columns(path):
    """Each sentence's words, as rows of cells."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        blocks = file.read().strip().split("\n\n")
    rows = ([line.split("\t") for line in block.split("\n")] for block in blocks)
    return [[row for row in own if row[0].isdigit()] for own in rows]


def parsed(parser, sentences):
    """From their own tokens. Each is a document of its own."""
    found = parser.tokens([row[1] for row in own] for own in sentences).sentences
    return [tds.Document(each.text, [each.parse]).sentences[0] for each in found]


def words_of(sentence, row, field):
    stretches = row.offsets.get(field, ())
    return {t.index for t in sentence.tokens if any(a <= t.start < b for a, b in stretches)}


def predicates(gold, sentence):
    """Each one's row of the gold, its arguments by their head words, and its propositions."""
    own = defaultdict(list)
    for row in sentence.propositions:
        for word in words_of(sentence, row, "relation"):
            own[word].append(row)
    for column in zip(*(row[11:] for row in gold), strict=False):
        arguments = {word: label.removeprefix("R-") for word, label in enumerate(column)}
        if "V" in column:
            yield gold[column.index("V")], arguments, own[column.index("V")]


def propbank(gold, sentences):
    """For each figure, its precision, recall and F1."""
    counts = {name: Counter() for name in FIGURES}
    for truth, sentence in zip(gold, sentences, strict=True):
        for predicate, arguments, rows in predicates(truth, sentence):
            for name, (tag, fields, wanted, right) in FIGURES.items():
                if predicate[3] != tag:
                    continue
                own = [{w for row in rows for w in words_of(sentence, row, f)} for f in fields]
                heads = [word for word, label in arguments.items() if label in wanted]
                counts[name].update(
                    given=sum(map(bool, own)),
                    right=sum(any(arguments.get(w) in right for w in words) for words in own),
                    wanted=len(heads),
                    found=sum(any(head in words for words in own) for head in heads),
                )
    shares = {
        name: (100 * own["right"] / (own["given"] or 1), 100 * own["found"] / own["wanted"])
        for name, own in counts.items()
    }
    return {name: (p, r, 2 * p * r / (p + r or 1)) for name, (p, r) in shares.items()}


def is_fact(row):
    return row.status == "asserted" and not (row.negated or row.modal or row.tense == "future")


def judged_verbs(gold, sentences):
    """Each verb that was rated: its sentence, its place, whether it happened, and whether a row
    says so."""
    for truth, sentence in zip(gold, sentences, strict=True):
        rows = (row for row in sentence.propositions if is_fact(row))
        stated = {word for row in rows for word in words_of(sentence, row, "relation")}
        for word, (_, _, tag, rating) in enumerate(truth):
            if tag == "VERB" and rating != "_":
                yield sentence, word, float(rating) > 0, word in stated


def facts(gold, sentences):
    """The share of our facts that happened, and the share of all that happened that they are."""
    counts = Counter(each[2:] for each in judged_verbs(gold, sentences))
    both = counts[True, True]
    return 100 * both / (both + counts[False, True]), 100 * both / (both + counts[True, False])


def roles(data, runs):
    """With each ready model."""
    folder, rows = data.masc.parent / "roles", []
    arguments = read_columns(folder / "propbank-ewt.dev.conllu.xz")
    ratings = read_columns(folder / "factuality-ewt.dev.tsv.xz")
    for name in data.models:
        parser = tds.Parser(name)
        found = propbank(arguments, parsed(parser, arguments))
        rows += [[f"PropBank, {figure}", name, *values] for figure, values in found.items()]
        rows.append(["UDS, facts", name, *facts(ratings, parsed(parser, ratings)), ""])
    table("Roles and facts", ["Data", "Model", "Precision", "Recall", "F1"], *rows)
