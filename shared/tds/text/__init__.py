"""Cutting raw text into sentences and tokens, as a treebank does."""
