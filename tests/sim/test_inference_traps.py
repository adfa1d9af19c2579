"""What the simulated inference channel refuses."""

import gzip

import h2.connection
import pytest
import trio

from cursord.generated import aiserver as ai
from cursord.sim.inference.transcript import read_prompt
from cursord.sim.refusals import Refused
from tests.sim.client import framed, headers
from tests.support.sim import take_violations

USER = {"role": 1, "text": "hi"}
RUN = {"run_request": {"conversation_id": "c", "agent_mode": "agent", "requested_model": {"model_id": "default"}}}


def calling(call_id="c", raw="{}", **fields):
    return {"role": 2, "tool_calls": [{"tool_call_id": call_id, "tool_name": "t", "raw_tool_call_args": raw}], **fields}


def result(call_id="c"):
    part = {"tool_call_id": call_id, "tool_name": "t", "result": {"string_value": "ok"}}
    return {"role": 3, "tool_content": {"parts": [part]}}


@pytest.mark.parametrize(
    ("messages", "tools", "complaint"),
    [
        ([USER], [{"name": "t", "parameters": {"type": "object"}}], "jsonSchema"),
        ([USER, calling(), USER], [], "no result"),
        ([USER, result()], [], "open call"),
        ([USER, calling(), result(), calling(), result()], [], "repeated"),
        ([USER, calling("c" * 65), result("c" * 65)], [], "too long"),
        ([USER, calling(raw='{"a": 1}'), result()], [], "raw_tool_call_args"),
        ([USER, calling(reasoning_parts=[{"signature": "old"}]), result()], [], "another run"),
        ([{"role": 1, "parts": {"parts": [{"image": {"data": "data:x"}}]}}], [], "base64"),
    ],
)
def test_a_faulty_invocation_is_refused(messages, tools, complaint):
    with pytest.raises(Refused) as refused:
        read_prompt(ai.InferenceStreamRequest(messages=messages, tools=tools), ai.RunInferenceRunRequest(), {"new"})
    assert complaint in refused.value.violation


def encoded(**message):
    return ai.RunInferenceClientMessage(**message).SerializeToString()


@pytest.mark.parametrize(
    ("strict", "more", "complaint"),
    [
        (True, b"", "desktop client"),
        (False, framed(encoded(invoke_model={"invocation_id": "i"})), "before run_ready"),
        (False, framed(gzip.compress(encoded(finish_run={})), 1), "connect-content-encoding"),
        (False, b"", "without finish_run"),
    ],
    ids=["headers", "early", "gzip", "unfinished"],
)
async def test_a_faulty_stream_is_a_violation(sim, strict, more, complaint):
    sim.switches.set(require_headers=strict, inference_enabled=True)
    target = {
        ":method": "POST",
        ":scheme": "http",
        ":authority": "sim",
        ":path": "/aiserver.v1.InferenceService/RunInference",
    }
    client = h2.connection.H2Connection()
    client.initiate_connection()
    client.send_headers(1, list((target | headers(sim)).items()))
    client.send_data(1, framed(encoded(**RUN)) + more, end_stream="finish_run" in complaint)
    async with await trio.open_tcp_stream("127.0.0.1", int(sim.url.rpartition(":")[2])) as stream:
        await stream.send_all(client.data_to_send())
        await sim.until(lambda: sim.violations)
    assert complaint in take_violations(sim)[0]
