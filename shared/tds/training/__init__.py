"""From a treebank and tuning lists to a model."""
