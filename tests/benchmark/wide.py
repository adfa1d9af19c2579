"""Every interface, and heavy requests at two sizes while another client streams."""

import itertools
import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from cursord.generated.cursord.v1 import control_pb2
from tests.benchmark.interfaces import Acp, Cli, Gateway, Grpc, JsonRpc, Python
from tests.benchmark.plays import WORD, cue
from tests.benchmark.report import MIB, Growth, Passage, ms
from tests.benchmark.rig import Rig

PROSE = "Grüße: the quick brown fox jumps over the lazy dog, and `x[0]` <b>too</b>.\n"

_names = (f"session-{number}" for number in itertools.count())


def interfaces(quick):
    with Rig(quick) as rig:
        daemon = rig.daemon(gateway=True)
        named = {"CLI": Cli, "JSON-RPC": JsonRpc, "gRPC": Grpc, "Python client": Python, "Gateway": Gateway, "ACP": Acp}
        for name, kind in named.items():
            yield _passage(rig, name, kind(daemon))


def _passage(rig, name, interface):
    def new_turns(prompt, words):
        timed = [interface.turn(next(_names), prompt) for _ in range(rig.times(3))]
        assert all(turn.text.strip() == (WORD * words).strip() for turn in timed)
        return ms(median(turn.seconds for turn in timed))

    session, sizes = next(_names), (100_000, 1_000_000)
    short = [interface.turn(session, cue("say")) for _ in range(1 + rig.times(15))][1:]
    answers = [new_turns(cue("say", count=size // len(WORD)), size // len(WORD)) for size in sizes]
    prompts = [new_turns(_prose(size) + cue("say"), 20) for size in sizes]
    (file := rig.workspace / "note.txt").write_text("ok")
    tool_calls = cue("call", count=20, path=str(file) if isinstance(interface, Cli | Acp) else "")
    return Passage(
        name,
        ms(median(turn.first for turn in short)),
        ms(median(turn.seconds for turn in short)),
        ", ".join(answers),
        ", ".join(prompts),
        ms(float(interface.turn(next(_names), tool_calls).text)),
    )


def _prose(size):
    return PROSE * (size // len(PROSE))


class Load:
    """A daemon with a bystander, and the times of each kind of request at each size."""

    def __init__(self, rig, *, gateway=False):
        self.daemon = rig.daemon(gateway=gateway)
        self._rig = rig
        self._bystander = rig.start_module("bystander", self.daemon.socket)
        self._results = {}

    def sizes(self, full):
        return (full // 100, full // 10) if self._rig.quick else (full // 10, full)

    def time(self, what, size, work, count=3):
        self._delays()
        seconds = median(_seconds(work) for _ in range(self._rig.times(count)))
        self._results.setdefault(what, []).append((size, seconds, self._delays()))

    def rows(self, unit):
        for what, ((small, quick, _), (large, slow, delays)) in self._results.items():
            sizes, times = f"{small:,}; {large:,} {unit}", f"{ms(quick)}; {ms(slow)}"
            yield Growth(what, sizes, times, f"{slow / quick:.1f} x", "; ".join(map(ms, delays)))

    def _delays(self):
        self._bystander.tell(None)
        return self._bystander.hear()


def _seconds(work):
    began = time.monotonic()
    work()
    return time.monotonic() - began


def _output(daemon, *arguments):
    with daemon.command(*arguments, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        assert process.wait() == 0
    return output


def calm(quick):
    with Rig(quick) as rig:
        load = Load(rig)
        for seconds in (0.2, 2):
            load.time("", seconds, partial(time.sleep, seconds), count=1)
        yield next(load.rows(""))._replace(what="Nothing, for comparison", sizes="", times="", growth="")


def history(quick):
    def ask(size):
        session = next(_names)
        for number in range(size // 2):
            interface.chats[session].append({"role": "user", "content": f"{session} {number} {_prose(300)}"})
            interface.chats[session].append({"role": "assistant", "content": _prose(1000)})
        interface.turn(session, cue("say"))
        return session

    with Rig(quick) as rig:
        load = Load(rig, gateway=True)
        interface = Gateway(load.daemon)
        for size in load.sizes(2000):
            fields = {f"field_{number}": {"type": "string"} for number in range(4)}
            # Small, because Cursor takes about 128 KB of definitions in all.
            tool = {"description": _prose(160), "parameters": {"type": "object", "properties": fields}}
            interface.tools = [{"name": f"tool_{number}", **tool} for number in range(size * 3 // 20)]
            load.time("Gateway: a new chat, 3 tools to 20 messages", size, partial(ask, size))
            load.time("Gateway: its next turn", size, partial(interface.turn, ask(size), cue("say")))
        yield from load.rows("messages")


def replay(quick):
    def over_json_rpc():
        interface = JsonRpc(daemon)
        interface.send("Attach", session=session)
        assert sum(1 for _ in interface.follow()) == size // 2

    with Rig(quick) as rig:
        load = Load(rig)
        daemon, grpc = load.daemon, Grpc(load.daemon)
        ways = {
            "JSON-RPC": over_json_rpc,
            "gRPC": lambda: list(grpc.events(session=session)),
            "Python client": lambda: daemon.client.join(session).wait(),
            "CLI": lambda: _output(daemon, "attach", "--once", session),
        }
        for size in load.sizes(100_000):
            session = next(_names)
            turn = partial(JsonRpc(daemon).turn, session, cue("alternate", count=size))
            load.time("Events journalled and relayed", size, turn, count=1)
            for name, work in ways.items():
                load.time(f"Replay: {name}", size, work, count=1)
        yield from load.rows("events")


def turns(quick):
    with Rig(quick) as rig:
        load = Load(rig)
        daemon, interface = load.daemon, JsonRpc(load.daemon)
        for size in load.sizes(1000):
            session, fork = next(_names), next(_names)
            for _ in range(size):
                interface.turn(session, _prose(1000) + cue("say", count=200))
            for what, work in {
                "A long session: one more turn": partial(interface.turn, session, cue("say")),
                "`cursord journal`": partial(_output, daemon, "journal", session),
                "`cursord usage`": partial(_output, daemon, "usage"),
                "`cursord sessions export`": partial(_output, daemon, "sessions", "export", session),
                "`cursord sessions fork`": partial(_output, daemon, "sessions", "fork", session, fork),
                "The fork's first turn, a rebuild": partial(Python(daemon).turn, fork, cue("say")),
                "`cursord sessions delete`": partial(_output, daemon, "sessions", "delete", session),
            }.items():
                load.time(what, size, work, count=1)
        yield from load.rows("turns")


def calls(quick):
    with Rig(quick) as rig:
        load = Load(rig)
        interface = JsonRpc(load.daemon)
        for size in load.sizes(2000):
            load.time(
                "One turn's tool calls", size, partial(interface.turn, next(_names), cue("call", count=size)), count=1
            )
        yield from load.rows("calls")


def listing(quick):
    with Rig(quick) as rig:
        load = Load(rig)
        daemon, interface, grpc = load.daemon, JsonRpc(load.daemon), Grpc(load.daemon)
        originals = list(itertools.islice(_names, 50))
        for name in originals:
            interface.turn(name, cue("say"))
        ways = {
            "Python client": daemon.client.list_sessions,
            "gRPC": lambda: grpc.call("ListSessions", control_pb2.ListSessionsRequest(), control_pb2.SessionList),
            "CLI": lambda: _output(daemon, "sessions"),
        }
        searches = {  # Every session has the word.
            "Python client": lambda: _search_all(daemon),
            "CLI": lambda: _output(daemon, "sessions", "search", WORD),
        }
        for size in load.sizes(10_000):
            for _ in range(len(daemon.client.list_sessions()["sessions"]), size, len(originals)):
                for name in originals:  # Together, so that they share their commits.
                    interface.send("ForkSession", session=name, name=next(_names))
                for _ in originals:
                    interface.read()
            for name, work in ways.items():
                load.time(f"Listing: {name}", size, work)
            load.time("Searching: the first, which indexes", size, searches["Python client"], count=1)
            for name, work in searches.items():
                load.time(f"Searching: {name}", size, work)
        yield from load.rows("sessions")


def _search_all(daemon):
    assert daemon.client.search_sessions({"text": WORD})["total"] >= 50


def journal(quick):
    def restart():
        daemon.process.kill()
        daemon.process.wait()
        return _seconds(lambda: (daemon.start(), daemon.client.ask(cue("say"), session=session).wait()))

    with Rig(quick) as rig:
        daemon, sizes, seconds = rig.daemon(), [], []
        for size in (20 * MIB, 200 * MIB) if quick else (205 * MIB, 2048 * MIB):
            interface = JsonRpc(daemon)
            while (stored := daemon.client.get_status()["sessions"]["journalBytes"]) < size:
                interface.turn(session := next(_names), cue("grow", count=10, size=MIB))
            sizes.append(f"{stored / MIB:,.0f}")
            seconds.append(median(restart() for _ in range(rig.times(3))))
        what, growth = "Start after `kill -9`, and one turn", f"{seconds[1] / seconds[0]:.1f} x"
        yield Growth(what, f"{'; '.join(sizes)} MiB of journal", "; ".join(map(ms, seconds)), growth, "")


def watchers(quick):
    def watched(size):
        session, audience = next(_names), [JsonRpc(load.daemon) for _ in range(size)]
        for interface in audience:
            interface.send("Attach", session=session)
            interface.read()
        with ThreadPoolExecutor(size) as pool:
            seen = pool.map(lambda interface: "".join(interface.follow()), audience)
            assert [JsonRpc(load.daemon).turn(session, cue("alternate", count=2000)).text] * size == list(seen)

    with Rig(quick) as rig:
        load = Load(rig)
        for size in (5, 50):
            load.time("A turn of 2,000 events", size, partial(watched, size))
        yield from load.rows("watchers")


def repository(quick):
    def grep():
        assert int(interface.turn(next(_names), cue("grep", pattern="needle")).text) == size // 1000

    with Rig(quick) as rig:
        load = Load(rig)
        interface, made = Cli(load.daemon), 0
        for size in load.sizes(100_000):
            for number in range(made, made := size):
                folder = rig.workspace / f"package_{number // 1000}/module_{number // 25}"
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"file_{number}.py").write_text(_prose(1000) + ("" if number % 1000 else "needle\n"))
            subprocess.run("git init -q && git add .", shell=True, check=True, cwd=rig.workspace, env=load.daemon.env)
            load.time("`cursord run`, with project context", size, lambda: interface.turn(next(_names), cue("say")))
            load.time("`cursord run`, with a grep", size, grep)
        yield from load.rows("files")


def edit(quick):
    def change():
        answer = interface.turn(next(_names), cue("edit", path=str(path), old="needle", new="needle!")).text
        assert answer.strip() == "edited", answer

    with Rig(quick) as rig:
        load = Load(rig)
        interface, path = Cli(load.daemon), rig.workspace / "large.txt"
        for size in load.sizes(50_000_000):
            half = PROSE.encode() * (size // 2 // len(PROSE.encode()))
            path.write_bytes(half + b"needle\n" + half)
            load.time("`cursord run`, with an edit", size, change)
            assert path.read_bytes() == half + b"needle" + b"!" * rig.times(3) + b"\n" + half
        yield from load.rows("bytes")


def render(quick):
    def expect(text):
        while text not in unread:
            unread[:] = unread[-len(text) :] + os.read(terminal, 1 << 16)
        unread[:] = unread.partition(text)[2]

    def answer():
        os.write(terminal, cue("markdown", size=size).encode() + b"\r")
        expect(b"Finis.")

    with Rig(quick) as rig:
        load = Load(rig)
        load.daemon.env |= {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
        (terminal, far_end), unread = os.openpty(), bytearray()
        rig.callback(os.close, terminal)
        load.daemon.command("chat", stdin=far_end, stdout=far_end, stderr=far_end, preexec_fn=lambda: os.login_tty(0))
        os.close(far_end)
        for size in load.sizes(1_000_000):
            expect(b"\x1b[?2004h")  # The prompt switches bracketed paste on.
            load.time("`cursord chat`, rendering Markdown", size, answer, count=1)
        yield from load.rows("bytes")


ROWS = [interfaces, calm, history, replay, turns, calls, listing, journal, watchers, repository, edit, render]
