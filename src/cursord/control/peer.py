"""The other end of an accepted socket: who it is, and what it sends."""

import socket
import struct
import sys

import trio

READ_BYTES = 1 << 16
SOL_LOCAL, LOCAL_PEERCRED, XUCRED_BYTES = 0, 1, 76  # From macOS's sys/un.h and sys/ucred.h.


def peer_uid(sock: socket.socket) -> int:
    if sys.platform == "darwin":
        _version, uid = struct.unpack_from("II", sock.getsockopt(SOL_LOCAL, LOCAL_PEERCRED, XUCRED_BYTES))
    else:
        _pid, uid, _gid = struct.unpack("iII", sock.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return int(uid)


async def receive(sock: socket.socket) -> bytes:
    """Empty once the peer has nothing more to send, however that came about."""
    while True:
        await trio.lowlevel.wait_readable(sock)
        try:
            return sock.recv(READ_BYTES)
        except BlockingIOError:
            continue
        except OSError:
            return b""
