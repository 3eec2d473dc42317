"""What happens in a candidate, as columns. Training, scoring and explaining all read these."""
