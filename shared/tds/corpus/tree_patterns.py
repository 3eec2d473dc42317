"""TGrep2 patterns over phrase trees, by NLTK."""

import re
from collections.abc import Iterator
from typing import Any

from ..formats.nltk_trees import span_tree_to_nltk
from ..trees.errors import InputError, notice
from ..trees.parse import Parse

_FUNCTION_TAG = re.compile(
    r"(?<![A-Za-z])(?:SBJ|PRD|TMP|LOC|DIR|MNR|PRP(?<=-PRP)|EXT|BNF|CLR|DTV|LGS|NOM|ADV|TPC|VOC|HLN"
    r"|TTL|IMP|PUT|CLF|UNF|SEZ|ETC)(?![A-Za-z])|[A-Z]-(?![LR][RSC]B|NONE)[A-Z]",
    re.IGNORECASE,
)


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

    def matches(self, parse: Parse) -> Iterator[range]:
        """The words of each node that matches, from the top down."""
        from nltk import ParentedTree, tgrep

        if parse.tree is None:
            raise InputError(
                "a pattern for trees needs a phrase tree; --block reads a TDS", *parse.place
            )
        if not parse.tree.words:
            return
        nodes: list[tuple[Any, range]] = []

        def parented(node: Any, start: int) -> tuple[Any, int]:
            place, end, children = len(nodes), start, []
            nodes.append((node, range(start, start + 1)))
            if isinstance(node, str):
                return node, start + 1
            for child in node:
                child, end = parented(child, end)
                children.append(child)
            if self._wants_tags and "-" in (label := node.label()) and label[0] != "-":
                self._has_seen_tags = True
                node.set_label(_Label(label))
            nodes[place] = ParentedTree(node.label(), children), range(start, end)
            return nodes[place][0], end

        try:
            parented(span_tree_to_nltk(parse.tree if self._wants_tags else parse.tree.bare()), 0)
            found = [words for node, words in nodes if self._holds(node)]
        except RecursionError:
            raise InputError("this tree is too deep to search", *parse.place) from None
        except (tgrep.TgrepException, TypeError) as error:
            raise InputError(f"NLTK cannot run this pattern: {error}") from None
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
