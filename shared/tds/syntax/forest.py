"""Bracketed trees, read so that the candidates of a sentence share their equal subtrees.

A `Forest` holds every distinct word and phrase of one sentence once, children before parents, so
later steps are plain loops that do each piece once and never recurse. Reading drops traces and
the phrases that they leave empty, cuts co-indices, and gives each tree one
`ROOT` node, whatever wrapper it came with.
"""

import re
from typing import Final

from tds.core.errors import InputError, excerpt
from tds.core.limits import MAX_DEPTH, MAX_WORDS

from .markup import EMPTY_ELEMENT_TAGS, RESPELLED_TAGS, in_penn_spelling
from .spelling import folded

Phrase = tuple[int, int, str]
"""The words from a start up to, but not including, an end, and their unary chain of labels, with
the outermost first: `S VP`."""

ROOT: Final = "ROOT"
NO_PARSE: Final = "(())"
WRAPPERS: Final = frozenset({"", "TOP", "ROOT", "S1"})
_INDEXED: Final = re.compile(r"([0-9]{1,5})=.+")
_TOKENS: Final = re.compile(r"\)|[^) \t\n\r\f\v]+")
_SUFFIXES: Final = re.compile(r"[-=]")
_NO_CHILDREN: Final[list["Node"]] = []
_BARE_BRACKET: Final = "a bracket that is a word must be written -LRB- or -RRB-"


class Label:
    """A phrase label or tag: its `name`, and its function tags if they are kept. Co-indices go."""

    def __init__(self, text: str, function_tags: bool) -> None:
        pieces: list[str] = [text] if text[:1] in "-=" else _SUFFIXES.split(text)
        kept = [piece for piece in pieces[1:] if piece[:1].isalpha()] if function_tags else []
        self.name: Final = pieces[0]
        self.function_tags: Final = kept
        self.text: Final = "-".join([pieces[0], *kept]) if kept else pieces[0]
        self.number = -1  # A memo for packing: the label's place in the table of labels.


class Node:
    """A phrase over the words `start` to `end - 1`, or a tagged word, which has no children."""

    def __init__(
        self, index: int, label: Label, children: list["Node"], start: int, end: int
    ) -> None:
        self.index: Final = index
        self.label: Final = label
        self.children: Final = children
        self.start: Final = start
        self.end: Final = end


class _Prefix:
    """A label and some first children: a state in the trie of one sentence's phrases.

    `before` is a place in a list and no reference, so that a forest has no cycle to collect.
    """

    def __init__(self, label: Label, place: int, before: int, child: Node | None) -> None:
        self.label: Final = label
        self.place: Final = place
        self.before: Final = before
        self.child: Final = child
        self.phrase: Node | None = None
        self.latest: _Prefix | None = None
        self.others: dict[int, _Prefix] | None = None

    def extended(self, child: Node, prefixes: list["_Prefix"]) -> "_Prefix":
        latest = self.latest
        if latest is not None:
            if latest.child is child:
                return latest
            if self.others is None:
                assert latest.child is not None
                self.others = {latest.child.index: latest}
            known = self.others.get(child.index)
            if known is not None:
                self.latest = known
                return known
        longer = _Prefix(self.label, len(prefixes), self.place, child)
        prefixes.append(longer)
        if self.others is not None:
            self.others[child.index] = longer
        self.latest = longer
        return longer

    def children(self, prefixes: list["_Prefix"]) -> list[Node]:
        found: list[Node] = []
        prefix = self
        while prefix.child is not None:
            found.append(prefix.child)
            prefix = prefixes[prefix.before]
        found.reverse()
        return found


class _Piece:
    """The text from one opening bracket to the next: `NP ` or `NN dog)) `."""

    def __init__(self, label: Label, word: str, closes: int) -> None:
        self.label: Final = label
        self.word: Final = word
        self.closes: Final = closes
        self.is_trace: Final = label.name in EMPTY_ELEMENT_TAGS
        self.is_respelled: Final = label.name in RESPELLED_TAGS or "bracket>" in word
        self.is_name: Final = label.name == "ID"
        self.opened: _Prefix | None = None
        self.position = -1
        self.leaf: Node | None = None


