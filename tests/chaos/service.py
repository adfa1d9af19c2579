"""The simulator as a service that has outages."""

import contextlib
import socket
import struct
from urllib.parse import urlsplit

import trio

from cursord.sim import REFUSALS, Fault
from cursord.sim.server import HOST, Simulator

# How each form of outage ends a Run. The last two end every connection instead.
OUTAGES = {
    "503": Fault("http_error"),
    "unavailable": Fault("error"),
    "stream resets": Fault("reset"),
    "connection resets": None,
    "connection refused": None,
}


class Service:
    def __init__(self, switches):
        self.sim = Simulator(**switches)
        self.outage = ""
        """The form of the one that is on."""
        self.back_at = 0
        self._back = trio.Event()
        self._serving = None
        self._port = 0

    @property
    def fault(self):
        """What the outage does to a Run that is about to be sent a frame."""
        return OUTAGES[self.outage] or "drop"

    async def run(self, task_status):
        async with trio.open_nursery() as self._nursery:
            await self._nursery.start(self._serve)
            task_status.started()
            await trio.sleep_forever()

    async def _serve(self, task_status):
        self._stopped = trio.Event()
        with trio.CancelScope() as self._serving:
            async with trio.open_nursery() as nursery:
                await nursery.start(self.sim.serve, self._port)
                self._port = urlsplit(self.sim.url).port
                task_status.started()
        self._stopped.set()

    def go_down(self, form, seconds):
        """The caller must end the Runs that are open, and those that come, as `OUTAGES` says."""
        self.outage, self._back = form, trio.Event()
        self.back_at = trio.current_time() + seconds
        self._nursery.start_soon(self._stay_down)

    async def wait_until_back(self):
        while self.outage:
            await self._back.wait()

    async def _stay_down(self):
        await (self._answer_with_errors() if OUTAGES[self.outage] else self._stop_serving())
        self.outage = ""
        self._back.set()

    async def _answer_with_errors(self):
        if self.outage == "503":
            overrides = [self.sim.override("", 503, "Service Unavailable")]
        else:
            unary = [path for _, path in self.sim.routes if not path.endswith("/BidiAppend")]
            overrides = [self.sim.override(path, 503, REFUSALS["unavailable"].to_json()) for path in unary]
        await trio.sleep_until(self.back_at)
        for override in overrides:
            override.release()

    async def _stop_serving(self):
        """The port stays bound meanwhile, so that no other program can come to own it."""
        self._serving.cancel()
        await self._stopped.wait()
        with trio.socket.socket() as placeholder, trio.move_on_at(self.back_at):
            placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            await placeholder.bind((HOST, self._port))
            await (_reset_each(placeholder) if self.outage == "connection resets" else trio.sleep_forever())
        await self._nursery.start(self._serve)


async def _reset_each(listener):
    listener.listen()
    while True:
        with contextlib.suppress(OSError), (await listener.accept())[0] as connection:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            await connection.recv(1)
