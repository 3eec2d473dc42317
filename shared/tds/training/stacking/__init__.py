"""Fitting the few weights that add up the components' scores, on a dev set."""
