"""The other end of an accepted socket: what it sends."""

import socket

import trio

READ_BYTES = 1 << 16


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
