"""Which session a request gets, and what is asked of the service. The service here is a table of sessions."""

import contextlib
import time

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.gateway.matching import ORPHAN_SECONDS, Matcher
from cursord.gateway.prompt import prepare
from cursord.gateway.recent import RETRY_SECONDS
from cursord.gateway.request import HostMessage, HostRequest
from cursord.gateway.requirements import Requirements
from cursord.gateway.tools import ToolOffer
from cursord.service.redaction import Redactor

CALL = {"id": "cr_" + "a" * 32, "name": "note", "arguments": {}}
LATER_CALL = {**CALL, "id": "cr_" + "b" * 32}

WORK = HostMessage("user", ["work"])
HELLO = [HostMessage("user", ["hello"]), HostMessage("assistant", ["Hello."])]
STARTED = [{"turnStarted": {"text": "work", "host": "http"}}]
GREETED = [{"turnStarted": {"text": "hello", "host": "http"}}, {"text": {"text": "Hello."}}, {"turnEnded": {}}]


def asks(call):
    return [{"toolCall": call}, {"batchClosed": {}}]


def got(call, text):
    return [{"toolResult": {"callId": call["id"], "text": text}}]


def answered(text, call_id=CALL["id"]):
    return [
        WORK,
        HostMessage("assistant", calls=[{**CALL, "id": call_id}]),
        HostMessage("tool", [text], call_id=call_id),
    ]


def prompt(messages, chat="", purpose=""):
    request = HostRequest(
        headers={"x-session-id": chat},
        digest=repr(messages),
        purpose=purpose,
        model="",
        options={},
        system="",
        messages=messages,
        offer=ToolOffer([{"name": "note"}]),
        requirements=Requirements(),
        streams=True,
    )
    return prepare(request, native_tools=True)


class Sessions:
    """Answers the matcher's questions from `add`, and notes its commands in `commands` without acting on them."""

    redactor = Redactor(list)

    def __init__(self):
        self.described = {}
        self.events = {}
        self.commands = []
        self.results = []
        self.age = 0

    def add(self, name, events, **facts):
        self.events[name] = [{**event, "seq": seq, "turnId": "t1"} for seq, event in enumerate(events, 1)]
        turns = sum("turnStarted" in event for event in events)
        self.described[name] = {"session": name, "host": "http", "seq": len(events), "turns": turns, **facts}

    async def get_session(self, request):
        if request["session"] not in self.described:
            raise CursordError(Code.NOT_FOUND, "There is no such session.")
        return self.described[request["session"]]

    async def get_journal(self, request):
        return {"turns": [{"startedAt": time.time() - self.age}]}

    async def find_session(self, request):
        said = [message["text"] for message in request.get("history", []) if message["role"] == "user"]
        for name, events in self.events.items():
            calls = [event["toolCall"]["id"] for event in events if "toolCall" in event]
            heard = [event["turnStarted"]["text"] for event in events if "turnStarted" in event]
            is_running = "status" not in self.described[name]
            if "callId" in request and any(call.startswith(request["callId"]) for call in calls):
                return {"session": name}
            if said == heard and is_running == request.get("running", False):
                return {"session": name}
        return {}

    @contextlib.asynccontextmanager
    async def attach(self, request):
        async def batches():
            yield self.events[request["session"]][request["afterSeq"] :]

        async with contextlib.aclosing(batches()) as stream:
            yield stream

    async def claim_steps(self, request):
        return {}

    async def cancel_turn(self, request):
        self.commands.append("cancel")

    async def start_turn(self, request):
        self.commands.append("start")
        return self._next_turn(request["session"])

    async def continue_turn(self, request):
        name = request["turn"]["session"]
        self.commands.append("rewind" if request.get("rewound") else "continue")
        self.results += request.get("results", [])
        goes_on = not request.get("rewound") and "status" not in self.described[name]
        return {"turnId": "t1"} if goes_on else self._next_turn(name)

    def _next_turn(self, name):
        return {"session": name, "turnId": "t2", "seq": len(self.events.get(name, [])) + 1}


@pytest.fixture
def sessions():
    return Sessions()


@pytest.fixture
async def matcher(sessions, nursery):
    return Matcher(sessions, nursery)


PARKED = [*STARTED, *asks(CALL)]
WENT_ON = [*PARKED, *got(CALL, "apples"), *asks(LATER_CALL)]
FINISHED = [*PARKED, *got(CALL, "apples"), *got(LATER_CALL, "pears"), {"turnEnded": {}}]
OPEN = {"openCalls": [CALL]}
DONE = {"status": "COMPLETED"}
MORE = HostMessage("user", ["more"])

# The session's events and state, the request's messages, the commands, and the event after which the answer begins.
PLACES = {
    "a follow-up": (GREETED, DONE, [*HELLO, WORK], ["start"], 3),
    "results": (PARKED, OPEN, answered("apples"), ["continue"], 3),
    "results and a message": (PARKED, OPEN, [*answered("apples"), MORE], ["continue"], 3),
    "the same results again": (WENT_ON, {}, answered("apples"), ["continue"], 3),
    "the same results after the turn's end": (FINISHED, DONE, answered("apples"), [], 3),
    "a changed result": (WENT_ON, {}, answered("plums"), ["rewind"], 6),
    "a message after an earlier step": (
        [*WENT_ON, *got(LATER_CALL, "x")],
        {},
        [*answered("apples"), MORE],
        ["rewind"],
        7,
    ),
    "a message after a whole turn": (FINISHED, DONE, [*answered("apples"), MORE], ["start"], 6),
    "the message again, before any result": (PARKED, OPEN, [WORK], ["continue"], 1),
    "the message again, after a result": (WENT_ON, {}, [WORK], ["cancel", "start"], 6),
    "the message again, after a whole answer": (GREETED, DONE, HELLO[:1], ["start"], 3),
    "another message in mid-turn": (PARKED, OPEN, [MORE], ["cancel", "start"], 3),
    "results under the host's own ids": (PARKED, OPEN, answered("apples", "call_1"), ["cancel", "rewind"], 3),
}


