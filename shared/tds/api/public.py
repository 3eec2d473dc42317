"""The public interface, which `tds` hands on."""

from tds.core.errors import InputError, ModelError, ScorerError, TdsError
from tds.drawing.svg import draw_svg
from tds.drawing.text import draw_text
from tds.evaluation.metrics import Counts
from tds.formats.kbest.lists import KBestList
from tds.meaning.propositions.rows import Proposition
from tds.ranking.scoring.model import Model, load_model
from tds.ranking.scoring.plugins import Candidate, Scorer
from tds.syntax.structure import Block, Category, Frame, JunctionKind, Role, Structure

from .corpora import entities, extract, search, split_conjuncts, stats
from .document import Document
from .document import SentenceView as Sentence
from .files import combine, compare, experiment, explain
from .mentions import Entity, Mention
from .parser import Parser
from .reading import (
    add_spacy_attributes,
    read_documents,
    read_kbest,
    read_records,
    read_structures,
    read_text,
    read_treebank,
)
from .trees import convert, evaluate, parse, rerank, score, train, tune
from .views import BlockView, Span, Token

# fmt: off
__all__ = [
    "Block", "BlockView", "Candidate", "Category", "Counts", "Document", "Entity", "Frame",
    "InputError", "JunctionKind", "KBestList", "Mention", "Model", "ModelError", "Parser",
    "Proposition", "Role", "Scorer", "ScorerError", "Sentence", "Span", "Structure", "TdsError",
    "Token", "add_spacy_attributes", "combine", "compare", "convert", "draw_svg", "draw_text",
    "entities", "evaluate", "experiment", "explain", "extract", "load_model", "parse",
    "read_documents", "read_kbest", "read_records", "read_structures", "read_text", "read_treebank",
    "rerank", "score", "search", "split_conjuncts", "stats", "train", "tune",
]
# fmt: on

# A structure is plain data. This lets a notebook draw it.
Structure._repr_svg_ = draw_svg  # type: ignore[attr-defined]
