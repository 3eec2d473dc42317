"""The rules that give MASC's words the spelling and the tags of the Penn guidelines."""

import re
from itertools import pairwise

from nltk import Tree
from nodes import (
    Rule,
    is_word,
    name,
    names,
    rename,
    retag,
    splice,
    text,
    word_of,
    words_under,
)

RULES: list[Rule] = []
"""In the order in which they pass over a tree."""


def rule(function: Rule) -> Rule:
    RULES.append(function)
    return function


_SPELLINGS = [
    (r"RSQUO", "'"),
    (r"^n\?t$", "n't"),
    (r"^\?s$", "'s"),
    (r"^\${5,}$", "*****"),
    (r"\$\$", "/"),
    (r"^XTILDE$", "~"),
    (r"^&#39;$", "'"),
    (r"^(?:[A-Z]_)+[A-Z]?$", lambda found: found[0].replace("_", "")),
]
_LOST_MARKS = {"POS": "'", "HYPH": "-", "LS": "•", ":": "—", "``": "“", "''": "”", "SYM": "–"}


@rule
def spelling(node: Tree) -> bool:
    """The files have `RSQUOs` for 's, `$$` for a slash, and `?` for a mark that was lost."""
    if not (old := word_of(node)):
        return False
    if set(old) == {"?"}:
        node[0] = _LOST_MARKS.get(name(node), old)
    for pattern, spelt in _SPELLINGS:
        node[0] = re.sub(pattern, spelt, node[0])  # type: ignore[call-overload]
    return bool(node[0] != old)


_OTHER_TAGS = {"PRO$": "PRP$", "HVS": "VBZ", "BES": "VBZ", "-LSB-": "-LRB-", "-RSB-": "-RRB-"}
_PHRASES_AS_TAGS = {
    "ADJP": "JJ", "ADVP": "RB", "INTJ": "UH", "PRT": "RP", "NP": "DT", "WHNP": "NN", "QP": "NNP",
    "PP": "IN", "WHPP": "IN", "NML": "IN", "EDITED": "IN", "SBAR": "CC", "D": "DT",
}  # fmt: skip


@rule
def other_tagsets(node: Tree) -> bool:
    """`PRO$` is `PRP$`, and a phrase's label is no tag."""
    tag = (_OTHER_TAGS | _PHRASES_AS_TAGS).get(name(node))
    return is_word(node) and tag is not None and rename(node, tag)


@rule
def punctuation(node: Tree) -> bool:
    """A mark's tag follows its form, wherever it stands."""
    return (
        retag(node, r"[?!]+\.*|\.", ", :", ".")
        or retag(node, r"[:;]|-+|[–—]|\.{2,}|…", ", .", ":")
        or retag(node, ",", ". :", ",")
    )


@rule
def numbers(node: Tree) -> bool:
    """Years, dates and times are `CD`."""
    return retag(node, r"'?\d+(?:[-:/.,]\d+)*", "NN NNP", "CD")


@rule
def which(node: Tree) -> bool:
    """*Which* is `WDT`, also where it stands alone."""
    return retag(node, "(?i)which(?:ever)?", "WP", "WDT")


@rule
def time_of_day(node: Tree) -> bool:
    """*AM* and *PM* are `NN`."""
    return retag(node, r"(?i)[ap]\.?m\.?", "FW", "NN")


@rule
def emoticons(node: Tree) -> bool:
    """An emoticon is `NFP`, with no phrase of its own."""
    is_face = r"(?:[:;=]|\^\.).*"
    return splice(node, lambda n: name(n) == "INTJ" and bool(re.fullmatch(is_face, text(n)))) or (
        retag(node, is_face, "UH ADD", "NFP")
    )


@rule
def preposition_to(node: Tree) -> bool:
    """*To* is `TO` only before a verb, as nine in ten of MASC's have it."""
    words = words_under(node) if name(node) in ("PP", "WHPP") else []
    return sum(retag(each, "(?i)to", "TO", "IN") for each in words) > 0


@rule
def adverb_so(node: Tree) -> bool:
    """*So* is no `CC`."""
    return retag(node, "(?i)so", "CC", "RB")


@rule
def adverb_now(node: Tree) -> bool:
    """*Now* is an adverb, also where it opens a turn."""
    is_now = name(node) == "INTJ" and names(node) == ["UH"] and text(node) == "now"
    return is_now and rename(node[0], "RB") and rename(node, "ADVP")


@rule
def most_of(node: Tree) -> bool:
    """*Most* and *more* are adjectives where they count a noun."""
    is_counting = name(node) == "NP" or (name(node) == "QP" and text(node).endswith(" of"))
    words = words_under(node) if is_counting and "JJ" not in names(node) else []
    changed = [
        retag(w, "(?i)most", "RBS", "JJS") or retag(w, "(?i)more", "RBR", "JJR") for w in words
    ]
    return any(changed)


@rule
def proper_nouns(node: Tree) -> bool:
    """In running text, a noun with a capital is a name: *the Committee*, *the Framers*."""
    words = list(node.subtrees(is_word)) if name(node) == "ROOT" else []
    if 2 * sum(word[0].islower() for word in words) <= len(words):
        return False
    later = [word for before, word in pairwise(words) if before[0].isalpha()]
    capital = "[A-Z][a-z]{2,}"
    return (
        sum(retag(w, capital, "NN", "NNP") or retag(w, capital, "NNS", "NNPS") for w in later) > 0
    )


_FIXED = {
    "such as": "JJ IN", "due to": "JJ IN", "instead of": "RB IN", "rather than": "RB IN",
    "as well as": "RB RB IN", "at least": "IN JJS", "at most": "IN JJS", "at all": "IN DT",
    "of course": "IN NN", "and then": "CC RB", "but also": "CC RB",
}  # fmt: skip


@rule
def fixed_phrases(node: Tree) -> bool:
    """Each word of *such as* or *at least* has its own tag, and not the whole phrase's."""
    words, changed = [word_of(child).lower() for child in node if names(node)], False
    for phrase, tags in _FIXED.items():
        wanted = phrase.split()
        for start in range(len(words)):
            if words[start : start + len(wanted)] == wanted:
                changed |= any([*map(rename, node[start:], tags.split())])
    return changed
