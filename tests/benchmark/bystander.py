"""Another client, in a process of its own, whose turn streams a token every few milliseconds.

For each line of input it prints how late each token was since the line before.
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
        taken = delays[:]
        del delays[: len(taken)]
        print(json.dumps(taken), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
