"""Every exec and query, to a client that can do everything and to one that can do nothing."""

import pytest

from cursord.api.errors import Code
from cursord.channels.agent.execs.table import EXECS
from cursord.channels.agent.machine import Phase
from cursord.channels.agent.queries import QUERIES
from cursord.channels.agent.signals import UnknownField
from cursord.channels.events import CallRefused
from cursord.generated import agent as pb
from tests.support.machine import EVERYTHING, Bench

PATH, COMMAND = {"path": "a.txt"}, {"command": "true"}
# By request number: arguments, the result's number, and its member with and without capabilities.
EXPECTED = {
    2: (COMMAND, 2, "success", "rejected"),
    3: (PATH, 3, "success", "rejected"),
    4: (PATH, 4, "success", "rejected"),
    5: ({"pattern": "x"}, 5, "success", "error"),
    7: (PATH, 7, "success", "rejected"),
    8: (PATH, 8, "success", "rejected"),
    9: (PATH, 9, "success", "rejected"),
    10: ({}, 10, "success", "success"),
    11: ({"tool_name": "weather"}, 11, "success", "tool_not_found"),
    14: (COMMAND, 14, "exit", "rejected"),
    16: (COMMAND, 16, "success", "rejected"),
    17: ({}, 17, "success", "success"),
    18: ({"uri": "u"}, 18, "success", "error"),
    20: ({"url": "u"}, 20, "success", "error"),
    21: ({}, None, None, None),
    22: ({}, None, None, None),
    23: ({"shell_id": 1}, 23, "success", "error"),
    27: ({"request": {"stop": b""}}, 27, "response", "response"),
    28: ({"prompt": "p"}, 28, "success", "error"),
    29: (PATH, None, None, None),
    30: ({}, 30, "status", "status"),
    31: ({}, 31, "status", "status"),
    36: ({}, 36, "success", "success"),
    37: ({"agent_id": "a"}, 37, "not_found", "not_found"),
    38: ({}, None, None, None),
    40: (PATH, None, None, None),
    41: ({}, 41, None, None),
    42: ({}, 42, None, None),
    43: ({}, 43, None, None),
    44: ({}, None, None, None),
    45: (PATH, 46, "success", "error"),
    46: (COMMAND, 47, "success", "error"),
    47: ({**PATH, "edits": [{"old_text": "old", "new_text": "new"}]}, 48, "success", "rejected"),
    48: (PATH, 49, "success", "rejected"),
    49: ({"pattern": "x"}, 50, "success", "error"),
    50: ({"pattern": "*"}, 51, "success", "error"),
    51: ({}, 52, "success", "error"),
    52: (COMMAND, 55, "success", "rejected"),
    53: ({}, None, None, None),
    54: (b"", None, None, None),
    56: (b"", None, None, None),
}
# By number: the query, and what the response holds with and without capabilities.
EXPECTED_QUERIES = {
    2: ({}, "approved", "rejected"),
    3: ({}, "success", "rejected"),
    4: ({"args": {"target_mode_id": "spec"}}, "approved", "rejected"),
    5: ({}, "approved", "rejected"),
    6: ({}, "approved", "rejected"),
    7: ({}, "success", "error"),
    8: ({}, "success", "success"),
    9: ({}, "approved", "rejected"),
    10: (b"", "rejected", "rejected"),
    11: (b"", "rejected", "rejected"),
    12: ({}, "approved", "rejected"),
    13: (b"", "failure", "failure"),
    14: (b"", "rejected", "rejected"),
}


def bench_for(capable):
    return Bench(EVERYTHING) if capable else Bench((), tools=())


def test_the_tables_have_a_row_for_all_that_the_schema_has():
    execs = pb.ExecServerMessage.DESCRIPTOR.oneofs_by_name["message"].fields
    queries = pb.InteractionQuery.DESCRIPTOR.oneofs_by_name["query"].fields
    assert {field.name for field in execs} == set(EXECS)
    assert {field.name for field in queries} == set(QUERIES)
    assert {field.number for field in execs} == set(EXPECTED)
    assert {field.number for field in queries} == set(EXPECTED_QUERIES)


@pytest.mark.parametrize("capable", [True, False])
@pytest.mark.parametrize("number", EXPECTED)
def test_an_exec_gets_its_own_result_and_then_its_close(number, capable):
    args, result_number, *members = EXPECTED[number]
    bench = bench_for(capable)
    bench.exec(5, **{pb.ExecServerMessage.DESCRIPTOR.fields_by_number[number].name: args})
    assert capable or not bench.asks
    while bench.asks:
        bench.answer({"text": "old", "shell": {"exitCode": 0}})
    *_, reply, close = bench.sent
    assert close.SerializeToString().hex() == "2a040a020805"
    if result_number is None:
        assert reply.exec_client_control_message.throw.id == 5
        return
    (_, echoed), (field, result) = reply.exec_client_message.ListFields()
    assert echoed == 5
    assert field.number == result_number
    assert [member.name for member, _ in result.ListFields()] == [name for name in [members[not capable]] if name]


@pytest.mark.parametrize("capable", [True, False])
@pytest.mark.parametrize("number", EXPECTED_QUERIES)
def test_f02_a_query_gets_the_response_of_its_number(number, capable):
    query, *members = EXPECTED_QUERIES[number]
    bench = bench_for(capable)
    bench.feed(interaction_query={"id": 3, pb.InteractionQuery.DESCRIPTOR.fields_by_number[number].name: query})
    if bench.asks:
        bench.answer({"approved": True, "choices": [{"questionId": "q", "optionIds": ["a"]}]})
    ((_, echoed), (field, response)) = sorted(
        bench.sent[0].interaction_response.ListFields(), key=lambda f: f[0].type == 11
    )
    response = getattr(response, "result", response)
    assert len(bench.sent) == 1
    assert echoed == 3
    assert field.number == number
    assert response.WhichOneof("result") == members[not capable]
    if not capable and number != 8:
        assert getattr(response, members[1]).ListFields(), "a refusal gives its reason"


def test_f01_an_unknown_exec_is_thrown_back_and_noted():
    bench = Bench()
    bench.feed(bytes.fromhex("1205 0807 ea0400"))
    throw, close = (message.exec_client_control_message for message in bench.sent)
    assert throw.throw.id == 7
    assert close.stream_close.id == 7
    assert bench.machine.phase == Phase.OPEN
    assert bench.signals == [UnknownField("ExecServerMessage.77"), CallRefused(by_model=False)]


def test_f02_an_unknown_query_cancels_the_run_by_its_number():
    bench = Bench()
    bench.feed(bytes.fromhex("3a05 0807 ea0400"))
    assert [message.SerializeToString().hex() for message in bench.sent] == ["22021a00"]
    assert bench.machine.error.code is Code.UNKNOWN_MESSAGE
    assert "field 77" in bench.machine.error.message


def test_f48_a_refusal_names_only_tools_that_the_client_has():
    bench = Bench({"read"}, tools=())
    bench.exec(1, shell_args={"command": "rm -r ."})
    bench.exec(2, write_args={"path": "/etc/passwd"})
    bench.feed(interaction_query={"web_search_request_query": {}})
    reasons = [result.rejected.reason for result in bench.results]
    reasons.append(bench.sent[-1].interaction_response.web_search_request_response.rejected.reason)
    assert not bench.asks
    assert [reason.rpartition(": ")[2] for reason in reasons] == ["read."] * 3
