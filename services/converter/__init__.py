"""The converter stage: k-best text in, TDS candidates out."""
