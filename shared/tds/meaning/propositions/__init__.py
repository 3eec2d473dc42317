"""Who did what to whom: deep frames, how the text holds them, and their rows."""
