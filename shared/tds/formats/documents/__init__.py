"""The prose of HTML, Markdown, Word and PDF files. Nothing that they name is fetched or run."""

from importlib import import_module

from tds.core.errors import InputError

from ..files import InputPath, source_name

_READERS = {"html": "markup", "markdown": "markup", "docx": "markup", "pdf": "pdf"}


def document_text(path: InputPath) -> str:
    """A blank line parts its paragraphs, and a form feed a PDF's pages."""
    module = import_module(f".{_READERS[path.format or '']}", __package__)
    try:
        text: str = getattr(module, f"{path.format}_text")(path)
    except (InputError, MemoryError):
        raise
    except Exception as error:  # Each library has its own kinds.
        cause = f"it is damaged, or is no {path.format} file ({str(error)[:200]})"
        raise InputError(cause, source_name(path)) from None
    return text
