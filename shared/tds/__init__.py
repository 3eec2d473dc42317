"""Pick the best parse from a k-best list, with Tesnière Dependency Structures.

The names in `__all__` are the public interface; the modules inside the package are not. They are
imported on first use, so that a process which needs only the readers does not load NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import InputError, ModelError, ScorerError, TdsError
from .version import __version__

if TYPE_CHECKING:
    from .api import (
        convert,
        evaluate,
        read_kbest,
        read_structures,
        read_treebank,
        rerank,
        score,
        train,
    )
    from .drawing.svg import draw_svg
    from .drawing.text import draw_text
    from .kbest.lists import KBestList
    from .metrics import Counts
    from .models.model import Model, load_model
    from .plugins import Candidate, Scorer
    from .structure import Block, Category, Structure

__all__ = [
    "Block",
    "Candidate",
    "Category",
    "Counts",
    "InputError",
    "KBestList",
    "Model",
    "ModelError",
    "Scorer",
    "ScorerError",
    "Structure",
    "TdsError",
    "__version__",
    "convert",
    "draw_svg",
    "draw_text",
    "evaluate",
    "load_model",
    "read_kbest",
    "read_structures",
    "read_treebank",
    "rerank",
    "score",
    "train",
]

_HOMES = {
    "api": "convert evaluate read_kbest read_structures read_treebank rerank score train",
    "drawing.svg": "draw_svg",
    "drawing.text": "draw_text",
    "kbest.lists": "KBestList",
    "metrics": "Counts",
    "models.model": "Model load_model",
    "plugins": "Candidate Scorer",
    "structure": "Block Category Structure",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names.split():
                return getattr(import_module(f".{module}", __name__), name)
        raise AttributeError(f"module 'tds' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
