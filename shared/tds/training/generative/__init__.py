"""Counting a treebank's events, for the generative factors and the PCFG."""
