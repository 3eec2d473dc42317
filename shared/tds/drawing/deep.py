"""The links that deep frames add to a structure."""

from typing import NamedTuple

from tds.meaning.propositions.frames import DeepFrames
from tds.syntax.block_tree import BlockTree
from tds.syntax.structure import Block, Role, Structure

from .words import shown_word

_ON_THE_SURFACE = {"agent": [Role.SUBJECT], "recipient": [Role.INDIRECT_OBJECT]}
_ON_THE_SURFACE["patient"] = [Role.OBJECT, Role.PREDICATIVE, Role.COMPLEMENT]


class DeepLink(NamedTuple):
    """From a `verb` to the block that is its agent, patient or recipient. `text` says so."""

    verb: Block
    actant: Block
    name: str
    text: str


def deep_links(structure: Structure) -> list[DeepLink]:
    """Those that no plain subject, object, predicative or complement shows."""
    found = []
    for node, frame in DeepFrames(BlockTree(structure)).by_verb.items():
        for name, filler in frame.actants():
            actant = filler.node
            shown = _ON_THE_SURFACE[name]
            if actant.governor not in node.with_junctions() or actant.role not in shown:
                verb, word = (shown_word(structure, each.head) for each in (node, actant))
                found.append(DeepLink(node.block, actant.block, name, f"{verb}: {name} {word}"))
    return found
