"""`cursord serve`."""

import contextlib
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

# What libraries load for features that the daemon never uses, which would take 5 MiB for good. None means missing.
STAND_INS: dict[str, Any] = {
    **dict.fromkeys(("rich", "anyio", "bz2", "lzma", "_pickle")),
    "asyncio": SimpleNamespace(),  # For structlog's async methods.
    "importlib.metadata": SimpleNamespace(version=str, PackageNotFoundError=ImportError),  # For their own versions.
}


def serve(argv: list[str]) -> int:
    if argv:
        from cursord.api.arguments import Parser

        description = "Run the daemon in the foreground, logging to stderr. Other commands start it when they need it."
        Parser("cursord serve", description=description).parse_args(argv)
    run_daemon(on_demand=False, ready=lambda: None)
    return 0


def run_daemon(*, on_demand: bool, ready: Callable[[], None]) -> None:
    _import_libraries_lean()
    from cursord.daemon import process

    process.run(on_demand=on_demand, ready=ready)


def _import_libraries_lean() -> None:
    """Whatever is imported afterwards gets the real modules. So does a library that turns out to need them."""
    stand_ins = {name: module for name, module in STAND_INS.items() if name not in sys.modules}
    sys.modules.update(stand_ins)
    with contextlib.suppress(ImportError, AttributeError):
        import httpcore2  # noqa: F401
        import structlog  # noqa: F401
    for name in stand_ins:
        del sys.modules[name]
