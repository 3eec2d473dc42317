"""Sparse features of the TDS and of the phrase tree."""
