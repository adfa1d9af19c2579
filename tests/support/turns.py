"""Following a turn over the bare socket."""

from cursord.generated import agent as pb
from tests.support.rpc import answer

TOOLS = [{"name": "work", "description": "Does a job.", "inputSchema": {"type": "object"}}]


def bodies(events, kind):
    return [event[kind] for event in events if kind in event]


def executed(events):
    return [call["arguments"] for call in bodies(events, "toolCall") if call.get("execute")]


def completed(events):
    """The answer of a turn that must have completed."""
    assert events[-1]["turnEnded"]["status"] == "COMPLETED", events[-1]
    return answer(events)


def failure(events):
    assert events[-1]["turnEnded"]["status"] == "FAILED", events[-1]
    return events[-1]["turnEnded"]["error"]["code"]


async def submit(client, event, text="done", **result):
    await client.call("SubmitToolResult", session=event["session"], callId=event["toolCall"]["id"], text=text, **result)


async def serve(client, until="turnEnded", **result):
    """Answer each call with "did <its job>", and return the events up to the first of a kind."""
    events = []
    while not events or until not in events[-1]:
        events.append(event := await client.event())
        if event.get("toolCall", {}).get("execute"):
            await submit(client, event, **{"text": f"did {event['toolCall']['arguments'].get('job')}", **result})
    return events


async def work(client, text="Go.", **params):
    await client.start(text, tools=TOOLS, **params)
    return await serve(client)


async def paths(client, session="s"):
    """The paths that the latest turn took."""
    report = await client.call("GetJournal", session=session)
    return [decision["path"] for decision in report["turns"][-1]["decisions"]]


def in_order(*answers):
    """A model that gives these answers one after another, whatever it is asked."""
    remaining = iter(answers)
    return lambda prompt: next(remaining)


def job(name, call_id):
    """The arguments of a raw exec for the `work` tool."""
    return {"mcp_args": {"tool_name": "work", "tool_call_id": call_id, "args": {"job": {"string_value": name}}}}


async def one_turn(run):
    """For a raw script's checkpoint: the `turns` that show it to hold the user's message."""
    asked = await run.set_blob(run.request.action.user_message_action.user_message.SerializeToString())
    turn = pb.ConversationTurnStructure(agent_conversation_turn={"user_message": asked})
    return [await run.set_blob(turn.SerializeToString())]
