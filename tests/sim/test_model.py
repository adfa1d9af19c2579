"""The scripted model behaves like one, across turns, resumes and rebuilds."""

import pytest

from cursord import sim as s
from cursord.generated import agent as pb

SCHEMA = {"struct_value": {"type": "object"}}


@pytest.mark.parametrize("switches", [{}, s.AWKWARD], ids=["plain", "awkward"])
async def test_every_kind_of_call_completes_and_the_next_turn_sees_it(sim, chat, switches):
    sim.switches.set(**switches)
    chat.files = {"a.py": "x = 1\n", "old": "junk"}
    chat.context.tools.add(name="host-add", tool_name="add", provider_identifier="host", input_schema=SCHEMA)
    served = [
        s.Read("a.py"), s.Write("b", "new"), s.Delete("old"), s.Grep("x"), s.Glob("*"), s.Shell("make"),
        s.Mcp("add", {"n": 1}), s.Question("Which?", ["a"]), s.Plan("p"), s.SwitchMode("plan"), s.WebSearch("t"),
        s.WebFetch("u"), s.Todos({"one": "completed"}), s.Hosted(announced=False),
        s.GenerateImage("cat", b"\xff", "c.png"),
        s.Exec("pi_read_args", {"path": "a"}), s.Query("exa_search_request_query"),
    ]  # fmt: skip
    thrown = [s.Ls(), s.Subagent("look"), s.Exec(99), s.Exec("adopt_args")]
    sim.script([s.Think("hm"), served, thrown, s.Edit("a.py", "1", "2"), "done: {result}"], "second")

    await chat.turn("the code is 7")
    assert (chat.text, chat.end) == ("done: Wrote a.py.", {})
    assert chat.files == {"a.py": "x = 2\n", "b": "new", "c.png": b"\xff"}
    assert [result.is_error for result in sim.runs[0].prompt.results] == [False] * 17 + [True] * 4 + [False]

    await chat.turn("again")
    assert chat.text == "second"
    assert "the code is 7" in sim.runs[1].prompt.text
    assert "host-add" in sim.runs[1].prompt.text


@pytest.mark.parametrize("ids", ["same", "new"])
async def test_a_resume_asks_again_for_the_open_call(sim, chat, ids):
    sim.switches.resumed_call_ids = ids
    sim.script(["one ", s.Shell("make"), "two"])
    sim.inject("reset", after="checkpoint", skip=1)
    assert (await chat.turn()).end == "reset"
    assert chat.ran[0][0] in pb.ConversationStateStructure.FromString(chat.state).pending_tool_calls[0]

    assert (await chat.turn(None)).text == "two"
    assert len(chat.ran) == 2
    assert (chat.ran[0] == chat.ran[1]) == (ids == "same")


async def test_a_resume_goes_on_after_half_an_answer(sim, chat):
    sim.script(["half ", s.Checkpoint(), s.Fault("eof"), "rest"])
    assert ((await chat.turn()).text, chat.end) == ("half ", "eof")
    assert ((await chat.turn(None)).text, chat.end) == ("rest", {})


@pytest.mark.parametrize(("history", "ran"), [("do it\nran make: out", ["test"]), ("do it", ["make", "test"])])
async def test_after_a_rebuild_the_model_knows_only_what_it_is_told(sim, chat, history, ran):
    sim.script([s.Shell("make"), s.Fault("reset"), s.Shell("test"), "done"], "next")
    await chat.turn("do it")
    chat.id, chat.state, chat.ran = "rebuilt", b"", []
    action = {"user_message": {"text": "go on"}, "prepend_user_messages": [{"text": history}]}
    assert (await chat.turn(action={"user_message_action": action})).text == "done"
    assert [command for _, command in chat.ran] == ran
    assert (await chat.turn("more")).text == "next"


async def test_a_call_that_leaves_no_trace_is_not_skipped(sim, chat):
    sim.script([s.Todos({"a": "pending"}), "done"])
    await chat.turn()
    assert [result.name for result in sim.runs[0].results] == ["todos"]


async def test_a_cancel_gets_a_checkpoint_with_no_tokens_and_no_turn_end(sim, chat):
    sim.script(["so far", s.Pause(100), "never"])
    chat.on_message = lambda kind: kind == "text_delta" and chat.send(conversation_action={"cancel_action": {}})
    await chat.turn()
    assert (chat.text, chat.kinds[-1], chat.end) == ("so far", "checkpoint", {})
    assert pb.ConversationStateStructure.FromString(chat.state).token_details.used_tokens == 0


