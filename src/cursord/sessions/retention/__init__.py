"""Work on sessions that no turn waits for."""
