"""A round's time. It runs at its real speed, but a wait in which nothing else happens can be skipped."""

import mmap
import struct
import time

import trio

BACK_OFF_SECONDS = 10  # Above the longest pause between two attempts.
QUIET_SECONDS = 0.05  # Real ones, after which it is worth skipping.
PATIENCE_SECONDS = 60  # Real ones too, once every known wait is over. Only a hang takes this long.


class Clock(trio.abc.Clock):
    """The clock of the harness and the simulator. The daemon reads the skipped seconds from the file at `path`."""

    def __init__(self, path):
        self.path = path
        self.skipped = 0
        path.write_bytes(struct.pack("d", 0))
        with path.open("r+b") as file:
            self._shared = mmap.mmap(file.fileno(), 0)
        self._began = self._active_at = time.perf_counter()
        self._waits_end = BACK_OFF_SECONDS
        self._last_wait = 0  # The one that ends last.

    def start_clock(self):
        pass

    def current_time(self):
        return time.perf_counter() - self._began + self.skipped

    def deadline_to_sleep_time(self, deadline):
        return deadline - self.current_time()

    def note_activity(self, wait=0):
        """Something has happened, after which nothing need happen for `wait` seconds."""
        self._active_at = time.perf_counter()
        if (end := self.current_time() + wait + BACK_OFF_SECONDS) > self._waits_end:
            self._waits_end = end
            self._last_wait = wait

    @property
    def is_waiting(self):
        return time.perf_counter() - self._active_at > QUIET_SECONDS and self.current_time() < self._waits_end

    def skip(self, seconds):
        self.skipped += seconds
        self._shared[:] = struct.pack("d", self.skipped)

    async def until_hung(self):
        """A daemon that was still reading while a wait was skipped begins that wait late, so it gets it once more."""
        await self._until_overdue()
        self.note_activity(self._last_wait)
        await self._until_overdue()

    async def _until_overdue(self):
        while (left := self._waits_end + PATIENCE_SECONDS - self.current_time()) > 0:
            await trio.sleep(left)
