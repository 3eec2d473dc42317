"""What a sentence states: one thing for each clause, and each conjunct that it is said of."""

from itertools import islice, product
from typing import Final

from tds.core.errors import excerpt, notice
from tds.syntax.block_tree import BlockNode
from tds.syntax.structure import JunctionKind

from .clauses import Clause, clause_above
from .distribution import distributes, has_two_objects, is_contrast, joining_words
from .fillers import Filler, is_set_off
from .frames import DeepFrame, DeepFrames, is_only_named
from .mood import modal_host
from .negation import is_negative
from .nouns import Arguments, descriptions, event_nouns
from .stance import ASSERTED, Stance
from .wording import Choices, Words, is_loose_apposition

MOST_ROWS: Final = 1000
"""For one verb. If its conjuncts would give more, they stay whole, with a warning."""
CLAUSE, APPOSITION, NOUN, VERBLESS = "clause", "apposition", "noun", "verbless"
_NEITHER: Final = frozenset(["neither", "nor", "not"])


class Statement:
    """A proposition whose parts point at the sentence's blocks and words. Only a clause has a
    `frame`. `choices` has the conjuncts that it is about. If it `has_preposition`, that of its
    object belongs to its relation."""

    def __init__(
        self, construction: str, frame: DeepFrame | None, stance: Stance, choices: Choices
    ) -> None:
        self.construction, self.frame, self.stance, self.choices = (
            construction,
            frame,
            stance,
            choices,
        )
        self.negated, self.lemma = stance.negated, frame.lemma if frame else "be"
        self.circumstances: list[Filler] = []
        self.subject: Filler | None = None
        self.relation: Words = []
        self.object: Filler | None = None
        self.adjuncts: list[Filler] = []
        self.has_preposition = False


def statements(frames: DeepFrames) -> list[Statement]:
    """Those of a sentence, in the order of their verbs."""
    found: list[tuple[int, Statement]] = []
    for frame in frames.stated():
        found += [(frame.node.head, each) for each in _of_frame(frame, frames)]
    for node in frames.tree.nodes:
        if node.block.kind == JunctionKind.APPOSITION and node not in frames.gapped:
            found += [
                (node.conjuncts[1].words.start, each) for each in _of_apposition(node, frames)
            ]
    for noun, arguments, stance in event_nouns(frames) if frames.tree.is_english else ():
        found += [(noun.head, each) for each in _of_noun(noun, arguments, stance)]
    for arguments, stance in descriptions(frames) if frames.tree.is_english else ():
        found += [(0, each) for each in _of_pair(VERBLESS, arguments, stance)]
    return [each for _, each in sorted(found, key=lambda pair: pair[0])]


def relation_words(clause: Clause, frames: DeepFrames) -> Words:
    """The verb with its auxiliaries and adverbs, and with *have to* and its like."""
    words: Words = []
    own: Clause | None = clause
    while own is not None:
        words += [*own.auxiliaries, *own.node.block.content, *own.particles]
        words += [own.idiom] if own.idiom else []
        words += [word for adverb in own.adverbs for word in adverb.words]
        words += own.stranded[:1] if own.is_passive else []
        governor, own = own.node.governor, modal_host(own, frames.clauses)
        words += [governor.head] if own is not None and governor and not governor.is_verb else []
    return sorted(set(words))


def _all_adjuncts(clause: Clause, frames: DeepFrames) -> list[Filler]:
    """With those of *have* in *have to*, and of its like."""
    found, host = clause.adjuncts.copy(), modal_host(clause, frames.clauses)
    while host is not None:
        found += [each for each in host.adjuncts if each.node is not clause.node]
        host = modal_host(host, frames.clauses)
    return found


def _adjuncts(clause: Clause, found: list[Filler], frames: DeepFrames) -> list[Filler]:
    """A clause that is set off and holds by itself has only its own row."""

    def stands_apart(node: BlockNode) -> bool:
        frame = frames.by_verb.get(node.members()[0])
        if frame is None or frame.clause.antecedent is not None:
            return frame is not None
        if frame.clause.openers and not frame.clause.is_finite:
            return False
        return (is_set_off(node) or node.head < clause.node.head) and frame.stance.is_real

    return [each for each in found if not stands_apart(each.node)]


def _of_frame(frame: DeepFrame, frames: DeepFrames) -> list[Statement]:
    """With no other object, that of a preposition just after the verb is taken."""
    clause, relation = frame.clause, relation_words(frame.clause, frames)
    places = clause.object, frame.governed, clause.predicative, clause.complement, clause.indirect
    every = _all_adjuncts(clause, frames)
    adjuncts, own = _adjuncts(clause, every, frames), [each for each in places if each is not None]
    following = [f for f in adjuncts if f.marks[:1] == [relation[-1] + 1] and f is not frame.agent]
    target = next(iter(own + following), None)
    others = [each for each in dict.fromkeys(own + adjuncts) if each is not target]
    is_joined = target is not None and (target is frame.governed or not own)
    split = [clause.subject, target, *own, frame.agent, frame.recipient]
    is_noun = is_only_named(frame, frames.clauses)
    found: list[Statement] = []
    for choices in choices_of([each for each in split if each is not None]):
        each = Statement(NOUN if is_noun else CLAUSE, frame, frame.stance, choices)
        each.circumstances = every
        each.subject, each.relation, each.object = clause.subject, relation, target
        each.adjuncts = sorted(others, key=lambda filler: filler.node.head)
        each.has_preposition = is_joined
        _mend_polarity(each, clause)
        found.append(each)
    return found


