"""Small servers on threads, and proxies that lead to one port on loopback whatever they are asked for."""

import contextlib
import select
import socket
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer


@contextlib.contextmanager
def serving(handler, tls=None, **attributes):
    """A server on loopback with `attributes`, its `address`, and a list `visits` for the handler to add to."""
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads = True
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        vars(server).update(attributes, visits=[], address=f"127.0.0.1:{server.server_address[1]}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Relay(StreamRequestHandler):
    rbufsize = 0

    def relay(self, first=b""):
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.server.port)) as far:
            far.sendall(first)
            other = {far: self.request, self.request: far}
            while True:
                source = select.select(other, [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                other[source].sendall(data)


class HttpProxy(_Relay):
    def handle(self):
        method, target, version = self.rfile.readline().decode().split()
        self.server.visits.append(target)
        if method == "CONNECT":
            while self.rfile.readline().strip():
                pass
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            self.relay()
        else:
            self.relay(f"{method} /{target.split('/', 3)[3]} {version}\r\n".encode())


class SocksProxy(_Relay):
    """RFC 1928, for host names only. The server's `login` is a pair, or None."""

    def handle(self):
        self.rfile.read(1)
        method = b"\2" if self.server.login else b"\0"
        if method not in self.counted():
            self.wfile.write(b"\5\xff")
            return
        self.wfile.write(b"\5" + method)
        if self.server.login:
            self.rfile.read(1)
            if (self.counted(), self.counted()) != self.server.login:
                self.wfile.write(b"\1\1")
                return
            self.wfile.write(b"\1\0")
        assert self.rfile.read(4) == b"\5\1\0\3"
        self.server.visits.append(f"{self.counted().decode()}:{int.from_bytes(self.rfile.read(2))}")
        self.wfile.write(b"\5\0\0\1" + bytes(6))
        self.relay()

    def counted(self):
        return self.rfile.read(self.rfile.read(1)[0])
