"""The call log and the order of changes, with no I/O."""

import pytest

from cursord.channels.events import CallRequested
from cursord.channels.tools.requests import ToolRequest
from cursord.sessions.calls import Call, CallLog, Replay
from cursord.sessions.running.ordering import ChangeOrder


def shell(command, **more):
    return ToolRequest("shell", {"command": command, **more}, changes=True)


def read(path, **more):
    return ToolRequest("read", {"path": path, **more})


def write(path):
    return ToolRequest("write", {"path": path}, changes=True)


def log_of(*steps, **state):
    """Answered calls, a list of them for each step. Their upstream ids are `old0`, `old1` and so on."""
    log = CallLog()
    for step, requests in enumerate(steps, 1):
        for request in requests:
            call = Call.new(request, f"old{len(log)}", turn=1, seq=2 * len(log) + 1, step=step)
            log.put(Call(call.id, 1, call.seq, call.with_state(result_seq=call.seq + 1, **state).state))
    return log


def repeats(log, steps, *, resuming):
    """For each request of a new Run, under a new id, whether it is answered from the record."""
    replay = Replay(log, resuming=resuming)
    found = []
    for step, requests in enumerate(steps):
        for request in requests:
            found.append(replay.find(log, "new", request, step) is not None)
            if not found[-1]:
                replay.place(log, "new", request, step)
    return found


MAKE = shell("make")
TEST = shell("make test")
REPLAYS = {
    "a resume repeats each step that its checkpoint lacks": ([[MAKE], [TEST]], True, [[MAKE], [TEST]], [True, True]),
    "a rebuild repeats only the interrupted step": ([[MAKE], [TEST]], False, [[TEST], [MAKE]], [True, False]),
    "a step's calls come in any order": ([[MAKE, TEST]], True, [[TEST, MAKE]], [True, True]),
    "each record serves once": ([[MAKE]], True, [[MAKE], [MAKE]], [True, False]),
    "a command that ran twice is repeated twice": ([[MAKE], [MAKE]], True, [[MAKE], [MAKE]], [True, True]),
    "wording does not matter": ([[MAKE]], True, [[shell("make", description="Build", timeoutMs=9)]], [True]),
    "the folder does": ([[MAKE]], True, [[shell("make", cwd="/other")]], [False]),
    "a new read does not end catching up": ([[MAKE]], True, [[read("a")], [MAKE]], [False, True]),
    "a new change does": ([[MAKE]], True, [[write("a")], [MAKE]], [False, False]),
    "but only after its own step": ([[MAKE]], True, [[write("a"), MAKE]], [False, True]),
    "a read after a new change looks afresh": ([[read("a")]], True, [[write("a"), read("a")]], [False, False]),
}


@pytest.mark.parametrize("name", REPLAYS)
def test_replay(name):
    recorded, resuming, asked, expected = REPLAYS[name]
    assert repeats(log_of(*recorded), asked, resuming=resuming) == expected


def test_a_call_that_the_checkpoint_holds_is_found_by_its_id_alone():
    log = log_of([MAKE], held_by="checkpoint")
    replay = Replay(log, resuming=True)
    assert replay.find(log, "new", MAKE, 0) is None
    assert replay.find(log, "old0", TEST, 0) is None
    assert replay.find(log, "old0", MAKE, 0) is not None


def test_an_unanswered_read_is_asked_afresh_but_an_unanswered_change_never():
    log = log_of([read("a"), MAKE], unanswered=True, holder="editor")
    assert repeats(log, [[read("a"), MAKE]], resuming=True) == [False, True]


@pytest.mark.parametrize("state", [{"holder": None}, {"holder": "editor", "unstarted": True}])
def test_an_unanswered_change_that_never_ran_is_asked_afresh(state):
    assert repeats(log_of([MAKE], unanswered=True, **state), [[MAKE]], resuming=True) == [False]


def test_a_resumed_run_owes_each_result_until_it_has_asked_for_it():
    log = log_of([MAKE, read("a", whole=True)])
    replay = Replay(log, resuming=True)
    assert replay.owes_results
    replay.find(log, "new", MAKE, 0)
    assert not replay.owes_results
    assert not Replay(log, resuming=False).owes_results


def test_a_read_is_superseded_by_a_later_change_to_its_file():
    log = log_of([write("a"), read("a"), read("b")], [write("b")])
    _, of_a, of_b, _ = log
    assert not log.superseded(of_a)
    assert log.superseded(of_b)


def test_a_draft_leaves_its_log_as_it_was():
    log = log_of([MAKE])
    draft = log.draft()
    draft.put(Call.new(TEST, "old0", turn=1, seq=3, step=2))
    assert len(draft.known_as("old0")) == 2
    assert len(log.known_as("old0")) == 1
    assert not log.open
    assert log.last_step == 1


def admitted(order, **requests):
    events = [CallRequested(ticket, request, name, 0) for ticket, (name, request) in enumerate(requests.items())]
    return [event.call_id for event in events if order.admit(event, event.request)]


def released(order, call_id):
    return [event.call_id for event in order.finish(call_id)]


def test_a_call_waits_for_earlier_changes_to_its_file_and_a_command_for_all():
    order = ChangeOrder()
    edit = read("a", whole=True)
    assert admitted(order, first=edit, second=edit, other=write("b"), look=read("c"), make=MAKE) == [
        *("first", "other", "look")
    ]
    assert admitted(order, first=write("a")) == ["first"]
    assert released(order, "first") == ["second"]
    assert released(order, "other") == []
    assert released(order, "second") == ["make"]


def test_commands_run_together_unless_one_is_a_bare_cd():
    order = ChangeOrder()
    move = ToolRequest("shell", {"command": "cd b"}, changes=True, sets_state=True)
    assert admitted(order, one=MAKE, two=TEST, move=move, three=MAKE) == ["one", "two", "move"]
    assert released(order, "move") == ["three"]


def test_a_withdrawn_request_is_never_released():
    order = ChangeOrder()
    admitted(order, first=write("a"), second=write("a"))
    order.withdraw(1)
    assert released(order, "first") == []
