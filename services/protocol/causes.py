"""A failure's cause may repeat the input, which is not for all who can open the monitor. So the
worker, which has the input, marks those words."""

import re
from collections.abc import Sequence

_OPEN, _CLOSE = "\ufdd0", "\ufdd1"
_MARKED = re.compile(f"{_OPEN}[^{_CLOSE}]+{_CLOSE}")
_WORD = re.compile(r"[^\W_]+")
_QUOTED = re.compile(r"""(?<!\w)(?<!scorer )(['"])((?:\\.|(?!\1).|\1\w)*)""", re.DOTALL)
_PLAIN = frozenset(
    "a an and are as at be by can for from has have in is it no not of on or that the this to was "
    "with".split()
)


def marked(cause: str, texts: Sequence[str] | None) -> str:
    """The `texts` are those of the sentences that failed. A quotation that is made of their words
    is input, and so are three of their words in a row. Of a single sentence any word is, but for
    the plainest. With no texts, every quotation is."""
    cause = cause.replace(_OPEN, "").replace(_CLOSE, "")
    given = [_WORD.findall(text.lower()) for text in texts or ()]
    known = {word for own in given for word in own}
    threes = {tuple(own[at : at + 3]) for own in given for at in range(len(own) - 2)}
    words, hidden = list(_WORD.finditer(cause)), bytearray(len(cause))
    forms = [each[0].lower() for each in words]
    last = "".join(forms[-1:])  # A long cause is cut short, perhaps in a word.
    known |= {last} if len(last) > 3 and any(word.startswith(last) for word in known) else set()
    spans = [
        each.span(2)
        for each in _QUOTED.finditer(cause)
        for own in [set(_WORD.findall(each[2].lower()))]
        if texts is None or 2 * len(own & known) > len(own)
    ]
    spans += [each.span(1) for each in re.finditer(r"\n  (?:gold|here): (.*)", cause)]
    for at, each in enumerate(words):
        is_leaf = cause[each.end() : each.end() + 1] == ")" and cause[each.start() - 1] == " "
        if tuple(forms[at : at + 3]) in threes:
            spans.append((each.start(), words[at + 2].end()))
        elif forms[at] in known and (is_leaf or (len(given) == 1 and forms[at] not in _PLAIN)):
            spans.append(each.span())
    for start, end in spans:
        hidden[start:end] = b"\1" * (end - start)
    for run in reversed(list(re.finditer(b"\1+", hidden))):
        start, end = run.span()
        cause = f"{cause[:start]}{_OPEN}{cause[start:end]}{_CLOSE}{cause[end:]}"
    return cause + _OPEN + _CLOSE


def shown(cause: str, hides_input: bool) -> str:
    """One that no worker has marked loses all its quotations."""
    if hides_input:
        cause = re.sub(
            "…( …)+", "…", _MARKED.sub("…", cause if _OPEN in cause else marked(cause, None))
        )
    return cause.replace(_OPEN, "").replace(_CLOSE, "")
