"""The daemon's wiring and life cycle. Nothing is imported here, so that a start that is not needed ends quickly."""
