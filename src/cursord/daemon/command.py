"""`cursord serve`."""

import sys
from collections.abc import Callable

from cursord.api.arguments import Parser


def serve(argv: list[str]) -> int:
    description = "Run the daemon in the foreground, logging to stderr. Other commands start it when they need it."
    Parser("cursord serve", description=description).parse_args(argv)
    run_daemon(on_demand=False, ready=lambda: None)
    return 0


def run_daemon(*, on_demand: bool, ready: Callable[[], None]) -> None:
    # structlog imports rich, when it is installed, for terminal features that the daemon never uses.
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
    from cursord.daemon import process

    process.run(on_demand=on_demand, ready=ready)
