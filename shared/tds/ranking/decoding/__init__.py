"""From scores to a tree: the best, the least risky, or one fused from the whole list."""
