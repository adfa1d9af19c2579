"""A listing tells working, waiting for you, paused and finished apart, and says what each session is doing."""

from cursord.sim import Mcp, Pause, Question, Shell, Subagent, Think
from tests.gateway.client import NOTE, Endpoint, http_client, http_env
from tests.support.turns import TOOLS, serve, submit


async def standing(daemon):
    await daemon.settle()
    (listed,) = (await daemon.call("ListSessions"))["sessions"]
    alone = await daemon.call("GetSession", session=listed["session"])
    assert listed.items() <= alone.items()
    return listed["state"], listed.get("doing") or listed["status"]


async def test_a_turn_goes_through_every_state(clock, sim, daemon, client):
    sim.script([Think("Hm."), Pause(5), Mcp("work", {"job": "a"}), Question("Which?", ["x"]), "Done."])
    await client.start("Go.", tools=TOOLS, capabilities=["question"])
    await client.event("thinking")
    assert await standing(daemon) == ("WORKING", "thinking")

    await daemon.advance(5)
    call = await client.event("toolCall")
    assert await standing(daemon) == ("WORKING", 'work {"job": "a"}')

    await submit(client, call)
    question = await client.event("interaction")
    assert await standing(daemon) == ("WAITING", "question Which?")

    paused = ("PAUSED", "its client has gone: `cursord retry s` carries it on")
    client.close()
    assert await standing(daemon) == paused
    await daemon.restart()
    assert await standing(daemon) == paused

    client = await daemon.connect()
    await client.call("Attach", session="s", runTools=True)
    await client.call("Answer", session="s", callId=question["interaction"]["id"], text="Any.")
    await serve(client)
    assert await standing(daemon) == ("FINISHED", "COMPLETED")


async def test_a_subagent_s_call_is_what_its_parent_is_doing(sim, daemon, client):
    sim.script(when={"Go.": [Subagent("Look."), "Done."], "Look.": [Shell("make\n  test"), "Seen."]})
    await client.start("Go.", capabilities=["subagent", "shell"], cwd="/w")
    while not (await client.event("toolCall"))["toolCall"].get("execute"):
        pass

    assert await standing(daemon) == ("WORKING", "shell make test")


async def test_an_http_host_works_or_asks_between_its_requests(sim, start_daemon):
    sim.script([Mcp("note", {"text": "a"}), Mcp("AskUserQuestion"), "Done."])
    daemon = await start_daemon(http_env(sim))
    asking = {"type": "function", "function": {"name": "AskUserQuestion", "parameters": {"type": "object"}}}
    async with http_client() as http:
        chat = (await Endpoint(daemon, http).locate()).chat(tools=[NOTE, asking])
        answer = await chat.say("Go.")
        assert await standing(daemon) == ("WORKING", 'note {"text": "a"}')

        await chat.results(answer, "noted").send()
        assert await standing(daemon) == ("WAITING", "AskUserQuestion")

    await daemon.restart()
    assert (await standing(daemon))[0] == "PAUSED"
