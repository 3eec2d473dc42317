"""Who and what a document mentions, and which of its mentions are of one thing."""
