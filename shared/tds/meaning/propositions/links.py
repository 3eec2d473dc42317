"""What the rules may ask about a clause and the word that it hangs from."""

from functools import cached_property

from tds.syntax.structure import Category, Role

from .. import lexicon as lex
from . import mood
from .fillers import Filler, is_set_off, owner_of
from .places import Places
from .stance import CONDITIONAL, PAST, REQUEST


class Link(Places):
    """Each property that it adds is a test."""

    # The clause's form

    @cached_property
    def finite(self) -> bool:
        """It has a tense."""
        return self.clause.is_finite

    @cached_property
    def tensed(self) -> bool:
        """It is finite, or a subjunctive with its own subject, or a quoted order."""
        is_order = self.above and self.above.lemma in lex.SAYING and not self.above.object
        return self.finite or (self.bare and bool(is_order or self.clause.has_own_subject))

    @property
    def infinitive(self) -> bool:
        """It has *to*."""
        return self.clause.is_infinitive

    @property
    def bare(self) -> bool:
        """It is an infinitive with no *to*."""
        return self.clause.first_tag == "VB"

    @property
    def gerund(self) -> bool:
        """It begins with a form in *-ing*."""
        return self.clause.first_tag == "VBG"

    @property
    def past(self) -> bool:
        """It is in the past tense."""
        return self.clause.first_tag == "VBD"

    @property
    def with_modal(self) -> bool:
        """It begins with a modal."""
        return self.clause.first_tag == "MD"

    @property
    def passive(self) -> bool:
        """It is in the passive voice."""
        return self.clause.is_passive

    @property
    def perfect_or_progressive(self) -> bool:
        """As in *have left* and *be leaving*."""
        tree, own = self.clause.tree, self.clause.auxiliaries
        is_perfect = any(tree.lemma(word) == "have" for word in own) and self.node.tag == "VBN"
        return is_perfect or (bool(own) and self.node.tag == "VBG")

    @property
    def opened(self) -> bool:
        """A word such as *that* or *if* opens it."""
        return bool(self.clause.openers)

    @cached_property
    def wh(self) -> bool:
        """It begins with a word such as *what* or *how*, and is no relative."""
        return mood.is_wh_clause(self.clause)

    @property
    def wh_ever(self) -> bool:
        """That word is like *whatever*."""
        return self.clause.tree.words[self.node.words.start].endswith("ever")

    @property
    def question(self) -> bool:
        """It has the form of one."""
        return mood.is_question(self.clause)

    @property
    def order(self) -> bool:
        """It is an imperative, or has *please*."""
        return mood.is_request(self.clause)

    @property
    def condition(self) -> bool:
        """It has *if* or a word like it, or the inversion of *had we known*."""
        return mood.is_condition(self.clause)

    @property
    def has_subject(self) -> bool:
        """Its subject is known, or it has *there*."""
        return self.clause.subject is not None or self.clause.there is not None

    @property
    def own_subject(self) -> bool:
        """Its subject stands in it."""
        return self.clause.has_own_subject

    @property
    def in_relative(self) -> bool:
        """It tells of a noun."""
        return self.clause.antecedent is not None

    @property
    def has_object(self) -> bool:
        """It has an object or a complement."""
        return bool(self.clause.object or self.clause.complement)

    # Where it stands

    @property
    def first(self) -> bool:
        """Nothing but adverbs and marks stands before its verb in the sentence."""
        start = min([self.top.head, *self.clause.auxiliaries])
        return not any(tag[0] in "NPDEWV" for tag in self.tags[:start])

    @property
    def fronted(self) -> bool:
        """It stands before the verb above."""
        return self.above is not None and self.node.head < self.above.node.head

    @property
    def set_off(self) -> bool:
        """A comma, a dash or a bracket stands before it."""
        return is_set_off(self.top)

    @property
    def quoted(self) -> bool:
        """The sentence has quotation marks."""
        return "``" in self.tags or "''" in self.tags

    @property
    def listed(self) -> bool:
        """It is a bare verb after a comma, in a list that the parser has not joined."""
        return self.above is not None and self.node in self.above.listed

    @property
    def as_subject(self) -> bool:
        """It is the subject of the clause above."""
        return self.top.role == Role.SUBJECT

    @property
    def as_predicate(self) -> bool:
        """It is the predicative of the clause above."""
        return self.top.role == Role.PREDICATIVE

    @property
    def as_argument(self) -> bool:
        """It is a complement, an object or a predicative."""
        return self.top.role in (Role.COMPLEMENT, Role.OBJECT, Role.PREDICATIVE)

    @property
    def as_aside(self) -> bool:
        """It is in parentheses, or like them."""
        return self.top.role == Role.ASIDE

    @property
    def free_relative(self) -> bool:
        """It serves as a noun, as *what he said* does in *we did what he said*."""
        return self.top.role in (Role.OBJECT, Role.SUBJECT) and self.clause.has_wh_phrase

    @property
    def extraposed(self) -> bool:
        """An empty *it* stands for it."""
        own = self.above and self.above.extraposed
        return own is not None and own.node is self.top

    @property
    def after_report(self) -> bool:
        """It is joined, with no comma, to a clause that ends in what somebody says or supposes."""
        junction, node = self.node.junction, self.node
        if junction is None or junction.conjuncts[0] is node or not self.clause.has_own_subject:
            return False
        before = junction.conjuncts[junction.conjuncts.index(node) - 1]
        said = [each for each in before.having(Role.COMPLEMENT) if each.head > before.head]
        if not said or before.lemma not in lex.REPORTING or self.clause.lemma in lex.REPORTING:
            return False
        between = self.tags[before.words.stop - 1 : node.words.start + 1]
        return {",", ":", "''"}.isdisjoint(between) and bool(
            said[-1].members()[0].having(Role.SUBJECT)
        )

    # The host

    @property
    def under_verb(self) -> bool:
        """It hangs from the verb above itself."""
        return self.above is not None and self.host in self.above.node.with_junctions()

    @property
    def under_noun(self) -> bool:
        """Its host is a noun."""
        return self.host.block.original == Category.NOUN

    @property
    def host_is_subject(self) -> bool:
        """Its host is the subject of the clause above."""
        return self.host.role == Role.SUBJECT

    @property
    def host_is_object(self) -> bool:
        """Its host is the object."""
        return self.host.role == Role.OBJECT

    @property
    def host_is_predicate(self) -> bool:
        """Its host is the predicative."""
        return self.host.role == Role.PREDICATIVE

    @property
    def host_is_modifier(self) -> bool:
        """Its host modifies a noun."""
        noun = self.host.governor
        return self.host.role == Role.MODIFIER and bool(
            noun and noun.block.original == Category.NOUN
        )

    @cached_property
    def owner(self) -> Filler | None:
        """Its host has a possessive."""
        return owner_of(self.host)

    @property
    def indefinite(self) -> bool:
        """Its host is nothing in particular: it has *a* or *some*, or is a bare plural."""
        before = self.tags[self.host.words.start : self.host.head]
        is_bare = self.host.tag == "NNS" and {"DT", "PRP$", "POS"}.isdisjoint(before)
        return is_bare or not lex.INDEFINITE.isdisjoint(self.determiner)

    @property
    def definite(self) -> bool:
        """Its host has *the* or a possessive."""
        return self.owner is not None or not lex.DEFINITE.isdisjoint(self.determiner)

    @property
    def of_degree(self) -> bool:
        """Its host has *so* or *such*."""
        return not self.host.is_verb and not lex.DEGREES.isdisjoint(self.determiner)

    # The clause above

    @property
    def in_clause(self) -> bool:
        """There is one."""
        return self.above is not None

    @property
    def open(self) -> bool:
        """What it says may never come about."""
        return self.outer.is_open

    @property
    def real(self) -> bool:
        """Somebody holds what it says to be so."""
        return self.outer.is_real

    @cached_property
    def negated(self) -> bool:
        """It is negated, or the noun in it that takes a clause is."""
        if (
            self.under_noun
            and self.clause.is_finite
            and self.top.role == Role.COMPLEMENT
            and not self.host_is_predicate
        ):
            return "no" in self.host.functional
        return bool(self.outer.negated)

    @property
    def above_is_request(self) -> bool:
        """It is an order."""
        return self.outer.status == REQUEST

    @property
    def above_is_conditional(self) -> bool:
        """It is a condition, or hangs on one."""
        return self.outer.status == CONDITIONAL

    @property
    def above_is_past(self) -> bool:
        """It tells of the past."""
        return self.outer.tense == PAST

    @property
    def above_has_modal(self) -> bool:
        """It has a modal or a hedge."""
        return bool(self.outer.modal)

    @property
    def above_is_passive(self) -> bool:
        """It is in the passive voice."""
        return self.above is not None and self.above.is_passive

    @property
    def above_has_subject(self) -> bool:
        """Its subject stands in it."""
        return self.above is not None and self.above.has_own_subject

    @property
    def named_subject_above(self) -> bool:
        """Its subject is a name."""
        subject = self.above and self.above.subject
        return subject is not None and subject.node.tag in ("NNP", "NNPS")

    @property
    def above_has_object(self) -> bool:
        """It has an object or an indirect one, which is no clause."""
        target = self.above and (self.above.object or self.above.indirect)
        return target is not None and not target.node.is_verb

    @property
    def above_has_phrase(self) -> bool:
        """It has a phrase with a preposition before this clause."""
        own = self.above.adjuncts if self.above else ()
        return any(each.marks and each.node.head < self.node.head for each in own)

    @property
    def above_is_cleft(self) -> bool:
        """It only brings a phrase of this clause forward."""
        return self.above is not None and self.above.is_cleft

    @property
    def above_is_empty(self) -> bool:
        """Its subject is an empty *it* or *there*."""
        return self.above is not None and (self.above.is_expletive or self.above.there is not None)

    @property
    def above_is_relative(self) -> bool:
        """It is an infinitive that tells what a noun is for."""
        above = self.above
        return bool(
            above and above.is_infinitive and above.antecedent and not above.has_own_subject
        )
