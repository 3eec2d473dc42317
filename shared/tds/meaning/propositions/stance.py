"""How the text holds what a clause says: as so or not so, as a fact, a report or a wish."""

from dataclasses import dataclass, field
from typing import Final

from .fillers import Filler

ASSERTED: Final = "asserted"
REPORTED: Final = "reported"
CONDITIONAL: Final = "conditional"
QUESTION: Final = "question"
REQUEST: Final = "request"
UNREALISED: Final = "unrealised"
UNCLEAR: Final = "unclear"
STATUSES: Final = (ASSERTED, REPORTED, CONDITIONAL, QUESTION, REQUEST, UNREALISED, UNCLEAR)
PAST, PRESENT, FUTURE = "past", "present", "future"


@dataclass(eq=False)
class Stance:
    """`attribution` is who says so, and `is_quoted` whether anybody does. A clause that `is_tag`
    only says that another is reported. `conditions` are the clauses that it depends on, and `rules`
    names those that decided all this. The status of a language that is not English is None."""

    status: str | None = ASSERTED
    negated: bool | None = False
    attribution: Filler | None = None
    is_quoted: bool = False
    is_vouched: bool = True
    is_tag: bool = False
    modal: str = ""
    tense: str | None = None
    duty: str | None = None
    conditions: list[Filler] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)

    def below(self, status: str | None, negated: bool = False) -> "Stance":
        """The stance of a clause under this one, in the same voice. It is asserted only if nobody
        is quoted, and a rule has vouched for every link above it."""
        if status == ASSERTED:
            status = REPORTED if self.is_quoted else ASSERTED if self.is_vouched else UNCLEAR
        is_vouched = self.is_vouched and status != UNCLEAR
        return Stance(status, negated, self.attribution, self.is_quoted, is_vouched)

    def report(self, source: Filler | None, negated: bool = False) -> "Stance":
        """The stance of what somebody says."""
        return Stance(REPORTED, negated, source, is_quoted=True)

    @property
    def is_open(self) -> bool:
        """Whether it may never come about."""
        return not self.is_real or self.modal not in ("", "used to") or self.tense == FUTURE

    @property
    def is_real(self) -> bool:
        """Whether somebody may hold it to be so."""
        return self.status in (ASSERTED, REPORTED, UNCLEAR)
