"""Random trees, and a compact notation for expected structures."""

from hypothesis import strategies as st

from tds.formats import jsonl
from tds.syntax.sentence import Sentence

PHRASES = """S S NP NP VP VP PP ADJP ADVP SBAR NML PRN CONJP UCP QP FRAG SINV WHNP X ODD SQ SBARQ
    WHADVP INTJ NP-SBJ NP-TMP S-CLR ADJP-PRD""".split()
TAGS = (
    "NN NNS NNP NNP JJ RB VBZ VBN MD DT IN TO CC CC CD POS PRP , , : . HYPH SYM AUX ODD WRB".split()
)
WORDS = "dog old is has not and or & because of in front so yet today if , -LRB- \\ é <b>".split()
WORDS += ["1\\/2", "a\u00a0b"]

leaves = st.builds("({} {})".format, st.sampled_from(TAGS), st.sampled_from(WORDS))


def _phrases(children):
    inside = st.lists(children, min_size=1, max_size=6).map(" ".join)
    return st.builds("({} {})".format, st.sampled_from(PHRASES), inside)


trees = _phrases(st.recursive(leaves, _phrases, max_leaves=12))


def notation(structure, block=None, roles=False):
    """`[the DOG [OLD]]` is a block with its dependents, content words in capitals.
    `{&and =[A] =[B]}` is a junction. Punctuation is left out."""
    block, words = block or structure.root, structure.words
    own = {w: words[w].upper() for w in block.content} | {
        w: words[w].lower() for w in block.functional
    }
    own |= {w: "&" + words[w].lower() for w in block.conjunctions}
    parts = [own[w] for w in sorted(own)]
    parts += ["=" + notation(structure, other, roles) for other in block.conjuncts]
    parts += [notation(structure, other, roles) for other in block.dependents]
    parts = [f"{block.role}:", *parts] if roles and block.role else parts
    return ("{%s}" if block.is_junction else "[%s]") % " ".join(parts)


def nested(depth):
    """A tree whose blocks are nested `depth` deep."""
    return "(NP (NP (NN w)) (PP (IN of) " * depth + "(NP (NN end))" + "))" * depth


def to_json(structure):
    return jsonl.to_json(Sentence(structure))


def from_json(line):
    return jsonl.from_json(line).structure
