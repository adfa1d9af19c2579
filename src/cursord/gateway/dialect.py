"""What a dialect must do: read a request into the neutral types, and spell the answer. It does no I/O."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar

import msgspec

from cursord.api.messages import Model, ModelList
from cursord.gateway.errors import ErrorResponse
from cursord.gateway.request import Delta, Finish, HostRequest


class Encoder(ABC):
    """Spells one response.

    A stream is `opening`, any number of `deltas` and `keep_alive`, and then `ending` or `error`. A response that is
    not streamed is `whole` alone.
    """

    fails_in_stream = False
    """Whether an early failure opens the stream too, for a host that repeats requests whatever their status."""

    @abstractmethod
    def opening(self) -> bytes: ...

    @abstractmethod
    def deltas(self, deltas: Sequence[Delta]) -> bytes:
        """Neighbours are never of the same kind, but the first may go on from the last call's."""

    @abstractmethod
    def keep_alive(self, *, as_reasoning: bool) -> bytes:
        """With `as_reasoning`, for a host that waits only while the model seems to be writing."""

    @abstractmethod
    def ending(self, finish: Finish) -> bytes:
        """Goes out in one write: a host starts a tool as soon as it has the call, and repeats a request that is cut."""

    @abstractmethod
    def error(self, error: ErrorResponse) -> bytes: ...

    @abstractmethod
    def whole(self, deltas: Sequence[Delta], finish: Finish) -> object: ...


class Dialect(ABC):
    """One of the APIs that the endpoint speaks. It holds no state."""

    path: ClassVar[str]  # Where answers are asked for.

    def recognises(self, headers: Mapping[str, str], query: Mapping[str, str]) -> bool:
        """Whether a request to a path that dialects share, such as the model list, comes from one of its clients."""
        return False

    @abstractmethod
    def read(self, headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, Encoder]:
        """Raises INVALID_ARGUMENT for a parameter that cannot be honoured. A message is repaired, never refused."""

    @abstractmethod
    def error(self, error: ErrorResponse, headers: Mapping[str, str]) -> tuple[int, object]:
        """The status and the body of a response that is only an error. `headers` are the request's."""

    @abstractmethod
    def model(self, model: Model, listed: ModelList) -> object: ...

    @abstractmethod
    def models(self, listed: ModelList) -> object: ...


def joined(deltas: Sequence[Delta]) -> Iterator[Delta]:
    """One delta for each run of text, and one for each run of reasoning."""
    for thinking, group in itertools.groupby(deltas, key=lambda delta: delta.thinking):
        run = list(group)
        yield Delta("".join(delta.text for delta in run), thinking, any(delta.is_urgent for delta in run))


def server_sent(data: object, name: str = "") -> bytes:
    """One event of a stream."""
    return (f"event: {name}\n".encode() if name else b"") + b"data: " + msgspec.json.encode(data) + b"\n\n"
