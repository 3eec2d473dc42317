"""What the tests and benchmarks share: real processes, made-up lists and plain oracles."""
