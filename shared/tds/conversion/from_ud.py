"""Universal Dependencies to a TDS, in any language, by universal tags and relations alone."""

from dataclasses import dataclass, field, replace

from tds.core.errors import InputError, notice
from tds.syntax.dependencies import ConlluSentence, Row, annotation_of
from tds.syntax.sentence import Sentence
from tds.syntax.structure import Block, Category, JunctionKind, Role, Structure
from tds.syntax.universal_tags import PENN_TAGS, UNIVERSAL_TAGS, universal_tag

from .words import labels

_FUNCTIONAL = labels("det case aux mark clf cc")
_SAME_BLOCK = labels("flat goeswith fixed")
_SUBJECTS = labels("nsubj csubj")
_OF_CLAUSE = _SUBJECTS | labels(
    "expl aux cop mark advcl advmod obl iobj parataxis discourse vocative dislocated cc punct"
)
"""What a copula takes over from its predicate."""
_SHAREABLE = _SUBJECTS | labels("aux case mark det expl")
_ASIDES = labels("discourse vocative parataxis reparandum dislocated")
_RELATIONS = (
    _FUNCTIONAL
    | _SAME_BLOCK
    | _OF_CLAUSE
    | _ASIDES
    | labels("obj ccomp xcomp nmod appos nummod acl amod conj compound list orphan root dep")
)
_ROLES = {
    "nsubj": Role.SUBJECT, "csubj": Role.SUBJECT, "obj": Role.OBJECT, "ccomp": Role.COMPLEMENT,
    "iobj": Role.INDIRECT_OBJECT, "predicate": Role.PREDICATIVE,
} | dict.fromkeys(_ASIDES, Role.ASIDE)  # fmt: skip
_CATEGORIES = {
    "VERB": Category.VERB, "AUX": Category.VERB, "ADJ": Category.ADJECTIVE,
    "ADV": Category.ADVERB, "PART": Category.ADVERB, "ADP": Category.ADVERB,
}  # fmt: skip


@dataclass(eq=False)
class _Word:
    """`links` are its heads in the enhanced graph, where it is known as `stands_for`."""

    at: int
    upos: str
    relation: str
    subtype: str
    links: set[int]
    stands_for: int
    children: list["_Word"] = field(default_factory=list)

    def having(self, *relations: str) -> list["_Word"]:
        return [child for child in self.children if child.relation in relations]


def _words(sentence: ConlluSentence) -> _Word:
    """The root, above all the others."""
    words = []
    for at, row in enumerate(sentence.rows):
        relation, _, subtype = row.relation.lower().partition(":")
        heads = (each.partition(":")[0] for each in row.enhanced.split("|"))
        links = {int(head) - 1 for head in heads if head.isascii() and head.isdigit()}
        words.append(_Word(at, row.upos, relation, subtype, links, at))
        if relation not in _RELATIONS:
            cause = f"{relation!r} is no universal relation, and is taken for a plain dependent's"
            notice(f"{sentence.source}: {cause}", "relation")
    for word, row in zip(words, sentence.rows, strict=True):
        if row.head >= 0:
            words[row.head].children.append(word)
    return next(word for word, row in zip(words, sentence.rows, strict=True) if row.head < 0)


def _under_copula(word: _Word) -> _Word:
    """A word, or the copula that takes its place."""
    if not (copulas := word.having("cop")):
        return word
    copula = copulas[-1]
    is_clausal = not copula.having("conj") and any(
        each.upos in ("VERB", "AUX") or each.having("cop", *_SUBJECTS)
        for each in word.having("conj")
    )

    def is_of_clause(child: _Word) -> bool:
        is_near = (child.at > copula.at) == (word.at > copula.at)
        if child.relation in ("advmod", "obl", "advcl") and word.upos in ("ADJ", "ADV") and is_near:
            return child.upos == "PART" or child.relation == "advcl"
        if child.relation == "cc" and child.subtype == "preconj":
            return is_clausal
        return child.relation in _OF_CLAUSE or (child.relation == "conj" and is_clausal)

    taken = [child for child in word.children if is_of_clause(child)]
    word.children = sorted(set(word.children) - set(taken), key=lambda each: each.at)
    for child in taken:
        child.relation = "aux" if child.relation == "cop" else child.relation
    taken.remove(copula)
    copula.children = sorted([*copula.children, *taken, word], key=lambda each: each.at)
    copula.relation, copula.subtype, copula.links = word.relation, word.subtype, word.links
    copula.stands_for, copula.upos, word.relation = word.at, "AUX", "predicate"
    return copula


