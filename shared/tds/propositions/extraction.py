"""From a parse to its propositions."""

from ..core.errors import InputError
from ..trees.block_tree import BlockTree
from ..trees.parse import Parse
from .frames import DeepFrames
from .rows import Proposition, Writer
from .statements import statements
from .triples import triples


def deep_frames(parse: Parse, tree: BlockTree | None = None) -> DeepFrames:
    """A sentence's. Its `tree` is made unless it is at hand."""
    if not (tree := tree or BlockTree(parse.structure)).has_roles:
        raise InputError("this TDS has no roles; convert its tree again", *parse.place)
    return DeepFrames(tree)


def propositions(parse: Parse, frames: DeepFrames, shortest: bool) -> list[Proposition]:
    """One for each clause, or with `shortest` its triples. None says what an earlier one has."""
    assert parse.location is not None
    writer, found = Writer(frames, parse, parse.location), dict[str, Proposition]()
    for each in statements(frames):
        for row in triples(each, writer) if shortest else [writer.clause_row(each)]:
            said = row.subject, row.relation, row.object, row.adjuncts, row.negated, row.status
            found.setdefault(str(said).lower(), row)
    return list(found.values())
