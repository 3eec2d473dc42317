"""A small recurrent network that reads a sentence once and judges what its candidates claim."""
