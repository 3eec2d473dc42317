"""The English words that say what a dependent is, where a tree has no function tags."""

from typing import Final

from .words import labels

_IRREGULAR: Final = {
    "be": "am is are was were been being 'm 's 're ’m ’s ’re m s re ai",
    "become": "became", "bring": "brought", "come": "came", "feel": "felt", "find": "found",
    "forget": "forgot forgotten", "get": "got gotten", "give": "gave given", "go": "went gone",
    "grow": "grew grown", "have": "has had 've ’ve", "hear": "heard", "keep": "kept",
    "know": "knew known", "lead": "led", "learn": "learnt", "leave": "left", "lend": "lent",
    "lose": "lost", "make": "made", "pay": "paid", "run": "ran", "say": "said", "see": "saw seen",
    "sell": "sold", "send": "sent", "show": "shown", "sit": "sat", "spend": "spent",
    "stand": "stood", "take": "took taken", "teach": "taught", "tell": "told", "think": "thought",
    "understand": "understood", "write": "wrote written",
}  # fmt: skip


def forms_of(verbs: str) -> frozenset[str]:
    """All the forms of some verbs. A spelling that English lacks does no harm.

    >>> {"tries", "trying", "stopped", "knew", "used"} <= forms_of("try stop know use")
    True
    """
    forms: list[str] = []
    for verb in verbs.split():
        forms += [verb, verb + "s", *_IRREGULAR.get(verb, "").split()]
        for stem in verb, verb + verb[-1], verb.removesuffix("e"), verb.removesuffix("y") + "i":
            forms += [stem + "es", stem + "ed", stem + "ing"] if verb != "be" else []
    return frozenset(forms)


ADVERBIAL_SUBORDINATORS: Final = labels(
    "because 'cause cause cuz although though tho while whilst whereas unless lest until till til "
    "'til since before after once as so like with without except than in now provided whenever "
    "wherever however"
)
"""`in` begins *in order to*, *in case* and *in that*, and `now` begins *now that*."""
OPEN_SUBORDINATORS: Final = labels("if when where")
"""These begin an adverbial, or after some verbs an indirect question."""
CONNECTIVES: Final = labels("so yet for plus")
"""Adverbs and prepositions that join as conjunctions do."""

BE: Final = forms_of("be")
COPULAS: Final = BE | forms_of("become remain seem appear")
"""A noun phrase after one of these is predicative."""
APPEARING: Final = forms_of("seem appear look sound feel smell taste")
"""*Like* after one of these begins a predicative."""
ASKING: Final = forms_of(
    "ask wonder know see check determine decide tell test investigate examine find figure learn "
    "remember recall forget understand explain show say guess doubt care mind matter consider "
    "discover imagine indicate specify predict assess describe discuss notice realize think hear"
)
"""Verbs that take an indirect question."""
OBJECT_CONTROL: Final = forms_of(
    "ask tell urge encourage persuade convince invite force allow permit enable require order "
    "advise teach remind warn instruct beg challenge compel help lead inspire prompt promise "
    "authorize direct oblige expect want call depend rely count wait take"
)
"""Verbs whose infinitive after an object is a complement, and no purpose."""
PURPOSEFUL: Final = forms_of("work pause turn gather meet fight run rush return call write design")
"""Verbs whose infinitive is a purpose even just after them."""
MOVING: Final = forms_of("go come get return walk drive run head stay arrive hurry")
"""*Home* after one of these says where."""
GIVING: Final = forms_of("give send sell offer lend hand grant owe tell show teach pay award")
"""Their *to* phrase is an indirect object."""
TELLING: Final = forms_of(
    "tell ask show teach remind inform warn assure convince promise advise notify email"
)
"""Their noun phrase before a clause is an indirect object."""
NAMING: Final = forms_of("call name elect appoint consider declare label term dub deem")
"""Their second noun phrase is predicative."""
TAKING_TIME: Final = COPULAS | forms_of(
    "spend take waste need have want give get lose save love like enjoy remember mark cover "
    "include "
    "make find choose require allow celebrate reach use kill set pass start begin end miss"
)
"""A time just after one of these is no adverbial: *spent last week*."""

DEICTIC_TIMES: Final = labels("yesterday today tomorrow tonight overnight tonite")
TIMES: Final = labels(
    "time times second seconds minute minutes hour hours day days week weeks weekend month months "
    "year years decade decades century morning mornings afternoon evening night nights moment "
    "while "
    "spring summer autumn fall winter season semester quarter monday tuesday wednesday thursday "
    "friday saturday sunday january february march april may june july august september october "
    "november december p.m. a.m. pm am"
)
TIME_DETERMINERS: Final = labels("last next this that these those every each all one some any")
REFLEXIVES: Final = labels("myself yourself himself herself itself ourselves yourselves themselves")
MEASURES: Final = labels("bit lot little")
"""After *a*, these say how much."""
