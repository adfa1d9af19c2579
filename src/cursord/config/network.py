"""The [network] section."""

from typing import Annotated, Literal

import msgspec

from cursord.config.turns import Seconds, SecondsOrZero

CLIENT_VERSION = r"cli-[0-9A-Za-z][0-9A-Za-z._-]*"


class NetworkConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    transport: Literal["auto", "http2", "http1"] = "auto"
    """The protocol that carries a Run. With `auto` it is HTTP/2, or HTTP/1.1 where HTTP/2 cannot get through."""
    proxy: str = ""
    """An http://, https:// or socks5:// proxy. It overrides HTTPS_PROXY. Connections to Cursor use it even if NO_PROXY
    names the host."""
    ca_files: tuple[str, ...] = ()
    """PEM files of certificate authorities to trust besides the system's."""
    privacy_mode: bool = True
    """Whether the direct channels ask Cursor to retain no data."""
    client_version: Annotated[str, msgspec.Meta(pattern=rf"^({CLIENT_VERSION})?\Z")] = ""
    """The client version that cursord reports, such as cli-2026.09.02-c22c1a3. If it is empty, cursord finds the
    current one."""
    checksum: bool = False
    """Whether to send this machine's device ids. Cursor counts each id as one computer."""
    connect_seconds: Seconds = 15
    """The time limit for opening a connection, with its proxy tunnel and TLS handshake."""
    headers_seconds: Seconds = 15
    """The time limit for a Run's response headers, counted from the end of its request."""
    unary_seconds: Seconds = 15
    """The time limit for a single call to Cursor's API host."""
    renewal_seconds: Seconds = 20
    """The time limit for exchanging an API key or renewing a login."""
    website_seconds: Seconds = 5
    """The time limit for a call to cursor.com. cursord works even if those calls fail."""
    upload_seconds: Seconds = 60
    """How long an upload may make no progress. Over HTTP/1.1, a message gets a second more for each 64 KiB."""
    first_append_seconds: SecondsOrZero = 2
    """How long an HTTP/1.1 Run waits for response headers before it sends its first message anyway."""
    keepalive_seconds: Seconds = 20
    """The interval between HTTP/2 PINGs. A connection that is silent for a whole interval counts as dead."""
    ping_seconds: Seconds = 5
    """How long a pooled connection may stay silent after a Run is started on it, before it counts as dead."""
    max_age_seconds: Seconds = 900
    """No Run starts on a connection older than this."""
    warm_seconds: SecondsOrZero = 1800
    """How long after the last Run a connection is kept ready."""
    idle_http1_seconds: Seconds = 30
    """How long an idle HTTP/1.1 connection is kept for reuse."""
    fallback_seconds: SecondsOrZero = 600
    """How long Runs stay on HTTP/1.1 after HTTP/2 proved to be blocked."""
    suspend_seconds: Seconds = 20
    """If the machine sleeps for longer than this, every connection is replaced."""
    agent_host_seconds: Seconds = 600
    """How long an account's agent host is used before it is looked up again."""
    client_version_seconds: Seconds = 86_400
    """How long a discovered client version is used before it is looked up again."""
    lookup_retry_seconds: Seconds = 60
    """How long cursord waits before it repeats a failed look-up of the agent host or the client version."""
