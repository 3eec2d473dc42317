"""What the parser and the rest of the list say of a candidate."""
