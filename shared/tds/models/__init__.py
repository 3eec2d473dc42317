"""The generative model, the PCFG and the tuned reranker, and the file that holds them."""
