"""`cursord chat`. Its slash commands are one table, in `slash_commands`."""
