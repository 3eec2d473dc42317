"""Lines of text, as every reader takes them."""

Line = tuple[int, str]
"""A line's number, from 1, and its text without the white space around it."""
SPACE = " \t\n\r\f\v"
"""Only ASCII white space separates: a no-break space is part of its word."""
INDENTATION = SPACE + "\xa0"
"""At the ends of a line, though, editors and web pages put no-break spaces for plain ones."""


def has_surrogate(text: str) -> bool:
    """Such as stands in for a byte that was no text. No pattern finds one as fast."""
    try:
        return not (text.isascii() or text.encode())
    except UnicodeEncodeError:
        return True
