"""`cursord serve`."""

import contextlib
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

# What libraries load for features that the daemon never uses, which would take memory for good. None means missing.
STAND_INS: dict[str, Any] = {
    "rich": None,
    "anyio": None,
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
    """These two keep the stand-ins, unless they fail to load with them. Later imports get the real modules."""
    stand_ins = {name: module for name, module in STAND_INS.items() if name not in sys.modules}
    sys.modules.update(stand_ins)
    with contextlib.suppress(ImportError, AttributeError):
        import httpcore2  # noqa: F401
        import structlog  # noqa: F401
    for name in stand_ins:
        del sys.modules[name]
