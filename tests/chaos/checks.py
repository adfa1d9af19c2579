"""The promises, checked against what the disk, the clients and the simulator recorded. Each yields what is wrong."""

from tests.chaos import work
from tests.chaos.model import REPORT, outcomes_in
from tests.support.rpc import answer

PER_RECEIVER = ("execute", "redelivered")


def check_chat(chat, reports):
    for number, turn in enumerate(chat.turns):
        name = turn.task.name
        yield from _executions(chat, turn)
        yield from (f"tool stopped: {job}" for job in turn.stopped)
        if turn.error or turn.ended is None or turn.ended["status"] != "COMPLETED":
            yield f"turn lost: {name}: {turn.error or turn.ended or 'it hangs'}"
            continue
        own = [event for event in turn.lives[-1] if event["session"] == chat.name]
        text = answer(own) if chat.client == "bundled" else turn.text
        report = next((report for report in reports.get(name, ()) if text.endswith(report)), None)
        if not (turn.ended_upstream and report):
            yield f"false COMPLETED: {name}: Cursor had {'' if turn.ended_upstream else 'not '}ended it; {text!r}"
            continue
        if chat.client == "bundled" and text.count("Report on") > 1:
            yield f"text doubled: {name}: {text!r}"
        outcomes = outcomes_in(REPORT.match(report)[2])
        for each in chat.turns[: number + 1]:
            for problem in _facts(chat, each, each.task, outcomes):
                yield f"{problem}, in the report on {name}"


def _executions(chat, turn):
    for job in turn.task.walk():
        # A question changes nothing, so it is put again if the answer died with its client.
        allowed = 1 + (turn.orphaned.count(job.name) if job.kind == "question" else 0)
        if (count := len(work.executions(chat.workspace, job))) > allowed:
            yield f"run twice: {job.kind} {job.name} ran {count} times"


def _facts(chat, turn, task, outcomes):
    for job in task.jobs:
        seen, done = outcomes.get(job.name), work.executions(chat.workspace, job)
        if seen == "unknown":
            if not _may_be_unknown(turn, job):
                yield f"result lost: the model was told that the outcome of {job.kind} {job.name} is unknown"
        elif seen == "missing" and chat.client != "bundled" and job.name not in turn.begun:
            continue  # A host's own history may replace the session's, and it lacks a call that never reached the host.
        elif job.kind == "subagent" and seen == "ok":
            yield from _facts(chat, turn, job, outcomes)
        elif seen not in done:
            yield f"fact not seen: {job.kind} {job.name} gave {done}, and the model has {seen!r}"


def _may_be_unknown(turn, job):
    """Only if its client died holding it, or it never ran and may have been on its way when something died."""
    if job.name in turn.orphaned:
        return True
    return job.name not in turn.begun and bool(turn.client_kills or turn.repeated_requests)


def check_numbers(session, journal, lives):
    """`journal` is the session's events as replayed at the end, and `lives` what each client saw of any session."""
    if [event.get("seq") for event in journal] != list(range(1, len(journal) + 1)):
        yield f"gap in seq: the journal of {session} has {[event.get('seq') for event in journal]}"
    recorded = {event.get("seq"): _plain(event) for event in journal}
    for events in lives:
        own = [event for event in events if event["session"] == session]
        for event in own:
            if _plain(event) != recorded.get(event.get("seq")):
                yield f"seq reused: a client saw {event}, and the journal has {recorded.get(event.get('seq'))}"
        # Of a subagent's session, a client gets only the calls and their results.
        if own and "turnStarted" in own[0]:
            numbers = [event.get("seq") for event in own]
            if numbers != list(range(numbers[0], numbers[0] + len(own))):
                yield f"gap in seq: a client of {session} saw {numbers}"


def _plain(event):
    return {
        key: {name: part for name, part in value.items() if name not in PER_RECEIVER}
        if key in ("toolCall", "interaction")
        else value
        for key, value in event.items()
    }
