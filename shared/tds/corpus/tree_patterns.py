"""TGrep2 patterns over phrase trees, by NLTK."""

import re
from collections.abc import Iterator
from typing import Any

from ..trees.errors import InputError, notice
from ..trees.forest import ROOT
from ..trees.parse import Parse
from ..trees.span_tree import SpanTree

_FUNCTION_TAG = re.compile(
    r"(?<![A-Za-z])(?:SBJ|PRD|TMP|LOC|DIR|MNR|PRP(?<=-PRP)|EXT|BNF|CLR|DTV|LGS|NOM|ADV|TPC|VOC|HLN"
    r"|TTL|IMP|PUT|CLF|UNF|SEZ|ETC)(?![A-Za-z])|[A-Z]-(?![LR][RSC]B|NONE)[A-Z]",
    re.IGNORECASE,
)
_PLAIN_START = re.compile(r"\s*([A-Z]+(?:\|[A-Z]+)*)(?:\s+[<>$.,!\[][^;]*)?")
"""A pattern whose matches can only have one of its first names, so that no other node is tried."""


class _Label(str):
    """One with function tags. It equals its own name with any of them."""

    def __eq__(self, other: object) -> bool:
        (name, *tags), (wanted, *wanted_tags) = self.split("-"), str(other).split("-")
        return name == wanted and {*wanted_tags} <= {*tags}

    __hash__ = str.__hash__

    def lower(self) -> "_Label":
        return _Label(str.lower(self))


def marked(pattern: str, place: int, cause: str) -> InputError:
    """The error for a bad pattern, which points at the place."""
    return InputError(
        f"bad pattern at character {place + 1}: {cause}\n  {pattern}\n  {' ' * place}^"
    )


def _parented(tree: SpanTree) -> list[tuple[str, Any, int, int]]:
    """Each word and each `ParentedTree` from the bottom up, with its name and its span. They are
    made without NLTK's constructor, whose checks take most of a search's time."""
    from nltk import ParentedTree

    nodes: list[tuple[str, Any, int, int]] = [(w, w, n, n + 1) for n, w in enumerate(tree.words)]
    built: list[tuple[Any, int]] = [(word, n + 1) for n, word in enumerate(tree.words)]
    tagged = [(n, n + 1, tag) for n, tag in enumerate(tree.tags)]
    inner_first = sorted(tree.phrases, key=lambda phrase: phrase[1] - phrase[0])
    for start, end, chain in *tagged, *inner_first, (0, len(built), ROOT):
        for label in reversed(chain.split(" ")):
            node, position = list.__new__(ParentedTree), start
            node._label, node._parent = label, None
            while position < end:
                child, position = built[position]
                list.append(node, child)
                if type(child) is ParentedTree:
                    child._parent = node
            built[start] = node, end
            nodes.append((label, node, start, end))
    return nodes


class TreePattern:
    """Labels have their function tags only for a pattern that names one."""

    def __init__(self, pattern: str) -> None:
        import pyparsing
        from nltk import tgrep

        try:
            self._matches = tgrep.tgrep_compile(pattern)
        except pyparsing.ParseBaseException as error:
            raise marked(pattern, error.loc, "TGrep2 has no such form here") from None
        except (tgrep.TgrepException, ValueError, re.error, AssertionError) as error:
            quoted = re.search(r"""["'](.+?)["']""", str(error))
            raise marked(
                pattern, max(0, pattern.find(quoted[1]) if quoted else 0), str(error)
            ) from None
        for sign, definition in ("@", r"@\s+{}\b"), ("=", r"[^\s(\[:<>.,$%!|&]={}\b"):
            plain = re.sub(
                r'"(?:[^"\\]|\\.)*"|/(?:[^/\\]|\\.)*/', lambda m: "_" * len(m[0]), pattern
            )
            for use in re.finditer(rf"(?<!\bi){sign}([A-Za-z0-9]+)", plain):
                if not re.search(definition.format(use[1]), plain):
                    raise marked(pattern, use.start(), f"{use[0]} is not defined")
        uppercase = re.sub(r"\b[a-z]+\b", "", pattern) if "i@" not in pattern else pattern
        self._wants_tags, self._has_seen_tags = bool(_FUNCTION_TAG.search(uppercase)), False
        first = None if self._wants_tags else _PLAIN_START.fullmatch(pattern)
        self._first = frozenset(first[1].split("|") if first else ())

    def matches(self, parse: Parse) -> Iterator[range]:
        """The words of each node that matches, from the top down."""
        from nltk import tgrep

        if parse.tree is None:
            raise InputError(
                "a pattern for trees needs a phrase tree; --block reads a TDS", *parse.place
            )
        if not parse.tree.words:
            return
        nodes = _parented(parse.tree if self._wants_tags else parse.tree.bare())
        for name, node, _, _ in nodes if self._wants_tags else ():
            if node is not name and "-" in name and name[0] != "-":
                self._has_seen_tags = True
                node.set_label(_Label(name))
        try:
            found = [
                range(start, end)
                for name, node, start, end in reversed(nodes)
                if (not self._first or name in self._first) and self._holds(node)
            ]
        except RecursionError:
            raise InputError("this tree is too deep to search", *parse.place) from None
        except (tgrep.TgrepException, TypeError) as error:
            raise InputError(f"NLTK cannot run this pattern: {error}") from None
        for name, node, _, _ in nodes:
            if node is not name:
                node._parent = None  # Collecting the cycles would cost as much as the search.
        yield from found

    def _holds(self, node: Any) -> bool:
        try:
            return bool(self._matches(node))
        except AttributeError:  # Some relations fail on a word, which has no parent in NLTK.
            return False

    def finish(self) -> None:
        """Warn if nothing could have matched."""
        if self._wants_tags and not self._has_seen_tags:
            notice(
                "the pattern names a function tag, and no tree has any; `tds parse` writes them "
                "with --keep-function-tags"
            )
