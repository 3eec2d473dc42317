"""The rules that give MASC's trees the brackets of the Penn guidelines."""

from nltk import Tree
from nodes import CLAUSES, PUNCTUATION, Rule, is_word, name, names, rename, splice, text, word_of

RULES: list[Rule] = []
"""In the order in which they pass over a tree."""


def rule(function: Rule) -> Rule:
    RULES.append(function)
    return function


@rule
def label_once(node: Tree) -> bool:
    """A trace's removal leaves `(NP (NP it))`."""
    if names(node) != [name(node)] or is_word(node[0]):
        return False
    node.set_label(max(node.label(), node[0].label(), key=len))
    node[:] = list(node[0])
    return True


@rule
def of_course(node: Tree) -> bool:
    """*Of course* is a `PP`."""
    if name(node) != "ADVP" or text(node) != "of course" or names(node) != ["IN", "NN"]:
        return False
    node[1] = Tree("NP", [node[1]])
    return rename(node, "PP")


@rule
def and_then(node: Tree) -> bool:
    """*And then* is a conjunction and an adverb."""
    found = [n for n, label in enumerate(names(node)) if label == "CONJP"]
    found = [n for n in found if text(node[n]) in ("and then", "and also")]
    for place in reversed(found):
        conjunction, adverb = node[place]
        label = "ADVP-TMP" if text(adverb) == "then" else "ADVP"
        node[place : place + 1] = [conjunction, Tree(label, [adverb])]
    return bool(found)


def _takes_complement(node: Tree, label: str, complements: tuple[str, ...]) -> bool:
    """A comparison's second half, or a result after *so* or *too*, is adjoined."""
    own = [each for each in names(node) if each not in PUNCTUATION]
    if name(node) != label or len(own) < 2 or names(node)[0] != label or is_word(node[0]):
        return False
    is_comparison = text(node[1]).split()[0] in ("than", "as")
    is_result = text(node[0]).split()[0] in ("so", "too") and name(node[1]) == "SBAR"
    is_simple = not {"CC", "CONJP", label} & {*names(node[0]), *own[1:]}
    return names(node)[1] in complements and is_simple and not (is_comparison or is_result)


@rule
def flat_adjective_phrase(node: Tree) -> bool:
    """`(ADJP (JJ eager) (S to start))`: a complement is its adjective's sister."""
    is_nested = _takes_complement(node, "ADJP", ("PP", "S", "SBAR", "NP"))
    return is_nested and splice(node, lambda child: child is node[0])


@rule
def flat_adverb_phrase(node: Tree) -> bool:
    """`(ADVP (RB away) (PP from home))`."""
    is_nested = _takes_complement(node, "ADVP", ("PP", "S"))
    return is_nested and splice(node, lambda child: child is node[0])


@rule
def flat_noun_complement(node: Tree) -> bool:
    """`(NP the right (S to vote))` and `(NP the fact (SBAR that ...))`. A relative is adjoined."""
    if name(node) != "NP" or names(node) not in (["NP", "S"], ["NP", "SBAR"]):
        return False
    noun, clause = node
    first = text(clause).split()[0]
    is_complement = first == "to" if name(clause) == "S" else (
        names(clause)[0] == "IN" and first in ("that", "whether")
    )  # fmt: skip
    is_plain = names(noun)[-1] in ("NN", "NNS") and "CC" not in names(noun)
    return is_complement and is_plain and splice(node, lambda child: child is noun)


@rule
def partitive(node: Tree) -> bool:
    """*A lot of people* is `(NP (NP a lot) (PP of (NP people)))`, and has no `QP`."""
    if name(node) != "NP" or len(names(node)) < 2 or names(node)[0] != "QP":
        return False
    amount, *rest = node
    if len(amount) < 2 or word_of(amount[-1]).lower() != "of":
        return False
    marks: list[Tree] = []
    while len(rest) > 1 and name(rest[-1]) in (".", ":", ","):
        marks.insert(0, rest.pop())
    whole = rest[0] if [name(each) for each in rest] == ["NP"] else Tree("NP", rest)
    node[:] = [Tree("NP", list(amount[:-1])), Tree("PP", [amount[-1], whole]), *marks]
    return True


@rule
def plain_amount(node: Tree) -> bool:
    """One word, `$ 5`, `5 %` and *a few* have no `QP`."""

    def is_plain(child: Tree) -> bool:
        is_short = len(child) == 1 or names(child) == ["$", "CD"]
        is_share = names(child) == ["CD", "NN"] and text(child).endswith("%")
        return name(child) == "QP" and (
            is_short or is_share or text(child) in ("a few", "a couple")
        )

    return name(node) == "NP" and splice(node, is_plain)


