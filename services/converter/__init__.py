"""The converter worker: k-best lists in, a packed forest out."""
