"""`cursord sim`."""

import argparse
import json
import signal
import sys
from pathlib import Path

import msgspec
import trio

from cursord.api.arguments import Parser
from cursord.api.errors import Code, CursordError
from cursord.sim.refusals import first_error
from cursord.sim.script import ScriptFile
from cursord.sim.server import Simulator, tls_context

RECORDS_KEPT = 20  # Nobody can inspect a separate process, so its logs need not grow.


def sim(argv: list[str]) -> int:
    parser = Parser(prog="cursord sim", description="Serve a simulated Cursor on loopback.")
    parser.add_argument("--port", type=int, default=0, help="the port (default: any free one)")
    parser.add_argument("--script", type=Path, help="a JSON file with the model's turns and the switches")
    parser.add_argument("--cert", help="serve TLS with this PEM certificate")
    parser.add_argument("--key", help="the certificate's key, if it is in another file")
    parser.add_argument("--json", action="store_true", help="print the address and credentials as one line of JSON")
    options = parser.parse_args(argv)
    if not 0 <= options.port < 1 << 16:
        parser.error("--port takes a number from 0 to 65535")
    if options.key and not options.cert:
        parser.error("--key needs --cert")
    cause: BaseException | None = None
    try:
        trio.run(_serve, _load(options.script), options)
    except* OSError as failures:
        cause = first_error(failures)
    if cause is not None:  # Python 3.11.2 would wrap an error that is raised inside `except*` in a group.
        raise CursordError(Code.INVALID_ARGUMENT, f"Cannot serve: {cause}. Check --port, --cert and --key.")
    return 0


def _load(path: Path | None) -> Simulator:
    simulator = Simulator(keep=RECORDS_KEPT)
    simulator.on_violation = lambda violation: print(f"violation: {violation}", file=sys.stderr)
    if path:
        try:
            script = msgspec.json.decode(path.read_text("utf-8-sig"), type=ScriptFile)
            simulator.switches.set(**script.switches)
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise CursordError(
                Code.INVALID_ARGUMENT, f"Cannot use {path}: {error}. See docs/internals/simulator.md."
            ) from None
        simulator.script(*script.turns, when=script.when)
    return simulator


async def _serve(simulator: Simulator, options: argparse.Namespace) -> None:
    tls = tls_context(options.cert, options.key) if options.cert else None
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with trio.open_nursery() as nursery:
            await nursery.start(simulator.serve, options.port, tls)
            if options.json:
                facts = {"url": simulator.url, "token": simulator.token, "apiKey": simulator.auth.api_key()}
                print(json.dumps(facts), flush=True)
            else:
                print("A simulated Cursor is running. To use it, in another shell:", file=sys.stderr)
                print('export CURSORD_HOME="$(mktemp -d)"')
                print(f"export CURSOR_API_BASE_URL={simulator.url}")
                print(f"export CURSOR_ACCESS_TOKEN={simulator.token}", flush=True)
            await anext(signals)
            nursery.cancel_scope.cancel()
