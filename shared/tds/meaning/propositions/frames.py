"""Deep frames: each verb's agent, patient and recipient, whatever the voice and the word order."""

from tds.syntax.block_tree import BlockNode, BlockTree
from tds.syntax.probabilities import Probabilities
from tds.syntax.structure import Category, JunctionKind, Role

from .. import lexicon as lex
from .clauses import Clause, Clauses, clause_of, is_clause
from .confidence import Confidence
from .control import fill_subject
from .expletives import mark_expletive
from .fillers import Filler, is_person
from .gaps import Gaps
from .holding import stances
from .mood import is_condition, modal_host
from .negation import is_negative
from .stance import Stance
from .universal import universal_clause

_GIVEN_IN_IDIOMS = ("rise", "way", "birth")


class DeepFrame:
    """That of a `clause`. `lemma` has its particle or governed preposition, and `governed` is the
    phrase with that preposition."""

    def __init__(self, clause: Clause, stance: Stance) -> None:
        self.clause, self.stance, self.node = clause, stance, clause.node
        self.voice = "passive" if clause.is_passive else "active"
        self.agent: Filler | None = None
        self.patient: Filler | None = None
        self.recipient: Filler | None = clause.indirect
        self.governed: Filler | None = None
        words = clause.tree.words
        own = sorted(filter(None, [*clause.particles, clause.idiom]))
        self.lemma = " ".join([clause.lemma, *[words[word] for word in own]])
        subject = None if clause.is_expletive else clause.subject
        if clause.is_passive:
            self._passive(clause, subject)
        else:
            self._active(clause, subject)
        if self.recipient is None and clause.lemma in lex.GIVING and clause.tree.is_english:
            self.recipient = self._given_to(clause)

    def _given_to(self, clause: Clause) -> Filler | None:
        is_idiom = self.patient is not None and self.patient.node.word in _GIVEN_IN_IDIOMS
        return None if self.governed or is_idiom else clause.marked("to")

    def _active(self, clause: Clause, subject: Filler | None) -> None:
        self.agent = clause.extraposed or subject
        said = None if clause.extraposed else clause.complement
        second = clause.predicative or said
        self.patient = clause.object or clause.predicative or said
        is_told = clause.lemma in lex.HEARING and clause.indirect is None
        if clause.there is not None and clause.lemma == "be":
            self.agent, self.patient = None, subject or self.patient
        elif clause.object is not None and second is not None and clause.tree.is_english:
            if clause.object.node.word == "it" and clause.predicative and said:
                self.patient = said  # We made it clear that...
            elif said and clause.lemma not in lex.WHOLE_CLAUSE and _is_told(clause, said):
                self.recipient, self.patient = clause.object, said
            elif clause.lemma in lex.WHOLE_CLAUSE and second.preposition != "into":
                self.patient = clause.object.moved(clause.object.rule, second.node)
                self.patient.rest = [second.node]
        elif clause.object is None and clause.tree.is_english:
            self._govern(clause)
        elif clause.object and is_told and is_person(clause.object.node):
            self.recipient, self.patient = clause.object, None

    def _govern(self, clause: Clause) -> None:
        own = [*([] if clause.predicative is None else [clause.predicative]), *clause.adjuncts]
        for each in own:
            is_near = each.node.head > clause.node.head or bool(each.rule)
            is_governed = (clause.lemma, each.preposition) in lex.GOVERNED
            is_governed |= f"{self.lemma} {each.preposition}" in lex.PHRASAL
            if (
                each.marks
                and is_near
                and (is_governed or (each is not clause.predicative and is_negative(each, clause)))
            ):
                if self.patient is None or self.patient is each:
                    self.patient = self.governed = each
                    self.lemma += f" {each.preposition}"
                return

    def _passive(self, clause: Clause, subject: Filler | None) -> None:
        self.agent = clause.agent or (clause.marked("by") if clause.tree.is_english else None)
        if self.agent is not None and _is_measure(self.agent.node):
            self.agent = None
        said = clause.complement
        is_told = said is not None and clause.lemma in lex.HEARING
        self.patient = subject or said
        if clause.object is not None or is_told:
            self.recipient, self.patient = subject, clause.object or said
        elif subject is not None and said is not None and clause.lemma in lex.CLAIMING:
            self.patient = subject.moved(subject.rule, said.node)
            self.patient.rest = [said.node]
        if clause.stranded:
            self.lemma += f" {clause.tree.words[clause.stranded[0]]}"

    def actants(self) -> list[tuple[str, Filler]]:
        """Those that it has, by name."""
        named = ("agent", self.agent), ("patient", self.patient), ("recipient", self.recipient)
        return [(name, filler) for name, filler in named if filler is not None]


def _is_told(clause: Clause, said: Filler) -> bool:
    """Whether the object is the one who gets or hears a clause."""
    is_person_told = clause.object is not None and is_person(clause.object.node)
    return clause.lemma in lex.TWO_OBJECTS or (is_person_told and "that" in said.node.functional)


def _is_measure(node: BlockNode) -> bool:
    """A *by* phrase that says when, how or how much."""
    if node.tag in ("CD", "VBG") or node.word in ("%", "percent", "then", "now", "far"):
        return True
    is_bare = len(node.words) == 2 and node.tag == "NN"
    is_time = node.lemma in lex.DEADLINES and {"a", "an"}.isdisjoint(node.functional)
    return is_time or (is_bare and node.lemma in lex.MEANS)


