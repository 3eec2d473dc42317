"""The English words that help to tell where a sentence ends. All are in small letters."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LEADING = _words("""
    adm approx asst attn brig capt cf cmdr col dr drs e.g eg esp excl gov hon i.e ie incl lt maj
    messrs mlle mme mr mrs mt mx pres prof pvt resp rev sgt supt v viz vs
""")
"""Abbreviations that something always follows."""
TITLES = _words("det fr gen ms rep sen st ste")
"""The same, if they have a capital."""
BEFORE_NUMBERS = _words("""
    apr art aug c ca ch chap dec eq eqs est ex ext feb fig figs jan jul jun mar max min n° no nos
    nov oct op p par para pg pp pt ref refs sec sect sep sept st suppl tab tel vol vols
""")
"""Abbreviations before a number. Some are words elsewhere."""
NUMBERED = _words("chapter figure item level line number page part section step table version")
"""A number after one of these is no list's, unless the word has an article."""
TRAILING = _words("""
    al ala appt ariz assn assoc ave avg blvd bros calif co colo conn corp dept ed eds esq etc fla
    fri ft govt hr hrs ibid inc intl jr lb lbs ltd mich minn misc mins okla oz ph.d rd sp spp sq sr
    st tenn thu thur thurs tsp tbsp tue tues univ yr yrs
""")
"""Abbreviations that may stand last in a sentence."""
OPENERS = _words("""
    a after all also although an and another any anyone anyway are as at because before both but by
    can could dear did do does each even every everyone for from he hello her here hey hi his how
    however i if in is it its just let many maybe most my no nobody not nothing now oh ok on once
    one our please she since so some someone sorry still such thank thanks that the their then
    there therefore these they this those though thus to was we well were what when where which
    while who why with would yes yet you your
""")
"""With a capital, these begin a sentence far more often than a name."""
PRONOUNS = _words("he i it she they we you")
UNFINISHED = _words("""
    a about an and are as at be between but by for from had has have his in into is its my of on or
    our than that the their to was were which with your
""")
"""A line that ends in one of these goes on in the next."""
SPEAKING = _words("""
    added answered asked asks called cried demanded exclaimed inquired muttered replied said says
    screamed shouted whispered yelled
""")
DEGREE = re.compile(
    r"\b(?:(?:Ph|Ed|Th|Sc|Psy|Litt|Pharm)\.D|LL\.[BDM]|[BMD]\.(?:Sc|Ed|Eng|Phil|Litt|Tech|Arch))\b"
)
_DOTTED = re.compile(r"(?:[^\W\d_]\.)+[^\W\d_]")


def is_abbreviation(word: str) -> bool:
    """Whether a word, given without its last full stop, is one wherever it stands.

    >>> [is_abbreviation(word) for word in ("Dr", "U.S", "J", "Rome", "no", "I")]
    [True, True, True, False, False, False]
    """
    small = word.lower()
    if len(word) == 1:
        return word == "v" or (word.isupper() and word != "I")
    return (
        small in LEADING
        or (small in TRAILING and (word.islower() or word != "Ed"))
        or (small in TITLES and word.istitle())
        or bool(_DOTTED.fullmatch(word) or DEGREE.fullmatch(word))
    )
