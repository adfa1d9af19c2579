"""Reading from an accepted socket."""

import socket

import trio

READ_BYTES = 1 << 16


async def receive(sock: socket.socket) -> bytes:
    """Return the next bytes, or b"" once the peer has finished sending or the connection has broken."""
    while True:
        await trio.lowlevel.wait_readable(sock)
        try:
            return sock.recv(READ_BYTES)
        except BlockingIOError:
            continue
        except OSError:
            return b""
