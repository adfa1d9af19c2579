"""cursord and pi-ai, side by side. Each function measures on a rig of its own, and yields its rows."""

import json
import subprocess
import time
from functools import partial
from statistics import median

from tests.benchmark.comparing import medians, ratio, row
from tests.benchmark.interfaces import Cli, Gateway, JsonRpc, NewPeer, Peer, new_name
from tests.benchmark.plays import WORD, cue
from tests.benchmark.report import MIB, kib, mib, ms
from tests.benchmark.rig import Rig

ROUND_TRIP = 0.05
TURN_PAYLOAD = 200_000
KEEPALIVE_SECONDS = 20
SETTLE_SECONDS = 45  # The sweep that follows a turn is over, and its worker threads have gone.


def both(rig):
    """The two long-lived sides, each after a first turn."""
    interfaces = JsonRpc(rig.daemon()), Peer(rig.start_pi_ai())
    for interface in interfaces:
        interface.turn("warm", cue("say"))
    return interfaces


def start(quick):
    with Rig(quick) as rig:
        sides = Cli(rig.daemon()), NewPeer(rig.start_pi_ai)
        seconds = medians(rig, 25, *(side.first_token for side in sides))
        yield ratio(rig, "New `cursord run` to first token, daemon up", ms, *seconds, 0.4)


def distance(quick):
    with Rig(quick, ROUND_TRIP) as rig:
        sides = both(rig)
        for context, server in ((False, "answers at once"), (True, "first asks for the context")):
            seconds = medians(rig, 15, *(partial(side.first_token, "chat", context=context) for side in sides))
            yield ratio(rig, f"Next turn to first token, TLS, 50 ms round trip; the server {server}", ms, *seconds, 0.5)


def session(quick):
    with Rig(quick) as rig:
        ours, peer = both(rig)
        before = ours.process.written
        with rig.measuring():
            costs, peer_costs = zip(*((_grow(ours, n), _grow(peer, n)) for n in range(200)), strict=True)
        written = (ours.process.written - before) / 200
        early, late = median(costs[4:15]), median(costs[-11:])
        yield ratio(rig, "CPU for turn 200 of a growing session", ms, late, median(peer_costs[-11:]), 1.0)
        yield ratio(rig, "CPU for that turn, against an early one", ms, late, early, 1.25, "turn 10")
        yield ratio(rig, "Bytes written in those turns, each", kib, written, TURN_PAYLOAD, 3, "the payload")
        yield ratio(rig, "RSS after those turns", mib, ours.process.memory(), peer.process.memory(), 0.33)


def _grow(interface, number):
    """CPU seconds for one more turn."""
    before = interface.process.cpu
    assert int(interface.turn("long", cue("grow")).text) == number, "the checkpoint did not come back"
    time.sleep(0.005)  # What follows the turn's end is part of its cost.
    return interface.process.cpu - before


def parked(quick):
    for count, factor in [(200, 0.33)] if quick else [(200, 0.33), (2000, 0.7)]:
        with Rig(quick) as rig:
            ours, peer = (_park(rig, interface, count) for interface in both(rig))
            yield ratio(rig, f"RSS per parked Run, at {count:,}", kib, ours, peer, factor)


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
        daemon = rig.daemon(gateway=True)
        ours = hosts_memory(rig, [Gateway(daemon) for _ in range(8)], 50)
        peer = hosts_memory(rig, [Peer(rig.start_pi_ai()) for _ in range(8)], 50)
        yield ratio(rig, "Eight hosts on the gateway, 50 turns each: all RSS", mib, ours, peer, 0.15)


def hosts_memory(rig, interfaces, turns):
    """The RSS of all the processes that serve the hosts, once each host has had its turns."""
    with rig.measuring():
        for turn in range(rig.times(turns)):
            for number, interface in enumerate(interfaces):
                assert int(interface.turn(f"host-{number}", cue("grow")).text) == turn
    return sum(process.memory_with_children() for process in {interface.process for interface in interfaces})


def blob(quick):
    size = (8 if quick else 32) * MIB
    with Rig(quick) as rig:
        interfaces, seconds = both(rig), []
        for interface, count in zip(interfaces, (3, 1), strict=True):  # The peer takes ten seconds.
            with rig.measuring():
                seconds.append(median(float(interface.turn("blob", cue("blob", size=size)).text) for _ in range(count)))
        yield ratio(rig, f"A {size // MIB} MiB blob set and got", ms, *seconds, 0.1)
        ours, peer = (interface.process.memory("VmHWM") for interface in interfaces)
        yield row(rig, "Peak RSS meanwhile", mib(ours), f"pi-ai: {mib(peer)}", "8 x the blob", ours <= 8 * size)


def deltas(quick):
    with Rig(quick) as rig:
        sides = both(rig)
        for packed, name in ((True, "packed"), (False, "one per frame")):
            seconds = medians(rig, 5, *(partial(_deltas_cpu, side, packed) for side in sides))
            yield ratio(rig, f"CPU for 100,000 deltas, {name}", ms, *seconds, 2)


def _deltas_cpu(interface, packed, count=100_000):
    before = interface.process.cpu
    assert interface.turn(new_name(), cue("say", count=count, packed=packed)).text == WORD * count
    return interface.process.cpu - before


def kill(quick):
    with Rig(quick) as rig:
        seconds = medians(rig, 5, partial(_outage, rig), NewPeer(rig.start_pi_ai).first_token)
        yield ratio(rig, "`kill -9` to the turn streaming again", ms, *seconds, 5, "pi-ai loses the turn; its start")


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
            yield row(rig, what, str(woken), f"pi-ai: {peer_woken}", f"the {allowed} keep-alives", woken <= allowed)


def _wake_ups(processes, seconds, step=0.1):
    """For each process, how often it began to run after a step in which it had not."""
    end, readings = time.monotonic() + seconds, []
    while time.monotonic() < end:
        readings.append([process.cpu for process in processes])
        time.sleep(step)
    return [
        sum(a == b != c for a, b, c in zip(cpu, cpu[1:], cpu[2:], strict=False)) for cpu in zip(*readings, strict=True)
    ]


ROWS = [start, distance, session, parked, hosts, blob, deltas, kill, idle]
