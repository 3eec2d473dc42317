"""Finding out why a parse won, and which scorer is better."""
