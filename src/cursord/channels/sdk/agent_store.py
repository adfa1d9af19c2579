"""The daemon as the SDK's storage: an agent's record and its blobs live in the journal, and the child keeps neither."""

import itertools
from typing import Any, NamedTuple

import msgspec

from cursord.api.messages import ContextUsage
from cursord.channels import checkpoints, coverage
from cursord.channels.base import Blobs, ConversationStore
from cursord.wire.errors import blob_missing

UNSAVED_BYTES = 4 << 20  # Blobs are written this much at a time, and at the end of the turn.
READ_AHEAD_BYTES = 1 << 20


class Checkpoint(msgspec.Struct, frozen=True):
    """Stored as MessagePack, where ids are raw bytes: pruning keeps the blobs whose ids it finds in a checkpoint."""

    agent: dict[str, Any] | None = None  # The SDK's own record, which names the root blob.
    blob_ids: list[bytes] = []


class Stored(NamedTuple):
    raw: bytes
    context: ContextUsage | None


class AgentStore:
    """One Run's view of an agent. The methods that wait raise STORAGE."""

    def __init__(self, store: ConversationStore, checkpoint: bytes) -> None:
        saved = msgspec.msgpack.decode(checkpoint, type=Checkpoint) if checkpoint else Checkpoint()
        self.agent = saved.agent
        self._store = store
        self._first_root = _root(saved.agent)
        self._ids = dict.fromkeys(saved.blob_ids)
        self._unread = dict.fromkeys(saved.blob_ids)
        self._superseded: set[bytes] = set()
        self._unsaved: dict[bytes, bytes] = {}
        self._unsaved_bytes = 0

    @property
    def blob_ids(self) -> list[bytes]:
        return list(self._ids)

    def put_agent(self, agent: dict[str, Any]) -> bool:
        """Returns whether the record names a new state of the conversation."""
        before = _root(self.agent)
        self.agent = agent
        self._superseded.add(before)
        self._superseded.discard(_root(agent))
        return _root(agent) != before

    async def get_blobs(self, wanted: bytes) -> dict[bytes, bytes]:
        """A blob of an earlier Run, and some that follow it: the SDK reads them all in every turn, one by one.

        Raises BLOB_MISSING if the wanted one has been lost, which the SDK would pass on as blank history.
        """
        following = list(itertools.dropwhile(wanted.__ne__, self._unread))[1:]

        def read(blobs: Blobs) -> dict[bytes, bytes]:
            found = {}
            size = 0
            for blob_id in (wanted, *following):
                if size < READ_AHEAD_BYTES and (data := blobs.get(blob_id)) is not None:
                    found[blob_id] = data
                    size += len(data)
            return found

        found = await self._store.with_blobs({}, read)
        if wanted not in found:
            raise blob_missing()
        for blob_id in found:
            self._unread.pop(blob_id, None)
        return found

    async def put_blob(self, blob_id: bytes, data: bytes) -> None:
        self._ids[blob_id] = None
        self._unsaved[blob_id] = data
        self._unsaved_bytes += len(data)
        if self._unsaved_bytes >= UNSAVED_BYTES:
            await self._store.with_blobs(self._unsaved, lambda _: None)
            self._unsaved = {}
            self._unsaved_bytes = 0

    async def checkpoint(self, streamed: coverage.Streamed) -> Stored | None:
        """The agent as it now stands, or None if its state can be read, and lacks some of what the Run streamed."""
        root = _root(self.agent)

        def read(blobs: Blobs) -> Stored | None:
            state = checkpoints.decode(blobs.get(root) or b"")
            if coverage.is_behind(state, checkpoints.decode(blobs.get(self._first_root) or b""), streamed, blobs):
                return None
            needed = [blob_id for blob_id in self._ids if blob_id not in self._superseded]
            return Stored(msgspec.msgpack.encode(Checkpoint(self.agent, needed)), checkpoints.context_usage(state))

        return await self._store.with_blobs(self._unsaved, read)


def _root(agent: dict[str, Any] | None) -> bytes:
    latest = agent and agent.get("latestCheckpoint")
    return bytes.fromhex(latest["rootBlobId"]) if latest else b""
