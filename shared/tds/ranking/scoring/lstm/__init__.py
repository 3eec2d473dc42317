"""A small recurrent network that reads a sentence once and scores its candidates' parts."""
