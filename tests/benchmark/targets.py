"""cursord and the peer, side by side. Each function measures on a rig of its own, and yields its rows."""

import json
import os
import subprocess
import time
from statistics import median

from tests.benchmark.interfaces import Cli, Dialect, Gateway, JsonRpc, NewPeer, Peer
from tests.benchmark.plays import WORD, cue
from tests.benchmark.report import MIB, Target, kib, mib, ms, verdict
from tests.benchmark.rig import Rig

ROUND_TRIP = 0.05
TURN_PAYLOAD = 200_000
KEEPALIVE_SECONDS = 20
SETTLE_SECONDS = 45  # The sweep that follows a turn is over, and its worker threads have gone.


def row(rig, what, ours, peer, target, met):
    return Target(what, ours, peer, target, verdict(met), ", ".join(f"{share:.0%}" for share in rig.take_shares()))


def ratio(rig, what, show, ours, peer, factor):
    return row(rig, what, f"{show(ours)} ({ours / peer:.2f} x)", show(peer), f"{factor} x", ours <= factor * peer)


def both(rig):
    """The two long-lived sides, each after a first turn."""
    interfaces = JsonRpc(rig.daemon()), Peer(rig)
    for interface in interfaces:
        interface.turn("warm", cue("say"))
    return interfaces


def sample(rig, count, measure):
    """The median, after one more that is thrown away."""
    measure()
    with rig.measuring():
        return median(measure() for _ in range(rig.times(count)))


def first_token(rig, interface, count, **arguments):
    return sample(rig, count, lambda: interface.turn("first", cue("say", **arguments)).first)


def start(quick):
    with Rig(quick) as rig:
        cli, peer = Cli(rig.daemon()), NewPeer(rig)
        ours = sample(rig, 25, lambda: cli.turn(os.urandom(4).hex(), cue("say")).first)
        yield ratio(rig, "New `cursord run` to first token, daemon up", ms, ours, first_token(rig, peer, 25), 0.4)


def distance(quick):
    with Rig(quick, ROUND_TRIP) as rig:
        interfaces = both(rig)
        for trips, server in ((1, "answers at once"), (2, "first asks for the context")):
            ours, peer = (first_token(rig, interface, 15, context=trips > 1) for interface in interfaces)
            limit = trips * ROUND_TRIP + 0.005
            what = f"Next turn to first token, TLS, 50 ms round trip; the server {server}"
            shown = f"{ms(ours)} ({ours / peer:.2f} x)"
            yield row(rig, what, shown, ms(peer), f"0.5 x, and {ms(limit)}", ours <= min(peer / 2, limit))


def session(quick):
    with Rig(quick) as rig:
        ours, peer = both(rig)
        before = ours.process.counter("io", "wchar")
        (early, late), (peer_early, peer_late) = (_grow(rig, interface) for interface in (ours, peer))
        written = (ours.process.counter("io", "wchar") - before) / (200 * TURN_PAYLOAD)
        yield row(
            rig,
            "CPU for turn 200 of a growing session",
            f"{ms(late)} ({late / peer_late:.2f} x; {late / early:.2f} x turn 10)",
            f"{ms(peer_late)} (turn 10: {ms(peer_early)})",
            "1.2 x, and 1.25 x turn 10",
            late <= min(1.2 * peer_late, 1.25 * early),
        )
        yield row(rig, "Bytes written in those turns", f"{written:.2f} x payload", "none", "3 x payload", written <= 3)
        yield ratio(rig, "RSS after those turns", mib, ours.process.memory(), peer.process.memory(), 0.33)


def _grow(rig, interface):
    """CPU seconds for turns 10 and 200, each as the median of the eleven turns around it."""
    costs = []
    with rig.measuring():
        for number in range(200):
            before = interface.process.cpu
            assert int(interface.turn("long", cue("grow")).text) == number, "the checkpoint did not come back"
            time.sleep(0.005)  # What follows the turn's end is part of its cost.
            costs.append(interface.process.cpu - before)
    return median(costs[4:15]), median(costs[-11:])


def parked(quick):
    for count in (200,) if quick else (200, 2000):
        with Rig(quick) as rig:
            ours, peer = (_park(rig, interface, count) for interface in both(rig))
            yield ratio(rig, f"RSS per parked Run, at {count:,}", kib, ours, peer, 0.33)


def _park(rig, interface, count):
    interface.turn("warm", cue("call"))
    before = interface.process.memory()
    with rig.measuring():
        for first in range(0, count, 10):
            interface.park([f"parked-{number}" for number in range(first, first + 10)], cue("call"))
    time.sleep(1)
    return (interface.process.memory() - before) / count


def hosts(quick):
    with Rig(quick) as rig:
        daemon, totals = rig.daemon(gateway=True), []
        for interfaces in ([Gateway(daemon) for _ in range(8)], [Peer(rig) for _ in range(8)]):
            with rig.measuring():
                for _ in range(rig.times(50)):
                    for number, interface in enumerate(interfaces):
                        interface.turn(f"host-{number}", cue("grow"))
            totals.append(sum(process.memory() for process in {interface.process for interface in interfaces}))
        yield ratio(rig, "Eight hosts on the gateway, 50 turns each: all RSS", mib, *totals, 0.15)


def blob(quick):
    size = (8 if quick else 32) * MIB
    with Rig(quick) as rig:
        interfaces, seconds = both(rig), []
        for interface, count in zip(interfaces, (3, 1), strict=True):  # The peer takes ten seconds.
            with rig.measuring():
                seconds.append(median(float(interface.turn("blob", cue("blob", size=size)).text) for _ in range(count)))
        yield ratio(rig, f"A {size // MIB} MiB blob set and got", ms, *seconds, 0.1)
        ours, peer = (interface.process.memory("VmHWM") for interface in interfaces)
        yield row(rig, "Peak RSS meanwhile", mib(ours), mib(peer), f"under {8 * size // MIB} MiB", ours < 8 * size)


