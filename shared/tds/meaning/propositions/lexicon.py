"""The word lists of `english.toml`, which says what each is."""

import tomllib
from importlib.resources import files
from typing import Final

_LISTS: Final = tomllib.loads(files(__package__).joinpath("english.toml").read_text("utf-8"))


def words(name: str) -> frozenset[str]:
    """One list."""
    own = _LISTS[name]
    return frozenset(own.split() if isinstance(own, str) else own)


_LISTS["reporting"] = [
    word for n in ("saying", "speaking", "claiming", "thinking") for word in words(n)
]


GOVERNED: Final = frozenset(
    (verb, word) for word, verbs in _LISTS["governed"].items() for verb in verbs.split()
)
INTRANSITIVE: Final = words("intransitive")
OFTEN_ALONE: Final = words("often_alone")
COPULAS: Final = words("copulas")
WEATHER: Final = words("weather")
GIVING: Final = words("giving")
TWO_OBJECTS: Final = words("two_objects")
HEARING: Final = words("hearing")
OBJECT_CONTROL: Final = words("object_control")
SUBJECT_CONTROL: Final = words("subject_control")
WHOLE_CLAUSE: Final = words("whole_clause")
NO_CONTROL: Final = words("no_control")
CONTROL_BY_PREPOSITION: Final = words("control_by_preposition")
INSTRUMENTS: Final = words("instruments")
MODALS: Final = words("modals")
FACTIVE: Final = words("factive")
SHOWING: Final = words("showing")
DENYING: Final = words("denying")
NEGATIVE_RAISING: Final = words("negative_raising")
WISHING: Final = words("wishing")
URGING: Final = words("urging")
FEELING: Final = words("feeling")
IMPLYING: Final = words("implying")
PHASES: Final = words("phases")
ENDING: Final = words("ending")
SEEMING: Final = words("seeming")
JUDGING: Final = words("judging")
CLAIMING: Final = words("claiming")
ACCUSING: Final = words("accusing")
SAYING: Final = words("saying")
SPEAKING: Final = (SAYING | words("speaking")) - words("not_speaking")
ASKING: Final = words("asking")
WANTING: Final = words("wanting")
TOUGH: Final = words("tough")
INTENTS: Final = words("intents")
CIRCUMSTANCES: Final = words("circumstances")
DEADLINES: Final = words("deadlines")
MEANS: Final = words("means")
PREPOSITIONS: Final = words("prepositions")
NEGATORS: Final = words("negators")
NEGATIVE_WORDS: Final = words("negative_words")
HEDGES: Final = words("hedges")
HEARSAY: Final = words("hearsay")
CONNECTIVES: Final = words("connectives")
PHRASAL: Final = words("phrasal")
SIGNPOSTS: Final = words("signposts")
PARTICLES: Final = words("particles")
REPORTING: Final = words("reporting")
TAGS: Final = SAYING | words("tags")
CONDITIONS: Final = words("conditions")
SUPPOSING: Final = words("supposing")
EVENTUALITIES: Final = words("eventualities")
OPENING_ADVERBS: Final = words("opening_adverbs")
INDEFINITE: Final = words("indefinite")
DEGREES: Final = words("degrees")
HAVING: Final = words("having")
NEARLY: Final = words("nearly")
UNDONE: Final = words("undone")
VIEWS: Final = words("views")
IN_A_VIEW: Final = words("in_a_view")
IMPERSONAL: Final = words("impersonal")
IT_VERBS: Final = words("it_verbs")
RAISING: Final = words("raising")
TAKING_CLAUSES: Final = FACTIVE | SHOWING | DENYING | WISHING | SAYING | TOUGH | {"sure"}
DEFINITE: Final = words("definite")
PROVISOS: Final = words("provisos")
SEMI_MODALS: Final = words("semi_modals")
FUTURE_MODALS: Final = words("future_modals")
SPEAKERS: Final = words("speakers")
SETTINGS: Final = words("settings")
SCALES: Final = words("scales")
STRAY_NEGATORS: Final = words("stray_negators")
IDIOMS: Final = words("idioms")
TIME_NOUNS: Final = words("time_nouns")
TIME_ADVERBS: Final = words("time_adverbs")
TIME_OPENERS: Final = words("time_openers")
TIME_PREPOSITIONS: Final = words("time_prepositions")
WITH_A_TIME: Final = words("with_a_time")
TIMES_AHEAD: Final = words("times_ahead")
PLACE_ADVERBS: Final = words("place_adverbs")
WITH_A_PLACE: Final = words("with_a_place")
PLACE_NOUNS: Final = words("place_nouns")
NO_PLACES: Final = words("no_places")
INTRANSITIVE_NOUNS: Final = words("intransitive_nouns")
UNDERGONE_NOUNS: Final = words("undergone_nouns")
JUDGEMENTS: Final = words("judgements")
INTENSIFIERS: Final = words("intensifiers")
GREETINGS: Final = words("greetings")
ARRANGED: Final = words("arranged")
RIGHT_NOW: Final = words("right_now")
STATES: Final = words("stative")
EVENT_NOUNS: Final = INTRANSITIVE_NOUNS | UNDERGONE_NOUNS | words("other_event_nouns")
NOUN_PREPOSITIONS: Final = {
    noun: [word for word, nouns in _LISTS["noun_prepositions"].items() if noun in nouns.split()]
    for noun in EVENT_NOUNS
}
