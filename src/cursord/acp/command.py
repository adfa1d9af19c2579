"""`cursord acp`."""

import os
import sys

from cursord.api.arguments import Parser
from cursord.api.paths import own_command


def acp(argv: list[str]) -> int:
    parser = Parser(
        prog="cursord acp",
        description="Serve an editor over the Agent Client Protocol, on standard input and output.",
        epilog="An editor starts this itself. `cursord setup zed`, `jetbrains` or `neovim` prints the settings.",
    )
    parser.add_argument("--login", action="store_true", help="sign in instead; an editor runs this in its terminal")
    if parser.parse_args(argv).login:
        os.execv(sys.executable, own_command("login"))

    import asyncio

    from cursord.acp.agent import serve_stdio  # Slow to import, and --help can do without.

    asyncio.run(serve_stdio())
    return 0
