"""Whether a clause's own words negate it."""

from tds.syntax.block_tree import BlockNode
from tds.syntax.penn_tags import FINITE
from tds.syntax.structure import Role

from .. import lexicon as lex
from .clauses import Clause
from .fillers import Filler

_NOT_ONLY = ("only", "just", "merely", "simply")
_NO_LIMIT = ("than", "doubt", "wonder", "matter")


def is_negated(clause: Clause) -> bool:
    """Two negatives count as one, as they do in *didn't do nothing*."""
    tree = clause.tree
    if not tree.is_english:
        features = tree.structure.annotation.features if tree.structure.annotation else ()
        places = [clause.node.head, *clause.auxiliaries, *[each.head for each in clause.adverbs]]
        return any("Polarity=Neg" in features[word] for word in places)
    if any(_negates(each, clause) for each in clause.adverbs) or is_inverted_by_no(clause):
        return True
    for node in clause.node.with_junctions():
        own = [tree.words[word] for word in node.block.conjunctions + node.block.functional]
        is_first = (
            node.head == clause.node.head and "neither" not in own and len(node.conjuncts) > 1
        )
        if ("nor" in own or "neither" in own) and not is_first:
            return True
    return any(is_negative(each, clause) for each in clause.arguments()) or any(
        each.lemma in lex.NEGATIVE_WORDS for each in clause.asides
    )


def is_inverted_by_no(clause: Clause) -> bool:
    """As in *Under no theory shall the seller pay*. Only an opening phrase that negates the whole
    clause puts the auxiliary before the subject of a statement."""
    words, tags = clause.tree.words, clause.tree.tags
    if not (clause.subject and clause.auxiliaries) or "?" in words:
        return False
    first = min(clause.auxiliaries)
    is_condition = words[first] in ("had", "were", "should") and words[first - 1] == ","
    if is_condition or not first < clause.subject.node.head < clause.node.head:
        return False
    for word in range(first - 1, 0, -1):
        if tags[word] in FINITE:
            break
        if words[word] == "no" and tags[word - 1] in ("IN", "TO"):
            return True
    return False


def has_stray_negation(clause: Clause) -> bool:
    """Whether a negative word stands just before its verb, though the parse gives it no place that
    negates."""
    tree, start = clause.tree, min([clause.node.head, *clause.auxiliaries])
    for word in range(max(clause.node.words.start, start - 2), clause.node.head):
        if tree.words[word] in lex.STRAY_NEGATORS and tree.words[word + 1] not in _NOT_ONLY:
            return not (clause.subject and word in clause.subject.node.words)
    return False


def _negates(adverb: BlockNode, clause: Clause) -> bool:
    words, after = adverb.tree.words, adverb.head + 1
    if words[adverb.words.start : adverb.words.start + 2] in (["no", "longer"], ["no", "more"]):
        return True
    heads = [adverb, *adverb.dependents]
    if not any(each.lemma in lex.NEGATORS for each in heads) or adverb.word in _NOT_ONLY:
        return False
    if adverb.word == "not" and after < len(words) and words[after] in _NOT_ONLY:
        return False
    # In "did not eat but drank" it stays with the first.
    junction = clause.node.junction
    if junction is not None and adverb.governor is junction and junction.head != clause.node.head:
        return "but" not in [words[word] for word in junction.block.conjunctions]
    return True


def is_negative(filler: Filler, clause: Clause) -> bool:
    """Whether a phrase such as *nobody* or *no parts* negates the clause that it is in."""
    node = filler.node
    if node.is_verb or filler.rule == "relative":
        return False
    if filler.rule in ("control", "adjunct", "tough"):
        return False  # The clause above has counted it.
    own = [node.tree.words[w] for w in node.block.functional + node.block.conjunctions]
    before = [each for each in node.dependents if each.head < node.head]
    own += [each.lemma for each in before if len(each.words) == 1]
    if node.block.kind is not None and node.conjuncts:
        firsts = [each.functional for each in node.conjuncts]
        return "neither" in own or "nor" in own or all("no" in each for each in firsts)
    following = node.tree.words[node.head + 1 : node.head + 2]
    if node.word in _NO_LIMIT or following == ["but"] or "than" in own:
        return False
    if node.word in ("longer", "more") and node.role == Role.ADVERBIAL:
        return "no" in own
    if any(each.word == "longer" and node.tree.words[each.words.start] == "no" for each in before):
        return True
    is_not = "not" in own and not any(word in _NOT_ONLY for word in own)
    if node.role == Role.ADVERBIAL and filler.marks and not filler.rule:
        is_governed = (clause.lemma, filler.preposition) in lex.GOVERNED or filler.preposition in (
            "by",
            "to",
        )
        if not (is_governed or node.lemma in lex.SETTINGS):
            return False
    elif node.role == Role.ADVERBIAL and node.lemma not in lex.NEGATORS:
        is_not = is_not and node.lemma in ("once", "yet", "always", "even", "at", "all")
    return (
        node.lemma in lex.NEGATIVE_WORDS
        or node.lemma == "never"
        or "no" in own
        or ("zero" in own and node.tag == "NNS" and node.lemma not in lex.SCALES)
        or "neither" in own
        or is_not
    )
