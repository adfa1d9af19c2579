"""The [daemon] and [http] sections."""

from typing import Annotated, Literal

import msgspec

Port = Annotated[int, msgspec.Meta(ge=0, le=65535)]


class DaemonConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    idle_exit_seconds: Annotated[float, msgspec.Meta(ge=0)] = 14_400
    """A daemon that a client started exits after this long unused, unless the HTTP endpoint is on. 0 means never."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least that is logged. No level logs a token or a prompt."""
    max_connections: Annotated[int, msgspec.Meta(ge=1)] = 4096
    """Clients that may be connected to the socket at once."""


class HttpConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    port: Port = 7433
    """The port on 127.0.0.1 of the HTTP endpoint, which this section switches on. 0 takes a free one."""
    native_tools: bool = True
    """Whether Cursor's native tools are offered to the model, to be carried out with the host's own."""
