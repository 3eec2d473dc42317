"""Every reader and writer: treebanks, k-best lists, JSON Lines, CoNLL-U and NLTK."""
