"""What clients do to a session: start a turn, add to it, attach to it and answer its calls."""
