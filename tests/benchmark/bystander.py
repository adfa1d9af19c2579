"""Another client, in a process of its own, whose turn streams a token every few milliseconds.

For each line of input it prints how late the tokens were since the line before: the 99th percentile, and the worst.
"""

import json
import sys
import threading
import time

from cursord.client import Client
from tests.benchmark.plays import cue

GAP = 0.004


def listen(turn, delays):
    for text in turn.text():
        now = time.monotonic()
        delays += [now - float(sent) for sent in text.split()]


def main(socket):
    delays = []
    turn = Client(socket, autostart=False).ask(cue("tick", gap=GAP))
    threading.Thread(target=listen, args=(turn, delays), daemon=True).start()
    for _ in sys.stdin:
        count = len(delays)
        while len(delays) == count:  # Tokens that are still held up belong to this interval.
            time.sleep(GAP)
        taken = sorted(delays[: (count := len(delays))])
        del delays[:count]
        print(json.dumps([taken[int(0.99 * count)], taken[-1]]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
