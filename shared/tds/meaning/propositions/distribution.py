"""Which coordinations say the same of each conjunct, by English word lists."""

import re
from itertools import pairwise
from typing import Final

from tds.syntax.block_tree import BlockNode
from tds.syntax.penn_tags import FINITE
from tds.syntax.structure import Category, JunctionKind, Role


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PLAIN = _words("and but yet both then also")
"""Conjunctions that only add."""
ALTERNATIVE = _words("or either / and/or")
_ADDING = re.compile(r"as well as|not (only|just)|but also")
_JOINTLY = _words("together respectively alike apart jointly mutually combined")
_VAGUE = _words("etc etc. half forth everything stuff whatnot")
_AROUND = _words("between among amongst betwixt")
_CONDITIONS = _words("if unless whenever")
_JOINT_SUBJECT = _words("""
    agree argue clash coincide collaborate collide compete converge cooperate date differ disagree
    divorce fight interact intersect kiss marry meet merge overlap part reconcile separate unite
""")
_JOINT_WHATEVER_FOLLOWS = _words("share exchange form comprise constitute total")
_JOINT_OBJECT = _words("""
    balance blend combine compare compose comprise confuse connect consist contrast distinguish
    divide integrate join link merge mix reconcile separate split swap unite
    amalgam blend combination comparison difference fusion interaction intersection merger
    mixture ratio relation relationship sum
""")
_JOINT_PREDICATE = _words("""
    alike ally brother colleague compatible couple cousin different enemy engaged equal equivalent
    friend identical incompatible married neighbor neighbour pair partner related rival same
    sibling similar sister team twin
""")
_IDIOMS = frozenset(
    tuple(pair.split())
    for pair in """
    back forth, up down, ups downs, in out, on off, here there, now then, now again, to fro,
    far wide, black white, come go, pros cons, give take, trial error, each every, first foremost,
    by large, law order, bread butter, rock roll, bits pieces, odds ends, safe sound, sick tired,
    sooner later, more less, ladies gentlemen, bed breakfast, wait see, once for, above beyond,
    rank file
    """.split(",")
)


_RECIPROCAL: Final = re.compile(r"each other|one another|(?:them|our|your)selves")


def joining_words(junction: BlockNode) -> list[str]:
    """Its conjunctions, without the commas."""
    words, tags = junction.tree.words, junction.tree.tags
    own = junction.block.conjunctions
    return [words[w] for w in own if tags[w] == "CC" or words[w][0].isalpha() or words[w] == "/"]


def distributes(node: BlockNode, also: frozenset[str] = frozenset()) -> bool:
    """Whether a junction can be split with no change of meaning. Its conjunctions must only add, or
    be among those that are `also` allowed."""
    if node.block.kind != JunctionKind.COORDINATION:
        return False
    joining = " ".join(joining_words(node))
    if not (PLAIN | also).issuperset(_ADDING.sub("", joining).split()):
        return False
    if not (joining or _is_bare_list(node)) or is_contrast(node):
        return False
    return not (_is_gapped(node) or _is_fixed(node) or _is_joint(node) or _is_condition(node))


def _is_bare_list(node: BlockNode) -> bool:
    """With no conjunction, it may be an address, a tag question, or speech with its speaker."""
    tree, conjuncts = node.tree, node.conjuncts
    if all(each.is_verb for each in conjuncts):
        has_subjects = all(each.having(Role.SUBJECT) for each in conjuncts)
        is_alike = has_subjects or len({each.tag for each in conjuncts}) == 1
        return is_alike and {"``", "''"}.isdisjoint(tree.tags) and "?" not in tree.words
    return len(conjuncts) > 2 and node.role in (Role.SUBJECT, Role.OBJECT, Role.ADVERBIAL)


def is_contrast(node: BlockNode) -> bool:
    """As in *not one but two*. Clauses with their own subjects each keep their negation."""
    joining, first, words = joining_words(node), node.conjuncts[0], node.tree.words
    if "but" not in joining or _ADDING.search(" ".join(joining)) or first.having(Role.SUBJECT):
        return False
    start = min(first.words.start, node.block.conjunctions[0])
    near = words[max(0, start - 1) : first.words.start + 2]
    return ("not" in near or "n't" in near) and "only" not in near and "just" not in near


def _is_finite(node: BlockNode) -> bool:
    own = [word for block in node.block.walk() for word in block.content + block.functional]
    return any(node.tree.tags[word] in FINITE for word in own)


def _is_gapped(node: BlockNode) -> bool:
    """As in *A was built and B installed* and *gave Tom a book and Ann a pen*, where a later
    conjunct is what is left of a clause."""
    first, later = node.conjuncts[0], node.conjuncts[1:]
    if node.role == Role.OBJECT and node.governor is not None:
        is_paired = any(a.words.stop == b.words.start for a, b in pairwise(later))
        return is_paired or any(has_two_objects(node, each) for each in later)
    lacking = [e for e in later if e.having(Role.SUBJECT) or e.block.original == Category.NOUN]
    return first.is_verb and _is_finite(first) and not all(_is_finite(e) for e in lacking)


