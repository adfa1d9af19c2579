"""Playing one scene through one client, against a simulator of its own, with default settings, over TLS."""

import base64
import sys
from pathlib import Path

import trio

from cursord.sim import Fault, Response, open_simulator, play
from tests.interop.differential.scenes import TASK
from tests.interop.differential.traffic import observe
from tests.support.daemon import DaemonProcess
from tests.support.interop import program_env
from tests.support.sdk import PNG, ZONE, run_sdk
from tests.support.sim import ca_file, server_tls

NOTES = {"command": sys.executable, "args": [str(Path(__file__).with_name("notes_server.py")), PNG]}
STEER = "Also say why."
SESSION = "scene"
MOST_RUNS = 3


def prompts(scene):
    return [f"Turn {number}." for number in range(len(scene.turns))]


async def sdk(scene, sim, home, workspace):
    turns = [{"text": text} for text in prompts(scene)]
    if scene.image:
        turns[0]["images"] = [{"data": PNG, "mimeType": "image/png"}]
    if scene.interruption:
        turns[0][scene.interruption] = STEER
    options = {"mode": "agent"}
    if scene.mcp:
        options["mcpServers"] = {"notes": NOTES}
    if scene.login:
        await run_sdk(sim, home, workspace, login=True)
    if not scene.native_tools:
        options["tools"] = ["mcp"]
    outcomes = await run_sdk(sim, home, workspace, turns=turns, options=options, local={"settingSources": ["project"]})
    return [outcome.get("result", "").endswith("Done.") for outcome in outcomes]


async def cursord(scene, sim, home, workspace):
    environ = program_env(home, CURSOR_API_BASE_URL=sim.url, CURSOR_API_KEY=sim.auth.api_key(), TZ=ZONE)
    environ["SSL_CERT_FILE"] = str(ca_file(home))
    (home / "dot.png").write_bytes(base64.b64decode(PNG))
    options = ["--session", SESSION, "--model", "default", "--yes" if scene.native_tools else "--no-tools"]
    finished = []

    async def interrupt():
        await sim.until(
            lambda: any(update.interaction_update.text_delta.text for run in sim.runs for update in run.sent)
        )
        if scene.interruption == "steer":
            await daemon.call("Steer", session=SESSION, text=STEER)
        else:
            await daemon.run("cancel", SESSION)

    with DaemonProcess(home / "cursord", environ, {"mcp": {"notes": NOTES}} if scene.mcp else None) as daemon:
        await daemon.start()
        if scene.login:
            pending = await daemon.call("StartLogin", noticeAccepted=True)
            sim.auth.approve(pending["url"])
            await daemon.call("Login", loginId=pending["loginId"])
        async with trio.open_nursery() as nursery:
            if scene.interruption:
                nursery.start_soon(interrupt)
            for number, text in enumerate(prompts(scene)):
                image = ["--image", str(home / "dot.png")] if scene.image and not number else []
                done = await daemon.run("run", *options, *image, text, cwd=workspace)
                finished.append(done.stdout.rstrip().endswith("Done."))
        await sim.until(lambda: all(run.ending for run in sim.runs))  # A Run may outlast the command that began it.
    return finished


def direct(sim, scene):
    """Have the simulator's model follow the scene."""

    def model(prompt):
        if prompt.request == TASK:
            return "There are none."
        for step in scene.turns[prompt.turn][prompt.step :] if prompt.request != STEER else ():
            if not isinstance(step, Fault) or step.times:
                return step(sim.url) if callable(step) else step
        return "Done."

    async def play_once_git_is_known(run):
        """The SDK asks git in the background, and until then says that its context is incomplete."""
        while not (await run.request_context()).git_repo_info_complete:
            await trio.sleep(0.1)
        await play(run, model)

    async def hold(run, frame):
        if frame.kind == "partial_tool_call" and scene.interruption:
            await run.changed.until(lambda: run.steers or run.cancelled)
        if frame.kind == "turn_ended":  # The copy of an attachment is not waited for otherwise.
            await run.changed.until(lambda: all(reply.closed or reply.case == "throw" for reply in run.execs))

    for _ in range(MOST_RUNS):
        sim.raw(play_once_git_is_known)
    if scene.refusal:
        sim.inject(scene.refusal)
    sim.routes["GET", "/page"] = lambda request: Response(200, "A page for `fetch`.")
    sim.before_frame = hold


async def perform(client, name, scene, folder):
    """Return what `client` sent, and the files that it left."""
    home = folder / "home"
    workspace = folder / "work"
    home.mkdir(parents=True)
    scene.build(workspace)
    async with open_simulator(tls=server_tls()) as sim:
        direct(sim, scene)
        finished = await client(scene, sim, home, workspace)
        await sim.until(lambda: all(run.ending for run in sim.runs))
    assert sim.violations == [], f"{client.__name__} in {name}"
    assert finished == [scene.interruption != "cancel"] * len(scene.turns), f"{client.__name__} in {name}"
    return observe(name, sim, home, workspace)
