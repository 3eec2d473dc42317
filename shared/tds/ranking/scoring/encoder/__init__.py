"""A pretrained encoder that reads a sentence once and scores its spans, arcs and tags."""
