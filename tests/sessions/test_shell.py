"""Commands and waits over the bare socket, for clients that keep no shell state."""

from cursord.sim import Fault, Shell, Wait
from tests.support.turns import bodies, completed, executed, serve, submit

RUNNING = {"running": True, "shellId": 1}


async def test_a_client_with_no_state_gets_the_workspace_and_the_model_is_told(sim, client):
    sim.script([Shell("cd build"), Shell("ls"), "Done."])
    await client.start("Go.", cwd="/src", capabilities=["shell", "background"])
    events = await serve(client, text="", shell={"exitCode": 0})
    timing = {"timeoutMs": 86_400_000, "backgroundAfterMs": 30_000}
    assert executed(events) == [{"command": command, "cwd": "/src", **timing} for command in ("cd build", "ls")]
    assert "The shell keeps no state here" in sim.runs[0].prompt.texts("context")[0]
    assert "do not carry over. The next command starts in /src." in sim.runs[0].prompt.results[0].text


async def test_polls_leave_no_record_and_trip_no_guard(sim, client, monkeypatch):
    monkeypatch.setattr("cursord.sim.shells.POLL_SECONDS", 0)
    sim.script([Wait(shell=1), "{result}"])
    await client.start("Go.", capabilities=["shell", "background"], maxSteps=1)
    for number in range(40):
        poll = (await client.until("toolCall"))[-1]
        await submit(client, poll, "", shell=RUNNING if number < 39 else {"exitCode": 2})
    await submit(client, poll, "a repeat is harmless")
    assert completed(await serve(client)).endswith("exit code 2.")
    report = await client.call("GetJournal", session="s")
    assert report["turns"][0]["toolCalls"] == 0
    await client.call("Attach", session="s")
    assert not bodies(await client.until("turnEnded"), "toolCall")


async def test_a_wait_goes_on_with_another_client_and_after_a_broken_stream(sim, daemon, client):
    sim.script([Wait(shell=1), Fault("reset"), "{result}"])
    first = await daemon.connect()
    await first.start("Go.", capabilities=["shell", "background"])
    await first.until("toolCall")
    first.close()
    await client.call("Attach", session="s", runTools=True)
    assert completed(await serve(client, text="built\n", shell={"exitCode": 0})).endswith("exit code 0.")


async def test_a_look_that_is_repeated_under_a_new_exec_id_is_made_afresh_and_a_command_is_not(sim, client):
    seen = []

    async def script(run):
        for request in (
            {"read_args": {"path": "/.cursord/project/terminals/1.txt", "tool_call_id": "unannounced"}},
            {"read_args": {"path": "log", "tool_call_id": "look"}},
            {"shell_args": {"command": "make", "tool_call_id": "change"}},
        ):
            seen.append([(await run.exec(**request)).result for _ in range(2)])
        await run.end_turn()

    sim.raw(script)
    await client.start("Go.", capabilities=["read", "shell", "background"])
    calls = []
    while "turnEnded" not in (event := await client.event()):
        if "toolCall" in event:
            calls.append(event["toolCall"])
            await submit(client, event, f"answer {len(calls)}", shell={"exitCode": 0})
    assert [call.get("poll", False) for call in calls] == [False, True, False, False, False]
    assert [first == second for first, second in seen] == [False, False, True]
