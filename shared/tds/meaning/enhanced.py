"""UD's tags, features and enhanced dependencies for English, from the deep frames."""

from tds.conversion.to_ud import Dependencies
from tds.syntax.block_tree import BlockTree
from tds.syntax.structure import Structure
from tds.syntax.universal_tags import universal_tag

from .features import features
from .propositions.clauses import Clause
from .propositions.fillers import Filler
from .propositions.frames import DeepFrames


class Universal:
    """A sentence's `basic` dependencies, its `upos` and `features`, and each word's `enhanced`
    heads, from -1, with their relations."""

    def __init__(self, structure: Structure) -> None:
        self.basic = basic = Dependencies(structure)
        tags, frames = structure.tags, DeepFrames(BlockTree(structure))
        self.upos = list(map(universal_tag, basic.words, tags, basic.relations))
        uses = dict.fromkeys(frames.gaps.antecedents, "relative")
        self.enhanced = [dict([link]) for link in zip(basic.heads, basic.relations, strict=True)]
        for node, frame in frames.by_verb.items():
            is_request = frame.stance.status == "request" and frame.clause.first_tag == "VB"
            uses[node.head] = "request" if is_request else frame.voice
            self._add_arguments(frame.clause)
        for word, antecedent in frames.gaps.antecedents.items():
            noun = basic.top(antecedent.node.block)
            if len(self.enhanced[noun]) > 1 and word not in basic.heads:
                self.enhanced[word] = {noun: "ref"}
        for word, head in enumerate(basic.heads):
            if basic.relations[word] == "conj":
                shared = {
                    n: name for n, name in self.enhanced[head].items() if n >= 0 and n != word
                }
                self.enhanced[word] = shared | self.enhanced[word]
        used = [uses.get(word, "") for word in range(len(tags))]
        self.features = list(map(features, basic.words, tags, self.upos, basic.relations, used))

    def _add_arguments(self, clause: Clause) -> None:
        subject = "nsubj:pass" if clause.is_passive else "nsubj"
        if clause.subject is not None and clause.subject.rule in ("control", "adjunct"):
            subject += ":xsubj" * (not clause.is_passive)
        places: list[tuple[Filler | None, str]] = [
            (each, "obl") for each in clause.adjuncts if each.rule in ("relative", "question")
        ]
        places += (clause.subject, subject), (clause.object, "obj"), (clause.indirect, "iobj")
        verb = self.basic.top(clause.node.block)
        for filler, relation in places:
            if filler is not None and filler.rule and not filler.node.is_verb:
                word = self.basic.top(filler.node.block)
                if word != verb and not (filler.rule == "question" and relation == "obl"):
                    self.enhanced[word].setdefault(verb, relation)
