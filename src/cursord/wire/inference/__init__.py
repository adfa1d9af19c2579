"""The experimental inference channel: plain model calls, with the agent loop run here instead of at Cursor."""
