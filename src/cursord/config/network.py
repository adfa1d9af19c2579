"""The [network] section."""

from typing import Annotated, Literal

import msgspec

from cursord.config.turns import Seconds, SecondsOrZero

CLIENT_VERSION = r"cli-[0-9A-Za-z][0-9A-Za-z._-]*"


class NetworkConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    transport: Literal["auto", "http2", "http1"] = "auto"
    """What carries a Run. With auto it is HTTP/2, and HTTP/1.1 where that cannot get through."""
    proxy: str = ""
    """An http://, https:// or socks5:// proxy. It overrides HTTPS_PROXY, and for connections to Cursor NO_PROXY too."""
    ca_files: tuple[str, ...] = ()
    """PEM files of certificate authorities to trust besides the system's."""
    privacy_mode: bool = True
    """Asks Cursor to retain no data."""
    client_version: Annotated[str, msgspec.Meta(pattern=rf"^({CLIENT_VERSION})?\Z")] = ""
    """The version that we report, such as cli-2026.09.02-c22c1a3. Empty means discover it."""
    checksum: bool = False
    """Sends this machine's device ids. Cursor counts each id as one computer."""
    connect_seconds: Seconds = 15
    """Bounds opening a connection, with its proxy tunnel and TLS handshake."""
    headers_seconds: Seconds = 15
    """Bounds the wait for a Run's response headers, from the end of its request."""
    unary_seconds: Seconds = 15
    """Bounds a single call to the API host."""
    renewal_seconds: Seconds = 20
    """For exchanging an API key, or renewing a login."""
    website_seconds: Seconds = 5
    """Bounds a call to cursor.com. Nothing depends on those."""
    upload_seconds: Seconds = 60
    """How long an upload may make no progress. An HTTP/1.1 append gets a second more for each 64 KiB."""
    first_append_seconds: SecondsOrZero = 2
    """How long an HTTP/1.1 Run waits for response headers before it sends its request regardless."""
    keepalive_seconds: Seconds = 20
    """The interval of HTTP/2 PINGs. A connection that is silent from one to the next is dead."""
    ping_seconds: Seconds = 5
    """How long a pooled connection has to show life once a Run is started on it."""
    max_age_seconds: Seconds = 900
    """No Run starts on a connection older than this."""
    warm_seconds: SecondsOrZero = 1800
    """How long after the last Run a connection is kept ready."""
    idle_http1_seconds: Seconds = 30
    """How long an unused HTTP/1.1 connection may be used again."""
    fallback_seconds: SecondsOrZero = 600
    """How long Runs stay on HTTP/1.1 after HTTP/2 proved to be blocked."""
    suspend_seconds: Seconds = 20
    """A sleep of the machine that lasts longer than this replaces every connection."""
    agent_host_seconds: Seconds = 600
    """How long an account's agent host is used before it is looked up again."""
    client_version_seconds: Seconds = 86_400
    """How long a discovered client version is used before it is looked up again."""
    lookup_retry_seconds: Seconds = 60
    """The pause before either look-up is repeated after a failure."""
