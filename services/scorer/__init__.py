"""The scorer worker: a packed forest in, a choice for each sentence out."""
