"""What a verb has on the surface: its own words and dependents, and those that it shares."""

from tds.syntax.block_tree import BlockNode
from tds.syntax.penn_tags import FINITE, PREPOSITIONS, VERBS, WH_TAGS
from tds.syntax.structure import Category, Role

from .. import lexicon as lex
from .fillers import Filler, is_set_off, marks_of


def is_prepositional(node: BlockNode) -> bool:
    """Whether a participle serves as a preposition, as *according* does."""
    if node.word not in lex.PREPOSITIONS or node.role not in (Role.ADVERBIAL, Role.MODIFIER):
        return node.word in ("including", "according") and not node.block.functional
    return not node.block.functional and not node.having(Role.SUBJECT)


def is_clause(node: BlockNode) -> bool:
    """Whether a block, or a junction's first, is a verb that says something of its own."""
    if not node.is_verb or node.tag not in VERBS or is_prepositional(node):
        return False
    governor = node.governor
    if governor is None or node.block.functional or node.having(Role.SUBJECT):
        return True
    if node.role == Role.MODIFIER and node.head < governor.head:
        return False
    if node.head and node.tree.tags[node.head - 1] == "HYPH" and node.tag in ("VBN", "VBG"):
        return False
    return not (node.role == Role.PREDICATIVE and node.tag == "VBN" and not node.junction)


def _is_aside(filler: Filler) -> bool:
    """So is a phrase such as *for example*, which is about the text and not the event."""
    node = filler.node
    if node.role == Role.ASIDE or node.tag in ("UH", "LS"):
        return True
    if node.role != Role.ADVERBIAL or not filler.marks or len(node.words) > 4:
        return False
    return " ".join(node.tree.words[node.words.start : node.words.stop]) in lex.SIGNPOSTS


def is_listed(node: BlockNode) -> bool:
    """Whether a bare verb after a comma has been put under another verb of its list, as *display*
    may be in *to copy, publicly display and sell*."""
    governor, tags = node.governor, node.tree.tags
    if governor is None or node.tag != "VB" or governor.tag != "VB" or node.conjuncts:
        return False
    start = node.head - (tags[node.head - 1] == "RB")
    is_bare = not (node.block.functional or node.having(Role.SUBJECT))
    has_comma = tags[start - 1] == "," or "," in tags[node.head + 1 : node.head + 2]
    return is_bare and has_comma and bool(governor.junction or governor.conjuncts)


def _is_replaced(shared: BlockNode, conjunct: BlockNode) -> bool:
    """In *In March it cut prices and in June closed shops*, the second verb has its own time."""
    own = (each for each in conjunct.having(Role.ADVERBIAL) if each.head < conjunct.head)
    is_fronted = shared.role == Role.ADVERBIAL and shared.head < conjunct.head
    return is_fronted and any(marks_of(each) and marks_of(shared) for each in own)


def borrowed(conjunct: BlockNode) -> list[BlockNode]:
    """In *washed and dried the cups*, a parser may give the object to the last verb alone."""
    if not conjunct.is_verb or any(
        e.head > conjunct.head and e.tag not in ("RB", "VB") for e in conjunct.dependents
    ):
        return []
    governor = conjunct.governor if is_listed(conjunct) else None
    junction = (governor.junction or governor) if governor else conjunct.junction
    if junction is None or (len(conjunct.words) > 1 and conjunct.tag != "VB"):
        return []
    last = junction.conjuncts[-1]
    if governor and junction.having(Role.OBJECT):
        return junction.having(Role.OBJECT)
    if last is conjunct or last.tag != conjunct.tag or not last.having(Role.OBJECT):
        return []
    if conjunct.lemma in lex.INTRANSITIVE or conjunct.lemma in lex.OFTEN_ALONE:
        return []
    return [each for each in last.dependents if each.head > last.head]


