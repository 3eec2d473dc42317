"""TDS as JSON Lines, one sentence a line. The format only ever gains fields."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import index
from typing import Any

import orjson

from tds.core.errors import InputError
from tds.core.limits import MAX_DOCUMENT_CHARACTERS, MAX_SAVED_DEPTH, MAX_WORDS
from tds.syntax.probabilities import Probabilities
from tds.syntax.sentence import Location, Sentence
from tds.syntax.span_tree import SpanTree
from tds.syntax.spelling import folded
from tds.syntax.structure import Annotation, Block, Category, JunctionKind, Role, Structure
from tds.syntax.tree_text import TreeText

from .treebank import one_line

_LINE_BREAK = re.compile(r"[-\xad\u2010\s]")


_category, _role = cache(Category), cache(Role)


def to_json(parse: Sentence) -> str:
    """One line, without its line end. orjson writes fewer levels than it reads, so the blocks are
    written here."""
    structure, more = parse.structure, _further_fields(parse)
    end = f",{orjson.dumps(more)[1:].decode()}" if more else "}"
    out = [orjson.dumps({"words": structure.words, "tags": structure.tags})[:-1].decode()]
    stack: list[Block | str] = [end, structure.root or "null", ',"root":']
    depth = 0
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            out.append(item)
            depth -= item == "}"
        elif (depth := depth + 1) > MAX_SAVED_DEPTH:
            cause = f"its blocks are past the limit of {MAX_SAVED_DEPTH} levels for TDS JSON"
            raise InputError(cause, *parse.place)
        else:
            stack += reversed(_pieces(item))
    return "".join(out)


def root_json(structure: Structure) -> str:
    """The value of a line's `root`."""
    return to_json(Sentence(Structure((), (), structure.root))).partition('"root":')[2][:-1]


def _further_fields(parse: Sentence) -> dict[str, Any]:
    tree = {"tree": parse.tree.bracketed()} if parse.tree else {}
    own = parse.structure.annotation._asdict() if parse.structure.annotation else {}
    if (location := parse.location) is None:
        return own or tree
    fields = own | {"text": location.text, "source": location.source, "offsets": location.offsets}
    fields |= tree
    optional = {name: getattr(location, name) for name in ("before", "after", "meta", "page")}
    optional = {"confidence": parse.confidence, "lemmas": parse.structure.lemmas, **optional}
    if parse.probabilities:
        layers = parse.probabilities._asdict().items()
        optional["probabilities"] = {name: rows for name, rows in layers if rows is not None}
    return fields | {name: value for name, value in optional.items() if value is not None}


def _pieces(block: Block) -> list[Block | str]:
    def numbers(key: str, positions: tuple[int, ...]) -> str:
        return f',"{key}":[{",".join(map(str, positions))}]'

    def blocks(key: str, items: tuple[Block, ...]) -> list[Block | str]:
        between: list[Block | str] = [piece for item in items for piece in (",", item)]
        return [f',"{key}":[', *between[1:], "]"]

    own: list[Block | str] = [numbers("content", block.content)]
    if block.is_junction:
        own = [*blocks("conjuncts", block.conjuncts), numbers("conjunctions", block.conjunctions)]
    return [
        f'{{"original":"{block.original}","derived":"{block.derived}"',
        f',"role":"{block.role}"' if block.role else "",
        f',"kind":"{block.kind}"' if block.kind else "",
        *own,
        numbers("functional", block.functional) + numbers("punctuation", block.punctuation),
        *blocks("dependents", block.dependents),
        "}",
    ]


def from_json(
    record: Any, source: str | None = None, number: int | None = None, probabilities: bool = True
) -> Sentence:
    """Read back one line, or what it holds, checking that each word is in exactly one block, and
    that its tree and its offsets are those of its words."""
    try:
        record = orjson.loads(record) if isinstance(record, str) else record
        structure = _structure(record)
        if annotation := _annotation(record, len(structure.words)):
            structure = replace(structure, annotation=annotation)
        written, location = _optional(record, "tree", str), _location(record, structure.words)
        tree = None if written is None else _tree(written := one_line(written), structure.words)
        confidence = _optional(record, "confidence", float | int)
        parts = read_probabilities(record, len(structure.words)) if probabilities else None
        return Sentence(structure, tree, (source, number), written, location, confidence, parts)
    except InputError as error:
        cause = f"in its 'tree', {error.cause}"
    except KeyError as error:
        cause = f"the key {error} is missing"
    except (ValueError, TypeError, IndexError, RecursionError) as error:
        cause = str(error)
    raise InputError(f"not a TDS line: {cause}", source, number)


def read_probabilities(record: Any, words: int) -> Probabilities | None:
    """Those of a line's sentence, which has so many words."""
    if (found := _optional(record, "probabilities", dict)) is None:
        return None
    found = Probabilities._field_defaults | found
    layers: list[Any] = [found[name] for name in Probabilities._fields]
    return Probabilities(*(rows and [_part(row, words) for row in rows] for rows in layers))


def _part(row: Any, words: int) -> tuple[int, int, str, float]:
    if len(row) != 4 or not isinstance(row[2], str):
        raise TypeError("a row of 'probabilities' has two words, a label and a number")
    left, right = index(row[0]), index(row[1])
    if not (0 <= left < words and 0 <= right < words and 0 <= row[3] <= 1):
        raise ValueError("a row of its 'probabilities' is out of range")
    return left, right, row[2], float(row[3])


