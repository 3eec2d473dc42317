"""The words near a link that the rules may look up in a list."""

from collections.abc import Collection
from functools import cached_property

from tds.syntax.block_tree import BlockNode

from .. import lexicon as lex
from .clauses import Clause
from .stance import Stance


class Places:
    """A `node` hangs from the `host`, which is in the clause `above`, whose stance is `outer`.

    The node is the verb of the `clause`, or an event noun that is its own host. `rules` gets the
    names of those that decide something about it.
    """

    def __init__(
        self, clause: Clause, host: BlockNode, above: Clause | None, outer: Stance, rules: list[str]
    ) -> None:
        self.clause, self.host, self.above, self.outer = clause, host, above, outer
        self.node, self.tags, self.rules = clause.node, clause.tree.tags, rules
        self.top = self.node.with_junctions()[-1]

    @cached_property
    def word(self) -> Collection[str]:
        """The host's lemma."""
        return (self.host.lemma,)

    @property
    def verb(self) -> Collection[str]:
        """The clause's own lemma."""
        return (self.clause.lemma,)

    @property
    def verb_above(self) -> Collection[str]:
        """The lemma of the clause above."""
        return (self.above.lemma,) if self.above else ()

    @property
    def object_above(self) -> Collection[str]:
        """The lemma of its object."""
        target = self.above and (self.above.object or self.above.indirect)
        return (target.node.lemma, target.node.word) if target else ()

    @cached_property
    def opener(self) -> Collection[str]:
        """The words that open the clause, one by one and as a whole, such as *as if*."""
        clause, governor = self.clause, self.node.governor
        first = self.node.words.start
        near = [*clause.adverbs, *clause.asides, *(each.node for each in clause.adjuncts)]
        adverbs = [e.word for e in near if e.head <= first + 1 < self.node.head + 1]
        adverbs += [governor.word] if governor and not governor.is_verb else []
        own = [*(word for word in adverbs if word in lex.OPENING_ADVERBS), *clause.opening]
        return {*own, " ".join(own), " ".join(clause.opening)} - {""}

    @cached_property
    def determiner(self) -> Collection[str]:
        """The words before the host that belong to it, and itself."""
        before = (each.word for each in self.host.dependents if each.head < self.host.head)
        shared = (word for each in self.host.with_junctions() for word in each.functional)
        return {self.host.word, *shared, *before}

    @property
    def subject(self) -> Collection[str]:
        """The lemma of the clause's subject."""
        return (self.clause.subject.node.lemma,) if self.clause.subject else ()

    @property
    def subject_above(self) -> Collection[str]:
        """That of the subject above."""
        return (self.above.subject.node.lemma,) if self.above and self.above.subject else ()

    @property
    def predicate(self) -> Collection[str]:
        """That of its predicative."""
        return (self.clause.predicative.node.lemma,) if self.clause.predicative else ()

    @property
    def modal(self) -> Collection[str]:
        """Its modal, as a row has it."""
        return (self.outer.modal,)

    @property
    def word_above(self) -> Collection[str]:
        """The lemma of the word that the host hangs from, unless that is a verb."""
        governor = self.host.governor
        return (governor.lemma,) if governor and not governor.is_verb else ()

    @property
    def adverb_above(self) -> Collection[str]:
        """The adverbs of the clause above."""
        return self.above.adverb_words() if self.above else ()

    @property
    def adverb(self) -> Collection[str]:
        """The adverbs that go with its verb."""
        return [each.word for each in self.clause.adverbs]
