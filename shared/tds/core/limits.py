"""The largest input that is accepted. Anything past these is refused as soon as it is seen."""

from typing import Final

MAX_WORDS: Final = 10_000
"""Words in a sentence."""

MAX_DEPTH: Final = 2_000
"""Brackets open at once in a tree."""

MAX_SAVED_DEPTH: Final = 500
"""Blocks one below the other in a line of TDS JSON, since orjson reads only 1,024 levels."""

MAX_CANDIDATES: Final = 100_000
"""Candidates in one list."""

MAX_TREE_CHARACTERS: Final = 2_000_000
"""The text of one tree."""

MAX_LIST_CHARACTERS: Final = 64_000_000
"""The text of one sentence's candidates, and of any one line."""

MAX_PARSED_WORDS: Final = 300
"""Words that the parser takes as one sentence. A longer one is cut."""

MAX_PARAGRAPH_CHARACTERS: Final = 4_000_000
"""Raw text in one line. Text with no blank line is cut at the first line end past half of this."""

MAX_DOCUMENT_CHARACTERS: Final = 2_000_000_000
"""The offsets in a TDS file, since a document's text is as long as they say."""

MAX_DOCUMENT_BYTES: Final = 100_000_000
"""A mail, or a Word file's text when it is unpacked. A PDF or a Word file may itself be ten
times as large."""

MAX_WORKBOOK_BYTES: Final = 1_000_000_000
"""A workbook, when it is unpacked."""

MAX_PLUGIN_FILE_BYTES: Final = 2_000_000_000
"""A file that goes with a plug-in."""
MAX_MARKUP_BYTES: Final = {"html": 20_000_000, "markdown": 5_000_000}
MAX_WORD_ELEMENTS: Final = 2_000_000
MAX_PDF_MEMORY: Final = 500_000_000
