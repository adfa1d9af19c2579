"""Another client's turn, which must notice nothing."""

import contextlib
from pathlib import Path

from cursord.sim import Mcp
from tests.support.turns import TOOLS, bodies, completed, submit

SCRIPT = {"Stand by.": [Mcp("work"), "Got: {result}"]}


@contextlib.asynccontextmanager
async def bystander(daemon):
    """Its turn is open for the length of the block. The simulator needs `when=SCRIPT`."""
    client = await daemon.connect()
    await client.start("Stand by.", session="bystander", tools=TOOLS)
    call = await client.event("toolCall")
    yield client
    await submit(client, call)
    events = await client.until()
    assert (completed(events), bodies(events, "retrying")) == ("Got: done", [])


def peak_mib(daemon):
    return memory_mib(daemon, "VmHWM")


def memory_mib(daemon, field):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(status.partition(f"{field}:")[2].split()[0]) >> 10
