"""The scorer stage: TDS candidates in, their ranking out."""
