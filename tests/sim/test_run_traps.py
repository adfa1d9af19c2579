"""Each trap of the Run fires on a client that falls into it, and not on the lenient side."""

import gzip
import json

import pytest

from cursord import sim as s
from cursord.generated import agent as pb
from cursord.sim.faults import kind_of
from cursord.sim.run import blob_id
from tests.sim.client import framed
from tests.support.sim import take_violations

SCHEMA = {"struct_value": {"type": "object"}}
EVERYTHING = [[s.Exec("pi_read_args"), s.Shell("make"), s.WebSearch("t"), s.Delete("a")], "done"]


def changing(kind, change):
    return lambda message: change(message) if kind_of(message) == kind else message


def seed(chat, *entries):
    blobs = [entry if isinstance(entry, bytes) else json.dumps(entry).encode() for entry in entries]
    chat.blobs |= {blob_id(blob): blob for blob in blobs}
    chat.state = pb.ConversationStateStructure(root_prompt_messages_json=map(blob_id, blobs)).SerializeToString()


def call(call_id):
    return {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": call_id, "toolName": "t", "args": {}}]}


@pytest.mark.parametrize(
    ("withheld", "owed"),
    [
        ("get_blob_result", "a reply to get_blob_args"),
        ("set_blob_result", "a reply to set_blob_args"),
        ("stream_close", "stream_close for request_context_args"),
        ("web_search_request_response", "a response to web_search_request_query"),
    ],
)
async def test_an_unanswered_request_parks_the_turn(sim, chat, clock, withheld, owed):
    sim.script("first", EVERYTHING)
    chat.files["a"] = "x"
    await chat.turn()
    chat.tamper = changing(withheld, lambda message: None)
    await chat.turn()
    assert (chat.end, chat.kinds[-1]) == ("parked", "heartbeat")
    assert sim.runs[1].owed[0].startswith(owed)


def with_exec(**fields):
    def change(message):
        message.exec_client_message.MergeFrom(pb.ExecClientMessage(**fields))
        return message

    return change


@pytest.mark.parametrize(
    ("kind", "change", "violation"),
    [
        ("pi_read_result", with_exec(id=77), "a reply to exec 77"),
        ("pi_read_result", with_exec(pi_bash_result={}), "pi_read_args was answered with pi_bash_result"),
        ("mcp_state_exec_result", lambda message: None, "closed with no result"),
        ("shell_stream", with_exec(shell_stream={"start": {}}), "closed with no result or ending"),
        ("set_blob_result", lambda message: framed(gzip.compress(message.SerializeToString()), 1), "compressed"),
    ],
)
async def test_a_wrong_reply_parks_the_turn(sim, chat, clock, kind, change, violation):
    sim.script(EVERYTHING)
    chat.files["a"] = "x"
    chat.context.tools.add(name="t", input_schema=SCHEMA)
    chat.tamper = changing(kind, change)
    await chat.turn()
    assert chat.end == "parked"
    assert violation in take_violations(sim)[0]


async def test_a_delete_with_no_size_parks_unless_the_file_was_empty(sim, chat, clock):
    sim.script([s.Delete("a"), "done"])
    assert (await chat.turn()).end == "parked"
    assert take_violations(sim) == ["a delete succeeded with no file_size"]
    sim.empty_files.add("a")
    assert (await chat.turn(None)).text == "done"


async def test_the_lenient_side_needs_no_stream_close(sim, chat):
    sim.switches.require_stream_close = False
    chat.tamper = changing("stream_close", lambda message: None)
    assert (await chat.turn()).end == {}


async def test_a_result_with_no_member_reads_as_an_empty_success(sim, chat):
    def blank(message):
        message.exec_client_message.read_result.Clear()
        return message

    sim.script([s.Read("a"), "done"])
    chat.tamper = changing("read_result", blank)
    await chat.turn()
    assert [(result.text, result.is_error) for result in sim.runs[0].results] == [("", False)]


@pytest.mark.parametrize("fixed", [True, False])
async def test_only_typed_rules_of_the_first_turn_reach_the_model(sim, chat, fixed):
    sim.switches.rules_fixed_at_first_turn = fixed
    chat.context.rules.add(content="untyped")
    rule = chat.context.rules.add(content="early", type={"global": {}})
    await chat.turn()
    rule.content = "late"
    await chat.turn()
    seen = sim.runs[1].prompt.texts("context")[0]
    assert "untyped" not in seen
    assert ("early" in seen) == fixed
    assert ("late" in seen) == (not fixed)


async def test_seeding_drops_system_entries_and_rules(sim, chat):
    chat.context.rules.add(content="the rule", type={"global": {}})
    seed(chat, {"role": "system", "content": "the system"}, {"role": "user", "content": "the past"})
    await chat.turn("now")
    assert sim.runs[0].prompt.text == "the past\n\nnow"


async def test_five_prepended_messages_and_the_image_are_kept(sim, chat):
    message = {"text": "now", "selected_context": {"selected_images": [{"mime_type": "image/png", "data": b"png"}]}}
    action = {"user_message": message, "prepend_user_messages": [{"text": str(n)} for n in range(7)]}
    await chat.turn(action={"user_message_action": action})
    assert sim.runs[0].prompt.texts("history") == list("23456")
    assert sim.runs[0].prompt.images == ["data:image/png;base64,cG5n"]


async def test_badly_advertised_tools_do_not_reach_the_model(sim, chat):
    def without_the_last(message):
        message.exec_client_message.mcp_state_exec_result.success.servers[0].tools.pop()
        return message

    chat.context.tools.add(name="good", input_schema=SCHEMA)
    chat.context.tools.add(name="json_text", input_schema={"string_value": "{}"})
    chat.context.tools.add(name="unstated", input_schema=SCHEMA)
    chat.tamper = changing("mcp_state_exec_result", without_the_last)
    await chat.turn(mcp_tools={"mcp_tools": [{"name": "request_only", "input_schema": SCHEMA}]})
    assert [tool.name for tool in sim.runs[0].prompt.tools] == ["good"]


@pytest.mark.parametrize(("count", "schema"), [(331, SCHEMA), (1, {"struct_value": {"items": {"anyOf": [{}]}}})])
async def test_too_many_tools_or_a_union_fails_the_run(sim, chat, count, schema):
    for number in range(count):
        chat.context.tools.add(name=f"t{number}", input_schema=schema)
    assert (await chat.turn(requested_model={"model_id": "claude-fable-5"})).code == "resource_exhausted"
    assert take_violations(sim)


async def test_a_miss_answered_as_empty_blanks_the_history(sim, chat):
    await chat.turn("the code is 7")
    chat.blobs.clear()
    assert (await chat.turn()).end == {}
    assert "code is 7" not in sim.runs[1].prompt.text
    assert "no data" in take_violations(sim)[0]


def model(model_id, max_mode=False, **parameters):
    listed = [{"id": name, "value": value} for name, value in parameters.items()]
    return {"requested_model": {"model_id": model_id, "max_mode": max_mode, "parameters": listed}}


OPUS_1M = {"thinking": "true", "context": "1m", "effort": "high"}


@pytest.mark.parametrize(
    ("form", "fields", "code"),
    [
        ("name", {"first": pb.AgentClientMessage(client_heartbeat={})}, "invalid_argument"),
        ("name", {"conversation_state": None}, "invalid_argument"),
        ("name", {"custom_system_prompt": "x"}, "invalid_argument"),
        ("name", {"action": {"resume_action": {}}}, "invalid_argument"),
        ("name", {"model_details": {"model_id": "default"}}, "not_found"),
        ("name", {"model_details": {"model_id": "default"}, "requested_model": None}, None),
        ("name", model("composer-2.5-fast", fast="true"), "not_found"),
        ("slug", model("composer-2.5-fast", fast="true"), None),
        ("slug", model("claude-opus-5", True, **OPUS_1M), "not_found"),
        ("name", model("claude-opus-5", True, **OPUS_1M), None),
        ("name", model("claude-opus-5", **OPUS_1M), "failed_precondition"),
        ("name", model("claude-opus-5@1m", True, **OPUS_1M), "not_found"),
        ("name", model("claude-opus-5", effort="high"), None),
        ("name", model("claude-opus-5", thinking="false", effort="high"), "not_found"),
        ("name", model("kimi-k3"), "failed_precondition"),
        ("name", model("kimi-k3", True), None),
    ],
)
async def test_run_requests_are_judged(sim, chat, form, fields, code):
    sim.switches.model_id_form = form
    await chat.turn(**fields)
    assert chat.end.get("error", {}).get("code") == code
    assert sim.requests[0].status == 200
    take_violations(sim)


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        ([{"role": "user", "content": [{"type": "image", "image": "cG5n"}]}], "internal"),
        ([b"not JSON"], "internal"),
        ([{"role": "user", "content": [{"type": "text"}]}], "internal"),
        ([call("a|b")], "resource_exhausted"),
        ([call("a"), call("a")], "resource_exhausted"),
    ],
)
async def test_bad_seeded_history_fails_the_run(sim, chat, entries, code):
    seed(chat, *entries)
    assert (await chat.turn()).code == code
    assert take_violations(sim)


