"""`cursord serve`."""

import sys
from collections.abc import Callable
from types import ModuleType

from cursord.api.arguments import Parser

OPTIONAL_IMPORTS = ("rich", "anyio", "bz2", "lzma")  # Of structlog, httpcore and shutil.


def serve(argv: list[str]) -> int:
    description = "Run the daemon in the foreground, logging to stderr. Other commands start it when they need it."
    Parser("cursord serve", description=description).parse_args(argv)
    run_daemon(on_demand=False, ready=lambda: None)
    return 0


def run_daemon(*, on_demand: bool, ready: Callable[[], None]) -> None:
    _leave_out_unused_modules()
    from cursord.daemon import process

    process.run(on_demand=on_demand, ready=ready)


def _leave_out_unused_modules() -> None:
    """Libraries load these for features that the daemon never uses, and they would take 3 MiB for good."""
    for name in OPTIONAL_IMPORTS:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    if "asyncio" not in sys.modules:
        sys.modules["asyncio"] = ModuleType("asyncio")  # structlog insists on it, but only its async methods use it.
        import structlog  # noqa: F401

        del sys.modules["asyncio"]
