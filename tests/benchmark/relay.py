"""A TCP relay that stands for distance. It has threads, because an event loop's timers are a millisecond coarse."""

import contextlib
import queue
import socket
import threading
import time


def start_relay(port, round_trip):
    """Returns its port. Bytes take half a round trip each way.

    Loopback accepts a connection at once, so the first bytes wait one round trip more, as for TCP's handshake.
    """
    listener = socket.create_server(("127.0.0.1", 0))

    def accept():
        while True:
            near, _ = listener.accept()
            established = time.monotonic() + round_trip
            far = socket.create_connection(("127.0.0.1", port))
            for source, sink in ((near, far), (far, near)):
                sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
                in_flight = queue.SimpleQueue()
                _start(_collect, source, in_flight, established, round_trip / 2)
                _start(_deliver, sink, in_flight)

    _start(accept)
    return listener.getsockname()[1]


def _start(function, *arguments):
    threading.Thread(target=function, args=arguments, daemon=True).start()


def _collect(source, in_flight, established, delay):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            in_flight.put((max(time.monotonic(), established) + delay, data))
    in_flight.put(None)


def _deliver(sink, in_flight):
    with contextlib.suppress(OSError):
        for due, data in iter(in_flight.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
