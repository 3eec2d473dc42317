"""Relative clauses and questions: finding the place that a phrase has left."""

from typing import NamedTuple

from tds.syntax.block_tree import BlockNode
from tds.syntax.penn_tags import PREPOSITIONS, WH_TAGS
from tds.syntax.structure import Category, Role

from .. import lexicon as lex
from .clauses import Clause, Clauses, clause_of
from .fillers import Filler


class Gap(NamedTuple):
    """A `filler` is understood after some word of a `clause`, below the block that it `left`."""

    left: BlockNode
    clause: Clause
    after: int
    filler: Filler


class Gaps:
    """`found` are those of a sentence. `antecedents` has the phrase that each relative word stands
    for, by the word's position."""

    def __init__(self, clauses: Clauses) -> None:
        self._clauses = clauses
        self.found: list[Gap] = []
        self.antecedents: dict[int, Filler] = {}

    def fill(self, clause: Clause) -> None:
        """Those that begin at a clause."""
        node = clause.node
        antecedent = self._antecedent(clause)
        fronted, word = _take_wh_phrase(clause)
        clause.antecedent, clause.has_wh_phrase = antecedent, fronted is not None
        if antecedent is not None and word is not None:
            self.antecedents[word] = antecedent
        if fronted is not None:
            is_lone = fronted.node.head == word and antecedent is not None
            source = antecedent if antecedent is not None and is_lone else fronted
            marks = fronted.marks
            filler = source.moved("relative" if antecedent else "question", fronted.node, marks)
            if marks and marks[-1] > node.head:
                self.place(clause, filler.moved(filler.rule, fronted.node), marks)
            elif marks or fronted.node.block.original == Category.ADVERB:
                clause.adjuncts.append(filler)
            else:
                self.place(clause, filler, [])
        elif antecedent is not None:
            self._place_antecedent(clause, antecedent)

    def _antecedent(self, clause: Clause) -> Filler | None:
        top = clause.node.with_junctions()[-1]
        governor = top.governor
        if governor is None:
            return None
        above = clause_of(governor, self._clauses)
        if above is not None and _is_cleft_of_a_phrase(above, clause):
            assert above.predicative is not None
            above.is_expletive = above.is_cleft = True
            clause.adjuncts.append(above.predicative)
            return None
        if above is not None and _is_cleft(above, clause):
            assert above.predicative is not None
            above.is_expletive, found = True, Filler(above.predicative.node, "relative", [top])
        elif (
            above is not None
            and top.role in (Role.RELATIVE, Role.COMPLEMENT)
            and _is_late(above, clause)
        ):
            noun = above.object or above.predicative or above.subject
            assert noun is not None
            found = Filler(noun.node, "relative", [top])
        elif top.role == Role.RELATIVE:
            found = Filler(governor, "relative", [top])
        else:
            return None
        found.marks, found.without = [], top
        return found

    def _place_antecedent(self, clause: Clause, antecedent: Filler) -> None:
        """With no relative pronoun that is a block."""
        tags = clause.tree.tags
        marks = [w for w in clause.openers[:-1] if tags[w] in PREPOSITIONS]
        is_participle = not (clause.is_finite or clause.is_infinitive or clause.has_own_subject)
        if antecedent.node.lemma in lex.EVENTUALITIES and "in" in antecedent.node.functional:
            return  # In case the pump fails.
        if is_participle:
            clause.subject = antecedent
        elif any(tags[w] == "WRB" for w in clause.openers) or (marks and "which" in clause.opening):
            clause.adjuncts.append(antecedent.moved("relative", clause.node, marks))
        else:
            self.place(clause, antecedent, [])

    def place(self, top: Clause, filler: Filler, stranded: list[int]) -> None:
        """Give a phrase the place that is empty in a clause, or in one below it."""
        waiting, left = [top], top.node.with_junctions()[-1]
        while waiting:
            clause = waiting.pop()
            own = filler if clause is top else filler.moved(filler.rule, clause.node)
            lower = self._lower(clause)
            if clause.subject is None and clause.there is None and _wants_subject(clause, top):
                clause.subject = own
                after = min([clause.node.head, *clause.auxiliaries]) - 1
            elif marks := _stranded(clause, stranded, not lower):
                own = own.moved(own.rule, clause.node, marks)
                if clause.lemma == "be" and clause.predicative is None and clause.there is None:
                    clause.predicative = own
                else:
                    clause.adjuncts.append(own)
                after = marks[-1]
            elif lower and not _wants_object(clause, lower[0]):
                waiting += lower
                continue
            else:
                after = _place_object(clause, own)
            self.found.append(Gap(left, clause, after, own))

    def _lower(self, clause: Clause) -> list[Clause]:
        """The clauses that a phrase may have been taken out of."""
        below = None if clause.complement is None else clause.complement.node
        if below is None and clause.predicative is not None:
            predicate = clause.predicative.node
            is_adjective = predicate.block.original == Category.ADJECTIVE
            inner = [each for each in predicate.dependents if each.is_verb and is_adjective]
            below = predicate if predicate.is_verb else inner[0] if inner else None
        if below is None:
            return []
        return [self._clauses[each] for each in below.members() if each in self._clauses]


def _is_late(above: Clause, clause: Clause) -> bool:
    """A relative that stands apart from its noun: A man came who knew."""
    if clause.subject is None or clause.subject.node.word not in ("who", "that"):
        return False
    is_taken = (
        above.lemma in lex.ASKING or above.lemma in lex.SAYING or clause.subject.node.tag == "DT"
    )
    return above.subject is not None and not is_taken and clause.node.head > above.node.head