@dataclass
class _Own:
    """What a block has: its own words, and the heads of its dependents."""

    content: list[int] = field(default_factory=list)
    functional: list[int] = field(default_factory=list)
    punctuation: list[int] = field(default_factory=list)
    dependents: list[_Word] = field(default_factory=list)

    def take(self, word: _Word) -> None:
        """A word that has conjuncts keeps a block, whatever its relation."""
        waiting = [(word, self.content)]
        while waiting:
            word, joined = waiting.pop()
            places = {"punct": self.punctuation} | dict.fromkeys(_SAME_BLOCK, joined)
            place = self.functional if word.relation in _FUNCTIONAL else places.get(word.relation)
            if place is None or word.having("conj"):
                self.dependents.append(word)
            else:
                place.append(word.at)
                waiting += [(child, place) for child in word.children]


def _is_shared(child: _Word, head: _Word, others: list[_Word], is_enhanced: bool) -> bool:
    """Whether what UD hangs from a first conjunct belongs to them all."""
    if child.relation in _SAME_BLOCK:
        return False
    if child.at > others[-1].at:
        return True
    if others[0].relation == "appos":
        return child.relation == "case" and not any(each.having("case") for each in others)
    if is_enhanced and child.relation not in _FUNCTIONAL:
        return any(each.stands_for in child.links for each in others)
    own = [child.relation, *(_SUBJECTS if child.relation in _SUBJECTS | {"aux", "mark"} else ())]
    if child.relation not in _SHAREABLE or any(each.having(*own) for each in others):
        return False
    return child.at < head.at and (
        child.relation != "det" or all(e.upos == head.upos for e in others)
    )


@dataclass
class _Layer:
    """A word's own block, or a junction of the layer inside it with some `others`."""

    own: _Own
    others: list[_Word] = field(default_factory=list)
    conjunctions: list[int] = field(default_factory=list)


def _layers(word: _Word, is_enhanced: bool) -> list[_Layer]:
    """From the inside out. It takes the conjunctions away from the other conjuncts."""
    conjuncts, apposed = word.having("conj"), word.having("appos")
    early = [each for each in apposed if conjuncts and each.at < conjuncts[0].at]
    groups = filter(None, [early, conjuncts, apposed[len(early) :]])
    layers = [_Layer(_Own([word.at])), *(_Layer(_Own(), group) for group in groups)]
    for layer in layers[1:]:
        between = _Own()
        for other in layer.others:
            first = min(e.at for e in (other, *other.children) if e.relation not in ("cc", "punct"))
            for child in other.having("cc", "punct"):
                if child.at < first and not child.having("conj"):
                    other.children.remove(child)
                    between.take(child)
        layer.conjunctions = between.functional + between.punctuation
        layer.own.dependents = between.dependents
    for child in word.children:
        if child.relation in ("conj", "appos"):
            continue
        junction = next((each for each in layers if each.others is conjuncts), None)
        is_inside = child.subtype == "preconj" or child.at > word.at
        if child.relation == "cc" and junction and is_inside and not child.children:
            junction.conjunctions.append(child.at)
        else:
            sharing = (e for e in layers[:0:-1] if _is_shared(child, word, e.others, is_enhanced))
            next(sharing, layers[0]).own.take(child)
    return layers


def _category(word: _Word) -> Category:
    if word.relation == "nummod" or (word.upos in ("PRON", "DET") and word.subtype == "poss"):
        return Category.ADJECTIVE
    return _CATEGORIES.get(word.upos, Category.NOUN)


