"""The inference channel: plain model calls, with the loop run by the daemon."""
