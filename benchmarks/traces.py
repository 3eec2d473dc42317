"""The part of `make bench` that holds deep frames against MASC's traces."""

import re
import warnings

import nltk
from measure import table

import tds
from tds.conversion.node_rows import node_rows
from tds.conversion.single import convert_tree
from tds.formats.treebank import read_tree_texts
from tds.meaning.sentence import Meaning
from tds.syntax.structure import Role

_TRACE = re.compile(r"\*(?:T\*|PRO\*)?-(\d+)")
_NO_WORDS = ("-NONE-", "-DFL-", "CODE", "SU", "ID")


def _kind(node):
    return re.split("[-=]", node.label())[0]


def _verbs(phrase):
    """The main verbs of a clause or a VP, which are several if it is coordinated."""
    below = [each for each in phrase if _kind(each) == "VP"]
    own = [each for each in phrase if each.label().startswith("VB")]
    return [verb for each in below for verb in _verbs(each)] or own


def _trace_verbs(phrase):
    """Those of which an empty NP is the subject, the object, or a stranded preposition's."""
    above = phrase.parent()
    above = above.parent() if _kind(above) == "PP" else above
    if "SBJ" in phrase.label() or (
        _kind(above) == "VP" and not re.search("-[A-Z]", phrase.label())
    ):
        return _verbs(above)
    return []


def _antecedent(number, indexed):
    """Through other traces, and from a relative word to its noun."""
    for _ in range(9):
        if (phrase := indexed.get(number)) is None:
            return None
        if found := len(phrase.leaves()) == 1 and _TRACE.fullmatch(phrase.leaves()[0]):
            number = found[1]
            continue
        clause = phrase.parent()
        while _kind(clause) == "SBAR" and _kind(clause.parent()) == "SBAR":
            clause = clause.parent()
        is_lone = _kind(phrase) == "WHNP" and len(phrase.leaves()) == 1 and _kind(clause) == "SBAR"
        is_relative = (
            is_lone and _kind(clause.parent()) == "NP" and clause.parent()[0] is not clause
        )
        return clause.parent()[0] if is_relative else phrase
    return None


def gold_links(text, parse):
    """Pairs of a verb's position and that of its argument's head, and the verbs of whose
    subject the tree says nothing that can be compared.
    None if the words differ."""
    tree = nltk.ParentedTree.fromstring(text)
    tagged = list(tree.subtrees(lambda t: t.height() == 2))
    words = [
        w for w in tagged if w.label() not in _NO_WORDS and w.parent().label() not in _NO_WORDS
    ]
    if len(words) != len(parse.structure.words):
        return None
    places = {id(word): place for place, word in enumerate(words)}
    heads = {(row.words[0], row.words[-1]): row.head for row in node_rows(parse.tree)}
    indexed = {m[1]: t for t in tree.subtrees() if (m := re.search(r"-(\d+)$", t.label()))}
    links = set()
    for empty in tagged:
        if empty.label() == "-NONE-" and (found := _TRACE.fullmatch(empty[0])):
            phrase = _antecedent(found[1], indexed) if _kind(empty.parent()) == "NP" else None
            own = [places[id(t)] for t in phrase.subtrees() if id(t) in places] if phrase else []
            if own and (own[0], own[-1]) in heads:
                verbs = (places[id(v)] for v in _trace_verbs(empty.parent()) if id(v) in places)
                links |= {(verb, heads[own[0], own[-1]]) for verb in verbs}
    unjudged = {
        places.get(id(verb))
        for each in tree.subtrees(lambda t: "SBJ" in t.label() and _is_unjudged(t))
        for verb in _verbs(each.parent())
    }
    return links, unjudged


def _is_unjudged(subject):
    """An empty one with no index, or one that is written out in a clause with no tense."""
    if len(subject.leaves()) == 1 and subject.pos()[0][1] == "-NONE-":
        return not _TRACE.fullmatch(subject.leaves()[0])
    firsts = [each.pos()[0][1] for each in subject.parent() if _kind(each) == "VP"]
    return _kind(subject.parent()) == "S" and firsts[:1] in (["TO"], ["VB"], ["VBG"], ["VBN"])


def added_links(parse):
    """The same of its deep frames. Reduced relatives are left out, since they have no trace."""
    links = set()
    for node, clause in Meaning(parse).frames.clauses.items():
        if node.role == Role.RELATIVE and not (clause.is_finite or clause.is_infinitive):
            continue
        stranded = [each for each in clause.adjuncts if each.marks and each.marks[0] > node.head]
        for each in filter(None, [clause.subject, clause.object, clause.indirect, *stranded]):
            if each.rule not in ("", "shared") or (each is clause.subject and clause.is_passive):
                links.add((node.head, each.node.head))
    return links


def link_scores(cases, parses):
    """Precision, recall and F1, and the F1 if a link that cannot be judged counts as wrong."""
    right = wanted = judged = added = 0
    for (_, (gold, unjudged)), parse in zip(cases, parses, strict=True):
        found = added_links(parse)
        right, wanted, added = right + len(gold & found), wanted + len(gold), added + len(found)
        judged += sum(link in gold or link[0] not in unjudged for link in found)
    f1s = (200 * right / (wanted + total) for total in (judged, added))
    return 100 * right / judged, 100 * right / wanted, *f1s


def link_cases(folder):
    """Each sentence's parse, which has no traces, and its gold links."""
    with warnings.catch_warnings(action="ignore"):
        parses = [(each.text, convert_tree(each, True)) for each in read_tree_texts([folder])]
    cases = [(parse, gold_links(text, parse)) for text, parse in parses if parse.structure.words]
    return [each for each in cases if each[1] is not None]


def traces(data, runs):
    """From gold trees and from `en`'s."""
    cases = link_cases(data.masc / "dev")
    parsed = tds.Parser().tokens(parse.structure.words for parse, _ in cases).sentences
    rows = [
        ["gold", *link_scores(cases, [parse for parse, _ in cases])],
        ["`en`'s", *link_scores(cases, [each.parse for each in parsed])],
    ]
    title = f"{sum(len(gold) for _, (gold, _) in cases):,} links of MASC's dev"
    table(title, ["Trees", "Precision", "Recall", "F1", "F1, strict"], *rows)