class DeepFrames:
    """Those of a sentence. `by_verb` has them in the order of the blocks, and `gapped` those whose
    verb is left out, by the block that stands in its place."""

    def __init__(self, tree: BlockTree, probabilities: Probabilities | None = None) -> None:
        self.tree, self.confidence = tree, Confidence(probabilities) if probabilities else None
        clauses: Clauses = {}
        for node in tree.nodes:
            if not node.conjuncts and (is_clause(node) if tree.is_english else node.is_verb):
                clauses[node] = Clause(node) if tree.is_english else universal_clause(node)
        self.clauses, self.gaps = clauses, Gaps(clauses)
        for clause in clauses.values() if tree.is_english else ():
            self.gaps.fill(clause)
            fill_subject(clause, clauses, self.gaps)
            mark_expletive(clause, clauses)
        held = stances(clauses, self.confidence)
        self.by_verb = {node: DeepFrame(each, held[node]) for node, each in clauses.items()}
        self.gapped: dict[BlockNode, DeepFrame] = {}
        for node in tree.nodes if tree.is_english else ():
            if node.block.kind == JunctionKind.COORDINATION:
                self._add_gapped(node)

    def _add_gapped(self, junction: BlockNode) -> None:
        first = clause_of(junction.conjuncts[0], self.clauses)
        for conjunct in junction.conjuncts[1:] if first is not None else ():
            assert first is not None
            if (clause := _gapped(first, conjunct)) is not None:
                self.gapped[conjunct] = DeepFrame(clause, self.by_verb[first.node].stance)

    def stated(self) -> list[DeepFrame]:
        """Those that say something, in the order of their words."""
        hosts = {modal_host(each, self.clauses) for each in self.clauses.values()}
        own = [
            (n.head, f)
            for n, f in self.by_verb.items()
            if not (f.clause in hosts or f.clause.is_cleft)
        ]
        own += [(node.head, frame) for node, frame in self.gapped.items()]
        return [
            f for _, f in sorted(own, key=lambda pair: pair[0]) if _says_something(f, self.clauses)
        ]


def remnants(conjunct: BlockNode) -> list[BlockNode]:
    """The two phrases that are left of a clause with no verb, as in *and Tom coffee*."""
    if conjunct.is_verb:
        return []
    if conjunct.conjuncts:
        is_pair = len(conjunct.conjuncts) == 2 and not conjunct.block.conjunctions
        return conjunct.conjuncts if is_pair else []
    later = [each for each in conjunct.dependents if each.head > conjunct.head and not each.is_verb]
    if later:
        return [conjunct, later[-1]]
    earlier = [
        each
        for each in conjunct.dependents
        if each.role == Role.SUBJECT or each.tag in ("NNP", "PRP")
    ]
    return (
        [earlier[0], conjunct]
        if earlier and (earlier[0].role == Role.SUBJECT or not earlier[0].block.functional)
        else []
    )


def _gapped(first: Clause, conjunct: BlockNode) -> Clause | None:
    """The first conjunct's clause, with the remnants in the places that are like theirs."""
    if not (left := remnants(conjunct)):
        return None
    one, other = [Filler(each, "gapped") for each in left]
    one.without, other.without = other.node, one.node
    clause = first.copy()
    if other.marks:
        clause.adjuncts = [f for f in clause.adjuncts if f.preposition != other.preposition]
        if clause.indirect is not None and clause.indirect.marks:
            clause.indirect = other
        else:
            clause.adjuncts.append(other)
    elif clause.predicative is not None:
        clause.predicative = other
    elif clause.object is not None and other.node.block.original == Category.NOUN:
        clause.object = other
    else:
        return None
    if first.subject is not None and first.subject.node.governor is first.node:
        clause.subject = one
    elif not other.marks and clause.indirect is not None:
        clause.indirect = one
    elif clause.object is not other:
        clause.object = one
    else:
        clause.subject = one
    return clause


def _says_something(frame: DeepFrame, clauses: Clauses) -> bool:
    """Not a tag such as *you know*, an auxiliary whose verb is left out, or a bare infinitive."""
    clause, node = frame.clause, frame.node
    is_bare = not (frame.patient or clause.adjuncts or clause.particles or clause.object)
    if node.tag == "MD" or (
        is_bare and (clause.lemma in ("be", "do", "have") or frame.stance.is_tag)
    ):
        return False
    if clause.lemma in lex.SUPPOSING and is_condition(clause):
        return False
    if clause.lemma == "have" and clause.complement and "yet" in clause.adverb_words():
        return False  # Acme has yet to pay.
    if clause.lemma == "let" and clause.object is not None and clause.object.node.word == "'s":
        return False
    if (
        clause.lemma == "do"
        and clause.is_infinitive
        and clause.antecedent
        and clause.marked("with")
    ):
        return False  # It has nothing to do with us.
    if clause.subject is None and clause.there is None:
        return frame.patient is not None or not (is_bare or is_only_named(frame, clauses))
    return True


def is_only_named(frame: DeepFrame, clauses: Clauses) -> bool:
    """Whether a gerund or an infinitive has no doer, and so names an event as a noun would."""
    clause = frame.clause
    is_passive = frame.patient.rule if frame.patient else clause.is_passive and frame.agent
    if clause.subject or clause.there is not None or is_passive:
        return False
    host = modal_host(clause, clauses) or clause
    return not host.is_finite and frame.stance.status != "request"
