"""Taking requests in: checking them, and beginning or adding to a turn."""
