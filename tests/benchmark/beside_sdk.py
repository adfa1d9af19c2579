"""cursord and Cursor's own SDK, side by side."""

from functools import partial

from tests.benchmark.comparing import medians, ratio
from tests.benchmark.interfaces import Cli, Gateway, JsonRpc, NewPeer, Peer
from tests.benchmark.plays import cue
from tests.benchmark.report import mib, ms
from tests.benchmark.rig import Rig
from tests.benchmark.targets import ROUND_TRIP, hosts_memory

compare = partial(ratio, against="the SDK")


def sdk_start(quick):
    with Rig(quick) as rig:
        sides = Cli(rig.daemon()), Cli(rig.daemon(sdk=True)), NewPeer(rig.start_sdk)
        direct, through, peer = medians(rig, 15, *(side.first_token for side in sides))
        yield compare(rig, "New `cursord run` to first token, direct channel", ms, direct, peer, 0.06)
        yield compare(rig, "New `cursord run` to first token, SDK channel", ms, through, peer, 0.1)


def sdk_turn(quick):
    for round_trip, where in ((0, ""), (ROUND_TRIP, ", TLS, 50 ms round trip")):
        with Rig(quick, round_trip) as rig:
            sides = JsonRpc(rig.daemon(sdk=True)), Peer(rig.start_sdk())
            seconds = medians(rig, 15 if round_trip else 40, *(partial(_next_turn, side, []) for side in sides))
            yield compare(rig, f"Next turn to first token, SDK channel{where}", ms, *seconds, 1.3)


def _next_turn(interface, earlier):
    turn = interface.turn("chat", cue("grow", count=1, size=1000))
    assert int(turn.text) == len(earlier), "the checkpoint did not come back"
    earlier.append(turn)
    return turn.first


def sdk_hosts(quick):
    with Rig(quick) as rig:
        daemon = rig.daemon(gateway=True, sdk=True)
        ours = hosts_memory(rig, [Gateway(daemon) for _ in range(8)], 20)
        peer = hosts_memory(rig, [Peer(rig.start_sdk()) for _ in range(8)], 20)
        yield compare(rig, "Eight hosts on the SDK channel, 20 turns each: all RSS", mib, ours, peer, 0.2)


ROWS = [sdk_start, sdk_turn, sdk_hosts]
