"""Parse text, or pick the best parse from a k-best list, with Tesnière Dependency Structures.

The names in `__all__` are the public interface; the modules inside the package are not. They are
imported on first use, so that a process which needs only the readers does not load NumPy.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from .version import __version__ as __version__

# ONNX Runtime and the hub's client read these when they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

if TYPE_CHECKING:
    from .api.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        if name == "__all__" or (name[0] != "_" and name in __getattr__("__all__")):
            return getattr(import_module(".api.public", __name__), name)
        raise AttributeError(f"module 'tds' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __getattr__("__all__")
