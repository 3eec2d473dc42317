"""The stage that turns sentences into k-best lists."""
