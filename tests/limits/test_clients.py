"""Clients that never read, send half a request or vanish, at each interface of a real daemon."""

import json
import os
import socket
import struct
import sys
from urllib.parse import urlsplit

import h2.connection
import pytest
import trio

from cursord.generated.cursord.v1 import control_pb2
from cursord.sim import Say
from tests.gateway.client import KEY, http_env
from tests.limits.bystander import SCRIPT, bystander
from tests.support import daemon as support
from tests.support.turns import completed

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
FLOOD = Say(["word " * 10_000] * 120)  # More than the sockets' buffers hold.


def jsonrpc_request():
    return b'{"jsonrpc": "2.0", "id": 1, "method": "Attach", "params": {"session": "s"}}\n'


def grpc_request():
    connection, message = h2.connection.H2Connection(), control_pb2.AttachRequest(session="s").SerializeToString()
    connection.initiate_connection()
    connection.update_settings({h2.settings.SettingCodes.INITIAL_WINDOW_SIZE: 1 << 30})
    connection.increment_flow_control_window(1 << 30)
    target = {":method": "POST", ":scheme": "http", ":authority": "localhost", ":path": "/cursord.v1.Control/Attach"}
    connection.send_headers(1, [*target.items(), ("content-type", "application/grpc"), ("te", "trailers")])
    connection.send_data(1, struct.pack(">BI", 0, len(message)) + message, end_stream=True)
    return connection.data_to_send()


def http_request():
    body = json.dumps({"messages": [{"role": "user", "content": "Flood."}], "stream": True})
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()


async def send_at_each_interface(daemon, part=slice(None)):
    port = urlsplit((await daemon.call("GetStatus"))["httpUrl"]).port
    streams = {
        jsonrpc_request(): await trio.open_unix_socket(daemon.socket),
        grpc_request(): await trio.open_unix_socket(daemon.socket),
        http_request(): await trio.open_tcp_stream("127.0.0.1", port),
    }
    for request, stream in streams.items():
        await stream.send_all(request[part])
    return list(streams.values())


def vanish(streams):
    for stream in streams:
        stream.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        stream.socket.close()


async def test_clients_that_stop_halfway_or_vanish_hold_up_nobody_and_leave_nothing(sim, process):
    sim.script("Fine.", when=SCRIPT)
    async with bystander(process) as client:
        before = await client.call("GetStatus")
        halfway = []
        for part in (slice(0), slice(2), slice(40), slice(-5)):
            halfway += await send_at_each_interface(process, part)
        await halfway[-2].receive_some()  # The gRPC server has started.
        other = await process.connect()
        assert completed(await other.turn("Go.")) == "Fine."
        other.close()
        vanish(halfway)
        grpc_server = 2  # Tasks, which stay.
        while (now := await client.call("GetStatus"))["clients"] > 1 or now["tasks"] > before["tasks"] + grpc_server:
            await trio.sleep(0.02)
    assert "level=error" not in process.log.read_text()


@pytest.mark.slow
async def test_clients_that_never_read_hold_up_neither_a_turn_nor_a_stop(sim, process):
    sim.script([FLOOD], when=SCRIPT)
    async with bystander(process):
        deaf = await send_at_each_interface(process)
        await sim.until(lambda: len(sim.runs) == 2)
        assert len(completed(await (await process.connect()).turn("Flood."))) == 6_000_000
    assert await process.stop() == 0
    assert process.log.read_text().endswith("event=stopped\n") and not os.path.exists(process.socket)
    vanish(deaf)


async def test_a_crowd_at_the_http_port_cannot_take_the_descriptors_that_turns_need(sim, monkeypatch, spawn_daemon):
    monkeypatch.setattr(support, "CURSORD", ["sh", "-c", 'ulimit -n 200 && exec "$@"', "sh", *support.CURSORD])
    sim.script("Fine.")
    daemon = await spawn_daemon(http_env(sim))
    port = urlsplit((await daemon.call("GetStatus"))["httpUrl"]).port
    crowd = [await trio.open_tcp_stream("127.0.0.1", port) for _ in range(200)]
    assert b"too many connections" in await crowd[-1].receive_some()
    assert completed(await (await daemon.connect()).turn("Go.")) == "Fine."
    vanish(crowd)
