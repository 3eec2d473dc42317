"""What a run asks of its stages."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from tds.trees.errors import TdsError

from .stages import LIST_ROUTE

FIRST_BEST = "first-best"
ORACLE = "oracle"
COMBINATION = "combination"
ABILITIES = frozenset(
    {"combining", "encoder", "fusion", "parsing", "corpora", "deadlines", "options"}
)
"""What this release can do that the first could not."""


class Way(NamedTuple):
    """One way of choosing a tree."""

    scorer: str
    k: int | None
    fused: bool


@dataclass(frozen=True)
class Plan:
    """A reranking has one scorer and one k; an experiment has several, and counts by sentence.

    A k of None is the whole list. `model` and `weights` are the content hashes under which workers
    find the model, and `needs` names each ability that a worker must have to leave nothing out.
    For raw text, `to` is the output's format, and `lists` keeps the parser's lists. A combination
    has the names of its `members`, the model's `say` against all of theirs, and a `threshold`.
    `neural` and `plugins` say what its scorers run, and the plug-ins get the `options`, and the
    `files` that are stored under these hashes. With `by_file`, no batch spans two input files.
    """

    scorers: tuple[str, ...]
    ks: tuple[int | None, ...] = (None,)
    aim: str = "f1"
    gold: bool = False
    ranked: bool = False
    by_sentence: bool = False
    model: str = ""
    route: tuple[str, ...] = LIST_ROUTE
    needs: tuple[str, ...] = ()
    fuse: bool = False
    weights: tuple[str, ...] = ()
    device: str = "cpu"
    to: str = "trees"
    lists: bool = False
    tokenized: bool = False
    line_breaks: str = "auto"
    members: tuple[str, ...] = ()
    say: float = 0.0
    threshold: float = 0.5
    neural: bool = False
    by_file: bool = False
    deadline: float = 0.0
    plugins: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        uses = {
            "combining": self.members,
            "corpora": self.by_file,
            "deadlines": self.deadline,
            "encoder": self.neural,
            "options": self.options or self.files,
            "fusion": self.fuse,
            "parsing": self.is_text,
        }
        needs = {*self.needs, *(name for name, used in uses.items() if used)}
        object.__setattr__(self, "needs", tuple(sorted(needs)))

    @property
    def is_text(self) -> bool:
        """Whether the input is raw text."""
        return "parser" in self.route

    @property
    def version(self) -> int:
        """That of its run and messages. The first release does not read `needs`, but it refuses
        any version but 1."""
        return 2 if self.needs else 1

    def check_understood(self) -> None:
        """Refuse a plan from a later release that needs more than this one has."""
        if lacking := sorted(set(self.needs) - ABILITIES):
            raise TdsError(
                f"the run needs {', '.join(lacking)}, which this release lacks; upgrade tds"
            )

    @property
    def choices(self) -> list[Way]:
        """Each scorer with each k, and in an experiment both with fusion and without. The first
        one's trees are the run's output."""
        fusions = sorted({self.fuse, self.fuse and not self.by_sentence})
        return [Way(s, k, fused) for s in self.scorers for fused in fusions for k in self.ks]

    @property
    def systems(self) -> list[tuple[str, int | None]]:
        """All that is evaluated: the choices, the first-best, the oracle at each k, and members."""
        return [
            *((f"{name} fused" if fused else name, k) for name, k, fused in self.choices),
            (FIRST_BEST, 1),
            *((ORACLE, k) for k in self.ks),
            *((name, 1) for name in self.members),
        ]

    @property
    def depth(self) -> int | None:
        """How many candidates of each list are needed."""
        return None if None in self.ks else max(k for k in self.ks if k)

    def to_record(self) -> dict[str, Any]:
        """The plan as JSON data."""
        return asdict(self)

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Plan":
        """The reverse of `to_record`. Fields that a later release added are passed over."""
        known = {each.name: record[each.name] for each in fields(cls) if each.name in record}
        known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
        return cls(**known)
