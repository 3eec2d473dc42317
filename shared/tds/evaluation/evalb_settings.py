"""evalb's parameter files."""

from dataclasses import dataclass, field

from tds.core.errors import InputError, excerpt
from tds.formats.files import StrPath, read_lines, source_name

_NUMBERS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED")
_LABELS = ("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL")
_PAIRS = ("EQ_LABEL", "EQ_WORD")


@dataclass
class EvalbSettings:
    """A field for each key, with evalb's own defaults. A `max_error` of None is no limit."""

    debug: int = 0
    max_error: int | None = 10
    cutoff_len: int = 40
    labeled: int = 1
    delete_label: set[str] = field(default_factory=set)
    delete_label_for_length: set[str] = field(default_factory=set)
    quote_label: set[str] = field(default_factory=set)
    eq_label: set[frozenset[str]] = field(default_factory=set)
    eq_word: set[frozenset[str]] = field(default_factory=set)

    def same_label(self, one: str, other: str) -> bool:
        """Equal pairs do not chain: from A = B and B = C, evalb does not take A = C."""
        return one == other or frozenset((one, other)) in self.eq_label

    def same_word(self, one: str, other: str) -> bool:
        """Whether two words count as one."""
        return one == other or frozenset((one, other)) in self.eq_word


def collins() -> EvalbSettings:
    """Collins's settings, with no limit on errors."""
    return EvalbSettings(
        max_error=None,
        delete_label={"TOP", "-NONE-", ",", ":", "``", "''", "."},
        delete_label_for_length={"-NONE-"},
        eq_label={frozenset({"ADVP", "PRT"})},
    )


def read_settings(path: StrPath) -> EvalbSettings:
    """A `.prm` file."""
    settings = EvalbSettings()
    for number, line in read_lines(path):
        if not line or line.startswith("#"):
            continue
        key, *values = line.split()
        if key in _NUMBERS and values and values[0].isascii() and values[0][:18].isdigit():
            setattr(settings, key.lower(), int(values[0][:18]))
        elif key in _LABELS and len(values) == 1:
            getattr(settings, key.lower()).add(values[0])
        elif key in _PAIRS and len(values) == 2:
            getattr(settings, key.lower()).add(frozenset(values))
        else:
            cause = (
                f"cannot read {excerpt(line)}: {', '.join(_NUMBERS)} take a number, "
                f"{', '.join(_LABELS)} a label, and {', '.join(_PAIRS)} two"
            )
            raise InputError(cause, source_name(path), number)
    return settings
