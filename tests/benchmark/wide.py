"""Heavy requests at two sizes, while another client streams."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from cursord.generated.cursord.v1 import control_pb2
from tests.benchmark.comparing import ratio, seconds_of
from tests.benchmark.interfaces import Cli, Gateway, Grpc, JsonRpc, Python, new_name
from tests.benchmark.plays import PROSE, WORD, cue, history, prose
from tests.benchmark.report import MIB, Growth, ms
from tests.benchmark.rig import Rig

P99_TOKENS = 1000  # So that ten tokens are later than the p99.


class Load:
    """A daemon with a bystander, and the times of each kind of request at each size."""

    def __init__(self, rig, *, gateway=False):
        self.daemon = rig.daemon(gateway=gateway)
        self._rig = rig
        self._bystander = rig.start_module("bystander", self.daemon.socket)
        self._results = {}
        self._quiet_p99 = None

    def sizes(self, full):
        return (full // 100, full // 10) if self._rig.quick else (full // 10, full)

    def time(self, what, size, work, count=3):
        self._delays()
        seconds = median(seconds_of(work) for _ in range(self._rig.times(count)))
        self._results.setdefault(what, []).append((size, seconds, max(self._delays())))
        return seconds

    def rows(self, unit):
        for what, ((small, quick, _), (large, slow, delay)) in self._results.items():
            sizes, times = f"{small:,}; {large:,} {unit}", f"{ms(quick)}; {ms(slow)}"
            yield Growth(what, sizes, times, f"{slow / quick:.1f} x", ms(delay))

    def note_quiet(self):
        """Call it before any heavy request, whose after-effects would flatter the ratio."""
        self._quiet_p99 = self._p99(partial(time.sleep, 0.5))

    def disturbance(self, what, work, prepare=lambda: None):
        what = f"Another client's tokens, p99, during {what}"
        return ratio(self._rig, what, ms, self._p99(work, prepare), self._quiet_p99, 15, "a quiet daemon")

    def _p99(self, work, prepare=lambda: None):
        """The work is repeated until enough tokens have come during it. Those during `prepare` do not count."""
        delays = []
        while len(delays) < self._rig.times(P99_TOKENS):
            prepare()
            self._delays()
            work()
            delays += self._delays()
        return sorted(delays)[len(delays) * 99 // 100]

    def _delays(self):
        self._bystander.tell(None)
        return self._bystander.hear()


def chats(quick):
    def ask(size):
        session = new_name()
        interface.turn(session, cue("say"), history=history(size, prose(300), prose(1000)))
        return session

    with Rig(quick) as rig:
        load = Load(rig, gateway=True)
        interface = Gateway(load.daemon)
        for size in load.sizes(2000):
            fields = {f"field_{number}": {"type": "string"} for number in range(4)}
            # Small, because Cursor takes about 128 KB of definitions in all.
            tool = {"description": prose(160), "parameters": {"type": "object", "properties": fields}}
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
            "CLI": lambda: daemon.output("attach", "--once", session),
        }
        for size in load.sizes(100_000):
            session = new_name()
            turn = partial(JsonRpc(daemon).turn, session, cue("alternate", count=size))
            load.time("Events journalled and relayed", size, turn, count=1)
            seconds = {name: load.time(f"Replay: {name}", size, work) for name, work in ways.items()}
        yield from load.rows("events")
        what = f"Replay of {size:,} events over gRPC"
        yield ratio(rig, what, ms, seconds["gRPC"], seconds["JSON-RPC"], 15, "JSON-RPC")


def turns(quick):
    with Rig(quick) as rig:
        load = Load(rig)
        daemon, interface = load.daemon, JsonRpc(load.daemon)
        load.note_quiet()
        for size in load.sizes(1000):
            session, fork = new_name(), new_name()
            for _ in range(size):
                interface.turn(session, prose(1000) + cue("say", count=200))
            for what, work in {
                "A long session: one more turn": partial(interface.turn, session, cue("say")),
                "`cursord journal`": partial(daemon.output, "journal", session),
                "`cursord usage`": partial(daemon.output, "usage"),
                "`cursord sessions export`": partial(daemon.output, "sessions", "export", session),
                "`cursord sessions fork`": partial(daemon.output, "sessions", "fork", session, fork),
                "The fork's first turn, a rebuild": partial(Python(daemon).turn, fork, cue("say")),
                "`cursord sessions delete`": partial(daemon.output, "sessions", "delete", fork),
            }.items():
                load.time(what, size, work, count=1)
        yield from load.rows("turns")
        copy = partial(daemon.client.fork_session, {"session": session, "name": fork})
        delete = partial(daemon.client.delete_session, {"session": fork})
        yield load.disturbance(f"the deletion of {size:,} turns", delete, prepare=copy)
        copy()
        yield load.disturbance(f"a fork of {size:,} turns", copy, prepare=delete)


def calls(quick):
    with Rig(quick) as rig:
        load = Load(rig)
        interface = JsonRpc(load.daemon)
        for size in load.sizes(2000):
            load.time(
                "One turn's tool calls", size, partial(interface.turn, new_name(), cue("call", count=size)), count=1
            )
        yield from load.rows("calls")


def listing(quick):
    with Rig(quick) as rig:
        load = Load(rig)
        daemon, interface, grpc = load.daemon, JsonRpc(load.daemon), Grpc(load.daemon)
        originals = [new_name() for _ in range(50)]
        for name in originals:
            interface.turn(name, cue("say"))
        ways = {
            "Python client": daemon.client.list_sessions,
            "gRPC": lambda: grpc.call("ListSessions", control_pb2.ListSessionsRequest(), control_pb2.SessionList),
            "CLI": lambda: daemon.output("sessions"),
        }
        searches = {  # Every session has the word.
            "Python client": lambda: _search_all(daemon),
            "CLI": lambda: daemon.output("sessions", "search", WORD),
        }
        for size in load.sizes(10_000):
            for _ in range(len(daemon.client.list_sessions()["sessions"]), size, len(originals)):
                for name in originals:  # Together, so that they share their commits.
                    interface.send("ForkSession", session=name, name=new_name())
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
        return seconds_of(lambda: (daemon.start(), daemon.client.ask(cue("say"), session=session).wait()))

    with Rig(quick) as rig:
        daemon, sizes, seconds = rig.daemon(), [], []
        for size in (10 * MIB, 100 * MIB) if quick else (100 * MIB, 1000 * MIB):
            interface = JsonRpc(daemon)
            while (stored := daemon.client.get_status()["sessions"]["journalBytes"]) < size:
                interface.turn(session := new_name(), cue("grow", count=10, size=MIB))
            sizes.append(f"{stored / MIB:,.0f}")
            seconds.append(median(restart() for _ in range(rig.times(3))))
        what, growth = "Start after `kill -9`, and one turn", f"{seconds[1] / seconds[0]:.1f} x"
        yield Growth(what, f"{'; '.join(sizes)} MiB of journal", "; ".join(map(ms, seconds)), growth, "")


def watchers(quick):
    def watched(size):
        session, audience = new_name(), [JsonRpc(load.daemon) for _ in range(size)]
        for interface in audience:
            interface.send("Attach", session=session)
            interface.read()
        with ThreadPoolExecutor(size) as pool:
            seen = pool.map(lambda interface: "".join(interface.follow()), audience)
            assert [JsonRpc(load.daemon).turn(session, cue("alternate", count=2000)).text] * size == list(seen)

    with Rig(quick) as rig:
        load = Load(rig)
        load.note_quiet()
        for size in (5, 50):
            load.time("A turn of 2,000 events", size, partial(watched, size))
        yield from load.rows("watchers")
        yield load.disturbance(f"a burst of 2,000 events to {size} watchers", partial(watched, size))


def repository(quick):
    def grep():
        assert int(interface.turn(new_name(), cue("grep", pattern="needle")).text) == size // 1000

    with Rig(quick) as rig:
        load = Load(rig)
        interface, made = Cli(load.daemon), 0
        for size in load.sizes(100_000):
            for number in range(made, made := size):
                folder = rig.workspace / f"package_{number // 1000}/module_{number // 25}"
                folder.mkdir(parents=True, exist_ok=True)
                (folder / f"file_{number}.py").write_text(prose(1000) + ("" if number % 1000 else "needle\n"))
            subprocess.run("git init -q && git add .", shell=True, check=True, cwd=rig.workspace, env=load.daemon.env)
            load.time("`cursord run`, with project context", size, lambda: interface.turn(new_name(), cue("say")))
            load.time("`cursord run`, with a grep", size, grep)
        yield from load.rows("files")


def edit(quick):
    def change():
        answer = interface.turn(new_name(), cue("edit", path=str(path), old="needle", new="needle!")).text
        assert answer.strip() == "edited", answer

    with Rig(quick) as rig:
        load = Load(rig)
        interface, path = Cli(load.daemon), rig.workspace / "large.txt"
        load.note_quiet()
        for size in load.sizes(50_000_000):
            half = PROSE.encode() * (size // 2 // len(PROSE.encode()))
            path.write_bytes(half + b"needle\n" + half)
            load.time("`cursord run`, with an edit", size, change)
            assert path.read_bytes() == half + b"needle" + b"!" * rig.times(3) + b"\n" + half
        yield from load.rows("bytes")
        yield load.disturbance(f"an edit in a file of {size // 1_000_000} MB", change)


def inbox(quick):
    def detach():
        session = new_name()
        rig.callback(daemon.client.delete_session, {"session": session})  # That ends its worker.
        daemon.output("run", "--detach", "--session", session, cue("shell", command="touch approved"))

    def items():
        return json.loads(daemon.output("inbox", "--json"))

    def approve():
        item = waiting.pop()
        daemon.output("approve", item["id"])
        daemon.client.join(item["session"]).wait()

    with Rig(quick) as rig:
        load = Load(rig)
        daemon, waiting = load.daemon, []
        for size in (1, 3) if quick else (3, 30):
            load.time("`cursord run --detach`", size, detach, count=size)
            while len(waiting := items()) < rig.times(size):
                time.sleep(0.1)
            load.time("`cursord inbox`", size, items)
            load.time("`cursord approve`, to the end of that turn", size, approve)
        yield from load.rows("waiting turns")


def changes(quick):
    with Rig(quick) as rig:
        load = Load(rig)
        daemon = load.daemon
        for size in load.sizes(2000):
            session = new_name()
            for number in range(size):
                (rig.workspace / f"file_{number}.txt").write_text(f"{number}\n{prose(5000)}")
            subprocess.run("git init -q && git add .", shell=True, check=True, cwd=rig.workspace, env=daemon.env)
            change = partial(Cli(daemon).turn, session, cue("shell", command="sed -i 1s/^/changed/ *.txt"))
            load.time("A command that changes every file", size, change, count=1)
            load.time("`cursord diff`", size, partial(daemon.output, "diff", session))
            for name in ("undo", "redo"):
                load.time(f"`cursord {name}`", size, partial(daemon.output, name, session, "--yes"), count=1)
                assert (rig.workspace / "file_0.txt").read_text().startswith("changed") == (name == "redo")
        yield from load.rows("files")


ROWS = [chats, replay, turns, calls, listing, journal, watchers, repository, edit, inbox, changes]
