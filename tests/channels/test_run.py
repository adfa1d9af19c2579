import itertools
import json

import pytest

from cursord.api.errors import Code
from cursord.channels.agent import signals
from cursord.channels.agent.machine import Phase
from cursord.channels.events import TurnFinished
from tests.support.machine import Bench


def call(bench, number):
    bench.exec(number, mcp_args={"tool_name": "weather", "tool_call_id": f"call\n{number}"})


def test_replies_match_the_published_bytes():
    bench = Bench()
    bench.feed(exec_server_message={"id": 5, "pi_read_args": {"path": "a"}})
    bench.answer({"text": "x"})
    bench.machine.acknowledge_blob(2)
    bench.wait(5)
    bench.machine.cancel(bench.now)
    bench.collect()
    assert [message.SerializeToString().hex() for message in bench.sent] == [
        *("120a0805f202050a030a0178", "2a040a020805", "1a0408021a00", "3a00", "22021a00")
    ]


def test_f30_usage_counts_cached_input_once_and_invents_nothing():
    bench = Bench()
    bench.update(turn_ended={"input_tokens": 100_000, "cache_read_tokens": 95_000})
    assert bench.signals == [TurnFinished({"inputTokens": 5000, "cacheReadTokens": 95_000})]


def test_only_turn_ended_completes():
    bench = Bench()
    bench.update(text_delta={"text": "All done."})
    bench.machine.close(None)
    assert (bench.machine.phase, bench.machine.error.code) == (Phase.BROKEN, Code.INTERRUPTED)


def test_the_text_of_one_read_is_one_event():
    bench = Bench()
    bench.feed(*[bytes.fromhex("0a050a030a0161")] * 3)
    assert bench.events == [{"text": {"text": "aaa"}}]


@pytest.mark.parametrize(("heartbeats", "limit"), [(False, 90), (True, 300)])
def test_f03_silence_and_lack_of_progress_have_a_timer_each(heartbeats, limit):
    bench = Bench()
    bench.wait(limit - 1, heartbeats)
    assert bench.machine.phase is Phase.OPEN
    bench.wait(1, heartbeats)
    assert bench.machine.error.code is Code.STALLED


def test_f04_tools_and_token_counts_are_not_a_stall():
    bench = Bench()
    call(bench, 1)
    bench.wait(600)
    kinds = [message.WhichOneof("message") for message in bench.sent]
    assert kinds.count("client_heartbeat") == kinds.count("exec_client_control_message") == 200
    bench.answer({})
    for _ in range(3):
        bench.wait(299)
        bench.update(token_delta={"tokens": 1})
    assert bench.machine.phase is Phase.OPEN


@pytest.mark.parametrize("order", list(itertools.permutations(["first", "second", "hosted", "count"])))
def test_f06_a_batch_closes_when_its_count_is_met_in_any_order(order):
    bench = Bench()
    moves = {
        "first": lambda: call(bench, 1),
        "second": lambda: call(bench, 2),
        "hosted": lambda: bench.update(tool_call_completed={"call_id": "h", "tool_call": {"web_search_tool_call": {}}}),
        "count": lambda: bench.update(tool_requests_listed={"call_count": 3}),
    }
    closed = []
    for name in order:
        bench.now += 1.2
        moves[name]()
        closed.append(bench.batches)
    assert closed == [0, 0, 0, 1]
    assert bench.steps == 1 or order[0] == "hosted"


@pytest.mark.parametrize(("count", "patience"), [(None, 1.5), (2, 30)])
def test_a_missing_or_unmet_count_only_delays_the_batch(count, patience):
    bench = Bench()
    if count:
        bench.update(tool_requests_listed={"call_count": count})
    call(bench, 1)
    bench.wait(patience - 0.1)
    assert bench.batches == 0
    bench.wait(0.2)
    assert bench.batches == 1


def test_a_checkpoint_holds_a_result_only_once_cursor_has_taken_it():
    bench = Bench()

    def checkpoint(*pending):
        state = signals.pb.ConversationStateStructure(pending_tool_calls=pending)
        bench.feed(conversation_checkpoint_update=state.SerializeToString())
        return bench.signals[-1].holds

    shown = {"call_id": "call\n1", "tool_call": {"mcp_tool_call": {}}}
    bench.update(tool_call_started=shown)
    call(bench, 1)
    call(bench, 2)
    assert checkpoint() == set()
    bench.answer({})
    bench.answer({})
    assert checkpoint(json.dumps({"toolCallId": "call\n2"})) == set()
    bench.update(tool_call_completed=shown)
    assert checkpoint() == {"call\n1", "call\n2"}


def test_a_blob_write_with_no_data_stores_nothing():
    bench = Bench()
    bench.feed(kv_server_message={"set_blob_args": {"blob_id": b"i" * 32}})
    assert bench.signals == [signals.BlobGiven(0, b"i" * 32, None)]


def test_after_a_cancel_execs_are_refused_and_any_end_is_the_cancellation():
    bench = Bench()
    bench.machine.cancel(0)
    bench.exec(shell_args={"command": "c"})
    bench.update(turn_ended={})
    bench.wait(2)
    assert (bench.results[0].WhichOneof("result"), bench.asks, bench.machine.phase) == ("rejected", [], Phase.CANCELLED)
