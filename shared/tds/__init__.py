"""Parse text, or pick the best parse from a k-best list, with Tesnière Dependency Structures.

The names in `__all__` are the public interface; the modules inside the package are not. They are
imported on first use, so that a process which needs only the readers does not load NumPy.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from .trees.errors import InputError, ModelError, ScorerError, TdsError
from .version import __version__

# ONNX Runtime and the hub's client read these when they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from .api import (
        Block,
        BlockView,
        Candidate,
        Category,
        Counts,
        Document,
        Frame,
        JunctionKind,
        KBestList,
        Model,
        Parser,
        Role,
        Scorer,
        Sentence,
        Span,
        Structure,
        Token,
        convert,
        draw_svg,
        draw_text,
        evaluate,
        load_model,
        parse,
        read_documents,
        read_kbest,
        read_records,
        read_structures,
        read_treebank,
        rerank,
        score,
        search,
        split_conjuncts,
        stats,
        train,
        tune,
    )

__all__ = [
    "Block",
    "BlockView",
    "Candidate",
    "Category",
    "Counts",
    "Document",
    "Frame",
    "InputError",
    "JunctionKind",
    "KBestList",
    "Model",
    "ModelError",
    "Parser",
    "Role",
    "Scorer",
    "ScorerError",
    "Sentence",
    "Span",
    "Structure",
    "TdsError",
    "Token",
    "__version__",
    "convert",
    "draw_svg",
    "draw_text",
    "evaluate",
    "load_model",
    "parse",
    "read_documents",
    "read_kbest",
    "read_records",
    "read_structures",
    "read_treebank",
    "rerank",
    "score",
    "search",
    "split_conjuncts",
    "stats",
    "train",
    "tune",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'tds' has no attribute {name!r}")
        return getattr(import_module(".api", __name__), name)

    def __dir__() -> list[str]:
        return __all__
