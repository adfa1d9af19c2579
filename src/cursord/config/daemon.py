"""The [daemon] and [http] sections."""

from typing import Annotated, Literal

import msgspec

Port = Annotated[int, msgspec.Meta(ge=0, le=65535)]


class DaemonConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    idle_exit_seconds: Annotated[float, msgspec.Meta(ge=0)] = 14_400
    """A daemon that a client started exits once it has been unused for this long, unless the HTTP endpoint is on. 0
    means never."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The lowest level that is logged. No level logs a token or a prompt."""
    max_connections: Annotated[int, msgspec.Meta(ge=1)] = 4096
    """How many clients may be connected to the socket at once."""


class HttpConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    port: Port = 7433
    """The HTTP endpoint's port on 127.0.0.1, or 0 for any free port. The endpoint is on if the file has this
    section."""
    native_tools: bool = True
    """Whether the model is offered Cursor's native tools, which the host then carries out with its own. With false the
    model has only the host's tools."""
