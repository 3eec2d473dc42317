"""The heavy libraries, which are installed as extras and imported only when used."""

from importlib.util import find_spec

from .errors import TdsError

_MODULES = {"train": ("torch", "transformers", "onnx"), "plot": ("matplotlib", "vl_convert")}


def require_extra(extra: str, purpose: str) -> None:
    """Refuse, with what to install, unless all of an extra's modules are there."""
    if missing := [module for module in _MODULES[extra] if find_spec(module) is None]:
        how = f'install tds with the extra [{extra}], as in pip install ".[{extra}]"'
        raise TdsError(f"{purpose} needs {', '.join(missing)}: {how}")
