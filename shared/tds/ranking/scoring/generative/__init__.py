"""The generative TDS model and the PCFG."""
