"""What some treebanks write in the place of words, or beside them."""

import re
from typing import Final

EMPTY_ELEMENT_TAGS: Final = frozenset({"-NONE-", "-DFL-", "CODE"})
"""The tags of traces and of markup. So is `ID`, beside a clause."""
RESPELLED_TAGS: Final = frozenset({"CODE", "METADATA", "SU", '"', "'"})
"""A tree that has one of these goes through `in_penn_spelling`."""

_MARKUP: Final = re.compile(r"\((?:CODE|METADATA)(?:\s*\((?:[^()]|\([^()]*\))*\))+\s*\)")
_UNIT_END: Final = re.compile(r"\(SU\s+/-?\s*\)")
_CODED: Final = re.compile(r"\(CODE\s+(-[LR][RSC]B-|[\[\]{}]|<(?:\$\$)?(?:bracket|curly)>)\s*\)")
_NAMED: Final = re.compile(r"<(?:\$\$)?(?:bracket|curly)>")
_BRACKETS: Final = {
    "<bracket>": "-LSB-", "<$$bracket>": "-RSB-", "<curly>": "-LCB-", "<$$curly>": "-RCB-",
    "[": "-LSB-", "]": "-RSB-", "{": "-LCB-", "}": "-RCB-",
}  # fmt: skip
_LEAF: Final = re.compile(r"\(\s*([^()\s]+)\s+([^() \t]+)\s*\)")
_UNDIRECTED: Final = frozenset({'"', "'"})
_OPENING: Final = frozenset({"``", "`", "“", "‘"})
_CLOSING: Final = frozenset({"''", "”", "’"})


def in_penn_spelling(tree: str) -> str:
    """A tree with MASC's brackets and quotes as the Penn Treebank has them, and with each node of
    markup as the one word `(CODE *)`.

    >>> in_penn_spelling("( (CODE (SYM SpeakerA1) (. .)))")
    '( (CODE *))'
    >>> print(in_penn_spelling('(X (CODE <bracket>) (" ") (UH Oh) (" ") (SU /))'))
    (X (-LRB- -LSB-) (`` ") (UH Oh) ('' ") (CODE *))
    """
    tree = _UNIT_END.sub("(CODE *)", _MARKUP.sub("(CODE *)", tree))
    tree = _CODED.sub(_bracket, tree)
    tree = _NAMED.sub(lambda found: _BRACKETS[found[0]], tree)
    return _with_directed_quotes(tree) if '(" ' in tree or "(' " in tree else tree


def _bracket(found: re.Match[str]) -> str:
    word = _BRACKETS.get(found[1], found[1])
    return f"(-{word[1]}RB- {word})"


def _with_directed_quotes(tree: str) -> str:
    """Quotes of one kind open and close in turn. One that has no partner in its sentence closes if
    it follows the end of a clause, or is last."""
    leaves = [leaf for leaf in _LEAF.finditer(tree) if leaf[1] not in EMPTY_ELEMENT_TAGS]
    left = {mark: len([leaf for leaf in leaves if leaf[2] == mark]) for mark in _UNDIRECTED}
    is_open: dict[str, bool] = {}
    pieces: list[str] = []
    done = 0
    for place, leaf in enumerate(leaves):
        tag, word = leaf[1], leaf[2]
        if tag not in _UNDIRECTED:
            continue
        unpaired = left.get(word, 1) % 2 == 1
        ends = place == len(leaves) - 1 or (unpaired and place > 0 and _ends_speech(leaves, place))
        opens = word in _OPENING or not (word in _CLOSING or is_open.get(word[:1]) or ends)
        is_open["'" if word == "`" else '"' if word == "``" else word] = opens
        left[word] = left.get(word, 1) - 1
        pieces += [tree[done : leaf.start(1)], "``" if opens else "''"]
        done = leaf.end(1)
    return "".join(pieces) + tree[done:]


def _ends_speech(leaves: list[re.Match[str]], place: int) -> bool:
    """After `said ,` speech begins, and before `he said` it ends."""
    before, after = leaves[place - 1][1], [leaf[1] for leaf in leaves[place + 1 : place + 4]]
    follows_verb = place > 1 and leaves[place - 2][1] in ("VBD", "VBZ")
    return before == "." or after[0] in (".", ",") or (before == "," and not follows_verb)
