"""How a client process talks to the harness: it stops at each point until it is told to go on, or is killed."""

import json
import sys
import threading

_lock = threading.Lock()


def tell(**note):
    with _lock:
        print(json.dumps(note), flush=True)


def reach(point, **note):
    """Returns once the daemon is up, with its HTTP address."""
    with _lock:
        print(json.dumps({"point": point, **note}), flush=True)
        if not (reply := sys.stdin.readline()):
            sys.exit("The harness has gone.")
        return reply.strip()
