"""What every other package rests on: errors, limits and the kind of runtime."""