def _is_cleft_of_a_phrase(above: Clause, clause: Clause) -> bool:
    """It was in the barn that she found it."""
    subject, focus, rest = above.subject, above.predicative, above.complement
    if not (above.lemma == "be" and subject and subject.node.word == "it" and focus and rest):
        return False
    is_setting = focus.preposition in lex.WITH_A_PLACE or focus.preposition in lex.TIME_PREPOSITIONS
    is_whole = clause.opening == ["that"] and clause.is_finite and not above.adverbs
    return (
        is_setting
        and is_whole
        and focus.node.lemma not in lex.NO_PLACES
        and clause.node in rest.node.members()
    )


def _is_cleft(above: Clause, clause: Clause) -> bool:
    """It was Ann who left."""
    subject, focus, rest = above.subject, above.predicative, above.complement
    if above.lemma != "be" or subject is None or subject.node.word != "it":
        return False
    if focus is None or rest is None or clause.node not in rest.node.members():
        return False
    lacks_subject = clause.subject is None or clause.subject.node.tag in WH_TAGS
    return focus.node.block.original == Category.NOUN and clause.is_finite and lacks_subject


def wh_word(phrase: BlockNode) -> int | None:
    """The one in a phrase such as *whose car* or *some of which*, outside its clauses."""
    waiting = [phrase]
    for node in waiting:
        for word in node.block.functional + node.block.content:
            if node.tree.tags[word] in WH_TAGS and not node.is_verb:
                return word
        waiting += [each for each in node.dependents + node.conjuncts if not each.is_verb]
    return None


def _take_wh_phrase(clause: Clause) -> tuple[Filler | None, int | None]:
    """Empty the place that a fronted wh-phrase has on the surface."""
    fronted = [each for each in clause.arguments() if each.node.head < clause.node.head]
    for each in sorted(fronted, key=lambda filler: filler.node.head):
        if each.node.is_verb or (word := wh_word(each.node)) is None:
            continue
        clause.adjuncts = [other for other in clause.adjuncts if other is not each]
        if each is clause.subject:
            clause.subject = None
        elif each is clause.object:
            clause.object = None
            later = [f for f in clause.adjuncts if f.node.role == Role.OBJECT and not f.marks]
            if later:
                clause.object = later[0]
                clause.adjuncts.remove(later[0])
        elif each is clause.predicative:
            clause.predicative = None
        elif each is clause.indirect:
            clause.indirect = None
        return each, word
    return None, None


def _wants_subject(clause: Clause, top: Clause) -> bool:
    if clause.is_finite or (clause is top and clause.has_own_subject):
        return True
    if clause is not top or not clause.is_infinitive or clause.node.role != Role.RELATIVE:
        return clause is top and not clause.is_infinitive
    governor = clause.node.governor
    if clause.stranded or (governor is not None and governor.lemma in lex.CIRCUMSTANCES):
        return False
    is_full = clause.object or clause.complement or clause.predicative or clause.is_passive
    return bool(is_full) or clause.lemma in lex.INTRANSITIVE


def _stranded(clause: Clause, given: list[int], is_last: bool) -> list[int]:
    """A preposition with no noun: the verb's own, or one in its object or predicative."""
    if given:
        return given if is_last or given[0] < _start_of_lower(clause) else []
    if clause.stranded and not (
        clause.is_passive
        and clause.stranded[0] == clause.node.head + 1
        and (clause.lemma, clause.tree.words[clause.stranded[0]]) in lex.GOVERNED
    ):
        return [clause.stranded.pop()]
    tags = clause.tree.tags
    for each in clause.predicative, clause.object:
        if each is not None and not each.node.is_verb:
            last = each.node.block.functional[-1:]
            if last and last[0] > each.node.head and tags[last[0]] in PREPOSITIONS:
                return [last[0]]
    return []


def _start_of_lower(clause: Clause) -> int:
    lower = clause.complement or clause.predicative
    return 0 if lower is None else lower.node.words.start


def _wants_object(clause: Clause, lower: Clause) -> bool:
    """As *told* does in *the man I told to leave*."""
    if clause.object is not None or clause.indirect is not None or clause.is_passive:
        return False
    if lower.has_own_subject or lower.is_finite or clause.complement is None:
        return False
    is_full = lower.object is not None or lower.predicative is not None or lower.is_passive
    is_full = (is_full or lower.lemma in lex.INTRANSITIVE) and not lower.stranded
    is_small = not lower.is_infinitive and clause.lemma in ("see", "hear", "watch", "make", "let")
    takes_one = clause.lemma in lex.WHOLE_CLAUSE or clause.lemma in ("ask", "use", "help")
    return clause.lemma in lex.OBJECT_CONTROL or is_small or (is_full and takes_one)


def _place_object(clause: Clause, filler: Filler) -> int:
    """The word after which it is understood."""
    node, after = filler.node, max([clause.node.head, *clause.particles])
    is_copula = clause.lemma in lex.COPULAS
    is_bare = clause.object is None and not is_copula and clause.lemma not in lex.INTRANSITIVE
    is_circumstance = filler.rule == "relative" and node.lemma in lex.CIRCUMSTANCES
    if is_circumstance and clause.lemma not in ("spend", "have", "take", "need", "waste", "give"):
        clause.adjuncts.append(filler)
    elif clause.predicative is None and (is_copula or node.block.original == Category.ADJECTIVE):
        clause.predicative = filler
    elif is_bare and (not clause.is_passive or clause.lemma in lex.TWO_OBJECTS):
        clause.object = filler
        after = after if clause.indirect is None else clause.indirect.node.words[-1]
    elif clause.object is not None and clause.lemma in lex.TWO_OBJECTS and not clause.indirect:
        clause.indirect, clause.object, after = clause.object, filler, clause.object.node.words[-1]
    elif clause.predicative is None and clause.lemma in ("call", "name", "consider"):
        clause.predicative = filler
    else:
        clause.adjuncts.append(filler)
    return after
