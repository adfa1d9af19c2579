"""The RPCs, read from control.proto. Both protocols reach the service through them."""

import contextlib
import re
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any

import structlog
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from cursord.api.errors import Code, CursordError
from cursord.generated.cursord.v1 import control_pb2

log = structlog.get_logger()

Json = dict[str, Any]

SERVICE = control_pb2.DESCRIPTOR.services_by_name["Control"]
MAX_REQUEST_BYTES = 64 << 20  # Room for 20 MiB of images in base64, beside a long history.
INLINE_BYTES = 16 << 10  # A longer request could take over a millisecond to parse, so a thread does it.
PARSERS = 2  # Parsing threads: few, to bound memory, but more than one, so that one request cannot block all.


@dataclass(frozen=True)
class Method:
    """One RPC of control.proto, bound to the service's method of the same name. It raises only CursordError."""

    name: str
    attribute: str
    request: type[Message]
    response: type[Message]
    streams: bool

    @classmethod
    def of(cls, rpc: MethodDescriptor) -> "Method":
        attribute = re.sub(r"(?<=.)(?=[A-Z])", "_", rpc.name).lower()
        request = GetMessageClass(rpc.input_type)
        response = GetMessageClass(rpc.output_type)
        return cls(rpc.name, attribute, request, response, rpc.server_streaming)

    async def call(self, service: object, request: Json) -> Json:
        with self._bugs_as_errors():
            result: Json = await getattr(service, self.attribute)(request)
            return result

    @contextlib.asynccontextmanager
    async def stream(self, service: object, request: Json) -> AsyncIterator[AsyncIterable[list[Json]]]:
        with self._bugs_as_errors():
            async with getattr(service, self.attribute)(request) as batches:
                yield batches

    @contextlib.contextmanager
    def _bugs_as_errors(self) -> Iterator[None]:
        """A bug fails the request that met it, and nothing else."""
        try:
            yield
        except CursordError:
            raise
        except Exception as error:
            log.exception("request failed", method=self.name)
            message = f"{self.name} met a bug in cursord ({type(error).__name__}). Please report it, with the log."
            raise CursordError(Code.INTERNAL, message) from None


METHODS = {rpc.name: Method.of(rpc) for rpc in SERVICE.methods}
