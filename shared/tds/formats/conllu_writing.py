"""Writing CoNLL-U: a TDS's own word dependencies with its blocks in MISC, or UD."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby, repeat

from tds.core.errors import InputError
from tds.meaning.enhanced import Universal
from tds.syntax.block_tree import own_positions
from tds.syntax.sentence import Sentence
from tds.syntax.spelling import folded
from tds.syntax.structure import Block, word_heads

from .jsonl import root_json

Link = tuple[int, str, str, str]
"""A word's head, its relation, its DEPS and its MISC."""

_PLACEHOLDER = "1\t_\t_\tX\t_\t_\t0\troot\t{}\t_"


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


def _comments(parse: Sentence, number: int, with_tree: bool) -> list[str]:
    annotation, location = parse.structure.annotation, parse.location
    is_first = (
        location and location.before is not None and len(location.before) == (location.start or 0)
    )
    lines = ["# newdoc"] * bool(is_first)
    lines += [f"# sent_id = {_spaced((annotation and annotation.sent_id) or str(number))}"]
    lines += [f"# source = {_spaced(location.source or '')}"] if location else []
    lines += [f"# meta = {_as_json(location.meta)}"] if location and location.meta else []
    lines += [f"# confidence = {parse.confidence}"] * (parse.confidence is not None)
    lines += [f"# tree = {_spaced(parse.tree.bracketed())}"] if parse.tree and with_tree else []
    return lines


def _tokens(parse: Sentence, forms: list[str]) -> Iterator[tuple[range, str, bool]]:
    """Each one's words, its text, and whether the next one touches it."""
    location, annotation = parse.location, parse.structure.annotation
    if location is None:
        spaces = annotation.spaces[:-1] if annotation else ()
        for word, form in enumerate(forms):
            yield range(word, word + 1), form, word < len(spaces) and not spaces[word]
        return
    places, first = location.offsets, location.start or 0
    for (start, end), same in groupby(range(len(forms)), places.__getitem__):
        words = range(min(own := list(same)), max(own) + 1)
        text = _spaced(location.text[start - first : end - first]) if own[1:] else forms[words[0]]
        yield words, text, words.stop < len(places) and places[words.stop][0] == end


def _sentence(
    parse: Sentence,
    lines: list[str],
    forms: list[str],
    found: Universal | None,
    links: Sequence[Link],
    enhanced: str = "_",
) -> str:
    """The format has no empty sentence, so one with no parse is the single word `_`."""
    structure, annotation = parse.structure, parse.structure.annotation
    if structure.root is None:
        lines += ["# no_parse = true", "# text = _", _PLACEHOLDER.format(enhanced)]
        return "\n".join(lines) + "\n"
    if annotation:
        tags = [*zip(structure.tags, annotation.xpos, annotation.features, strict=True)]
    elif found:
        tags = [*zip(found.upos, structure.tags, found.features, strict=True)]
    tokens = list(_tokens(parse, forms))
    lines.append(
        f"# text = {''.join(text + ' ' * (not touches) for _, text, touches in tokens)[:-1]}"
    )
    for words, text, touches in tokens:
        if len(words) > 1:
            misc = "SpaceAfter=No" if touches else "_"
            lines.append("\t".join([f"{words.start + 1}-{words.stop}", text, *"_" * 7, misc]))
        for word in words:
            head, relation, enhanced, misc = links[word]
            misc += "|SpaceAfter=No" * (touches and len(words) == 1)
            if parse.location:
                misc += "|TokenRange={}:{}".format(*parse.location.offsets[word])
            own = word + 1, forms[word], _spaced(structure.lemma(word)), *tags[word], head + 1
            lines.append("\t".join(map(str, (*own, relation, enhanced, misc.lstrip("|") or "_"))))
    return "\n".join(lines) + "\n"


def to_ud(parse: Sentence, number: int, with_tree: bool = False) -> str:
    """One sentence in UD, and the blank line after it, without the last line end."""
    structure = parse.structure
    if structure.annotation:
        raise InputError(
            "this sentence came from UD; `ud` is made from English trees", *parse.place
        )
    if any(not other.role for block in structure.blocks() for other in block.dependents):
        raise InputError("this TDS has no roles; convert its tree again", *parse.place)
    found = Universal(structure)
    forms = [_spaced(word if parse.location else folded(word)) for word in structure.words]
    enhanced = ("|".join(f"{n + 1}:{own[n]}" for n in sorted(own)) for own in found.enhanced)
    links = list(zip(found.basic.heads, found.basic.relations, enhanced, repeat("")))
    comments = _comments(parse, number, with_tree)
    return _sentence(parse, comments, forms, found, links, "0:root")


def _is_ambiguous(block: Block) -> bool:
    """Whether the heads and the words' fields would not tell all of a junction."""
    inner = (each for each in block.conjuncts if each.is_junction)
    hidden = (not own_positions(each) for each in inner)
    return any(hidden) or (len(block.conjuncts) == 1 and bool(block.dependents))


def to_conllu(parse: Sentence, number: int, with_tree: bool = False) -> str:
    """The same with the TDS's own heads and blocks.

    Heads are those that UAS counts, except that the earlier words of a name attach to its last,
    so that each sentence is a tree with one root. Blocks are numbered from 1, from the root down.
    """
    structure, lines = parse.structure, _comments(parse, number, with_tree)
    lines += ["# tags = universal"] * bool(structure.annotation)
    if any(map(_is_ambiguous, structure.blocks())):
        lines.append(f"# root = {root_json(structure)}")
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
    for word, relation in enumerate(structure.annotation.relations if structure.annotation else ()):
        rows[word] = rows[word][0], f"{rows[word][1]}|Deprel={relation}"
    links = [(head, rows[word][0], "_", rows[word][1]) for word, head in enumerate(heads)]
    found = None if structure.annotation else Universal(structure)
    return _sentence(parse, lines, list(map(_spaced, structure.words)), found, links)
