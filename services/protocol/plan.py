"""What a run asks of its stages, and of the workers that serve them."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from tds.pipeline.settings import PipelineSettings
from tds.trees.errors import TdsError

from .stages import LIST_ROUTE

ABILITIES_OF_0_2 = frozenset(
    {"combining", "encoder", "fusion", "parsing", "corpora", "deadlines", "options"}
)
ABILITIES = ABILITIES_OF_0_2 | {
    "documents",
    "function-tags",
    "model-3",
    "roles",
    "runtimes",
    "shared-names",
}
"""What this release can do that the first could not."""
_STORED_AS = {"vote_weight": "say"}


@dataclass(frozen=True)
class Plan(PipelineSettings):
    """The pipeline's settings, with what is written of the results and how the run is shipped.

    For raw text, `to` is the output's format, `lists` keeps the parser's lists, and `documents`
    keeps all that a `tds.Document` needs. With
    `by_file`, no batch spans two input files.

    `model` and `weights` are the content hashes under which workers find the model and its
    encoder's graphs. `neural` and `plugins` say what its scorers run, `runtime` on what kind of
    worker the encoder must, and the plug-ins get the
    `options`, and the `files` that are stored under these hashes. `needs` names each ability that a
    worker must have.
    """

    route: tuple[str, ...] = LIST_ROUTE
    tokenized: bool = False
    line_breaks: str = "auto"
    to: str = "trees"
    lists: bool = False
    documents: bool = False
    by_file: bool = False
    model: str = ""
    weights: tuple[str, ...] = ()
    device: str = "cpu"
    neural: bool = False
    runtime: str = ""
    plugins: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    deadline: float = 0.0
    needs: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        is_text = "parser" in self.route
        uses = {
            "combining": self.members,
            "corpora": self.by_file,
            "deadlines": self.deadline,
            "documents": self.documents,
            "encoder": self.neural,
            "function-tags": self.function_tags,
            "roles": self.to != "trees",
            "runtimes": self.runtime,
            "options": self.options or self.files,
            "fusion": self.fuse,
            "parsing": is_text,
            "shared-names": {"encoder", "parse"}.intersection(self.plugins),
        }
        derived = {
            "is_text": is_text,
            "confidence": is_text and (self.to != "trees" or self.documents),
            "needs": tuple(sorted({*self.needs, *(name for name, used in uses.items() if used)})),
        }
        for name, value in derived.items():
            object.__setattr__(self, name, value)

    @property
    def version(self) -> int:
        """That of its messages. The first release does not read `needs`, but it refuses any
        version but 1."""
        return 2 if self.needs else 1

    def check_understood(self) -> None:
        """Refuse a plan from a later release that needs more than this one has."""
        if lacking := sorted(set(self.needs) - ABILITIES):
            raise TdsError(
                f"the run needs {', '.join(lacking)}, which this release lacks; upgrade tds"
            )

    def to_record(self) -> dict[str, Any]:
        """The plan as JSON data."""
        return {_STORED_AS.get(name, name): value for name, value in asdict(self).items()}

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Plan":
        """The reverse of `to_record`. Fields that a later release added are passed over."""
        keys = {each.name: _STORED_AS.get(each.name, each.name) for each in fields(cls)}
        known = {name: record[key] for name, key in keys.items() if key in record}
        known |= {name: tuple(value) for name, value in known.items() if isinstance(value, list)}
        return cls(**known)