def has_two_objects(junction: BlockNode, conjunct: BlockNode) -> bool:
    """Whether a conjunct of an object is a recipient and a thing, as *Ann a pen* is."""
    if junction.governor is None or not junction.governor.having(Role.INDIRECT_OBJECT):
        return False
    tags, start = junction.tree.tags, conjunct.words.start
    inner = [w for w in conjunct.words[1:] if tags[w] in ("DT", "PRP$", "CD")]
    return (
        bool(inner) and tags[inner[0] - 1] in ("NNP", "PRP", "NN", "NNS") and inner[0] < start + 4
    )


def _is_fixed(node: BlockNode) -> bool:
    """An idiom, a number, cited authors, or a name such as *the Food and Drug Act*."""
    conjuncts, tree, governor = node.conjuncts, node.tree, node.governor
    heads, tags = [each.word for each in conjuncts], {each.tag for each in conjuncts}
    is_bare = all(not each.dependents for each in conjuncts)
    if is_bare and (tuple(heads) in _IDIOMS or len(set(heads)) == 1):
        return True
    if "NNS" in tags and {"a", "an"} & {*node.functional}:  # The article is not theirs.
        return True
    if heads[0] in ("try", "go", "come") and not conjuncts[0].dependents:
        return True
    last = conjuncts[-1].words.start
    if _VAGUE & {*heads[1:]} or tree.words[last : last + 2] == ["so", "on"]:
        return True
    before = tree.tags[: node.words.start + 1]
    if tags <= {"NNP"} and before.count("-LRB-") > before.count("-RRB-"):
        return True
    if governor and node.head < governor.head and {*tags, governor.tag} <= {"NNP", "NNPS"}:
        return True
    if (
        tags == {"CD"}
        and governor
        and governor.tag in ("NNS", "NNPS")
        and governor.head < node.head
    ):
        return True  # Sections 2 and 5.
    is_number = tags == {"CD"} and heads[0] in ("hundred", "thousand")
    return is_number or (tags <= {"NNP"} and "the" in node.functional)


def _is_joint(node: BlockNode) -> bool:
    """Its conjuncts act, or are acted on, as one."""
    governor, words = node.governor, node.tree.words
    if _is_between(node) or _is_counted(node):
        return True
    if governor is None or (node.role == Role.MODIFIER and node.head < governor.head):
        return "respectively" in words
    if node.is_verb:
        return False
    clause = words[governor.words.start : governor.words.stop]
    if _JOINTLY.intersection(clause) or _RECIPROCAL.search(" ".join(clause)):
        return True
    if node.role == Role.PREDICATIVE and node.tag in ("NN", "NNP"):
        return governor.word in ("are", "were")
    if node.role != Role.SUBJECT:
        own = {*node.functional, *node.conjuncts[0].functional}
        is_taken = node.role == Role.OBJECT or "of" in own or "into" in own
        return is_taken and governor.lemma in _JOINT_OBJECT
    return any(_takes_joint_subject(verb, clause) for verb in governor.members())


def _takes_joint_subject(verb: BlockNode, clause: list[str]) -> bool:
    lemma, own = verb.lemma, [e for node in verb.with_junctions() for e in node.dependents]
    if lemma in _JOINT_WHATEVER_FOLLOWS or (lemma in _JOINT_OBJECT and verb.tag == "VBN"):
        return True
    if lemma in _JOINT_SUBJECT:
        return "with" not in clause and all(
            e.role not in (Role.OBJECT, Role.COMPLEMENT) for e in own
        )
    return any(
        each.lemma in _JOINT_PREDICATE or any(other.tag == "CD" for other in each.dependents)
        for each in own
        if each.role == Role.PREDICATIVE
    )


def _is_between(node: BlockNode) -> bool:
    """It, or a noun or a junction that it is the start or a part of."""
    own = node.functional + node.conjuncts[0].functional
    while (above := node.parent) is not None and (
        node.junction is not None or (node.role == Role.MODIFIER and node.head < above.head)
    ):
        node = above
        own += node.functional
    return not _AROUND.isdisjoint(own)


def _is_counted(node: BlockNode) -> bool:
    """A number is of all the conjuncts."""
    numbers = node.dependents.copy()
    if node.role == Role.MODIFIER and node.governor is not None:
        numbers.append(node.governor)
    is_noun = node.block.original == Category.NOUN
    return is_noun and any(each.tag == "CD" and each.word != "one" for each in numbers)


def _is_condition(node: BlockNode) -> bool:
    """What follows from A and B need not follow from A."""
    above: BlockNode | None = node
    while above is not None:
        if above.role == Role.ADVERBIAL and not _CONDITIONS.isdisjoint(above.functional):
            return True
        above = above.parent
    return False
