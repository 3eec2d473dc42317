"""The heavy libraries, which are installed as extras and imported only when used."""

from importlib.util import find_spec

from .errors import TdsError

_NEURAL = ("onnxruntime", "tokenizers")
EXTRAS = {"neural": _NEURAL, "train": (*_NEURAL, "torch", "transformers", "onnx")}


def has_extra(extra: str) -> bool:
    """Whether all of an extra's modules are installed."""
    return all(map(find_spec, EXTRAS[extra]))


def require_extra(extra: str, purpose: str) -> None:
    """Refuse, with what to install, unless all of an extra's modules are there."""
    if missing := [module for module in EXTRAS[extra] if find_spec(module) is None]:
        how = f'install tds with the extra [{extra}], as in pip install ".[{extra}]"'
        if extra == "neural":  # Only an install with --no-deps lacks these.
            how = f"pip install {' '.join(missing)}"
        raise TdsError(f"{purpose} needs {', '.join(missing)}: {how}")
