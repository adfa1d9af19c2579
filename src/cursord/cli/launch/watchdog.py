"""Starting the daemon again if it dies under a host. Hosts retry for a while, but none of them would start it."""

import os
import select
import time
from _socket import socket

from cursord.api.errors import CursordError
from cursord.client import Client
from cursord.client.connecting import connect

RETRY_SECONDS = 2


class DaemonWatchdog:
    """Holds an idle connection to the daemon, which ends when the daemon does."""

    def __init__(self) -> None:
        self._client = Client()
        self._connection: socket | None = None
        self._next_try = 0.0
        self.check()

    def check(self) -> None:
        if self._connection and not select.select([self._connection], [], [], 0)[0]:
            return
        self.close()
        # A daemon that was stopped on purpose has removed its socket, and stays stopped.
        if os.path.exists(self._client.socket) and time.monotonic() >= self._next_try:
            try:
                self._connection = connect(self._client.socket, autostart=self._client.autostart)
            except CursordError:  # The host has the screen, and reports the endpoint's absence itself.
                self._next_try = time.monotonic() + RETRY_SECONDS

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None
