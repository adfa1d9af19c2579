"""A real grpcio client with the manners of RpcClient, so that one suite can drive both protocols."""

from functools import partial

import grpc
import trio
from google.protobuf import json_format

from cursord.control.methods import METHODS
from cursord.generated.cursord.v1 import control_pb2
from tests.support.rpc import RpcClient, RpcError


class GrpcClient(RpcClient):
    def __init__(self, path):
        super().__init__(None)
        self.channel = grpc.insecure_channel(f"unix:{path}", [("grpc.use_local_subchannel_pool", 1)])
        self.attached = None

    def stub(self, name):
        method = METHODS[name]
        kind = self.channel.unary_stream if method.streams else self.channel.unary_unary
        return kind(
            f"/cursord.v1.Control/{name}",
            lambda params: json_format.ParseDict(params, method.request()).SerializeToString(),
            lambda data: json_format.MessageToDict(method.response.FromString(data)),
        )

    async def call(self, method, **params):
        if method != "Attach":
            return await in_thread(self.stub(method), params)
        if self.attached:
            self.attached.cancel()
        self.attached = self.stub(method)(params)
        if not await in_thread(self.attached.initial_metadata):
            await self._sort_next()
        return {}

    def close(self):
        self.channel.close()

    async def _sort_next(self):
        self.events.append(await in_thread(next, self.attached))


async def in_thread(function, *arguments, **options):
    try:
        return await trio.to_thread.run_sync(partial(function, *arguments, **options), abandon_on_cancel=True)
    except grpc.RpcError as error:
        if trailer := dict(error.trailing_metadata() or ()).get("cursord-error-bin"):
            data = json_format.MessageToDict(control_pb2.Error.FromString(trailer))
            raise RpcError({"code": error.code(), "data": data}) from None
        raise
