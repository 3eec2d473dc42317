"""The part of `make bench` for names and coreference. docs/results.md defines the measures."""

import csv
import lzma
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from measure import table
from roles import read_columns
from scipy.optimize import linear_sum_assignment

import tds

sys.path.append(str(Path(__file__).parent.parent / "models"))
from annotated import in_its_text, read_annotated

_TYPES = {"PER": "person", "ORG": "organization", "LOC": "place"}
_PRONOUNS = {"he", "him", "his", "she", "her"}


def f1(right, given, wanted):
    """Precision, recall and F1."""
    return 100 * right / (given or 1), 100 * right / wanted, 200 * right / (given + wanted)


def mentions_of(document):
    return [mention for sentence in document.sentences for mention in sentence.mentions]


def uner_documents(parser, path):
    """Each one's parse from its own tokens, and its names as places in that."""
    with lzma.open(path, "rt", encoding="utf-8") as file:
        starts = ["# newdoc" in block for block in file.read().strip().split("\n\n")]
    documents = defaultdict(list)
    for number, rows in zip(np.cumsum(starts), read_columns(path), strict=True):
        documents[number].append(rows)
    for sentences in documents.values():
        document, gold = parser.tokens([row[1] for row in rows] for rows in sentences), []
        tokens = (token for sentence in document.sentences for token in sentence.tokens)
        for token, row in zip(tokens, (row for rows in sentences for row in rows), strict=True):
            if row[2].startswith("B-"):
                gold.append([token.start, token.end, _TYPES.get(row[2][2:])])
            elif row[2].startswith("I-"):
                gold[-1][1] = token.end
        yield document, {tuple(each) for each in gold if each[2]}


def names(documents):
    """Exact span and type."""
    counts = np.zeros(3)
    for document, gold in documents:
        own = (m for m in mentions_of(document) if m.form == "name" and m.type in _TYPES.values())
        found = {(m.start, m.end, m.type) for m in own}
        counts += len(found & gold), len(found), len(gold)
    return f1(*counts)


def gap_documents(parser, path):
    with lzma.open(path, "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return zip(parser.pipe(row["Text"] for row in rows), rows, strict=True)


def gap(documents):
    """A name is linked if a name of the pronoun's entity overlaps it."""
    counts = np.zeros(3)
    for document, row in documents:
        mentions, place = mentions_of(document), int(row["Pronoun-offset"])
        entity = next((m.entity for m in mentions if m.start == place and m.form == "pronoun"), 0)
        own = [m for m in mentions if m.entity == entity and m.form == "name"]
        for side in "AB":
            start, is_true = int(row[f"{side}-offset"]), row[f"{side}-coref"] == "TRUE"
            is_linked = any(m.start < start + len(row[side]) and start < m.end for m in own)
            counts += is_linked and is_true, is_linked, is_true
    return f1(*counts)


def litbank_documents(parser, folder):
    for gold in read_annotated(folder, "dev", "litbank"):
        yield tds.Document(gold.text, in_its_text(parser, gold)), gold


def books(documents):
    """Of the pronouns whose entity has a name: the share given one of its names, and another."""
    counts = Counter()
    for document, gold in documents:
        given = {m.start: m.name for m in mentions_of(document) if m.form == "pronoun"}
        named = {m.name for m in mentions_of(document) if m.form == "name"}
        known = defaultdict(list)
        for each in (m for m in gold.mentions if m.form == "name"):
            known[each.entity].append({*gold.text[each.start : each.end].lower().split()})
        for each in gold.mentions:
            if gold.text[each.start : each.end].lower() in _PRONOUNS and known[each.entity]:
                own = {*name.lower().split()} if (name := given.get(each.start)) in named else None
                counts[own and any(own <= one or one <= own for one in known[each.entity])] += 1
    return 100 * counts[True] / counts.total(), 100 * counts[False] / counts.total()


def _chains(mentions):
    found = defaultdict(set)
    for each in mentions:
        found[each.entity].add((each.start, each.end))
    return [own for own in found.values() if len(own) > 1]


def conll(documents):
    """The mean of MUC, B-cubed and CEAF's F1, by exact spans and with no singletons. LitBank marks
    only people, places and organisations, so our other entities are left out."""
    sums = np.zeros((3, 2, 2))
    for document, gold in documents:
        own = (m for m in mentions_of(document) if m.type in _TYPES.values())
        sides = _chains(own), _chains(gold.mentions)
        shared = np.array([[len(a & b) for b in sides[1]] for a in sides[0]])
        sizes = [np.array(list(map(len, side))) for side in sides]
        alike = 2 * shared / (sizes[0][:, None] + sizes[1])
        best = alike[linear_sum_assignment(alike, maximize=True)].sum()
        for side, (size, common) in enumerate(zip(sizes, (shared, shared.T), strict=True)):
            sums[0, side] += (common.sum(1) - (common > 0).sum(1)).sum(), (size - 1).sum()
            sums[1, side] += ((common**2).sum(1) / size).sum(), size.sum()
            sums[2, side] += best, len(size)
    precision, recall = 100 * (sums[..., 0] / sums[..., 1]).T
    return precision.mean(), recall.mean(), (2 * precision * recall / (precision + recall)).mean()


def entities(data, runs):
    """With each ready model."""
    folder, rows = data.masc.parent / "entities", []
    for name in data.models:
        parser = tds.Parser(name)
        novels = list(litbank_documents(parser, folder))
        rows += [
            [
                "Universal NER",
                name,
                *names(uner_documents(parser, folder / "uner-ewt.dev.iob2.xz")),
            ],
            ["GAP", name, *gap(gap_documents(parser, folder / "gap.dev.tsv.xz"))],
            ["LitBank, CoNLL", name, *conll(novels)],
            ["LitBank, right and wrong names", name, *books(novels), ""],
        ]
    table("Entities", ["Data", "Model", "Precision", "Recall", "F1"], *rows)
