"""The word lists of `english.toml`, which says what each is."""

import tomllib
from importlib.resources import files
from typing import Final

_LISTS: Final = tomllib.loads(files(__package__).joinpath("english.toml").read_text("utf-8"))


def _words(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name].split())


GOVERNED: Final = frozenset(
    (verb, word) for word, verbs in _LISTS["governed"].items() for verb in verbs.split()
)
INTRANSITIVE: Final = _words("intransitive")
OFTEN_ALONE: Final = _words("often_alone")
COPULAS: Final = _words("copulas")
WEATHER: Final = _words("weather")
GIVING: Final = _words("giving")
TWO_OBJECTS: Final = _words("two_objects")
HEARING: Final = _words("hearing")
OBJECT_CONTROL: Final = _words("object_control")
SUBJECT_CONTROL: Final = _words("subject_control")
WHOLE_CLAUSE: Final = _words("whole_clause")
NO_CONTROL: Final = _words("no_control")
CONTROL_BY_PREPOSITION: Final = _words("control_by_preposition")
INSTRUMENTS: Final = _words("instruments")
MODALS: Final = _words("modals")
FACTIVE: Final = _words("factive")
SHOWING: Final = _words("showing")
DENYING: Final = _words("denying")
NEGATIVE_RAISING: Final = _words("negative_raising")
WISHING: Final = _words("wishing")
URGING: Final = _words("urging")
FEELING: Final = _words("feeling")
IMPLYING: Final = _words("implying")
PHASES: Final = _words("phases")
ENDING: Final = _words("ending")
SEEMING: Final = _words("seeming")
JUDGING: Final = _words("judging")
CLAIMING: Final = _words("claiming")
ACCUSING: Final = _words("accusing")
SAYING: Final = _words("saying")
SPEAKING: Final = (SAYING | _words("speaking")) - _words("not_speaking")
ASKING: Final = _words("asking")
WANTING: Final = _words("wanting")
TOUGH: Final = _words("tough")
INTENTS: Final = _words("intents")
CIRCUMSTANCES: Final = _words("circumstances")
DEADLINES: Final = _words("deadlines")
MEANS: Final = _words("means")
PREPOSITIONS: Final = _words("prepositions")
NEGATORS: Final = _words("negators")
NEGATIVE_WORDS: Final = _words("negative_words")
HEDGES: Final = _words("hedges")
HEARSAY: Final = _words("hearsay")
CONNECTIVES: Final = _words("connectives")
PHRASAL: Final = frozenset(_LISTS["phrasal"])
SIGNPOSTS: Final = frozenset(_LISTS["signposts"])
PARTICLES: Final = _words("particles")
TAKING_CLAUSES: Final = FACTIVE | SHOWING | DENYING | WISHING | SAYING | TOUGH | {"sure"}