def deltas(quick):
    with Rig(quick) as rig:
        interfaces = both(rig)
        for packed, name in ((True, "packed"), (False, "one per frame")):
            ours, peer = (_delta_rate(rig, interface, packed) for interface in interfaces)
            shown = f"{ours / 1000:,.0f}k ({ours / peer:.2f} x)", f"{peer / 1000:,.0f}k"
            yield row(rig, f"100,000 deltas per CPU second, {name}", *shown, "at least 0.5 x", ours >= peer / 2)


def _delta_rate(rig, interface, packed, count=100_000):
    def rate():
        before = interface.process.cpu
        assert interface.turn(os.urandom(4).hex(), cue("say", count=count, packed=packed)).text == WORD * count
        return count / (interface.process.cpu - before)

    return sample(rig, 5, rate)


def tools(quick):
    with Rig(quick) as rig:
        daemon = rig.daemon(gateway=True)
        peer, fsync = Peer(rig), _fsync_seconds(rig.folder / "probe")
        for name, interface, allowance in (("socket", JsonRpc(daemon), 0.0015), ("gateway", Gateway(daemon), 0.005)):
            ours, theirs = (_tool_round_trip(rig, each) for each in (interface, peer))
            limit = 2 * fsync + allowance
            target = f"2 fsyncs of {ms(fsync)} + {allowance * 1000:g} ms = {ms(limit)}"
            yield row(
                rig, f"Tool round trip, durable: {name}", ms(ours), f"{ms(theirs)}, not durable", target, ours <= limit
            )


def dialects(quick):
    """By CPU time and in turns, since the differences are smaller than a busy machine's noise."""
    with Rig(quick) as rig:
        daemon = rig.daemon(gateway=True)
        hosts = {path: Dialect(daemon, path) for path in ("chat/completions", "messages", "responses")}
        for size in (0, 200 if quick else 2000):
            seconds = {path: [] for path in hosts}
            sessions = {path: os.urandom(4).hex() for path in hosts}
            for path, host in hosts.items():
                for number in range(size // 2):
                    host.chats[sessions[path]].append({"role": "user", "content": f"{path} {number} " + "ask " * 75})
                    host.chats[sessions[path]].append({"role": "assistant", "content": "answer " * 140})
            for _ in range(1 + rig.times(15)):
                for path, host in hosts.items():
                    seconds[path].append(host.first_token_cpu(sessions[path], cue("say", count=1)))
            chat, *others = (median(each[1:]) for each in seconds.values())
            for name, ours in zip(("Messages", "Responses"), others, strict=True):
                what = f"{name}: CPU to the first token, after {size:,} messages"
                shown = f"{ms(ours)} ({ours / chat:.2f} x)"
                yield row(rig, what, shown, f"Chat Completions: {ms(chat)}", "1.5 x", ours <= 1.5 * chat)


def _tool_round_trip(rig, interface):
    with rig.measuring():
        return float(interface.turn(os.urandom(4).hex(), cue("call", count=rig.times(200))).text)


def _fsync_seconds(path):
    seconds = []
    with path.open("wb", buffering=0) as file:
        for _ in range(200):
            file.write(bytes(4096))
            began = time.monotonic()
            os.fsync(file.fileno())
            seconds.append(time.monotonic() - began)
    return median(seconds)


def kill(quick):
    with Rig(quick) as rig:
        ours, peer = sample(rig, 5, lambda: _outage(rig)), first_token(rig, NewPeer(rig), 10)
        shown = f"{ms(ours)} ({ours / peer:.2f} x)", f"the turn is lost; a cold start takes {ms(peer)}"
        yield row(rig, "`kill -9` to the turn streaming again", *shown, "5 x that start", ours <= 5 * peer)


def _outage(rig):
    """Nothing supervises the daemon: the client starts the next one."""
    daemon = rig.daemon()
    with daemon.command("run", "--json", cue("tick", gap=0.01), stdin=subprocess.DEVNULL) as run:
        texts = (event["text"]["text"] for event in map(json.loads, run.stdout) if "text" in event)
        next(texts)
        killed = time.monotonic()
        daemon.process.kill()
        daemon.process.wait()
        gone = time.monotonic()
        next(text for text in texts if float(text.split()[-1]) > gone)
        seconds = time.monotonic() - killed
    daemon.stop()
    return seconds


def idle(quick):
    with Rig(quick) as rig:
        ours, peer = (interface.process for interface in both(rig))
        time.sleep(1 if quick else SETTLE_SECONDS)
        yield ratio(rig, "Idle RSS, with a warm connection", mib, ours.memory(), peer.memory(), 0.8)
        if not quick:
            seconds, allowed = 3 * KEEPALIVE_SECONDS, 3
            woken, peer_woken = _wake_ups([ours, peer], seconds)
            what = f"Idle wake-ups in {seconds} s"
            yield row(rig, what, str(woken), str(peer_woken), f"the {allowed} keep-alives", woken <= allowed)


def _wake_ups(processes, seconds, step=0.1):
    """For each process, how often it began to run after a step in which it had not."""
    end, readings = time.monotonic() + seconds, []
    while time.monotonic() < end:
        readings.append([process.cpu for process in processes])
        time.sleep(step)
    return [
        sum(a == b != c for a, b, c in zip(cpu, cpu[1:], cpu[2:], strict=False)) for cpu in zip(*readings, strict=True)
    ]


ROWS = [start, distance, session, parked, hosts, blob, deltas, tools, dialects, kill, idle]
