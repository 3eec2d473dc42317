"""A pretrained encoder that reads a sentence once and judges what its candidates claim."""
