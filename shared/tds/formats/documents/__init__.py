"""The prose of HTML, Markdown, Word and PDF files. Nothing that they name is fetched or run."""

from importlib import import_module

from tds.core.errors import InputError, notice

from ..files import InputPath, source_name
from .raised import settled

_READERS = {"html": "html", "markdown": "markdown", "docx": "word", "pdf": "pdf"}


def document_text(path: InputPath) -> str:
    """A blank line parts its paragraphs, and a form feed a PDF's pages. Each reader also gives the
    number of words that it left out."""
    module, source = (
        import_module(f".{_READERS[path.format or '']}", __package__),
        source_name(path),
    )
    try:
        text, left_out = getattr(module, f"{path.format}_text")(path)
    except InputError:
        raise
    except MemoryError:
        raise InputError("there is too little memory to read it", source) from None
    except Exception as error:  # Each library has its own kinds.
        cause = f"it is damaged, or is no {path.format} file ({str(error)[:200]})"
        raise InputError(cause, source) from None
    if not text.strip():
        notice(f"{source}: no prose was found in it")
    elif left_out > (kept := text.count(" ") + text.count("\n") // 2 + 1):
        share = left_out / (left_out + kept)
        notice(f"{source}: {share:.0%} of its words are code, menus or hidden, and are left out")
    return settled(text)
