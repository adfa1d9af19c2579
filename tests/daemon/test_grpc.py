"""What only gRPC has. test_conformance.py has what both protocols share."""

import contextlib
import json
import os
import sys

import grpc
import pytest
import trio
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from cursord.control.methods import MAX_REQUEST_BYTES
from cursord.service import Service
from tests.daemon.grpc_client import GrpcClient, in_thread
from tests.support.daemon import RpcError


@pytest.fixture
async def local(start_daemon):
    return await start_daemon()


@pytest.fixture
def client(local):
    with contextlib.closing(GrpcClient(local.socket)) as client:
        yield client


async def test_health_and_reflection(client):
    check = health_pb2_grpc.HealthStub(client.channel).Check
    for service in ("", "cursord.v1.Control"):
        reply = await in_thread(check, health_pb2.HealthCheckRequest(service=service))
        assert reply.status == reply.SERVING
    reflected = ProtoReflectionDescriptorDatabase(client.channel)
    assert "cursord.v1.Control" in await in_thread(reflected.get_services)
    file = await in_thread(reflected.FindFileContainingSymbol, "cursord.v1.Control")
    assert file.service[0].method[0].name == "StartTurn"


async def test_failures_have_proper_statuses(client):
    for status, method, params in (
        (grpc.StatusCode.INVALID_ARGUMENT, "StartTurn", {}),
        (grpc.StatusCode.NOT_FOUND, "GetSession", {"session": "none"}),
        (grpc.StatusCode.UNAUTHENTICATED, "ListModels", {}),
    ):
        with pytest.raises(RpcError) as caught:
            await client.call(method, **params)
        assert caught.value.number is status
    with pytest.raises(RpcError, match="not a valid StartTurnRequest"):
        await in_thread(client.channel.unary_unary("/cursord.v1.Control/StartTurn"), b"\xff")
    for status, method, body in (
        (grpc.StatusCode.UNIMPLEMENTED, "Frobnicate", b""),
        (grpc.StatusCode.RESOURCE_EXHAUSTED, "StartTurn", bytes(MAX_REQUEST_BYTES + 1)),
    ):
        with pytest.raises(grpc.RpcError) as refused:
            await in_thread(client.channel.unary_unary(f"/cursord.v1.Control/{method}"), body)
        assert refused.value.code() is status


@pytest.mark.parametrize("ending", ["deadline", "cancel", "disconnect"])
async def test_a_call_that_the_client_gives_up_is_cancelled_in_the_service(client, monkeypatch, ending):
    began, ended = trio.Event(), trio.Event()

    async def hang(self, request):
        began.set()
        try:
            await trio.sleep_forever()
        finally:
            ended.set()

    monkeypatch.setattr(Service, "logout", hang)
    await client.call("GetStatus")
    call = client.stub("Logout").future({}, timeout=0.5 if ending == "deadline" else None)
    await began.wait()
    {"deadline": lambda: None, "cancel": call.cancel, "disconnect": client.close}[ending]()
    await ended.wait()
    expected = {grpc.StatusCode.DEADLINE_EXCEEDED} if ending == "deadline" else {grpc.StatusCode.CANCELLED}
    assert await in_thread(call.code) in expected


async def test_a_stream_is_told_when_the_daemon_stops(local, client):
    await client.call("Attach", session="s")
    await local.stop()
    with pytest.raises(RpcError) as caught:
        await client.event()
    assert (caught.value.number, caught.value.retryable) == (grpc.StatusCode.UNAVAILABLE, True)


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
async def test_200_streams_need_under_20_threads_and_do_not_hold_up_a_stop(spawn_daemon):
    daemon = await spawn_daemon()
    with contextlib.closing(GrpcClient(daemon.socket)) as client:
        streams = [client.stub("Attach")({"session": f"s{number}"}) for number in range(200)]
        assert await in_thread(lambda: all(stream.initial_metadata() for stream in streams))
        assert len(os.listdir(f"/proc/{daemon.process.pid}/task")) < 20
        assert await daemon.stop() == 0
    assert daemon.log.read_text().endswith("event=stopped\n")


@pytest.mark.interop
async def test_grpcurl_needs_no_proto_file(local):
    async def grpcurl(*arguments, data="{}"):
        command = ["grpcurl", "-plaintext", "-d", data, f"unix://{local.socket}", *arguments]
        done = await trio.run_process(command, capture_stdout=True, capture_stderr=True, check=False)
        return (done.stdout + done.stderr).decode()

    assert "cursord.v1.Control.StartTurn" in await grpcurl("list", "cursord.v1.Control")
    assert json.loads(await grpcurl("cursord.v1.Control/GetStatus"))["socket"] == local.socket
    assert json.loads(await grpcurl("grpc.health.v1.Health/Check")) == {"status": "SERVING"}
    assert "Code: NotFound" in await grpcurl("cursord.v1.Control/GetSession", data='{"session": "none"}')