async def test_a_bad_conversation_is_refused_bare(sim, chat):
    sim.bad_conversations.add(chat.id)
    assert (await chat.turn()).end == {"error": {"code": "resource_exhausted", "message": "Error"}}


async def test_a_checkpoint_must_keep_its_unknown_fields(sim, chat):
    await chat.turn()
    state = pb.ConversationStateStructure.FromString(chat.state)
    state.DiscardUnknownFields()
    assert (await chat.turn(conversation_state=state.SerializeToString())).code == "invalid_argument"
    assert "unknown fields" in take_violations(sim)[0]


async def test_open_calls_cannot_move_to_another_conversation(sim, chat):
    sim.script([s.Shell("make")])
    sim.inject("reset", after="checkpoint", skip=1)
    await chat.turn()
    assert (await chat.turn(None, conversation_id="other")).code == "invalid_argument"
    assert "pending_tool_calls" in take_violations(sim)[0]


async def test_repeating_a_final_error_is_a_violation(sim, chat):
    sim.inject("allowance_spent")
    request = chat.request("hi")
    await chat.turn(first=request)
    assert not sim.violations
    await chat.turn(first=request)
    assert "isRetryable" in take_violations(sim)[0]


@pytest.mark.parametrize("how", ["error", "close"])
async def test_a_region_bound_account_is_served_only_by_its_host(sim, chat, how):
    sim.switches.region_bound = how
    await chat.turn()
    assert chat.seen == []
    assert (chat.end == "eof") if how == "close" else (chat.code == "unauthenticated")
    chat.url = sim.regional_url
    assert (await chat.turn()).end == {}