@rule
def speaker(node: Tree) -> bool:
    """A speaker's name stands beside the speech, under `FRAG`."""
    if names(node)[:2] != ["REF", ":"] or len(node) < 4 or name(node) in ("FRAG", "ROOT"):
        return False
    speech = list(node[2:])
    is_whole = [name(each) for each in speech if name(each) not in PUNCTUATION] == [name(node)]
    node[2:] = speech if is_whole else [Tree(node.label(), speech)]
    node.set_label("FRAG")
    return True


@rule
def own_labels(node: Tree) -> bool:
    """`REF`, for a citation or an address, and `EQUA` are not Penn's."""
    if name(node) == "EQUA":
        return rename(node, "X")
    if name(node) == "REF" and len(node) > 1:
        return rename(node, "NP")
    return splice(node, lambda child: name(child) == "REF" and len(child) == 1)


def _last_word_opens(node: Tree) -> Tree | None:
    """The phrase at a node's right edge that has a round bracket which it does not close."""
    while not is_word(node):
        words = [word_of(child) for child in node]
        if words.count("-LRB-") > words.count("-RRB-"):
            return node
        node = node[-1]
    return None


@rule
def closing_bracket(node: Tree) -> bool:
    """A closing bracket is the sister of its opening one."""
    for place in range(1, len(names(node))):
        if word_of(node[place]) == "-RRB-" and (inner := _last_word_opens(node[place - 1])):
            inner.append(node.pop(place))
            closing_bracket(node)
            return True
    return False


@rule
def parenthetical(node: Tree) -> bool:
    """An aside in round brackets is a `PRN`, with its brackets inside."""
    words, changed = [word_of(child) for child in node if names(node)], False
    for end in reversed([n for n, word in enumerate(words) if word == "-RRB-"]):
        start = max((n for n in range(end) if words[n] in ("-LRB-", "-RRB-")), default=end)
        if words[start] != "-LRB-" or end - start < 2 or name(node) in ("PRN", "LST"):
            continue
        outside = {*map(name, node[:start]), *map(name, node[end + 1 :])}
        if outside <= PUNCTUATION or name(node[start + 1]) in ("CC", "CONJP"):
            continue
        aside = Tree("PRN", list(node[start : end + 1]))
        splice(aside, lambda child: name(child) == "PRN")
        node[start : end + 1], changed = [aside], True
    return changed


@rule
def unlike_clauses(node: Tree) -> bool:
    """Clauses of different moods make an `S`, and a `UCP` needs a conjunction."""
    own = {*names(node)} - PUNCTUATION
    if name(node) != "UCP":
        return False
    if "VP" in own and any("SBJ" in child.label() for child in node):
        return rename(node, "S")
    if own & CLAUSES and own <= CLAUSES | {"CC", "CONJP", "RB", "ADVP", "INTJ", "FRAG", "PRN"}:
        return rename(node, "S")
    return bool(own & {*CLAUSES, "FRAG"}) and not own & {"CC", "CONJP"} and rename(node, "FRAG")


@rule
def bare_verb_phrase(node: Tree) -> bool:
    """A sentence with no subject is still an `S`."""
    if name(node) != "ROOT" or names(node) != ["VP"]:
        return False
    marks: list[Tree] = []
    while len(node[0]) > 1 and name(node[0][-1]) in (".", ":"):
        marks.insert(0, node[0].pop())
    node[0] = Tree("S", [node[0], *marks])
    return True


@rule
def make_sure(node: Tree) -> bool:
    """In *make sure that*, the clause is the adjective's complement, and nothing is inverted."""
    if name(node) != "SINV" or names(node)[0] != "ADJP" or len(node) != 2:
        return False
    if text(node[0]).split()[-1] in ("sure", "certain") and name(node[1]) == "SBAR":
        node[1].set_label("SBAR")
        node[0].append(node.pop())
    return rename(node, "S")


@rule
def inverted_auxiliary(node: Tree) -> bool:
    """An auxiliary before its subject has no `VP`, and in a question the clause is an `SQ`."""
    if name(node) != "SINV" or "NP" not in (own := names(node)):
        return False
    at = own.index("NP") - 1
    has_predicate = at >= 0 and own[at + 2 : at + 3] == ["VP"]
    spliced = has_predicate and own[at] == "VP" and splice(node, lambda child: child is node[at])
    is_question = has_predicate and text(node).endswith("?") and "TPC" not in str(node)
    return (is_question and rename(node, "SQ")) or spliced


rule(label_once)  # The rules since may have left more.
