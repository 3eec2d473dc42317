"""The public interface, which `tds` hands on."""

from ..core.errors import InputError, ModelError, ScorerError, TdsError
from ..documents.document import Document, Sentence
from ..documents.parser import Parser
from ..documents.views import BlockView, Span, Token
from ..drawing.svg import draw_svg
from ..drawing.text import draw_text
from ..evaluation.metrics import Counts
from ..formats.kbest.lists import KBestList
from ..propositions.rows import Proposition
from ..scoring.model import Model, load_model
from ..scoring.plugins import Candidate, Scorer
from ..trees.structure import Block, Category, Frame, JunctionKind, Role, Structure
from .corpora import extract, search, split_conjuncts, stats
from .files import combine, compare, experiment, explain
from .reading import (
    read_documents,
    read_kbest,
    read_records,
    read_structures,
    read_text,
    read_treebank,
)
from .trees import convert, evaluate, parse, rerank, score, train, tune

# fmt: off
__all__ = [
    "Block", "BlockView", "Candidate", "Category", "Counts", "Document", "Frame", "InputError",
    "JunctionKind", "KBestList", "Model", "ModelError", "Parser", "Proposition", "Role", "Scorer",
    "ScorerError", "Sentence", "Span", "Structure", "TdsError", "Token", "combine", "compare",
    "convert", "draw_svg", "draw_text", "evaluate", "experiment", "explain", "extract",
    "load_model", "parse", "read_documents", "read_kbest", "read_records", "read_structures",
    "read_text", "read_treebank", "rerank", "score", "search", "split_conjuncts", "stats", "train",
    "tune",
]
# fmt: on

# A structure is plain data. This lets a notebook draw it.
Structure._repr_svg_ = draw_svg  # type: ignore[attr-defined]
