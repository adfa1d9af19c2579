"""The terminal commands. They reach the daemon through `cursord.client` only."""