class Clause:
    """A verb's places. Rules fill the empty ones later.

    Its functional words are sorted into `auxiliaries`, which include modals and *to*, `particles`,
    `openers` such as *if*, and `stranded` prepositions. `adverbs` are those that belong with the
    verb, as *not* does. `listed` are verbs of its own list that the parser has put under it.
    `adjuncts` are all its other dependents. `rules` names those that decide something about it.
    """

    def __init__(self, node: BlockNode) -> None:
        self.node, self.tree, self.lemma = node, node.tree, node.lemma
        self.auxiliaries: list[int] = []
        self.particles: list[int] = []
        self.openers: list[int] = []
        self.stranded: list[int] = []
        self.there: int | None = None
        self.adverbs: list[BlockNode] = []
        self.asides: list[BlockNode] = []
        self.listed: list[BlockNode] = []
        self.rules: list[str] = []
        self.subject: Filler | None = None
        self.object: Filler | None = None
        self.indirect: Filler | None = None
        self.predicative: Filler | None = None
        self.complement: Filler | None = None
        self.adjuncts: list[Filler] = []
        self.extraposed: Filler | None = None
        self.agent: Filler | None = None
        self.antecedent: Filler | None = None
        self.is_expletive = self.has_wh_phrase = self.is_cleft = False
        dependents = self._gather() if node.is_verb else []
        self.has_own_subject = any(each.role == Role.SUBJECT for each in dependents)
        for each in dependents:
            self._place(each)
        self._sort_adverbs()
        self.is_passive = self._is_passive()
        self.idiom = self._take_idiom()

    def _take_idiom(self) -> int | None:
        """The object's word, if it is part of the verb, as in *take place*."""
        target = self.object.node if self.object else None
        if not (target and len(target.words) == 1 and f"{self.lemma} {target.word}" in lex.IDIOMS):
            return None
        self.object = None
        return target.head

    def _gather(self) -> list[BlockNode]:
        """Sort its functional words, and give its dependents. What stands between two conjuncts
        belongs to the second."""
        node, tags = self.node, self.tree.tags
        words, dependents = list(node.block.functional), node.dependents + borrowed(node)
        below = node
        for junction in node.with_junctions()[1:]:
            taken = {each.role for each in dependents} - {Role.ADVERBIAL, Role.ASIDE}
            first, place = junction.conjuncts[0], junction.conjuncts.index(below)
            start = junction.conjuncts[place - 1].head if place else -1
            for each in junction.dependents:
                is_outside = not first.head < each.head < junction.conjuncts[-1].head
                is_own = is_outside or start < each.head < below.head
                if each.role not in taken and is_own and not (place and _is_replaced(each, below)):
                    dependents = [*dependents, each]
            words += junction.block.functional
            is_like_first = node.tag == "VBN" or node.tag == first.tag == "VB"
            if place and is_like_first and not any(tags[word] in VERBS for word in words):
                words += [w for w in first.block.functional if tags[w] in VERBS]
            below = junction
        for word in sorted(words):
            self._sort_word(word)
        return sorted(dependents, key=lambda each: each.head)

    def _sort_word(self, word: int) -> None:
        tag, is_before = self.tree.tags[word], word < self.node.head
        if tag == "EX":
            self.there = word
        elif tag == "RP":
            self.particles.append(word)
        elif is_before and (tag in VERBS or (tag == "TO" and not self._is_in_order_to(word))):
            self.auxiliaries.append(word)
        elif is_before:
            self.openers.append(word)
        elif tag in PREPOSITIONS:
            self.stranded.append(word)

    def _is_in_order_to(self, word: int) -> bool:
        return self.node.tag == "VBG" and self.tree.tags[word + 1] != "VB"

    def _place(self, node: BlockNode) -> None:
        filler = Filler(node, "" if node.governor is self.node else "shared")
        role, is_bare = node.role, len(node.words) == 1
        if node.tag == "EX":
            self.there = node.head
        elif is_bare and node.head > self.node.head and self._is_particle(node):
            self.particles.append(node.head)
        elif is_bare and node.tag in PREPOSITIONS and node.head > self.node.head:
            self.stranded.append(node.head)
        elif is_bare and node.lemma == "be" and self.node.tag == "VBN" and role == Role.COMPLEMENT:
            self.auxiliaries.append(node.head)  # Attached is a draft.
        elif is_listed(node):
            self.listed.append(node)
        elif _is_aside(filler) or (role == Role.COMPLEMENT and self._is_run_on(node)):
            self.asides.append(node)
        elif role == Role.SUBJECT and (self.subject is None or node.head < self.node.head):
            self.subject, filler.marks = filler, []
        elif role == Role.INDIRECT_OBJECT and self.indirect is None:
            self.indirect = filler
        elif role == Role.OBJECT and self.object is None and not filler.marks:
            self.object = filler
        elif role == Role.PREDICATIVE and self.predicative is None:
            self.predicative = filler
        elif role == Role.COMPLEMENT and self.complement is None:
            self.complement = filler
        elif role != Role.RELATIVE:
            self.adjuncts.append(filler)

    def _is_run_on(self, node: BlockNode) -> bool:
        """Whether a clause is a sentence of its own, which the parser has put under this verb."""
        first, tags = node.members()[0], self.tree.tags
        own = [tags[word] for word in (*node.block.functional, *first.block.functional, first.head)]
        if own[0] not in FINITE or tags[node.words.start] in WH_TAGS:
            return False
        if self.complement is not None and self.complement.node.head < self.node.head:
            return not first.having(Role.SUBJECT)  # "No," said Ann; then added, "not yet."
        if self.lemma in lex.TAKING_CLAUSES:
            return False
        if not any(each.having(Role.SUBJECT) for each in (first, node)):
            return is_set_off(node) and node.head > self.node.head  # She wed, became mayor, ...
        if self.object is not None and self.lemma not in lex.TWO_OBJECTS:
            return True
        if self.predicative is not None and self.subject and self.subject.node.word != "it":
            return self.predicative.node.lemma not in lex.TAKING_CLAUSES
        is_apart = node.head < self.node.head or is_set_off(node)
        return is_apart and self.lemma != "be" and {"``", "''"}.isdisjoint(tags)

    def _is_particle(self, node: BlockNode) -> bool:
        is_next = node.head == self.node.head + 1 and node.role == Role.ADVERBIAL
        return node.tag == "RP" or (is_next and node.word in lex.PARTICLES)

    def _sort_adverbs(self) -> None:
        """An adverb belongs with the verb if it stands between it and its subject, or negates."""
        head, others = self.node.head, list[Filler]()
        start = min([head, *self.auxiliaries])
        if self.subject is not None and self.subject.node.head < head:
            start = min(start, self.subject.node.head)
        elif not self.has_own_subject:
            start = -1 if self.node.junction is None else start
        end = self.predicative.node.head if self.predicative and self.lemma == "be" else head
        for each in self.adjuncts:
            node = each.node
            is_adverb = node.block.original == Category.ADVERB and node.tag != "WRB"
            is_short = is_adverb and len(node.words) <= 3 and not each.marks
            if is_short and node.word in lex.CONNECTIVES and not node.dependents:
                self.asides.append(node)
            elif is_short and (start < node.head < end or node.lemma in ("not", "never")):
                self.adverbs.append(node)
            else:
                others.append(each)
        self.adjuncts = others

    def _is_passive(self) -> bool:
        tag, tags = self.node.tag, self.tree.tags
        verbs = [word for word in self.auxiliaries if tags[word] != "TO"]
        if tag != "VBN" and (tag != "VBD" or not verbs):
            return False
        if verbs:
            is_perfect = self.lemma in ("go", "come", "be") and not self.stranded
            return self.tree.lemma(verbs[-1]) in ("be", "get") and not is_perfect
        is_done = self.stranded or (self.lemma == "agree" and self.subject is None)  # As agreed.
        if self.lemma in ("be", "get") or (self.lemma in lex.INTRANSITIVE and not is_done):
            return False
        has_object = self.object is not None or self.complement is not None
        if self.subject is not None and self.marked("by") is None and self.node.governor is None:
            # A headline has no article, so with one this is a past tense with the wrong tag.
            has_object |= tags[self.subject.node.words.start] in ("DT", "PRP", "PRP$")
        return not (has_object and (self.has_own_subject or self.node.governor is None))

    def copy(self) -> "Clause":
        """One whose places can be filled anew."""
        other = Clause(self.node)
        other.subject = self.subject
        other.object = self.object
        other.adjuncts = self.adjuncts.copy()
        return other

    @property
    def first_tag(self) -> str:
        """That of its first auxiliary, or else its own."""
        return self.tree.tags[self.auxiliaries[0]] if self.auxiliaries else self.node.tag

    @property
    def is_finite(self) -> bool:
        """Whether it has a tense."""
        return self.first_tag in FINITE

    @property
    def is_infinitive(self) -> bool:
        """Whether it has *to*."""
        return self.first_tag == "TO"

    @property
    def opening(self) -> list[str]:
        """Its openers."""
        return [self.tree.words[word] for word in self.openers]

    def arguments(self) -> list[Filler]:
        """All its places that are filled."""
        own = self.subject, self.indirect, self.object, self.predicative, self.complement
        return [each for each in own if each is not None] + self.adjuncts

    def has_run_on(self, node: BlockNode) -> bool:
        """Whether a clause under it was found to be a sentence of its own."""
        return node.role == Role.COMPLEMENT and node.with_junctions()[-1] in self.asides

    def adverb_words(self) -> list[str]:
        """The heads of its adverbs and short adjuncts, and the adverbs of its predicative."""
        found = [each.word for each in self.adverbs + self.asides]
        found += [each.node.word for each in self.adjuncts if len(each.node.words) <= 2]
        predicate = self.predicative.node.dependents if self.predicative else ()
        return found + [each.word for each in predicate if each.word in lex.HEARSAY]

    def according_to(self) -> Filler | None:
        """Whoever *according to* names."""
        for each in self.adjuncts:
            if each.node.word == "according" and each.node.dependents:
                return Filler(each.node.dependents[-1])
            if each.preposition == "according to":
                return each
        return None

    def marked(self, preposition: str) -> Filler | None:
        """Its first dependent with that."""
        for each in self.adjuncts:
            own = [each] if each.marks else [Filler(node) for node in each.node.conjuncts]
            if own and all(filler.preposition == preposition for filler in own):
                return each
        return None


Clauses = dict[BlockNode, Clause]


def clause_of(node: BlockNode | None, clauses: Clauses) -> Clause | None:
    """A block's own, or for a junction its first conjunct's."""
    while node is not None and node.conjuncts:
        node = node.conjuncts[0]
    return None if node is None else clauses.get(node)


def clause_above(node: BlockNode, clauses: Clauses) -> Clause | None:
    """The nearest one that a block is a part of."""
    above = node.governor
    while above is not None and clause_of(above, clauses) is None:
        above = above.governor
    return clause_of(above, clauses)