def _splits(node: BlockNode) -> bool:
    if not node.conjuncts or node.is_verb or not node.tree.is_english:
        return False
    return distributes(node, _NEITHER) or (len(node.conjuncts) == 2 and is_contrast(node))


def choices_of(fillers: list[Filler]) -> list[Choices]:
    """Each way to take one conjunct of every junction that distributes."""
    ways: list[list[Choices]] = []
    for top in dict.fromkeys([each.node for each in fillers]):
        own: list[Choices] = []
        stack: list[tuple[BlockNode, Choices]] = [(top, {})]
        while stack:
            node, taken = stack.pop()
            if _splits(node):
                stack += [(each, taken | {node: each}) for each in node.conjuncts[::-1]]
            elif is_loose_apposition(node):
                stack.append((node.conjuncts[0], taken))
            else:
                own.append(taken)
        ways.append(own)
    found = list(islice(product(*ways), MOST_ROWS + 1))
    if len(found) > MOST_ROWS:
        words = excerpt(" ".join(fillers[0].node.tree.structure.words))
        notice(
            f"{words} would give over {MOST_ROWS:,} rows for one verb, so its lists stay whole",
            "rows",
        )
        return [{}]
    return [{key: value for way in each for key, value in way.items()} for each in found]


def _mend_polarity(statement: Statement, clause: Clause) -> None:
    """In *not a doctor but a nurse*, and in *a case but no cable*, the conjuncts differ."""
    for junction, conjunct in statement.choices.items():
        if is_contrast(junction):
            statement.negated = conjunct is junction.conjuncts[0]
            if not statement.negated:
                lemma = clause.tree.lemma
                statement.relation = [word for word in statement.relation if lemma(word) != "not"]
        elif is_negative(Filler(conjunct), clause) or _follows_not(junction, conjunct):
            statement.negated = True


def _follows_not(junction: BlockNode, conjunct: BlockNode) -> bool:
    words, start = junction.tree.words, conjunct.words.start
    return (
        "not" in words[max(0, start - 1) : start + 1]
        and "only" not in joining_words(junction)
        and words[start : start + 1] != ["only"]
    )


def _of_apposition(node: BlockNode, frames: DeepFrames) -> list[Statement]:
    if not node.tree.is_english or (node.junction and has_two_objects(node.junction, node)):
        return []
    first, found = node.conjuncts[0], list[Statement]()
    above = clause_above(node, frames.clauses)
    stance = Stance() if above is None else frames.by_verb[above.node].stance.below(ASSERTED)
    for other in node.conjuncts[1:]:
        if not _names_the_same(first, other):
            continue
        is_named_last = other.tag in ("NNP", "NNPS") and first.tag not in ("NNP", "NNPS", "PRP")
        pair = [Filler(each) for each in ((other, first) if is_named_last else (first, other))]
        own = [word for e in (other, *other.dependents) for word in (e.word, *e.functional)]
        found += _of_pair(APPOSITION, (pair[0], pair[1]), stance.below(stance.status, "not" in own))
    return found


def _of_pair(construction: str, pair: Arguments, stance: Stance) -> list[Statement]:
    found, fillers = [], list(filter(None, pair))
    is_counted = construction == APPOSITION and any(  # Two partners, Ann and Tom.
        each.node.tag == "NNS" and "CD" in [own.tag for own in each.node.dependents]
        for each in fillers
    )
    for choices in choices_of([] if is_counted else fillers):
        found.append(each := Statement(construction, None, stance, choices))
        each.subject, each.object = pair
        for junction, conjunct in choices.items():
            each.negated = (
                conjunct is junction.conjuncts[0] if is_contrast(junction) else each.negated
            )
    return found


def _of_noun(noun: BlockNode, arguments: Arguments, stance: Stance) -> list[Statement]:
    taken = [each.node for each in arguments if each]
    later = (Filler(e) for e in noun.dependents if e.head > noun.head and e not in taken)
    adjuncts, found = [each for each in later if each.marks], _of_pair(NOUN, arguments, stance)
    for each in found:
        each.relation, each.lemma = [noun.head], noun.lemma
        each.adjuncts = each.circumstances = adjuncts
    return found


def _names_the_same(first: BlockNode, other: BlockNode) -> bool:
    """Not an age, a rate, or two items of a list."""
    tags = first.tree.tags
    is_counted = tags[first.words.start] == "CD" and not (other.conjuncts and first.tag == "NNS")
    if other.is_verb or first.conjuncts or is_counted or {"CD", "$"} & {first.tag, other.tag}:
        return False
    has_name = any(each.tag in ("NNP", "NNPS") for each in (first, other))
    has_article = tags[other.words.start] in ("DT", "PRP$")
    return has_name or (has_article and first.governor is not None)
