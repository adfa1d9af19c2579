"""What the largest request costs in memory, and whether the memory is given back."""

import time

from cursord.control.methods import MAX_REQUEST_BYTES
from tests.benchmark.interfaces import Gateway, Grpc, JsonRpc
from tests.benchmark.plays import cue, history
from tests.benchmark.report import MIB, Target, mib, verdict
from tests.benchmark.rig import Rig

PEAK_FACTOR = 8
KEPT_BYTES = 20 * MIB
WAIT_SECONDS = 60
MESSAGES = 1000
DOORS = {"JSON-RPC": JsonRpc, "gRPC": Grpc, "gateway": Gateway}
# One emoji makes Python keep four bytes for each character of a string.
TEXTS = {"ASCII": "", "an emoji in each message": "\N{GRINNING FACE}"}


def memory(quick):
    """Each request has a new daemon. They all stay up, so that their minutes of waiting overlap."""
    size = MAX_REQUEST_BYTES - MIB  # The rest is for the JSON around the text.
    with Rig(quick) as rig:
        served = []
        for kind, mark in TEXTS.items():
            words = mark + "word and " * (size // MESSAGES // 9)
            messages = history(MESSAGES, words, words)
            peaks = {}
            for name, door in DOORS.items():
                daemon = rig.daemon(gateway=True)
                interface = door(daemon)
                interface.turn("warm", cue("say"))
                idle = daemon.process.memory()
                interface.turn("large", cue("say"), history=messages)
                served.append((daemon.process, idle, time.monotonic() + (10 if quick else WAIT_SECONDS)))
                peaks[name] = daemon.process.memory("VmHWM") / size
            shown = "; ".join(f"{name}: {peak:.1f} x" for name, peak in peaks.items())
            met = max(peaks.values()) <= PEAK_FACTOR
            yield Target(
                f"Peak RSS for a history at the limit, {kind}", shown, f"its {mib(size)}", "8 x", verdict(met), ""
            )
        kept = [_kept(*each) for each in served]
        what, shown = "RSS above idle within a minute: the worst of those", mib(max(kept))
        yield Target(what, shown, "", mib(KEPT_BYTES), verdict(max(kept) <= KEPT_BYTES), "")


def _kept(process, idle, deadline):
    while process.memory() - idle > KEPT_BYTES and time.monotonic() < deadline:
        time.sleep(0.5)
    return process.memory() - idle


ROWS = [memory]
