"""k-best lists, and a reader for each parser's format."""
