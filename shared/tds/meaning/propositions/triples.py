"""The shortest facts: a subject, a relation and one phrase."""

from typing import NamedTuple

from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import Category, Role

from .clauses import Clause, clause_of
from .fillers import Filler
from .rows import Claim, Writer
from .statements import NOUN, Statement, choices_of, relation_words
from .wording import IS, Choices, Words

_LONGEST_RELATION = 12


class _Triple(NamedTuple):
    relation: Words
    phrase: Words
    used: list[Filler]


def triples(statement: Statement, writer: Writer) -> list[Claim]:
    """One for its object, one for each adjunct, and one for each phrase that ends either. Each
    one's relation has all that the text needs before that phrase."""
    choices, target = statement.choices, statement.object
    if statement.construction == NOUN:
        owner, thing = (writer.words(each, choices) for each in (statement.subject, target))
        return [writer.row(statement, owner, statement.relation, thing, [], [])]
    subject = writer.words(_named(statement, writer), choices) or writer.there(statement)
    if target is not None and _is_continued(target, writer):
        return []
    relation, found = _led_up_to(statement, writer) or [IS], list[_Triple]()
    places = ([] if target is None else [target]) + _phrases(statement)
    if statement.negated:
        found = _whole(relation, places, choices, writer)
    for each in () if statement.negated else places:
        for own in choices_of([each]) if each.node not in choices else [{}]:
            found += _of_phrase(relation + each.marks, each, choices | own, writer)
        is_first = target is None and statement.frame is not None and each is statement.frame.agent
        if each is target or is_first:
            relation = relation + _core(each, choices, writer, True)
    found = found or [_Triple(relation, [], [])]
    return [
        writer.row(statement, subject, each.relation, each.phrase, [], each.used) for each in found
    ]


def _phrases(statement: Statement) -> list[Filler]:
    """Its adjuncts that can end a triple. *From May to June* is two."""
    found: list[Filler] = []
    if statement.object is not None and statement.object.node.is_verb:
        return found
    for each in statement.adjuncts:
        is_adverb = each.node.block.original == Category.ADVERB and not each.marks
        if not (
            each.node.is_verb
            or (is_adverb and len(statement.adjuncts) + bool(statement.object) > 1)
        ):
            found.append(each)
    return found


def _whole(
    relation: Words, places: list[Filler], choices: Choices, writer: Writer
) -> list[_Triple]:
    """What is negated cannot be shortened: who did not sell it in May may have sold it."""
    if not places:
        return []
    *earlier, last = places
    start = [word for each in earlier for word in writer.words(each, choices, True)]
    return [_Triple(relation + start + last.marks, writer.words(last, choices), places)]


def _named(statement: Statement, writer: Writer) -> Filler | None:
    """Its subject. In *Rex is a dog that barks*, that of *barks* is Rex."""
    subject = statement.subject
    if subject is not None and subject.rule == "relative" and subject.node.role == Role.PREDICATIVE:
        above = clause_of(subject.node.governor, writer.frames.clauses)
        if above is not None and above.lemma == "be" and above.subject is not None:
            is_plain = not (above.is_expletive or above.subject.node.conjuncts)
            if is_plain and not writer.frames.by_verb[above.node].stance.negated:
                return above.subject
    return subject


def _is_continued(target: Filler, writer: Writer) -> bool:
    """Whether it is an infinitive, whose own triples begin with this relation."""
    lower = clause_of(target.node, writer.frames.clauses)
    if lower is None or lower.subject is None or lower.subject.rule != "control":
        return False
    return len(lower.arguments()) > 1


def _led_up_to(statement: Statement, writer: Writer) -> Words:
    """Its relation, after those of the verbs that share its subject, as in *tried to open*."""
    relation, frames = statement.relation, writer.frames
    clause: Clause | None = None if statement.frame is None else statement.frame.clause
    while clause is not None and clause.subject is not None:
        above = clause_of(clause.node.governor, frames.clauses)
        is_marked = clause.subject.rule == "adjunct" and (clause.is_infinitive or clause.openers)
        if above is None or above.subject is None or above.subject.node is not clause.subject.node:
            break
        if not (
            clause.subject.rule == "control" or (is_marked and above.node.head < clause.node.head)
        ):
            break
        between = [] if above.object is None else writer.words(above.object, {})
        start = [word for word in relation_words(above, frames) if word not in relation]
        relation, clause = start + between + clause.openers + relation, above
    return relation


def _inner(filler: Filler, choices: Choices) -> list[Filler]:
    """The phrases with a preposition that end one."""
    node: BlockNode = filler.node
    while node in choices:
        node = choices[node]
    late = [Filler(e) for e in node.dependents if e.head > node.head and e.role == Role.MODIFIER]
    return [] if node.is_verb or node.conjuncts else [each for each in late if each.marks]


def _core(filler: Filler, choices: Choices, writer: Writer, marked: bool = False) -> Words:
    """A phrase without what ends it, though *of* stays."""
    words = writer.words(filler, choices, marked, is_short=True)
    for each in _inner(filler, choices):
        if each.preposition != "of" or len(choices_of([each])) > 1:
            return [word for word in words if word < each.node.words.start] or words
    return words


def _of_phrase(relation: Words, filler: Filler, choices: Choices, writer: Writer) -> list[_Triple]:
    found = [_Triple(relation, _core(filler, choices, writer), [filler])]
    words = writer.words(filler, choices, is_short=True)
    inner = [each for each in _inner(filler, choices) if each.node.head in words]
    start = [word for word in words if inner and word < inner[0].node.words.start]
    for each in inner if len(relation) + len(start) <= _LONGEST_RELATION else ():
        for own in choices_of([each]):
            found += _of_phrase(relation + start + each.marks, each, choices | own, writer)
        if each is inner[0] and each.preposition == "of":
            start = start + _core(each, choices, writer, True)
    return found
