"""The process that takes batches from Redis, and runs the stages on them."""
