"""What a sentence states with no verb: by a noun that names an event, or by a bare description."""

from collections.abc import Iterator

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Category, Role

from .. import lexicon as lex
from .clauses import Clause, clause_above
from .fillers import Filler, owner_of
from .frames import DeepFrames
from .holding import decided
from .links import Link
from .stance import QUESTION, Stance

Arguments = tuple[Filler | None, Filler | None]
"""An agent and a patient."""


def _arguments(noun: BlockNode) -> Arguments:
    """An owner acts, unless the noun is one like *arrest*. What follows *of* is acted on, unless
    the noun is one like *arrival*."""
    own, lemma = Filler(noun), noun.lemma
    agent, patient, owner, after_of = own.inner("by"), None, owner_of(noun), own.inner("of")
    for preposition in lex.NOUN_PREPOSITIONS.get(lemma, ()):
        patient = patient or own.inner(preposition)
    if after_of and after_of.node.lemma not in lex.TIME_NOUNS:
        is_doer = lemma in lex.INTRANSITIVE_NOUNS or (patient and not (agent or owner))
        agent, patient = (agent or after_of, patient) if is_doer else (agent, patient or after_of)
    if owner and owner.node.lemma not in lex.TIME_NOUNS:
        is_undergoing = not patient and (lemma in lex.UNDERGONE_NOUNS or agent)
        agent, patient = (agent, owner) if is_undergoing else (agent or owner, patient)
    for each in noun.dependents:
        if each.is_verb and each.role == Role.COMPLEMENT:
            patient = patient or Filler(each)
        elif each.head == noun.head - 1 and each.lemma not in lex.TIME_NOUNS:
            is_name = each.tag in ("NNP", "NNPS") or (each.tag == "JJ" and _is_of_a_name(each))
            if not (is_name or each.tag in ("NN", "NNS")):
                continue
            if lemma in lex.INTRANSITIVE_NOUNS or (is_name and lemma not in lex.UNDERGONE_NOUNS):
                agent = agent or Filler(each)
            elif each.tag != "JJ":
                patient = patient or Filler(each)
    return agent, patient


def _is_of_a_name(adjective: BlockNode) -> bool:
    """As *French* is in *the French invasion*."""
    forms = adjective.tree.structure.words
    return (
        forms[adjective.head].istitle()
        and adjective.head > 0
        and forms[adjective.head + 1].islower()
    )


def event_nouns(frames: DeepFrames) -> Iterator[tuple[BlockNode, Arguments, Stance]]:
    """Those that have an argument, each with its stance."""
    for node in frames.tree.nodes:
        if node.tag not in ("NN", "NNS") or node.conjuncts or not node.dependents:
            continue
        is_modifier = (
            node.role == Role.MODIFIER and node.governor and node.head < node.governor.head
        )
        if node.lemma in lex.EVENT_NOUNS and not is_modifier and any(found := _arguments(node)):
            above = clause_above(node, frames.clauses)
            outer = frames.by_verb[above.node].stance if above else Stance()
            stance = decided("noun", link := Link(Clause(node), node, above, outer, []))
            stance.rules = link.rules
            yield node, found, stance


def _is_judgement(node: BlockNode) -> bool:
    """An adjective that says what somebody thinks of a thing, and not which thing is meant."""
    own = node.members()[0]
    if node.block.original != Category.ADJECTIVE or own.tag not in (
        "JJ",
        "JJR",
        "JJS",
        "VBN",
        "VBG",
    ):
        return False
    is_graded = any(each.word in lex.INTENSIFIERS for each in own.dependents + node.dependents)
    return is_graded or own.lemma in lex.JUDGEMENTS or own.word in lex.JUDGEMENTS


def descriptions(frames: DeepFrames) -> Iterator[tuple[Arguments, Stance]]:
    """In a sentence such as *Great soup, rude waiters*: each thing, and what it is said to be."""
    tree = frames.tree
    status = QUESTION if "?" in tree.words else Stance().status
    for part in tree.nodes[0].members() if tree.nodes else ():
        if (
            part.is_verb
            or part.lemma in lex.GREETINGS
            or (part.block.functional and Filler(part).marks)
        ):
            continue
        own = [*part.functional, *(each.lemma for each in part.dependents)]
        stance = Stance(status, "not" in own)
        if "no" in own:
            continue
        if _is_judgement(part):
            nouns = [
                each for each in part.dependents if each.head < part.head and each.tag[:2] == "NN"
            ]
            said, thing = Filler(part), Filler(nouns[0]) if nouns else None
            said.without = nouns[0] if nouns else None
            yield (thing, said), stance
        elif part.tag in ("NN", "NNS"):
            for adjective in filter(_is_judgement, part.dependents):
                thing = Filler(part)
                thing.left_out = [
                    each for each in part.dependents if _is_judgement(each) or each.lemma == "not"
                ]
                yield (thing, Filler(adjective)), stance