def _items(record: Any, key: str, kind: type, required: bool = False) -> tuple[Any, ...]:
    if not isinstance(record, dict):
        raise TypeError("expected a JSON object")
    items = record[key] if required else record.get(key, [])
    if not isinstance(items, list) or any(type(item) is not kind for item in items):
        raise TypeError(f"'{key}' must be a list of {kind.__name__}")
    return tuple(items)


def _optional(record: Any, key: str, kind: Any) -> Any:
    if not isinstance(value := record.get(key), kind | None):
        raise TypeError(f"'{key}' must be of the type {getattr(kind, '__name__', 'number')}")
    return value


def _tree(text: str, words: Sequence[str]) -> SpanTree:
    tree = TreeText(text).spans(function_tags=True, is_own=True)
    if len(tree.words) != len(words) or any(
        one != other and folded(one).split() != folded(other).split()
        for one, other in zip(tree.words, words, strict=True)
    ):
        raise ValueError("its 'tree' has other words than its 'words'")
    return tree


def _is_written_as(word: str, written: str) -> bool:
    """A word may be broken at a line's end."""
    return word == written or _LINE_BREAK.sub("", word) == _LINE_BREAK.sub("", written)


def _location(record: Any, words: Sequence[str]) -> Location | None:
    if "offsets" not in record:
        return None
    text, pairs = _optional(record, "text", str) or "", _items(record, "offsets", list)
    shared = "features" in record  # The words of a multiword token have one place.
    own = [pair for pair, _ in groupby(pairs)] if shared else pairs
    edges = [edge for pair in own if len(pair) == 2 for edge in pair if type(edge) is int]
    if len(pairs) != len(words) or len(edges) != 2 * len(own) or [0, *edges] != sorted([0, *edges]):
        raise ValueError("'offsets' must have a start and an end for each word, in order")
    if edges and edges[-1] > MAX_DOCUMENT_CHARACTERS:
        raise ValueError(f"an offset is past the limit of {MAX_DOCUMENT_CHARACTERS:,}")
    placed = (text[start - edges[0] : end - edges[0]] for start, end in pairs)
    if not shared and not all(map(_is_written_as, words, placed)):
        raise ValueError("its 'text' does not have its 'words' at their 'offsets'")
    source, before, after = (_optional(record, key, str) for key in ("source", "before", "after"))
    start, offsets = edges[0] if edges else None, [*map(tuple, pairs)]
    page = _optional(record, "page", int)
    return Location(source, text, start, offsets, before, after, record.get("meta"), page)


def _annotation(record: Any, words: int) -> Annotation | None:
    if "features" not in record or "spaces" not in record:
        return None
    kinds = {"lemmas": str, "xpos": str, "features": str, "spaces": bool}
    columns = [_items(record, key, kind, True) for key, kind in kinds.items()]
    if any(len(column) != words for column in columns):
        raise ValueError(f"each of {', '.join(kinds)} must have an item for each word")
    if len(relations := _items(record, "relations", str)) not in (0, words):
        raise ValueError("'relations' must have an item for each word")
    lemmas, xpos, features, spaces = columns
    return Annotation(_optional(record, "sent_id", str), lemmas, xpos, features, spaces, relations)


def _places(block: Any, key: str) -> tuple[int, ...]:
    if not (places := block.get(key, [])) and isinstance(places, list):
        return ()
    own = _items(block, key, int)
    return tuple(sorted(own)) if len(own) > 1 else own


def _structure(record: Any) -> Structure:
    words, tags = _items(record, "words", str, True), _items(record, "tags", str, True)
    if len(words) != len(tags):
        raise ValueError(f"it has {len(words)} words and {len(tags)} tags")
    if len(words) > MAX_WORDS:
        raise ValueError(f"the sentence is past the limit of {MAX_WORDS:,} words")
    order: list[Any] = [] if record["root"] is None else [record["root"]]
    for item in order:
        order += _items(item, "conjuncts", dict) + _items(item, "dependents", dict)
    blocks: dict[int, Block] = {}
    placed: list[int] = []
    stranded: set[int] = set()
    for item in order[::-1]:
        content, functional = _places(item, "content"), _places(item, "functional")
        if functional and content and functional[-1] > content[-1]:
            # Release 0.4.0 could give one stranded preposition to two relative words.
            functional = tuple([word for word in functional if word not in stranded])
            stranded.update(functional[-1:])
        punctuation, conjunctions = _places(item, "punctuation"), _places(item, "conjunctions")
        dependents = tuple([blocks[id(other)] for other in item.get("dependents", ())])
        conjuncts = tuple([blocks[id(other)] for other in item.get("conjuncts", ())])
        if bool(content) == bool(conjuncts) or (content and conjunctions):
            raise ValueError("a block must have either content words or conjuncts")
        placed += content + functional + punctuation + conjunctions
        categories = _category(item["original"]), _category(item["derived"])
        blocks[id(item)] = Block(
            *categories, content, functional, punctuation, dependents, conjuncts, conjunctions,
            _role(role) if (role := item.get("role")) is not None else None,
            JunctionKind(kind) if (kind := item.get("kind")) is not None else None,
        )  # fmt: skip
    if sorted(placed) != list(range(len(words))):
        raise ValueError("each word must be in exactly one block")
    return Structure(words, tags, blocks[id(order[0])] if order else None)