def _role(word: _Word, governor: _Word) -> Role:
    is_verb = _category(word) == Category.VERB
    if word.relation in _ROLES:
        return _ROLES[word.relation]
    if word.relation == "xcomp":
        return Role.COMPLEMENT if is_verb else Role.PREDICATIVE
    if word.relation == "acl":
        return (
            Role.RELATIVE if word.subtype == "relcl" or not word.having("mark") else Role.COMPLEMENT
        )
    if word.relation == "expl" and word.subtype in ("", "subj") and not governor.having(*_SUBJECTS):
        return Role.SUBJECT
    return Role.ADVERBIAL if _category(governor) == Category.VERB else Role.MODIFIER


def _derived(word: _Word, role: Role, governor: Category) -> Category:
    if role == Role.SUBJECT:
        return Category.NOUN
    if governor != Category.VERB:
        return Category.ADJECTIVE if governor == Category.NOUN else Category.ADVERB
    is_circumstance = role == Role.PREDICATIVE and (word.having("case") or word.upos == "ADV")
    return (
        Category.ADVERB
        if role in (Role.ADVERBIAL, Role.ASIDE) or is_circumstance
        else Category.NOUN
    )


def _root_block(root: _Word, is_enhanced: bool) -> Block:
    root = _under_copula(root)
    first = min(root.children, key=lambda each: each.at, default=root)
    is_opened = (
        first.relation == "cc" and first.at < root.at and not (first.subtype or first.children)
    )
    root.children = [each for each in root.children if not (is_opened and each is first)]
    everything = [root]
    for word in everything:
        word.children = sorted(map(_under_copula, word.children), key=lambda each: each.at)
        everything += word.children
    order: list[tuple[_Word, Role | None, Category]] = [(root, None, _category(root))]
    plans: list[list[tuple[_Layer, Category]]] = []
    for word, _, derived in order:
        plans.append([])
        for layer in reversed(_layers(word, is_enhanced)):
            plans[-1].insert(0, (layer, derived))
            is_whole = bool(layer.others and layer.own.functional)
            order += [
                (each, None, _category(each) if is_whole else derived) for each in layer.others
            ]
            for each in layer.own.dependents:
                role = _role(each, word)
                order.append((each, role, _derived(each, role, _category(word))))
            derived = _category(word) if is_whole else derived
    blocks: dict[_Word, Block] = {}
    for (word, own_role, _), plan in zip(reversed(order), reversed(plans), strict=True):
        for layer, derived in plan:
            own, kind = layer.own, None
            if layer.others:
                is_apposition = layer.others[0].relation == "appos"
                kind = JunctionKind.APPOSITION if is_apposition else JunctionKind.COORDINATION
            members = sorted([word, *layer.others], key=lambda each: each.at) if kind else []
            blocks[word] = Block(
                _category(word),
                derived,
                tuple(sorted(own.content)),
                tuple(sorted(own.functional)),
                tuple(sorted(own.punctuation)),
                tuple(blocks.pop(each) for each in sorted(own.dependents, key=lambda e: e.at)),
                tuple(blocks.pop(each) for each in members),
                tuple(sorted(layer.conjunctions)),
                None,
                kind,
            )
        blocks[word] = replace(blocks[word], role=own_role)
    top = blocks[root]
    if is_opened:
        return Block(
            top.original,
            top.derived,
            conjuncts=(top,),
            conjunctions=(first.at,),
            kind=JunctionKind.OPENING,
        )
    return top


def _tagged(row: Row, sentence: ConlluSentence) -> Row:
    """With a universal tag, which a Penn tag in either column can give."""
    if row.upos in UNIVERSAL_TAGS:
        return row
    tag = next((each for each in (row.xpos, row.upos) if each in PENN_TAGS), None)
    if tag is None:
        cause = f"{row.upos!r} is no universal tag, and the word has no Penn tag to take one from"
        raise InputError(cause, sentence.source, row.line)
    return row._replace(upos=universal_tag(row.form.lower(), tag, row.relation), xpos=tag)


def from_ud(sentence: ConlluSentence) -> Sentence:
    """A sentence's TDS. Its tags are the universal ones."""
    rows = (
        sentence := sentence._replace(rows=[_tagged(row, sentence) for row in sentence.rows])
    ).rows
    root = _root_block(_words(sentence), any(row.enhanced != "_" for row in rows))
    words, tags = tuple(row.form for row in rows), tuple(row.upos for row in rows)
    return Sentence(Structure(words, tags, root, annotation_of(sentence)), place=sentence[2:])
