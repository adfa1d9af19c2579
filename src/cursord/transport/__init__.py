"""Moving frames to Cursor and back. Other packages use it through `Network`."""

from cursord.transport.headers import Caller
from cursord.transport.http1 import Reply
from cursord.transport.network import Network, open_network

__all__ = ["Caller", "Network", "Reply", "open_network"]