@pytest.mark.parametrize(
    ("policy", "context", "states"),
    [
        ("deliver", "user_context", ["queued", "delivered"]),
        ("deliver", "system_context", ["rejected"]),
        ("next_turn", "user_context", ["queued_for_next_turn"]),
        ("ignore", "user_context", []),
    ],
)
async def test_steering(sim, chat, policy, context, states):
    sim.switches.steering = policy
    sim.script([s.Shell("make"), "done"])
    body = {"user_message": {"text": "and push"}} if context == "user_context" else {}
    steer = {"inject_context_action": {"injection_id": "i", "expected_run_id": "run", context: body}}
    chat.on_message = lambda kind: kind == "shell_stream_args" and chat.send(conversation_action=steer)
    await chat.turn()
    seen = [message.interaction_update.context_injection_state.state.WhichOneof("state") for message in chat.seen]
    assert list(filter(None, seen)) == states
    assert ("and push" in sim.runs[0].prompt.text) == ("delivered" in states)


async def test_a_summarize_run_replaces_the_history(sim, chat):
    sim.script("a long answer")
    await chat.turn("first")
    await chat.turn(action={"summarize_action": {}})
    assert [kind for kind in chat.kinds if "summ" in kind] == ["summary_started", "summary", "summary_completed"]
    await chat.turn("second")
    assert "first" in sim.runs[2].prompt.text
    assert "a long answer" not in sim.runs[2].prompt.text


async def test_counters_are_summed_over_steps(sim, chat, clock):
    sim.script([s.Shell("a"), s.Pause(30, tokens_every=10), s.Shell("b"), "done"])
    await chat.turn()
    used = pb.ConversationStateStructure.FromString(chat.state).token_details.used_tokens
    ended = next(m.interaction_update.turn_ended for m in chat.seen if m.interaction_update.HasField("turn_ended"))
    assert ended.input_tokens > used > 0
    assert ended.input_tokens > ended.cache_read_tokens > 0


async def test_a_raw_script_drives_one_run(sim, chat):
    @sim.raw
    async def script(run):
        key = await run.set_blob(b"x" * 200_000)
        assert len((await run.get_blob(key)).blob_data) == 200_000
        await run.say((await run.exec(pi_read_args={"path": "a"})).result.success.output)
        await run.end_turn(input_tokens=9)

    assert ((await chat.turn()).text, chat.end) == ("x", {})
    assert (await chat.turn("hello")).text == "The simulated model heard: hello"


@pytest.mark.parametrize(
    ("fault", "end"),
    [
        ("reset", "reset"), ("goaway", "closed"), ("drop", "closed"), ("eof", "eof"), ("truncated_frame", "eof"),
        ("grpc_trailer", "eof"), ("clean_end", {}), ("corrupt_frame", "corrupt"), ("silence", "parked"),
        ("refuse_stream", "reset"), ("oversized_frame", "parked"),
        ("heartbeats", "parked"), ("unavailable", {"error": {"code": "unavailable", "message": "Error"}}),
    ],
)  # fmt: skip
async def test_faults_break_one_run(sim, chat, clock, fault, end):
    sim.inject(fault, "text_delta")
    await chat.turn()
    assert chat.end == end
    assert chat.text == ""
    assert ("heartbeat" in chat.kinds) == (fault == "heartbeats")
    assert "turn_ended" in (await chat.turn()).kinds


async def test_the_hook_sees_every_frame_and_a_graceful_goaway_lets_the_run_finish(sim, chat):
    kinds = []

    def hook(run, frame):
        kinds.append(frame.kind)
        return "goaway_graceful" if frame.index == 2 else None

    sim.before_frame = hook
    await chat.turn()
    assert (chat.goaway, chat.end) == (True, {})
    assert kinds == ["headers", *chat.kinds, "end"]


async def test_an_edit_is_written_with_lf_and_an_unapplied_range_is_cut_by_the_server(sim, chat):
    chat.files = {"crlf": "a\r\nb\r\n", "log": "1\n2\n3"}
    sim.script([s.Edit("crlf", "a\r\nb", "c"), s.Read("log", -2, 1), "done"])
    await chat.turn()
    edit, read = sim.runs[0].results
    assert "occurs 0 times" in edit.text
    assert read.text == "2"
