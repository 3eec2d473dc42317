"""More gold trees, made from MASC's by rule, for what it has too little of."""

import random
from collections import defaultdict
from collections.abc import Iterator

from nltk import Tree
from nodes import PUNCTUATION, is_word, name, names, text

_SPEECH = """said said said said said said asked replied cried answered added whispered shouted
exclaimed continued muttered explained returned remarked observed insisted agreed called repeated
began murmured inquired wrote thought laughed snapped demanded recalled noted warned""".split()
_PRESENT = "says says says adds explains writes asks notes recalls replies argues warns".split()
_PEOPLE = frozenset(
    """man woman boy girl mother father aunt uncle brother sister wife husband friend doctor
    captain teacher child son daughter officer judge president manager director stranger lady king
    queen owner driver author spokesman lawyer student neighbor voice soldier nurse""".split()
)
_QUOTED = frozenset("S SQ SBARQ FRAG INTJ ADVP NP ADJP".split())


def _copy(tree: Tree, label: str | None = None) -> Tree:
    return Tree(label or tree.label(), list(tree.copy(deep=True)))


def _mark(tag: str, word: str) -> Tree:
    return Tree(tag, [word])


def _is_person(node: Tree) -> bool:
    head = node[0] if names(node)[:2] == ["NP", ","] else node
    is_name = names(head) in (["NNP"], ["NNP", "NNP"]) and head[0][0].istitle()
    return "SBJ" in node.label() and len(node.leaves()) < 12 and (
        is_name or (len(head) > 1 and text(head[-1]) in _PEOPLE)
    )  # fmt: skip


def _is_speech(sentence: Tree) -> bool:
    inner = {tag for _, tag in sentence.pos()[:-1]} & PUNCTUATION
    is_closed = names(sentence)[-1:] == ["."] and len(sentence) > 1
    return (
        name(sentence) in _QUOTED and is_closed and inner <= {","} and len(sentence.leaves()) < 16
    )


def inversions(trees: list[Tree], count: int, draw: random.Random) -> Iterator[Tree]:
    """*"Not yet," replied her aunt*: a short sentence, a verb of speech and a person from another
    sentence. One in five keeps the plain order, so that the quotation alone decides nothing."""
    speeches = [tree[0] for tree in trees if len(tree) == 1 and _is_speech(tree[0])]
    nodes = [node for tree in trees for node in tree.subtrees(lambda n: not is_word(n))]
    people = [node for node in nodes if name(node) == "NP" and _is_person(node)]
    described = [node for node in people if name(node[0]) in ("DT", "PRP$")]
    manners = [n for n in nodes if n.label() in ("ADVP-MNR", "S-ADV") and len(n.leaves()) < 7]
    manners = [n for n in manners if text(n).split()[0].endswith(("ly", "ing"))]

    def inside(node: Tree, label: str | None = None) -> Tree:
        """As it is spelt in the middle of a sentence."""
        first = next((node := _copy(node, label)).subtrees(is_word))
        first[0] = (
            first[0] if name(first).startswith("NNP") or first[0] == "I" else first[0].lower()
        )
        return node

    for _ in range(count):
        speech = _copy(draw.choice(speeches))
        stop = speech.pop()
        speech.set_label(f"{speech.label().removesuffix('-TPC')}-TPC")
        quoted = [speech, _mark(",", ",") if stop[0] == "." else stop]
        if draw.random() < 0.9:
            quoted = [_mark("``", '"'), *quoted, _mark("''", '"')]
        tag, verbs = ("VBD", _SPEECH) if draw.random() < 0.8 else ("VBZ", _PRESENT)
        verb = Tree("VP", [_mark(tag, draw.choice(verbs))])
        person = inside(draw.choice(draw.choice([people, described])), "NP-SBJ")
        if draw.random() < 0.08:
            person = Tree(
                "NP-SBJ", [_mark("PRP", draw.choice(["he", "she", "I"][: len(verbs) // 6]))]
            )
        manner = [inside(draw.choice(manners))] if draw.random() < 0.3 else []
        if manner and name(manner[0]) == "S":
            manner.insert(0, _mark(",", ","))
        if draw.random() < 0.2:
            verb.extend(manner)
            clause = Tree("S", [*quoted, person, verb, _mark(".", ".")])
        else:
            clause = Tree("SINV", [*quoted, verb, person, *manner, _mark(".", ".")])
        yield Tree("ROOT", [clause])


def as_typed_in_haste(trees: list[Tree], count: int, draw: random.Random) -> Iterator[Tree]:
    """*i do nt think she s in paris*: short sentences with no capitals, and mostly with no
    apostrophes and no full stop. Half have a contraction."""
    short = [tree for tree in trees if 3 < len(tree.leaves()) < 22 and "-LRB-" not in str(tree)]
    contracted = [tree for tree in short if any("'" in word[:2] for word in tree.leaves())]
    for tree in map(_copy, draw.sample(contracted, count // 2) + draw.sample(short, count // 2)):
        has_apostrophes = draw.random() < 0.25
        for word in tree.subtrees(lambda node: is_word(node) and name(node) not in PUNCTUATION):
            word[0] = word[0].lower()
            word[0] = word[0] if has_apostrophes else word[0].replace("'", "") or word[0]
        if len(tree[0]) > 1 and text(tree[0][-1]) == "." and draw.random() < 0.6:
            tree[0].pop()
        yield tree


def gapping(trees: list[Tree]) -> Iterator[Tree]:
    """*Ann ordered tea and Tom coffee*: two short clauses with one verb, which the second leaves
    out. As in OntoNotes, its object keeps a VP."""
    draw, by_verb = random.Random(0), defaultdict[str, list[tuple[Tree, Tree]]](list)
    clauses = (node for tree in trees for node in tree.subtrees(lambda n: name(n) == "S"))
    for subject, predicate in (each[:2] for each in clauses if names(each)[:2] == ["NP", "VP"]):
        if names(predicate)[:2] == ["VBD", "NP"] and predicate[1].label() == "NP":
            is_short = len(predicate[1].leaves()) < 4 and names(predicate[1])[-1] in ("NN", "NNS")
            by_verb[text(predicate[0])] += [(subject, predicate)] * is_short
    nodes = (node for tree in trees for node in tree.subtrees(lambda n: not is_word(n)))
    people = [node for node in nodes if names(node) == ["NNP"] and _is_person(node)]
    verbs = [own for own in by_verb.values() if len(own) > 1]
    for _ in range(len(trees) // 150):
        (_, first), (_, second) = draw.sample(draw.choice(verbs), 2)
        one, other = (_copy(each, "NP-SBJ") for each in draw.sample(people, 2))
        whole = Tree("S", [one, Tree("VP", [_copy(first[0]), _copy(first[1])])])
        gapped = Tree("S", [other, Tree("VP", [_copy(second[1])])])
        joint = [_mark(",", ",")] * (draw.random() < 0.4) + [_mark("CC", "and")]
        yield Tree("ROOT", [Tree("S", [whole, *joint, gapped, _mark(".", ".")])])


def variants(trees: list[Tree]) -> list[Tree]:
    """The same ones each time."""
    draw = random.Random(0)
    return [
        *inversions(trees, len(trees) // 40, draw),
        *as_typed_in_haste(trees, len(trees) // 14, draw),
    ]
