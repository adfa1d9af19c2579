"""The HTTP endpoint: stateless requests from hosts, served by stateful Runs.

A request goes down this list, and its answer comes back up.

server        the listener, its guards and its routes
chat          a dialect, like `messages` and `responses`: a body becomes a HostRequest, and an answer its events
prompt        a HostRequest, split into what came before and what is new
matching      which session it belongs to
resuming      where in that session's events its answer begins
responding    keeping the host waiting, and what a hang-up means
relay         the session's events, up to the end of a batch of calls or of the turn
outages       what the host sees while the turn waits for Cursor
steps         one of the daemon's calls, as a series of the host's
hosts         what each coding agent's tools can do

Only `server` knows which dialects there are. `dialect` says what one must do, and `request` has the types through
which it meets the rest.
"""

from cursord.gateway.server import serve

__all__ = ["serve"]
