"""Classes of Penn's tags."""

from typing import Final

FINITE: Final = frozenset("VBD VBP VBZ MD BES HVS AUX".split())
VERBS: Final = FINITE | {"VB", "VBG", "VBN", "AUXG"}
ADVERBS: Final = frozenset("RB RBR RBS".split())
WH_TAGS: Final = frozenset("WP WP$ WDT WRB".split())
PREPOSITIONS: Final = frozenset("IN TO".split())
