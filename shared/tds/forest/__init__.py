"""A batch's candidates as flat tables of distinct phrases and blocks."""
