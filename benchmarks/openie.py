"""The part of `make bench` for propositions. docs/results.md defines the measures."""

import re
from collections import Counter, defaultdict
from itertools import product

from measure import table

import tds

_BE = ("be", "is", "am", "are", "was", "were", "been", "being")
_SAYING = ("said", "told", "added", "adds", "says")


def carb_gold(path):
    """Each sentence's tuples, as a relation, a subject and the rest."""
    gold = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        sentence, relation, *arguments = (cell.strip() for cell in line.split("\t"))
        subject, *rest = [each for each in arguments if "C: " not in each] or [""]
        gold[sentence].append((relation, subject, " ".join(rest).strip()))
    return gold


def _pair(gold, test):
    """Its precision and recall."""
    wanted, found = ([Counter(slot.split()) for slot in each] for each in (gold, test))
    shared = [(a & b).total() for a, b in zip(wanted, found, strict=True)]
    if (found[0] - wanted[0])["be"] and any(form in wanted[0] for form in _BE):
        shared[0] += 1
    if not shared[0] or any(a and not b for a, b in zip(wanted, found, strict=True)):
        return 0, 0
    counted = [b.total() for a, b in zip(wanted, found, strict=True) if a]
    return sum(shared) / sum(counted), sum(shared) / sum(each.total() for each in wanted)


def _best_pair(gold, test):
    can_swap = any(word in gold[0] for word in _SAYING)
    return max(_pair(gold, each) for each in (test, (test[0], test[2], test[1]))[: 1 + can_swap])


def _carb_at(tables, threshold):
    precision = recall = tests = golds = 0
    for scores, confidences in tables:
        kept = [n for n, confidence in enumerate(confidences) if confidence >= threshold]
        tests, golds = tests + len(kept), golds + len(scores)
        recall += sum(max((row[n][1] for n in kept), default=0) for row in scores)
        pairs = sorted(((-row[n][0], g, n) for g, row in enumerate(scores) for n in kept))
        used = set()
        for value, gold, test in pairs:
            if used.isdisjoint(own := {("gold", gold), ("test", test)}):
                precision, used = precision - value, used | own
    return _figures(precision / max(tests, 1), recall / golds)


def _figures(precision, recall):
    return 100 * precision, 100 * recall, 200 * precision * recall / (precision + recall or 1)


def carb(gold, rows):
    """Precision, recall and F1 of all rows, and at the best threshold, which comes last."""
    tables = []
    for sentence, tuples in gold.items():
        tests = [
            (r["relation"], r["subject"] or "", " ".join([r["object"] or "", *r["adjuncts"]]))
            for r in rows[sentence]
        ]
        scores = [[_best_pair(each, test) for test in tests] for each in tuples]
        tables.append((scores, [row["confidence"] for row in rows[sentence]]))
    best = max(((*_carb_at(tables, n / 100), n / 100) for n in range(100)), key=lambda f: f[2])
    return _carb_at(tables, 0), best


def _wordings(slot):
    """With and without each optional part, and with no spaces."""
    parts = re.split(r"\[([^]]*)\]", slot.replace(" ", ""))
    return set(map("".join, product(*([p, ""] if n % 2 else [p] for n, p in enumerate(parts)))))


def benchie_gold(path):
    """By sentence: its id, and its facts, each as a list of wordings."""
    gold = {}
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("sent_id:"):
            name, sentence = line.removeprefix("sent_id:").split("\t")
            gold[sentence.strip()] = name, (facts := [])
        elif re.match(r"\d+ ?-+> ?Cluster", line):
            facts.append([])
        elif len(slots := line.split(" --> ")) == 3:
            facts[-1].append([_wordings(slot) for slot in slots])
    return gold


def fact_of(facts, triple):
    """The number of the one that a triple states, or None."""
    slots = [slot.replace(" ", "") for slot in triple]
    states = (any(all(map(set.__contains__, each, slots)) for each in fact) for fact in facts)
    return next((number for number, is_it in enumerate(states) if is_it), None)


def benchie(gold, triples):
    """Precision, recall and F1. `triples` has each sentence's."""
    right = wrong = 0
    for sentence, (_, facts) in gold.items():
        found = [fact_of(facts, triple) for triple in triples[sentence]]
        right, wrong = right + len({*found} - {None}), wrong + found.count(None)
    return _figures(right / (right + wrong), right / sum(len(f) for _, f in gold.values()))


def clausie_triples(path, gold):
    """By sentence."""
    sentences, found = {name: text for text, (name, _) in gold.items()}, defaultdict(list)
    for name, *slots in (line.split("\t") for line in path.read_text("utf-8").splitlines()):
        found[sentences[name]] += [slots] * (len(slots) == 3)
    return found


def extracted(parser, sentences, triples=False):
    """Each tokenized sentence's rows of clauses and appositions, which is all the gold has."""
    documents = (parser.tokens([each.split()]) for each in sentences)
    rows = {d.text: tds.extract(d, triples=triples) for d in documents}
    return {
        text: [row for row in own if row["construction"] in ("clause", "apposition")]
        for text, own in rows.items()
    }


def as_triples(rows):
    """Those with all three parts, which are all that BenchIE takes."""
    slots = {
        s: [(r["subject"], r["relation"], r["object"]) for r in own] for s, own in rows.items()
    }
    return {sentence: list(filter(all, own)) for sentence, own in slots.items()}


def openie(data, runs):
    """With each ready model."""
    folder, rows = data.masc.parent / "openie", []
    tuples, facts = carb_gold(folder / "carb-dev.tsv"), benchie_gold(folder / "benchie-dev.txt")
    for name in data.models:
        parser = tds.Parser(name)
        every, (*best, threshold) = carb(tuples, extracted(parser, tuples))
        rows += [
            ["CaRB", f"{name}, all rows", *every],
            ["CaRB", f"{name}, from {threshold}", *best],
        ]
        rows.append(["BenchIE", name, *benchie(facts, as_triples(extracted(parser, facts, True)))])
    theirs = clausie_triples(folder / "benchie-dev.clausie.tsv", facts)
    rows.append(["BenchIE", "ClausIE", *benchie(facts, theirs)])
    table("Propositions", ["Data", "Rows of", "Precision", "Recall", "F1"], *rows)
