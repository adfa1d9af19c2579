"""The same turns through every interface, and what one way of working costs against another."""

import os
import sys
import termios
import time
from functools import partial
from statistics import median

from tests.benchmark.comparing import medians, ratio
from tests.benchmark.interfaces import (
    Acp,
    Cli,
    Detached,
    Gateway,
    Grpc,
    JsonRpc,
    Messages,
    Peer,
    Python,
    Responses,
    new_name,
)
from tests.benchmark.plays import WORD, cue, history, prose
from tests.benchmark.report import Turns, ms
from tests.benchmark.rig import REPOSITORY, Rig

DIALECTS = {"Chat Completions": Gateway, "Messages": Messages, "Responses": Responses}
DOORS = {"CLI": Cli, "CLI, detached": Detached, "JSON-RPC": JsonRpc, "gRPC": Grpc, "Python client": Python, "ACP": Acp}


def interfaces(quick):
    with Rig(quick) as rig:
        daemon = rig.daemon(gateway=True)
        for name, kind in (DOORS | DIALECTS).items():
            yield _turns(rig, name, kind(daemon))
        yield _turns(rig, "pi-ai by itself", Peer(rig.start_pi_ai()))


def sdk_interfaces(quick):
    with Rig(quick) as rig:
        yield _turns(rig, "JSON-RPC, on the SDK channel", JsonRpc(rig.daemon(sdk=True)))


def _turns(rig, name, interface):
    def new_turns(prompt, words):
        timed = [interface.turn(new_name(), prompt) for _ in range(rig.times(3))]
        assert all(turn.text.strip() == (WORD * words).strip() for turn in timed)
        return ms(median(turn.seconds for turn in timed))

    session, sizes = new_name(), (100_000, 1_000_000)
    short = [interface.turn(session, cue("say")) for _ in range(1 + rig.times(15))][1:]
    answers = [new_turns(cue("say", count=size // len(WORD)), size // len(WORD)) for size in sizes]
    prompts = [new_turns(prose(size) + cue("say"), 20) for size in sizes]
    (file := rig.workspace / "note.txt").write_text("ok")
    tool_calls = cue("call", count=20, path=str(file) if isinstance(interface, Cli | Acp) else "")
    return Turns(
        name,
        ms(median(turn.first for turn in short)),
        ms(median(turn.seconds for turn in short)),
        ", ".join(answers),
        ", ".join(prompts),
        ms(float(interface.turn(new_name(), tool_calls).text)),
    )


def dialects(quick):
    """By CPU time, since the differences are smaller than a busy machine's noise."""
    with Rig(quick) as rig:
        daemon = rig.daemon(gateway=True)
        for size in (0, 200 if quick else 2000):
            measures = []
            for kind in DIALECTS.values():
                host, session = kind(daemon), new_name()
                host.turn(session, cue("say"), history=history(size, "ask " * 75, "answer " * 140))
                measures.append(partial(_first_token_cpu, host, session))
            chat, *others = medians(rig, 15, *measures)
            for name, ours in zip(("Messages", "Responses"), others, strict=True):
                what = f"{name}: CPU to the first token, after {size:,} messages"
                yield ratio(rig, what, ms, ours, chat, 1.5, "Chat Completions")


def _first_token_cpu(host, session):
    before = host.process.cpu
    pieces = filter(None, host.stream(session, cue("say", count=1)))
    next(pieces)
    seconds = host.process.cpu - before
    list(pieces)
    return seconds


def mcp(quick):
    script = REPOSITORY / "tests/toolbox/mcp_server.py"
    server = {"command": "sh", "args": ["-c", 'sleep 2; exec "$@"', "sh", sys.executable, str(script)]}
    with Rig(quick) as rig:
        slow, plain = rig.daemon(), rig.daemon()
        slow.configure(mcp=dict.fromkeys(("one", "two", "three"), server))
        new, known = (Cli(slow).turn(new_name(), cue("count_tools")) for _ in range(2))
        assert int(new.text) == int(known.text) >= 3, "the servers' tools were not offered"
        seconds = medians(rig, 15, Cli(slow).first_token, Cli(plain).first_token)
        row = ratio(rig, "First token with three MCP servers that take 2 s to start", ms, *seconds, 1.5, "with none")
        yield row._replace(ours=f"{row.ours}; {ms(new.first)} the first time that they are used")


class Chat:
    """`cursord chat` at a terminal."""

    def __init__(self, daemon):
        self._terminal, far_end = os.openpty()
        self._unread = b""
        daemon.rig.callback(os.close, self._terminal)
        termios.tcsetwinsize(far_end, (40, 100))
        daemon.env |= {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        daemon.command("chat", stdin=far_end, stdout=far_end, stderr=far_end, preexec_fn=lambda: os.login_tty(0))
        os.close(far_end)

    def seconds(self, prompt):
        """From Enter to the answer's last word."""
        self._expect(b"\x1b[?2004h")  # The prompt switches bracketed paste on.
        began = time.monotonic()
        os.write(self._terminal, prompt.encode() + b"\r")
        self._expect(b"Finis.")
        return time.monotonic() - began

    def _expect(self, text):
        while text not in self._unread:
            self._unread = self._unread[-len(text) :] + os.read(self._terminal, 1 << 16)
        self._unread = self._unread.partition(text)[2]


def render(quick):
    def run(prompt):
        return Cli(daemon).turn(new_name(), prompt).seconds

    with Rig(quick) as rig:
        daemon = rig.daemon()
        chat = Chat(daemon)
        for delta in (5, 1000):  # Large deltas cost the daemon little, which leaves the rendering to be seen.
            prompt = cue("markdown", size=1_000_000, delta=delta)
            seconds = medians(rig, 3, partial(chat.seconds, prompt), partial(run, prompt))
            yield ratio(rig, f"`chat` renders 1 MB of Markdown, in deltas of {delta:,} bytes", ms, *seconds, 3, "`run`")


ROWS = [interfaces, sdk_interfaces, dialects, mcp, render]
