"""One Run of a turn, from its first message to its last checkpoint."""
