"""The labels that the conversion rules are written for, and what to say of others.

Findings are *tallies*: counts of sentences under plain keys, which add up over any batches.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from .span_tree import SpanTree

PHRASES = frozenset(
    "ROOT ADJP ADVP CONJP FRAG INTJ LST NAC NML NP NX PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP "
    "VP WHADJP WHADVP WHNP WHPP X JJP EDITED EMBED META TYPO CAPTION CIT HEADING TITLE "
    "REF EQUA".split()
)
TAGS = frozenset(
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB # $ , . : `` '' -LRB- -RRB- -LSB- -RSB- -LCB- -RCB- "
    "ADD AFX GW HYPH NFP AUX AUXG BES HVS PRO$".split()
)
PLACEHOLDERS = frozenset({"_", "XX", "UNK", "TAG"})
"""What parsers that do not tag write in a tag's place."""
GOLD_TAGS, OWN_TAGS, SEEN = "took the gold's tags", "was tagged here", "was learnt from"
OF_GOLD = "gold: "
"""What starts a key that is about the gold."""
_ODD, _NEW = "is not Penn's", "is new to the model"
_ALWAYS_KNOWN = frozenset({"AUX", "AUXG", "ROOT"})
_LEAST_SHARES = {_ODD: 0.05, _NEW: 0.3, SEEN: 0.1}
_EXAMPLES = 6
_BINARISED = re.compile(r"[@^|+<*&]|^_|_$|'$")


def tally_labels(
    phrases: Collection[str], tags: Collection[str], learnt: Collection[str] = ()
) -> Counter[str]:
    """One sentence's tallies. `learnt` are the labels of the model's treebank, if known. One
    phrase label among a sentence's tags is an annotator's slip, and says nothing of its file."""
    known = TAGS if is_untagged(tags) else TAGS | {"XX"}  # OntoNotes and MASC: a broken word.
    odd = [f"label {name}" for name in set(phrases) - PHRASES - TAGS]
    unknown = set(tags) - known
    is_slip = len(unknown) == 1 and unknown <= PHRASES and len(set(tags)) > 2
    odd += [] if is_slip else [f"tag {name}" for name in unknown]
    new = [n for n in {*phrases, *tags} - _ALWAYS_KNOWN if n not in learnt] if learnt else []
    finding, names = (_ODD, odd) if odd else (_NEW, new)
    keys = (f"{finding}: {name[:40]}" for name in sorted(names)[:_EXAMPLES])
    return Counter([finding, *keys] if names else [])


def tally_tree(tree: SpanTree) -> Counter[str]:
    """The tallies of one tree."""
    chains = (chain for *_, chain in tree.bare().phrases)
    return tally_labels({name for chain in chains for name in chain.split(" ")}, tree.tags)


def _examples(tallies: Mapping[str, int], finding: str) -> list[str]:
    found = [(-count, key) for key, count in tallies.items() if key.startswith(f"{finding}: ")]
    return [key.partition(": ")[2] for _, key in sorted(found)[:_EXAMPLES]]


def _cause(examples: Iterable[str]) -> str:
    pairs = [example.split(" ", 1) for example in examples]
    tags = {name for kind, name in pairs if kind == "tag"}
    if tags and tags <= PLACEHOLDERS:
        return "the words have placeholders for tags; tag them"
    if tags and tags <= PHRASES:
        return "the tags are missing, so phrase labels are taken for them; give each word a tag"
    if any(kind == "label" and _BINARISED.search(name) for kind, name in pairs):
        return "the trees seem binarised or annotated; undo that binarisation first"
    if all(name.isdigit() for _, name in pairs):
        return "the labels are numbers, as in a sentiment treebank"
    return "they seem to be of another treebank or language, or to carry extra features"


def tally_warnings(tallies: Mapping[str, int], sentences: int, whose: str = "") -> list[str]:
    """What to tell the user, where enough sentences are concerned to change results."""
    found = {
        finding: f"{count:,} of {sentences:,} {whose}sentences"
        for finding in (_ODD, _NEW, GOLD_TAGS, OWN_TAGS, SEEN)
        if (count := tallies.get(finding, 0)) > _LEAST_SHARES.get(finding, 0) * sentences
    }
    odd, new = _examples(tallies, _ODD), _examples(tallies, _NEW)
    texts = {
        _ODD: f"have labels or tags that are not the Penn Treebank's ({', '.join(odd)}): "
        f"{_cause(odd)}. Bracket F1 is valid, but the TDS, and what is scored on it, is not",
        _NEW: f"have labels or tags that the model was not trained on ({', '.join(new)}), so it "
        "will judge them poorly; is it of another treebank?",
        GOLD_TAGS: "have placeholders for tags, so they are evaluated with the gold's tags",
        OWN_TAGS: "have placeholders for tags, so the model's encoder tagged their words",
        SEEN: "were in the model's training or tuning data, so these figures are too high",
    }
    gold = {key[len(OF_GOLD) :]: n for key, n in tallies.items() if key.startswith(OF_GOLD)}
    of_gold = tally_warnings(gold, sentences, "gold ") if gold and _ODD not in found else []
    return [f"{count} {texts[finding]}" for finding, count in found.items()] + of_gold


def is_untagged(tags: Collection[str]) -> bool:
    """Whether a sentence has only placeholders for tags."""
    return bool(tags) and PLACEHOLDERS.issuperset(tags)


_PLACEHELD = re.compile(rf"(?<=\()\s*(?:{'|'.join(PLACEHOLDERS)})(?=[ \t]+[^( \t])")


def retagged(tree: str, tags: Iterable[str]) -> str:
    """A tree with these tags for its placeholders.

    >>> retagged("(S (_ Dogs) (VP (XX bark)))", ["NNS", "VBP"])
    '(S (NNS Dogs) (VP (VBP bark)))'
    """
    remaining = iter(tags)
    return _PLACEHELD.sub(lambda found: next(remaining, found[0]), tree)
