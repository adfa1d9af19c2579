"""`cursord key`, which a host runs for the endpoint's key. It is on the path of the host's requests, so it is light."""

import os

from cursord.api import paths
from cursord.api.arguments import Parser
from cursord.api.errors import Code, CursordError
from cursord.client import Client

KEY_VARIABLE = "CURSORD_HTTP_KEY"


def key(argv: list[str]) -> int:
    parser = Parser("cursord key", description="Start the daemon, and print its HTTP endpoint's key.")
    parser.add_argument("--url", help="print nothing unless the daemon itself serves this base URL")
    print(key_for(parser.parse_args(argv).url))
    return 0


def key_for(url: str | None) -> str:
    """Starts the daemon, and returns the key only if that holds the port of `url`, or with None, any port.

    Whatever else held it would be sent the key and the user's prompts. The daemon is asked over its private socket,
    and names the address of a socket that it listens on, so no answer on the port has to be trusted.
    """
    served = Client().get_status().get("httpUrl")
    if not served:
        raise CursordError(Code.BAD_CONFIG, "The HTTP endpoint is off. `cursord setup HOST` switches it on.")
    if url not in (None, served):
        raise CursordError(Code.BAD_CONFIG, f"The daemon serves {served}, not {url}. Run `cursord setup` again.")
    return _read_key()


def _read_key() -> str:
    if found := os.environ.get(KEY_VARIABLE, "").strip():
        return found
    try:
        with open(paths.http_key_file(), errors="replace") as file:
            return file.read().strip()
    except OSError as error:
        advice = f"If the daemon was started with {KEY_VARIABLE}, set that here too, or run `cursord restart`."
        raise CursordError(Code.BAD_CONFIG, f"Cannot read {error.filename}: {error.strerror}. {advice}") from None
