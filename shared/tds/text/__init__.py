"""Raw text: reading it, and cutting it into sentences and tokens as a treebank does."""
