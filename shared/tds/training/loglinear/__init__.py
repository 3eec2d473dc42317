"""Learning the sparse features' weights from the tuning lists."""
