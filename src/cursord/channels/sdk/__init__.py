"""The channel through Cursor's published SDK, which runs in a Node child."""
