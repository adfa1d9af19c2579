"""The HTTP headers of our own, which the CLI has hosts send and the gateway reads."""

FROM_SESSION_HEADER = "x-cursord-from-session"