class Forest:
    """The trees of one sentence. Without `function_tags` they are read as if they had none. In
    trees that we wrote (`is_own`), no word is taken for a treebank's markup."""

    def __init__(self, function_tags: bool = False, is_own: bool = False) -> None:
        self.words: Final[list[str]] = []
        self.nodes: Final[list[Node]] = []
        self.is_annotated = False
        """Whether the trees mark their subjects, and so can be trusted to mark adverbials too."""
        self._function_tags: Final = function_tags
        self._is_own: Final = is_own
        self._complete = False
        self._labels: Final[dict[str, Label]] = {}
        self._pieces: Final[dict[str, _Piece]] = {}
        self._leaves: Final[dict[tuple[int, str], Node]] = {}
        self._starts: Final[dict[str, _Prefix]] = {}
        self._chains: Final[dict[str, list[_Prefix]]] = {}
        self._root: Final = _Prefix(Label(ROOT, False), 0, 0, None)
        self._prefixes: Final = [self._root]

    def add(self, text: str) -> Node | None:
        """Read one tree and return its root, or None if it has no word, as `(())` has none."""
        return self._add(text, self._is_own)

    def _add(self, text: str, cleaned: bool) -> Node | None:
        pieces = text.split("(")
        if pieces[0].strip() or len(pieces) == 1:
            raise InputError(f"expected a bracketed tree, found {excerpt(text)}")
        if is_failure(text):
            return None
        above: list[_Prefix] = []
        current = self._root
        position = 0
        for number in range(1, len(pieces)):
            piece = self._pieces.get(pieces[number])
            if piece is None:
                piece = self._read_piece(pieces[number])
            if number > 1 and not above:
                raise InputError("a second tree starts where one was expected to end")
            if piece.is_respelled and not cleaned:
                # Starting again costs less than searching every tree for markup first.
                return self._add(in_penn_spelling(text), True)
            opened = piece.opened
            if opened is not None:
                if opened is self._root and (current is not opened):
                    opened = self._inner_wrapper(piece.label)
                above.append(current)
                current = opened
                if len(above) > MAX_DEPTH:
                    raise InputError(f"the tree is nested past the limit of {MAX_DEPTH:,} levels")
                continue
            if not (piece.is_trace or (piece.is_name and current.label is self._root.label)):
                leaf = piece.leaf
                if leaf is None or piece.position != position:
                    leaf = self._leaf(piece, position)
                current = current.extended(leaf, self._prefixes)
                position += 1
            if piece.closes - 1 > len(above):
                raise InputError(f"too many closing brackets; {_BARE_BRACKET}")
            for _ in range(piece.closes - 1):
                outer = above.pop()
                if current.child is None:
                    current = outer
                elif current.label is not self._root.label:
                    current = outer.extended(self._phrase(current), self._prefixes)
        if above:
            raise InputError(f"the tree is not closed: it lacks {len(above)} ')'")
        if position == 0:
            return None
        if position < len(self.words):
            raise InputError(
                f"this candidate has {position} words and the first has {len(self.words)}"
            )
        if not (self._complete or self._is_own) and self.words[0][0].isdigit():
            _refuse_indexed(self.words)
        self._complete = True
        return self._phrase(current)

    def add_spans(self, words: list[str], tags: list[str], phrases: list[Phrase]) -> Node | None:
        """Add a tree that has the forest's words, from its phrases in sorted order."""
        if not self._complete:
            self.words.extend(words)
            self._complete = bool(words)
        above: list[_Prefix] = []
        ends: list[int] = []
        current, last = self._root, 0
        for position, tag in enumerate(tags):
            first = last
            while last < len(phrases) and phrases[last][0] == position:
                last += 1
            for place in range(last - 1, first - 1, -1):
                for opened in self._chain(phrases[place][2]):
                    above.append(current)
                    ends.append(phrases[place][1])
                    current = opened
            current = current.extended(self._tagged(self._label(tag), position), self._prefixes)
            while ends and ends[-1] == position + 1:
                ends.pop()
                current = above.pop().extended(self._phrase(current), self._prefixes)
        return self._phrase(current) if words else None

    def _chain(self, chain: str) -> list[_Prefix]:
        starts = self._chains.get(chain)
        if starts is None:
            starts = self._chains[chain] = [self._start(self._label(n)) for n in chain.split(" ")]
        return starts

    def _phrase(self, prefix: _Prefix) -> Node:
        phrase = prefix.phrase
        if phrase is None:
            children = prefix.children(self._prefixes)
            phrase = Node(
                len(self.nodes), prefix.label, children, children[0].start, children[-1].end
            )
            self.nodes.append(phrase)
            prefix.phrase = phrase
        return phrase

    def _leaf(self, piece: _Piece, position: int) -> Node:
        if position < len(self.words):
            known = self.words[position]
            if known != piece.word and folded(known) != folded(piece.word):
                raise InputError(
                    f"word {position + 1} of this candidate is {excerpt(piece.word)}, "
                    f"but {excerpt(known)} in the first"
                )
        elif self._complete:
            raise InputError(f"this candidate has more words than the first's {position}")
        elif position == MAX_WORDS:
            raise InputError(f"the sentence is past the limit of {MAX_WORDS:,} words")
        else:
            self.words.append(piece.word)
        piece.position = position
        piece.leaf = leaf = self._tagged(piece.label, position)
        return leaf

    def _tagged(self, tag: Label, position: int) -> Node:
        key = (position, tag.name)
        leaf = self._leaves.get(key)
        if leaf is None:
            leaf = Node(len(self.nodes), tag, _NO_CHILDREN, position, position + 1)
            self.nodes.append(leaf)
            self._leaves[key] = leaf
        return leaf

    def _read_piece(self, text: str) -> _Piece:
        tokens: list[str] = _TOKENS.findall(text)
        closes = tokens.count(")")
        named = len(tokens) - closes
        if closes and named == 0:
            raise InputError(f"empty brackets in a tree; {_BARE_BRACKET}")
        if closes and named == 1 and tokens[0] != ")":
            raise InputError(
                f"the tag {excerpt(tokens[0])} has no word, or one that is only white space; "
                f"{_BARE_BRACKET}"
            )
        if named == 2 and not closes and not text[-1].isspace():
            raise InputError(
                f"the word {excerpt(tokens[1] + '(')} has a bracket in it; {_BARE_BRACKET}"
            )
        if named > 2 and closes and ")" not in tokens[:named]:
            raise InputError(
                f"{excerpt('(' + text)} has a space in its word, or words with no tag; join the "
                "word's parts, or give each a tag"
            )
        if closes and ")" in tokens[:named] and ") " not in text.rstrip(") "):
            raise InputError(
                f"a word has a bracket in it in {excerpt('(' + text)}; {_BARE_BRACKET}"
            )
        if named > (2 if closes else 1) or ")" in tokens[:named]:
            raise InputError(f"a word has no tag in {excerpt('(' + text)}")
        label = self._label(tokens[0] if tokens else "")
        piece = _Piece(label, tokens[1] if closes else "", closes)
        if not closes:
            piece.opened = self._root if label.name in WRAPPERS else self._start(label)
        self._pieces[text] = piece
        return piece

    def _label(self, text: str) -> Label:
        label = self._labels.get(text)
        if label is None:
            label = self._labels[text] = Label(text, self._function_tags)
            self.is_annotated = self.is_annotated or "SBJ" in label.function_tags
        return label

    def _start(self, label: Label) -> _Prefix:
        start = self._starts.get(label.text)
        if start is None:
            start = self._starts[label.text] = _Prefix(label, len(self._prefixes), 0, None)
            self._prefixes.append(start)
        return start

    def _inner_wrapper(self, label: Label) -> _Prefix:
        if not label.name:
            raise InputError("a bracket inside the tree has no label; is an earlier ')' missing?")
        return self._start(label)


