"""Phrase trees, the TDS and the parsed sentence, as plain data."""
