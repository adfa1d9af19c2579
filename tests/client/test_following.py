"""The follower against a hand-played daemon, for the moments that real processes cannot be made to hit."""

import json

import pytest

from cursord.client import Code, CursordError, DaemonUnavailable
from cursord.client.answers import Answer
from cursord.client.following import RECONNECT_DELAYS, Follower


class Peer:
    def __init__(self, opening=("StartTurn", {"session": "s", "requestId": "r"})):
        self.follower = Follower({"session": "s", "runTools": True, "owner": "me"}, opening)
        self.follower.connected()

    def requests(self):
        """What has been sent since last asked, by method."""
        return {request["method"]: request for request in map(json.loads, self.follower.outgoing().splitlines())}

    def reply(self, request, result=None, code=None):
        body = (
            {"error": {"code": -32000, "message": "No.", "data": {"code": code}}} if code else {"result": result or {}}
        )
        self.send({"id": request["id"], **body})

    def event(self, seq, session="s", turn="t1", **kind):
        self.send({"method": "event", "params": {"session": session, "turnId": turn, "seq": seq, **kind}})

    def call(self, seq, name="shell", session="s", **more):
        self.event(seq, session, toolCall={"id": f"c{seq}", "name": name, "builtin": True, "execute": True, **more})

    def send(self, message):
        for byte in json.dumps(message, ensure_ascii=False).encode() + b"\n":
            self.follower.receive(bytes([byte]))

    def reconnect(self):
        self.follower.lost()
        self.follower.connected()
        return self.requests()


@pytest.fixture
def peer():
    peer = Peer()
    peer.reply(peer.requests()["StartTurn"], {"session": "s", "turnId": "t1", "seq": 1})
    peer.reply(peer.requests()["Attach"])
    peer.event(1, turnStarted={"text": "Größe"})
    return peer


def test_an_unanswered_start_is_repeated_under_its_request_id():
    peer = Peer()
    assert peer.requests() == peer.reconnect()


def test_a_cancel_waits_until_the_turn_is_known_to_be_ours():
    peer = Peer()
    peer.follower.cancel()
    requests = peer.requests()
    assert list(requests) == ["StartTurn"]
    peer.reply(requests["StartTurn"], {"session": "s", "turnId": "t1", "seq": 1})
    assert list(peer.requests()) == ["Attach", "CancelTurn"]


def test_only_the_sessions_own_events_advance_after_seq(peer):
    peer.event(2, text={"text": "a"})
    peer.call(40, session="child")
    assert peer.reconnect()["Attach"]["params"]["afterSeq"] == 2
    (job,) = peer.follower.take_jobs()
    peer.follower.finish(job, {"text": "done"})
    assert peer.requests()["SubmitToolResult"]["params"] == {"session": "child", "callId": "c40", "text": "done"}


def test_a_call_that_comes_again_runs_once_and_its_result_is_sent_until_acknowledged(peer):
    peer.call(2)
    (job,) = peer.follower.take_jobs()
    peer.reconnect()
    peer.call(2, redelivered=True)
    peer.follower.finish(job, {"text": "done"})
    sent = peer.requests()["SubmitToolResult"]
    assert peer.reconnect()["SubmitToolResult"] == sent
    peer.call(2, redelivered=True)
    peer.reply(sent)
    assert "SubmitToolResult" not in peer.reconnect()
    assert peer.follower.take_jobs() == []
    assert [event["seq"] for event in peer.follower.events] == [1, 2]


@pytest.mark.parametrize(("name", "builtin"), [("shell", True), ("edit", True), ("fetch", True), ("read", False)])
def test_somebody_elses_call_is_answered_as_unknown(peer, name, builtin):
    peer.call(2, name, builtin=builtin, redelivered=True)
    assert peer.follower.take_jobs() == []
    assert peer.requests()["SubmitToolResult"]["params"]["cause"] == "UNKNOWN"


def test_somebody_elses_plain_read_is_repeated(peer):
    peer.call(2, "grep", redelivered=True)
    assert [job.call["name"] for job in peer.follower.take_jobs()] == ["grep"]


def test_a_withdrawn_call_is_stopped_and_not_answered(peer):
    peer.call(2)
    (job,) = peer.follower.take_jobs()
    peer.call(3)
    for seq in (2, 3):
        peer.event(seq + 2, toolResult={"callId": f"c{seq}", "cause": "WITHDRAWN"})
    assert job.stopped.is_set()
    assert peer.follower.take_jobs() == []
    peer.follower.finish(job, {"text": "late"})
    assert peer.requests() == {}


def test_tools_that_were_taken_over_are_not_taken_back_by_a_reconnect(peer):
    peer.event(2, ownerChanged={"owner": "another"})
    assert not peer.reconnect()["Attach"]["params"]["runTools"]
    peer.call(3)  # The other has left.
    assert peer.reconnect()["Attach"]["params"]["runTools"]


def test_a_result_that_came_too_late_is_no_error(peer):
    peer.call(2)
    peer.follower.finish(*peer.follower.take_jobs(), {"text": "done"})
    peer.reply(peer.requests()["SubmitToolResult"], code="RESULT_CONFLICT")
    assert peer.requests() == {}


def test_a_result_that_is_refused_becomes_an_error_result(peer):
    peer.call(2)
    peer.follower.finish(*peer.follower.take_jobs(), {"images": [{"mimeType": "image/bmp"}]})
    peer.reply(peer.requests()["SubmitToolResult"], code="INVALID_ARGUMENT")
    assert peer.requests()["SubmitToolResult"]["params"]["isError"]


def test_only_the_end_of_its_own_turn_ends_it(peer):
    peer.event(2, turn="t0", turnEnded={"status": "CANCELLED"})
    assert peer.follower.ended is None
    peer.event(3, turnEnded={"status": "COMPLETED"})
    assert peer.follower.ended == {"status": "COMPLETED"}


def test_a_session_that_has_gone_is_an_error_not_a_wait(peer):
    with pytest.raises(CursordError) as raised:
        peer.reply(peer.reconnect()["GetSession"], code="NOT_FOUND")
    assert raised.value.code is Code.NOT_FOUND


def test_reconnecting_is_bounded_unless_the_turn_advances(peer):
    for seq in range(2, 30):
        assert peer.follower.lost() == 0
        if seq < 15:
            peer.event(seq, text={"text": "a"})
        else:
            peer.event(seq, "child", toolResult={"callId": f"c{seq}"})
    assert tuple(peer.follower.lost() for _ in RECONNECT_DELAYS) == RECONNECT_DELAYS
    with pytest.raises(DaemonUnavailable):
        peer.follower.lost()


def test_an_answer_drops_what_was_retracted_and_streams_no_repeat():
    answer = Answer()
    events = [
        {"seq": 1, "text": {"text": "Let me look."}},
        {"seq": 2, "toolCall": {"id": "c"}},
        {"seq": 3, "text": {"text": "It is "}},
        {"seq": 4, "retracted": {"fromSeq": 3, "text": "It is "}},
        {"seq": 5, "text": {"text": "It is fine."}},
    ]
    assert "".join(map(answer.add, events)) == str(answer) == "Let me look.\n\nIt is fine."
