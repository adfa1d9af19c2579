"""Each target is a module with `check(dice)`, which raises if the code under test is wrong."""

import random

# With the number of samples that the default test run tries: about half a second's worth.
TARGETS = {
    "frames": 2000,
    "run": 400,
    "jsonrpc": 1000,
    "grpc": 500,
    "hosts": 2000,
    "chat": 600,
    "messages": 600,
    "responses": 600,
    "answers": 500,
    "schemas": 400,
    "settings": 300,
}
THIRD_PARTY = ("answers",)  # The official clients take seconds to build their validators, so it is an interop test.


def samples(name):
    source = random.Random(name)
    return [source.randbytes(1024) for _ in range(TARGETS[name])]
