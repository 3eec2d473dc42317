"""What users' structures have, and those of the scorers and the metrics do not.

The metrics are defined on blocks in which relative *that* and *which*, and a stranded preposition,
are functional words of the verb. Users get the pronoun as a block with a role, and the preposition
with the word that it governs. `as_scored` undoes both, so no score depends on them.
"""

from dataclasses import replace

from tds.syntax.block_tree import BlockNode, BlockTree
from tds.syntax.penn_tags import FINITE, PREPOSITIONS, WH_TAGS
from tds.syntax.structure import Block, Category, Role, Structure

_PRONOUNS = ("that", "which")


def mended(structure: Structure) -> Structure:
    """From the structure that the rules for phrases give."""
    if not _has_cue(structure):
        return structure
    tree, changed = BlockTree(structure), dict[BlockNode, Block]()
    added: dict[BlockNode, Block] = {}
    for node in reversed(tree.nodes):  # A stranded preposition is the innermost clause's.
        if node.is_verb:
            _mend_clause(node, changed, added)
    return _rebuilt(tree, changed, added, set()) if changed else structure


def _has_cue(structure: Structure) -> bool:
    """Whether it has *there*, a relative *that* or *which*, or a preposition after a wh-word."""
    has_wh_word = False
    for word, tag in zip(structure.words, structure.tags, strict=True):
        is_pronoun = tag in ("WDT", "IN") and word.lower() in _PRONOUNS
        if tag == "EX" or is_pronoun or (has_wh_word and tag in PREPOSITIONS):
            return True
        has_wh_word |= tag in WH_TAGS
    return False


def _without(block: Block, words: list[int]) -> Block:
    return replace(block, functional=tuple(w for w in block.functional if w not in words))


def _mend_clause(
    node: BlockNode, changed: dict[BlockNode, Block], added: dict[BlockNode, Block]
) -> None:
    tags = node.tree.tags
    if any(tags[w] == "EX" for each in node.with_junctions() for w in each.block.functional):
        _mend_existential(node, changed)
    own = _pronoun_with_marks(node)
    fronted = [e for e in node.dependents[:1] if e.head < node.head and _is_wh_phrase(e)]
    if not (own or fronted):
        return
    has_marks = len(own) > 1 or any(tags[e.words.start] in PREPOSITIONS for e in fronted)
    owner, stranded = (node, []) if has_marks else _stranded(node, changed)
    changed[owner] = _without(changed.get(owner, owner.block), stranded)
    if own:
        role = Role.ADVERBIAL if has_marks or stranded else _gap_role(node)
        derived = Category.ADVERB if role == Role.ADVERBIAL else Category.NOUN
        marks = (*own[:-1], *stranded)
        added[node] = Block(Category.NOUN, derived, (own[-1],), marks, role=role)
        changed[node] = _without(changed.get(node, node.block), own)
    elif stranded:
        block = changed.get(fronted[0], fronted[0].block)
        is_predicate = node.lemma == "be" and not node.having(Role.PREDICATIVE) and owner is node
        role = Role.PREDICATIVE if is_predicate else Role.ADVERBIAL
        derived = block.derived if is_predicate else Category.ADVERB
        marks = (*block.functional, *stranded)
        changed[fronted[0]] = replace(block, derived=derived, functional=marks, role=role)


def _mend_existential(node: BlockNode, changed: dict[BlockNode, Block]) -> None:
    """In *There came a bang* the noun is the subject. After *be* it is predicative."""
    nouns = [e for e in node.dependents if e.role in (Role.OBJECT, Role.PREDICATIVE)][:1]
    for each in nouns if not node.having(Role.SUBJECT) else ():
        if each.block.original == Category.NOUN and each.block.derived == Category.NOUN:
            is_be = all(verb.lemma == "be" for verb in node.members())
            changed[each] = replace(
                changed.get(each, each.block), role=Role.PREDICATIVE if is_be else Role.SUBJECT
            )


def _pronoun_with_marks(node: BlockNode) -> list[int]:
    """A relative pronoun that is a functional word, with the prepositions before it."""
    tree, own = node.tree, node.block.functional
    if node.role != Role.RELATIVE:
        return []
    for place, word in enumerate(own):
        if word > node.words.start + place + 1 or word > node.head:
            break
        if tree.words[word] in _PRONOUNS and tree.tags[word] in ("WDT", "IN"):
            is_first = all(each.head > word for each in node.dependents)
            return list(own[: place + 1]) if is_first else []
    return []


