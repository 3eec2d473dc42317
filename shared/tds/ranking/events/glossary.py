"""What each column of an event means, in plain words.

A column is a role and an attribute, as `lex.known` is, or stands alone, as `side` does.
"""

ROLES = {
    "gov": "the governing block",
    "dep": "the dependent or conjunct",
    "sib": "the block before it on the same side",
    "lex": "the block that lends the governor's word (of a junction, the nearest conjunct)",
    "top": "the governor's governor",
    "block": "the block",
    "junction": "the junction",
    "first": "the first word, or the earlier of two conjuncts",
    "second": "the second word, or the later of two conjuncts",
    "last": "the last word so far",
    "next": "the block's next word in this role",
    "before": "the word just before",
    "before2": "the word two before",
    "after": "the word just after",
    "after2": "the word two after",
    "this": "the word",
    "back1": "the word or sibling before",
    "back2": "the word two before",
    "ahead": "the next word",
    "phrase": "the phrase",
    "leaf": "the tagged word",
    "parent": "the phrase above",
    "child": "the phrase or word below",
    "from": "the word where the part starts",
    "to": "the word where the part ends",
}
ATTRIBUTES = {
    "word": "the (head) word in small letters",
    "known": "the (head) word, or its shape and ending if it is rare",
    "shape": "the pattern of capitals, small letters and digits",
    "suffix": "the last three letters",
    "tag": "the (head) word's part of speech",
    "label": "the label",
    "rule": "the labels of the children",
    "first": "the first word",
    "length": "the rough number of words",
    "cats": "the original and derived categories",
    "kind": "the categories, and whether it is a junction",
    "junction": "whether it is a junction",
    "marker": "the first functional word",
    "functional": "the functional words",
    "punctuation": "the punctuation",
    "conjunctions": "the conjunctions",
    "frame": "the dependents in order, by category or, for modifiers, by first functional word",
}
PLAIN = {
    "side": "where the dependent stands: left, inside or right, or as a conjunct or the root",
    "upper": "where the governor stands under its own governor",
    "distance": "the rough distance between the two head words",
    "role": "whether the word is content, functional, punctuation or a conjunction",
    "chunk": "whether the word opens, continues or returns to a block",
    "growth": "how much longer the later conjunct is",
    "remaining": "the rough number of words left in the sentence",
    "marks": "whether there is a comma, a conjunction, a finite verb or an open bracket inside",
    "place": "whether the child is the head, or before or after it",
    "final": "whether it is the last child",
    "parent": "the label of the phrase above",
    "back1": "the label of the sibling before",
    "back2": "the label of the sibling two before",
    "ahead": "the label of the sibling after",
    "twin": "whether the sibling two before has the same label, and the same children too",
    "claim": "the part's label",
    **{
        f"same_{name}": f"whether the two conjuncts share {ATTRIBUTES[name]}"
        for name in ("word", "tag", "shape", "suffix", "marker", "frame")
    },
}


def define(column: str) -> str:
    """A column's meaning.

    >>> define("sib.marker")
    'of the block before it on the same side: the first functional word'
    """
    role, _, attribute = column.partition(".")
    return f"of {ROLES[role]}: {ATTRIBUTES[attribute]}" if attribute else PLAIN[column]
