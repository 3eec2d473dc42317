"""From a packed forest to a choice: what candidates have, their scores, and decoding."""
