"""A TDS as CoNLL-U word dependencies, with its blocks, categories and junctions in MISC."""

from ..trees.structure import Block, Structure, word_heads


def to_conllu(structure: Structure, number: int) -> str:
    """One sentence and the blank line after it. With no parse, only its comments.

    Heads are those that UAS counts, except that the earlier words of a name attach to its last,
    so that each sentence is a tree with one root. Blocks are numbered from 1, from the root down.
    """
    lines = [f"# sent_id = {number}"]
    if structure.root is None:
        return f"{lines[0]}\n# no_parse = true\n\n"
    heads = word_heads(structure)
    numbers = {id(block): place for place, block in enumerate(structure.blocks(), 1)}
    relations = {id(structure.root): "root"}
    junctions: dict[int, Block] = {}
    rows: dict[int, tuple[str, str]] = {}
    for block in structure.blocks():
        relations |= {id(other): "dep" for other in block.dependents}
        for place, other in enumerate(block.conjuncts):
            relations[id(other)] = "conj" if place else relations[id(block)]
            junctions[id(other)] = block
        misc = f"Block={numbers[id(block)]}|Kind={'junction' if block.is_junction else 'standard'}"
        misc += f"|Original={block.original}|Derived={block.derived}"
        if (junction := junctions.get(id(block))) is not None:
            misc += f"|Junction={numbers[id(junction)]}"
            misc += f"|JunctionOriginal={junction.original}|JunctionDerived={junction.derived}"
        for words, role, relation in (
            (block.content[-1:], "content", relations[id(block)]),
            (block.content[:-1], "content", "flat"),
            (block.functional, "functional", "func"),
            (block.conjunctions, "conjunction", "cc"),
            (block.punctuation, "punctuation", "punct"),
        ):
            rows |= dict.fromkeys(words, (relation, f"{misc}|Role={role}"))
        for word in block.content[:-1]:
            heads[word] = block.content[-1]
    lines.append(f"# text = {' '.join(structure.words)}")
    for word, (form, tag) in enumerate(zip(structure.words, structure.tags, strict=True)):
        relation, misc = rows[word]
        columns = (word + 1, form, "_", "_", tag, "_", heads[word] + 1, relation, "_", misc)
        lines.append("\t".join(map(str, columns)))
    return "\n".join(lines) + "\n\n"
