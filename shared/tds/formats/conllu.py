"""A TDS as CoNLL-U word dependencies, with its blocks, categories and junctions in MISC."""

import json
import unicodedata
from itertools import pairwise

from ..trees.parse import Parse
from ..trees.structure import Block, word_heads

_PLACEHOLDER = "1\t_\t_\t_\t_\t_\t0\troot\t_\t_"


def _spaced(text: str) -> str:
    """The format wants composed characters, and only single spaces, inside a value."""
    return " ".join(unicodedata.normalize("NFC", text).split()) or "_"


def _as_json(value: object) -> str:
    """Characters that a comment cannot hold are escaped, and so kept."""
    text = json.dumps(value, ensure_ascii=False)
    is_plain = text.isprintable() and unicodedata.is_normalized("NFC", text)
    return text if is_plain else json.dumps(value)


def _labels(block: Block, whose: str) -> str:
    """`Role` and `Kind` are taken: they say what a word is in its block, and what the block is."""
    labels = {"Relation": block.role, "Type": block.kind}
    return "".join(f"|{whose}{name}={value}" for name, value in labels.items() if value)


def to_conllu(parse: Parse, number: int, with_tree: bool = False) -> str:
    """One sentence and the blank line after it, without the last line end.

    The format has no empty sentence, so one with no parse is the single word `_`.

    Heads are those that UAS counts, except that the earlier words of a name attach to its last,
    so that each sentence is a tree with one root. Blocks are numbered from 1, from the root down.
    """
    structure, lines, location = parse.structure, [f"# sent_id = {number}"], parse.location
    lines += [f"# source = {_spaced(location.source or '')}"] if location else []
    lines += [f"# meta = {_as_json(location.meta)}"] if location and location.meta else []
    lines += [f"# confidence = {parse.confidence}"] * (parse.confidence is not None)
    lines += [f"# tree = {_spaced(parse.tree.bracketed())}"] if parse.tree and with_tree else []
    places = location.offsets if location else ()
    if structure.root is None:
        return "\n".join([*lines, "# no_parse = true", "# text = _", _PLACEHOLDER]) + "\n"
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
        misc += f"|Original={block.original}|Derived={block.derived}{_labels(block, '')}"
        if (junction := junctions.get(id(block))) is not None:
            misc += f"|Junction={numbers[id(junction)]}"
            misc += f"|JunctionOriginal={junction.original}|JunctionDerived={junction.derived}"
            misc += _labels(junction, "Junction")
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
    forms = [_spaced(word) for word in structure.words]
    lemmas = structure.lemmas if location else [""] * len(forms)
    touching = {word for word, (a, b) in enumerate(pairwise(places)) if a[1] == b[0]}
    text = "".join(form + " " * (word not in touching) for word, form in enumerate(forms))
    lines.append(f"# text = {text[:-1]}")
    for word, (form, tag) in enumerate(zip(forms, structure.tags, strict=True)):
        relation, misc = rows[word]
        misc += "|SpaceAfter=No" * (word in touching)
        misc += "|TokenRange={}:{}".format(*places[word]) if places else ""
        columns = (
            word + 1,
            form,
            _spaced(lemmas[word]),
            "_",
            tag,
            "_",
            heads[word] + 1,
            relation,
            "_",
            misc,
        )
        lines.append("\t".join(map(str, columns)))
    return "\n".join(lines) + "\n"
