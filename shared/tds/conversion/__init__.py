"""From Penn trees to TDS. Conversion is total, and does each distinct phrase of a forest once."""