async def test_headers_and_the_machine_id_are_checked(sim, chat):
    for machine, code in (("a", None), ("b", "resource_exhausted")):
        chat.headers["x-cursor-checksum"] = "9cbI1oq/" + machine * 64
        assert (await chat.turn()).end.get("error", {}).get("code") == code
    del chat.headers["x-ghost-mode"]
    assert (await chat.turn()).code == "invalid_argument"
    assert len(take_violations(sim)) == 2


async def test_an_upload_stops_when_the_window_is_not_renewed(sim, chat, clock):
    sim.switches.window = 1000
    chat.files["big"] = "x" * 100_000
    sim.script([s.Read("big"), "done"])
    sim.inject("stop_reading", "read_args")
    assert (await chat.turn()).end == "parked"
    assert (await chat.turn()).text == "done"


@pytest.mark.parametrize(("position", "index"), [("first", 0), ("last", 2)])
async def test_the_call_count_includes_server_calls(sim, chat, position, index):
    sim.switches.call_count = position
    sim.script([[s.Read("a"), s.Hosted(announced=False), s.Read("b")], "done"])
    await chat.turn()
    kinds = [kind for kind in chat.kinds if kind in ("read_args", "tool_requests_listed")]
    assert kinds.index("tool_requests_listed") == index
    assert chat.seen[chat.kinds.index("tool_requests_listed")].interaction_update.tool_requests_listed.call_count == 3


async def test_ending_the_request_side_while_a_reply_is_owed_parks_the_turn(sim, chat, clock):
    chat.on_message = lambda kind: kind == "request_context_args" and chat.half_close()
    assert (await chat.turn()).end == "parked"
    assert "ended its side" in take_violations(sim)[0]


async def test_a_mute_connection_loses_even_heartbeats(sim, chat, clock):
    chat.on_message = lambda kind: setattr(sim.connections[0], "mute", True)
    assert ((await chat.turn()).end, chat.kinds) == ("parked", ["request_context_args"])


async def test_an_error_can_come_as_the_status(sim, chat):
    sim.inject(s.Fault("http_error", "rate_limited"))
    await chat.turn()
    assert sim.requests[0].status == 429
    assert chat.seen == []


async def test_the_awkward_habits_show_on_the_wire(sim, chat):
    sim.switches.set(**s.AWKWARD)
    sim.script([s.Mcp("never_advertised", {"n": 1}), "done"])
    await chat.turn()
    probe, real, again = [m.exec_server_message for m in chat.seen if kind_of(m) == "mcp_args"]
    assert probe.mcp_args.smart_mode_approval_only is True
    assert real == again
    assert "\n" in real.mcp_args.tool_call_id
    assert real.mcp_args.args["n"].WhichOneof("kind") == "number_value"
    assert chat.kinds.count("request_context_args") == 2
    assert chat.kinds.index("checkpoint") < chat.kinds.index("set_blob_args")
    assert "checkpoint" in chat.kinds[chat.kinds.index("turn_ended") :]
    assert any(not write.request.set_blob_args.blob_data for write in sim.runs[0].blob_requests)
    assert all(message.HasField("ttft_breakdown") for message in chat.seen)
