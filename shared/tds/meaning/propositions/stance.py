"""How the text holds what a clause says: as so or not so, as a fact, a report or a wish."""

from dataclasses import dataclass
from typing import Final

from .clauses import Filler

ASSERTED: Final = "asserted"
REPORTED: Final = "reported"
CONDITIONAL: Final = "conditional"
QUESTION: Final = "question"
REQUEST: Final = "request"
UNREALISED: Final = "unrealised"
STATUSES: Final = (ASSERTED, REPORTED, CONDITIONAL, QUESTION, REQUEST, UNREALISED)


@dataclass(eq=False)
class Stance:
    """`attribution` is who says so, and `is_quoted` whether anybody does. One that `is_tag` only
    says that another clause is reported. The status of a language that is not English is None."""

    status: str | None = ASSERTED
    negated: bool | None = False
    attribution: Filler | None = None
    is_quoted: bool = False
    is_tag: bool = False
    modal: str = ""

    def below(self, status: str | None, negated: bool = False) -> "Stance":
        """One for a clause in the same voice. What is asserted there is reported."""
        status = REPORTED if status == ASSERTED and self.is_quoted else status
        return Stance(status, negated, self.attribution, self.is_quoted)

    def report(self, source: Filler | None, negated: bool = False) -> "Stance":
        """One for what somebody says."""
        return Stance(REPORTED, negated, source, is_quoted=True)

    @property
    def is_open(self) -> bool:
        """Whether it may never come about."""
        return self.status not in (ASSERTED, REPORTED) or self.modal not in ("", "used to")

    @property
    def is_real(self) -> bool:
        """Whether somebody holds it to be so."""
        return self.status in (ASSERTED, REPORTED)
