"""Makes a Python on Linux behave as macOS is documented to, where cursord depends on the difference."""

import errno
import os
import socket
import struct

from cursord.api import system
from cursord.client import connecting

SOL_LOCAL, LOCAL_PEERCRED = 0, 1
LONGEST_QUEUE = int(os.environ.get("MACOS_SOMAXCONN", 128))


class Socket(socket.socket):
    __slots__ = ()

    def getsockopt(self, level, option, *size):
        if self.family != socket.AF_UNIX:
            return super().getsockopt(level, option, *size)
        if (level, option) == (socket.SOL_SOCKET, socket.SO_PEERCRED):
            raise OSError(errno.ENOPROTOOPT, "Protocol not available")
        if (level, option) != (SOL_LOCAL, LOCAL_PEERCRED):
            return super().getsockopt(level, option, *size)
        _, uid, gid = struct.unpack("iII", super().getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
        return struct.pack("IIh16I", 0, uid, 1, gid, *[0] * 15)  # struct xucred

    def listen(self, backlog=LONGEST_QUEUE):
        super().listen(min(backlog, LONGEST_QUEUE))

    def connect(self, address):
        if self.family != socket.AF_UNIX:
            return super().connect(address)
        timeout = self.gettimeout()
        self.setblocking(False)
        try:
            return super().connect(address)
        except BlockingIOError:  # Linux would wait for room in the queue.
            open(os.path.expanduser("~/refused"), "w").close()  # For a test to wait on.
            raise ConnectionRefusedError(errno.ECONNREFUSED, "Connection refused") from None
        finally:
            self.settimeout(timeout)


def forbid_system_frameworks():
    """They can crash a process that was forked and has not called exec."""
    socket.getaddrinfo = lambda *_, **__: os.abort()


socket.socket = connecting.socket = Socket
os.register_at_fork(after_in_child=forbid_system_frameworks)
system.local = system.MacOS()
