"""Byte vectors from the protocol's documentation, against the generated schema."""

import base64

import pytest

from cursord.generated import agent as pb
from cursord.generated import aiserver
from cursord.sim import REFUSALS
from cursord.sim.frames import frame

UUID = "00000000-0000-4000-8000-000000000001"
ID = "0a24" + UUID.encode().hex()
Client, Server = pb.AgentClientMessage, pb.AgentServerMessage


@pytest.mark.parametrize(
    ("message", "encoded"),
    [
        (Client(client_heartbeat={}), "3a00"),
        (Client(run_request={"conversation_state": b"", "action": {"resume_action": {}}}), "0a06 0a00 12021200"),
        (Client(exec_client_control_message={"stream_close": {"id": 5}}), "2a04 0a02 0805"),
        (Client(exec_client_control_message={"stream_close": {"id": 0}}), "2a02 0a00"),
        (Client(kv_client_message={"id": 2, "set_blob_result": {}}), "1a04 0802 1a00"),
        (Client(exec_client_message={"id": 5, "shell_stream": {"exit": {}}}), "1206 0805 7202 1a00"),
        (
            Client(exec_client_message={"id": 5, "pi_read_result": {"success": {"output": "x"}}}),
            "120a 0805 f20205 0a03 0a0178",
        ),
        (Client(interaction_response={"web_search_request_response": {"approved": {}}}), "3204 1202 0a00"),
        (Client(conversation_action={"cancel_action": {}}), "2202 1a00"),
        (Server(interaction_update={"tool_requests_listed": {"call_count": 2}}), "0a05 da0102 0802"),
        (Server(interaction_update={"turn_ended": {"input_tokens": 9, "output_tokens": 3}}), "0a06 7204 0809 1003"),
        (pb.BidiRequestId(request_id=UUID), ID),
        (aiserver.BidiAppendRequest(data="3a00", request_id={"request_id": UUID}), f"0a04 33613030 1226 {ID}"),
        (
            aiserver.BidiAppendRequest(data="3a00", request_id={"request_id": UUID}, append_seqno=1),
            f"0a04 33613030 1226 {ID} 1801",
        ),
        (
            aiserver.AvailableModelsRequest(
                use_model_parameters=True, do_not_use_markdown=True, include_long_context_models=True
            ),
            "100128013801",
        ),
    ],
)
def test_messages(message, encoded):
    assert message.SerializeToString() == bytes.fromhex(encoded)
    assert type(message).FromString(bytes.fromhex(encoded)) == message


def test_frames():
    assert frame(b"\x3a\x00") == bytes.fromhex("00 00000002 3a00")
    assert frame(b"{}", 2) == bytes.fromhex("02 00000002 7b7d")


def test_error_details():
    details = REFUSALS["rate_limited"].but(retry_after=3).to_json("value")["details"]
    assert details == [
        {"type": "aiserver.v1.ErrorDetails", "value": "CDISGQoJU2xvdyBkb3duEgpUcnkgbGF0ZXIuIAEYAQ"},
        {"type": "google.rpc.RetryInfo", "value": "CgIIAw"},
    ]


@pytest.mark.parametrize("name", [name for name, refusal in REFUSALS.items() if refusal.enum])
def test_every_refusal_names_an_enum_value_of_the_schema(name):
    value = base64.b64decode(REFUSALS[name].to_json("value")["details"][0]["value"] + "==")
    error = aiserver.ErrorDetails.FromString(value).error
    assert aiserver.ErrorDetails.Error.Name(error) == f"ERROR_{REFUSALS[name].enum}"