_FAILURE: Final = re.compile(
    r"(?:\(\s*(?:TOP|ROOT|S1)?\s*)+(?:\)\s*)+|\((?:TOP|ROOT|S1)?\s*(?:\([A-Z]+ ){2,3}(?:\)\s*)+"
)


def _refuse_indexed(words: list[str]) -> None:
    found = [_INDEXED.fullmatch(word) for word in words]
    places = sorted([int(each[1]) for each in found if each is not None])
    if places in (list(range(len(words))), list(range(1, len(words) + 1))):
        raise InputError(
            f"the words have positions, as in {excerpt(words[0])}, so this is a discontinuous "
            "tree; only trees with their words in order can be read"
        )


def is_failure(text: str) -> bool:
    """Whether a parser wrote this in place of a tree. Berkeley's has `( (NP (NN )) )` for an empty
    line.

    >>> is_failure("(())"), is_failure("(ROOT ())"), is_failure("(NN dog)")
    (True, True, False)
    """
    return len(text) < 32 and _FAILURE.fullmatch(text) is not None


def phrases_under(root: Node) -> tuple[list[str], list[Phrase]]:
    """A tree's tags, and its phrases in sorted order."""
    tags = [""] * root.end
    phrases: list[Phrase] = []
    stack = list(root.children)
    while stack:
        node = stack.pop()
        if not node.children:
            tags[node.start] = node.label.name
            continue
        chain = node.label.text
        while len(node.children) == 1 and node.children[0].children:
            node = node.children[0]
            chain += " " + node.label.text
        phrases.append((node.start, node.end, chain))
        stack.extend(node.children)
    phrases.sort()
    return tags, phrases
