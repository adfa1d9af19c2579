"""The agent channel: Cursor's service runs the model's loop, and the daemon is its storage and its hands."""
