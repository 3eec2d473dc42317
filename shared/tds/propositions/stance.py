"""How the text holds what a clause says: as so or not so, as a fact, a report or a wish."""

from typing import Final

from .clauses import Filler

ASSERTED: Final = "asserted"
REPORTED: Final = "reported"
CONDITIONAL: Final = "conditional"
QUESTION: Final = "question"
REQUEST: Final = "request"
UNREALISED: Final = "unrealised"
STATUSES: Final = (ASSERTED, REPORTED, CONDITIONAL, QUESTION, REQUEST, UNREALISED)


class Stance:
    """`attribution` is who says so, and `is_quoted` whether anybody does. One that `is_tag` only
    says that another clause is reported. The status of a language that is not English is None."""

    def __init__(self, status: str | None = ASSERTED) -> None:
        self.status = status
        self.negated: bool | None = False
        self.modal = ""
        self.attribution: Filler | None = None
        self.is_quoted = self.is_tag = False

    def below(self, status: str | None, negated: bool = False) -> "Stance":
        """One for a clause in the same voice. What is asserted there is reported."""
        found = Stance(REPORTED if status == ASSERTED and self.is_quoted else status)
        found.attribution = self.attribution
        found.is_quoted = self.is_quoted
        found.negated = negated
        return found

    def report(self, source: Filler | None, negated: bool = False) -> "Stance":
        """One for what somebody says."""
        found = Stance(REPORTED)
        found.attribution, found.is_quoted, found.negated = source, True, negated
        return found

    @property
    def is_open(self) -> bool:
        """Whether it may never come about."""
        return self.status not in (ASSERTED, REPORTED) or self.modal not in ("", "used to")

    @property
    def is_real(self) -> bool:
        """Whether somebody holds it to be so."""
        return self.status in (ASSERTED, REPORTED)