def _is_wh_phrase(node: BlockNode) -> bool:
    tags = node.tree.tags
    is_noun = node.block.original == Category.NOUN and node.role != Role.SUBJECT
    return is_noun and any(tags[word] in WH_TAGS for word in node.words[:2])


def _stranded(node: BlockNode, changed: dict[BlockNode, Block]) -> tuple[BlockNode, list[int]]:
    """The clause's last preposition with no noun, and the block that has it."""
    tags, waiting = node.tree.tags, [node]
    for each in waiting:
        left = {*each.block.functional} & {*changed.get(each, each.block).functional}
        late = [w for w in sorted(left) if w > each.head and tags[w] in PREPOSITIONS]
        if late and not each.conjuncts and _owner(each.tree, late[-1]) is each:
            return each, late[-1:]
        taken = (Role.COMPLEMENT, Role.PREDICATIVE, Role.OBJECT)
        waiting += [other for other in each.dependents if other.role in taken]
    return node, []


def _owner(tree: BlockTree, preposition: int) -> BlockNode | None:
    """The block that a stranded preposition most likely joined: that of the adjective just before
    it, or the noun before *of*, or else the last verb."""
    earlier = [node for node in tree.nodes if node.head < preposition and not node.conjuncts]
    for node in sorted(earlier, key=lambda each: -each.head):
        is_near = node.head == preposition - 1
        is_adjective = node.block.original == Category.ADJECTIVE
        if node.is_verb or (is_near and (is_adjective or tree.words[preposition] == "of")):
            return node
    return None


def _gap_role(node: BlockNode) -> Role:
    first = node.members()[0]
    clause = first.with_junctions()
    own = [first.head, *(word for each in clause for word in each.block.functional)]
    tags = {node.tree.tags[word] for word in own}
    if tags & FINITE and "EX" not in tags and not any(e.having(Role.SUBJECT) for e in clause):
        return Role.SUBJECT
    if first.having(Role.OBJECT) or first.having(Role.PREDICATIVE):
        return Role.ADVERBIAL
    return Role.PREDICATIVE if first.lemma in ("be", "become") else Role.OBJECT


def as_scored(structure: Structure) -> Structure:
    """One that has been `mended`, as it was before. Any other stays as it is."""
    if structure.annotation or not _has_cue(structure):
        return structure
    tree, changed, dropped = BlockTree(structure), dict[BlockNode, Block](), set[BlockNode]()

    def give(node: BlockNode, words: list[int]) -> None:
        block = changed.get(node, node.block)
        changed[node] = replace(block, functional=tuple(sorted([*block.functional, *words])))

    for node in tree.nodes:
        clause, own = node.governor, node.block.functional
        if clause is None or not clause.is_verb or node is not clause.dependents[0]:
            continue
        late = [w for w in own if w > clause.head > node.head and tree.tags[w] in PREPOSITIONS]
        if late and (owner := _owner(tree, late[-1])):
            changed[node] = _without(node.block, late[-1:])
            give(owner, late[-1:])
        is_pronoun = node.word in _PRONOUNS and node.tag in ("WDT", "IN") and not node.dependents
        if is_pronoun and clause.role == Role.RELATIVE and not node.block.punctuation:
            dropped.add(node)
            give(clause, [node.head, *changed.get(node, node.block).functional])
    return _rebuilt(tree, changed, {}, dropped) if changed else structure


def _rebuilt(
    tree: BlockTree,
    changed: dict[BlockNode, Block],
    added: dict[BlockNode, Block],
    dropped: set[BlockNode],
) -> Structure:
    """With some blocks' own words changed, and some first dependents added or dropped."""
    for node in reversed(tree.nodes):
        if node in changed or any(each in changed for each in node.dependents + node.conjuncts):
            first = (added[node],) if node in added else ()
            kept = (changed.get(e, e.block) for e in node.dependents if e not in dropped)
            conjuncts = tuple(changed.get(each, each.block) for each in node.conjuncts)
            block = changed.get(node, node.block)
            changed[node] = replace(block, dependents=(*first, *kept), conjuncts=conjuncts)
    return replace(tree.structure, root=changed[tree.nodes[0]])
