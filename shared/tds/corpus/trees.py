"""Trees as rows, beside their records' fields."""

from dataclasses import dataclass

from .sentence import CorpusSentence, Row

COLUMNS = ("start", "end", "sentence_text", "tree", "confidence")


@dataclass(frozen=True)
class Trees:
    """Gives a sentence's one."""

    function_tags: bool

    def __call__(self, sentence: CorpusSentence) -> list[Row]:
        parse, text = sentence.parse, sentence.location.text
        tree = parse.tree and (parse.tree if self.function_tags else parse.tree.bare()).bracketed()
        place = sentence.bounds(range(len(parse.structure.words)))
        return [dict(zip(COLUMNS, (*place, text, tree, parse.confidence), strict=True))]