@pytest.mark.parametrize(("events", "facts", "messages", "commands", "after"), PLACES.values(), ids=PLACES)
async def test_a_request_finds_its_place_in_the_session(sessions, matcher, events, facts, messages, commands, after):
    sessions.add("http-s", events, **facts)
    match = await matcher.match(prompt(messages, chat="s"), arrived=0)
    assert match.session == "http-s"
    assert sessions.commands == commands
    assert match.start.after == after


NEW = "a new session"
SESSIONS = {
    "by the call that it answers": (PARKED, OPEN, prompt(answered("apples")), "known"),
    "by an open call, before a chat id": (PARKED, OPEN, prompt(answered("apples"), chat="s"), "known"),
    "by its chat id, if it is a fork": (FINISHED, DONE, prompt([*answered("apples"), MORE], chat="s"), "http-s"),
    "by its history": (GREETED, DONE, prompt([*HELLO, WORK]), "known"),
    "by a message that is being worked on": ([*GREETED, *PARKED], OPEN, prompt([*HELLO, WORK]), "known"),
    "not once that has had a result": ([*GREETED, *WENT_ON], {}, prompt([*HELLO, WORK]), NEW),
    "not if the history was the caller's own": ([*GREETED, *PARKED], {"turns": 1}, prompt([*HELLO, WORK]), NEW),
    "not by its opening words": (PARKED, OPEN, prompt([WORK]), NEW),
    "not if it asks for a title": (GREETED, DONE, prompt([*HELLO, WORK], purpose="title"), NEW),
}


@pytest.mark.parametrize(("events", "facts", "asked", "expected"), SESSIONS.values(), ids=SESSIONS)
async def test_a_request_finds_its_session(sessions, matcher, events, facts, asked, expected):
    sessions.add("known", events, **facts)
    name = (await matcher.match(asked, arrived=0)).session
    assert (NEW if asked.retry_key in name else name) == expected


async def test_a_result_reaches_its_call_under_a_shortened_id(sessions, matcher):
    sessions.add("known", PARKED, **OPEN)
    await matcher.match(prompt(answered("apples", CALL["id"][:9])), arrived=0)
    assert sessions.results == [{"callId": CALL["id"], "text": "apples", "images": [], "isError": False}]


async def test_results_for_a_turn_that_ended_long_ago_are_no_retry(sessions, matcher):
    sessions.add("known", FINISHED, **DONE)
    sessions.age = RETRY_SECONDS + 1
    await matcher.match(prompt(answered("apples")), arrived=0)
    assert sessions.commands == ["continue"]


async def test_a_late_result_does_not_erase_another_clients_turns(sessions, matcher):
    sessions.add("known", [*PARKED, *GREETED], host="chat", **DONE)
    with pytest.raises(CursordError, match="another client"):
        await matcher.match(prompt(answered("apples")), arrived=0)
    assert not sessions.commands


async def test_the_newest_request_has_the_session(sessions, matcher):
    first = await matcher.match(prompt([WORK], chat="s"), arrived=1)
    second = await matcher.match(prompt([MORE], chat="s"), arrived=3)
    with pytest.raises(CursordError, match="A newer request"):
        await matcher.match(prompt([WORK], chat="s"), arrived=2)
    await matcher.cancel_turn(first)
    assert first.scope.cancel_called
    assert not second.scope.cancel_called
    assert sessions.commands == ["start", "start"]


async def test_a_request_that_is_being_answered_keeps_its_session_from_its_twin(sessions, matcher):
    sessions.add("known", GREETED, **DONE)
    first = await matcher.match(prompt([*HELLO, WORK]), arrived=0)
    sessions.add("known", [*GREETED, *STARTED])
    twin = await matcher.match(prompt([*HELLO, WORK]), arrived=1)
    assert twin.session != first.session == "known"


@pytest.mark.parametrize(
    ("delivered", "later", "is_retry"),
    [(False, RETRY_SECONDS - 1, True), (False, RETRY_SECONDS, False), (True, 0, False)],
)
async def test_a_retry_is_expected_until_the_answer_is_delivered(autojump_clock, matcher, delivered, later, is_retry):
    first = await matcher.match(prompt([WORK]), arrived=0)
    matcher.expect_retry(first, ended_in_outage=True)
    if delivered:
        matcher.delivered(first, has_calls=False)
    await trio.sleep(later)
    again = await matcher.match(prompt([WORK]), arrived=1)
    assert (again.session == first.session) == is_retry
    assert again.follows_outage == is_retry


@pytest.mark.parametrize("fate", ["nothing comes", "a result comes", "a client attaches"])
async def test_a_run_is_closed_only_if_nobody_comes_for_its_calls(autojump_clock, sessions, matcher, fate):
    first = await matcher.match(prompt([WORK]), arrived=0)
    matcher.expect_retry(first)
    matcher.delivered(first, has_calls=True)
    sessions.add(first.session, PARKED, hasOwner=fate == "a client attaches", **OPEN)
    await matcher.match(prompt([WORK]), arrived=1)
    if fate == "a result comes":
        await matcher.match(prompt(answered("apples")), arrived=2)
    await trio.sleep(ORPHAN_SECONDS + 1)
    assert ("cancel" in sessions.commands) == (fate == "nothing comes")
