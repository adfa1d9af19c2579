"""`cursord launch`: running a coding agent, connected to the daemon."""
