"""How the text holds a relative or an adverbial clause."""

from typing import Final

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Role

from . import lexicon as lex
from .clauses import Clause, is_set_off
from .mood import NOT_DONE, is_condition
from .stance import ASSERTED, CONDITIONAL, QUESTION, UNREALISED, Stance

_TIMES: Final = frozenset("when where once after until till before while soon".split())
_HAPPENING: Final = _TIMES | {
    *"by since despite upon with in though although as spite besides".split()
}
_SEEMING: Final = ({"as", "if"}, {"as", "though"}, {"like"}, {"lest"})
_INDEFINITE: Final = frozenset("a an any no some another".split())
_ANYONE: Final = frozenset("anyone anybody anything whoever whatever".split())
_SOMEONE: Final = frozenset("someone somebody something nobody nothing one none".split())
_RANKS: Final = frozenset("first last only second third next".split())


def relative(clause: Clause, noun: BlockNode, above: Clause, outer: Stance) -> Stance:
    """It is taken for granted, unless its noun is nothing in particular."""
    own = {*noun.functional, *(each.word for each in noun.dependents if each.head < noun.head)}
    if clause.is_infinitive:
        is_done = (
            bool(_RANKS & {noun.word, *own})
            and "the" in own
            and not outer.negated
            and not outer.modal
        )
        return outer.below(outer.status if is_done else UNREALISED)
    if is_set_off(clause.node.with_junctions()[-1]) or noun.is_verb:
        return outer.below(ASSERTED)
    if noun.word in _ANYONE or "any" in own or (noun.word == "those" and outer.is_open):
        return outer.below(UNREALISED if outer.negated else CONDITIONAL)
    is_definite = any(
        noun.tree.tags[word] in ("DT", "PRP$", "POS") for word in range(noun.words.start, noun.head)
    )
    if not (_INDEFINITE & own or noun.word in _SOMEONE or (noun.tag == "NNS" and not is_definite)):
        return outer.below(ASSERTED)
    if outer.negated or (above.lemma in lex.WANTING and noun.role != Role.SUBJECT):
        return outer.below(UNREALISED)
    if outer.is_open:
        is_rule = outer.status == CONDITIONAL or noun.role == Role.SUBJECT
        return outer.below(CONDITIONAL if is_rule else UNREALISED)
    return outer.below(ASSERTED)


def _opening(clause: Clause, is_direct: bool) -> set[str]:
    """With the adverb in *so that*, *instead of* and *as long as*."""
    governor, head = clause.node.governor, clause.node.head
    adverbs = {each.word for each in clause.adverbs + clause.asides if each.head < head}
    adverbs |= {
        each.node.word for each in clause.adjuncts if each.node.head == clause.node.words.start
    }
    above = {governor.word} if governor is not None and not is_direct else set()
    return (
        {*clause.opening}
        | (adverbs & {"instead", "rather", "so", "once", "whenever", "wherever"})
        | (above & {"long", "soon", "instead", "rather"})
    )


def adverbial(clause: Clause, above: Clause, outer: Stance, is_direct: bool) -> Stance:
    """One that `is_direct` hangs from the verb `above` itself."""
    opening = _opening(clause, is_direct)
    if "whether" in clause.opening[1:]:
        return outer.below(QUESTION)
    if is_condition(clause) or "long" in opening:
        return outer.below(CONDITIONAL)
    if opening & {"whenever", "wherever"} and outer.is_open:
        return outer.below(CONDITIONAL)
    if opening & NOT_DONE:
        return outer.below(UNREALISED if outer.is_open or outer.negated else ASSERTED, True)
    if opening in _SEEMING or clause.is_infinitive:
        is_result = any(each.word == "only" for each in clause.adverbs)
        return outer.below(outer.status if is_result else UNREALISED)
    if not clause.is_finite:
        return _participle(clause, opening, above, outer, is_direct)
    is_ahead = outer.is_open and clause.first_tag != "VBD"
    if opening & {"so", "order"} and (clause.first_tag == "MD" or is_ahead):
        return outer.below(UNREALISED)
    return outer.below(CONDITIONAL if is_ahead and opening & _TIMES else ASSERTED)


def _participle(
    clause: Clause, opening: set[str], above: Clause, outer: Stance, is_direct: bool
) -> Stance:
    if above.lemma in lex.ACCUSING and opening & {"of", "with"}:
        return outer.report(above.marked("by") if above.is_passive else above.subject)
    if opening == {"for"} and is_direct and above.lemma in lex.JUDGING:
        return outer.below(ASSERTED)
    if not is_direct or opening - _HAPPENING - ({"of"} if len(opening) > 1 else set()):
        return outer.below(UNREALISED)
    if outer.negated and opening & {"by", "before", "in"}:
        return outer.below(UNREALISED)
    if outer.is_open and clause.first_tag == "VBG" and not clause.auxiliaries:
        return outer.below(CONDITIONAL if outer.status == CONDITIONAL else UNREALISED)
    return outer.below(ASSERTED)
