"""The part of `make bench` for Universal Dependencies."""

from collections import Counter
from itertools import zip_longest

from measure import table

import tds
from tds.conversion.from_ud import from_ud
from tds.evaluation.corpus import Evaluation
from tds.formats.conllu_reading import read_conllu
from tds.formats.conllu_writing import to_ud
from tds.formats.files import read_lines


def _links(rows):
    """Those that a TDS and UD both have: of full verbs, and between plain conjuncts."""
    marked = {row.head for row in rows if row.relation in ("cop", "case")}
    copular = {row.head for row in rows if row.relation == "cop"}
    for word, row in enumerate(rows):
        kind = row.relation.partition(":")[0]
        is_full = row.head not in copular
        if is_full and (kind in ("nsubj", "obj") or (kind == "conj" and word not in marked)):
            yield kind, word, row.head


def scores(gold, parses):
    """Percentages, by name."""
    counts, evaluation = Counter(), Evaluation()
    for wanted, parse in zip(gold, parses, strict=True):
        [found] = read_conllu(enumerate(to_ud(parse, 1).split("\n")), "")
        evaluation.add(from_ud(wanted), parse)
        for a, b in zip_longest(wanted.rows, found.rows):
            is_same = a.relation.partition(":")[0] == b.relation.partition(":")[0]
            counts.update(words=1, UAS=a.head == b.head, LAS=a.head == b.head and is_same)
            counts.update(UPOS=a.upos == b.upos, Lemmas=a.lemma in (b.lemma, "_"))
            if a.upos != "PUNCT":
                counts.update(tagged=1, XPOS=a.xpos == b.xpos)
        one, other = {*_links(wanted.rows)}, {*_links(found.rows)}
        counts.update(link[0] for link in (*one, *other))
        counts.update(f"same {link[0]}" for link in one & other)
    return (
        {name: 100 * counts[name] / counts["words"] for name in ("UAS", "LAS", "UPOS", "Lemmas")}
        | {"Penn tags": 100 * counts["XPOS"] / counts["tagged"]}
        | {kind: 200 * counts[f"same {kind}"] / counts[kind] for kind in ("nsubj", "obj", "conj")}
        | {name.upper(): evaluation.total.score(name) for name in ("bds", "bas", "jds")}
    )


def universal(data, runs):
    """`--to ud` from the gold tokens of English-EWT's dev, and the TDS against that of its UD."""
    path = data.masc.with_name("ud") / "en_ewt-ud-dev.conllu.xz"
    gold, rows = list(read_conllu(read_lines(path), "")), []
    for model in data.models:
        parsed = tds.Parser(model).tokens([row.form for row in each.rows] for each in gold)
        found = scores(gold, [sentence.parse for sentence in parsed.sentences])
        rows.append([model, *found.values()])
    table("Universal Dependencies", ["Model", *found], *rows)
