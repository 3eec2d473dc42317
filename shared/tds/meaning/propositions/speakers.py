"""Who in a sentence may be the speaker of a quotation."""

from tds.syntax.structure import Role

from .. import lexicon as lex
from ..quotations import Speaker
from .clauses import Clause
from .fillers import Filler
from .frames import DeepFrames
from .rows import Writer


def _is_beside_a_mark(clause: Clause) -> bool:
    """Any verb will do in *"No," she laughed*."""
    if clause.subject is None or clause.object or clause.predicative:
        return False
    first = min(clause.node.head, clause.subject.node.words.start)
    words, tags = clause.tree.words, clause.tree.tags
    return first > 1 and tags[first - 1] == "''" and words[first - 2] in ",?!"


def speakers(frames: DeepFrames, writer: Writer, has_marks: bool) -> list[Speaker]:
    """The subjects of verbs of saying, and whoever follows *according to*, in order."""
    found: list[tuple[int, bool, Filler]] = []
    for clause in frames.clauses.values():
        is_saying = clause.lemma in lex.SPEAKING or (has_marks and _is_beside_a_mark(clause))
        if is_saying and clause.subject and not clause.is_passive:
            is_bare = clause.node.role != Role.ASIDE and not (clause.complement or clause.object)
            found.append((clause.node.head, is_bare, clause.subject))
        if source := clause.according_to():
            found.append((source.node.words.start, False, source))
    return [
        Speaker(verb, is_bare, who.node.head, *writer.wording.text(writer.words(who, {}), True))
        for verb, is_bare, who in sorted(found, key=lambda each: each[0])
    ]
