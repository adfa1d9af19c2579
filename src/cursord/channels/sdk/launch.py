"""What the SDK's process is told of the user's settings. It inherits nothing else of the daemon's environment."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from cursord.api.errors import Code, CursordError
from cursord.channels.sdk.child import Launch
from cursord.config import Config
from cursord.net.certificates import named_bundles
from cursord.transport.origins import Origins
from cursord.transport.proxies import Proxies

# The SDK can be asked to use a proxy and HTTP/1.1, but the server can overrule that, and its HTTP/2 then goes direct.
NO_PROXY_SUPPORT = (
    "Cursor's SDK can bypass a proxy, so it is not started while one is set ({proxy}). Unset the proxy and run "
    "`cursord restart`, or go back to the direct channel, which obeys it: `cursord setup sdk --remove`."
)


class Launcher:
    """Works out each start afresh, since an installation or the system's proxy can change under a running daemon."""

    def __init__(self, config: Config, state_dir: Path, environ: Mapping[str, str]) -> None:
        self._config = config
        self._environ = environ
        self._ca_file = state_dir / "cache" / "sdk-ca.pem"
        self._origins = Origins(environ.get("CURSOR_API_BASE_URL", ""))
        self._proxies = Proxies(config.network.proxy, environ, self._origins)
        self.api = self._origins.api

    def check(self) -> None:
        """Raises BAD_CONFIG if the SDK is missing, is another version, or would not obey the user's proxy."""
        if proxy := self._proxies.choose(self.api):
            raise CursordError(Code.BAD_CONFIG, NO_PROXY_SUPPORT.format(proxy=proxy.origin))
        self._config.sdk.locate(self._environ)

    def launch(self) -> Launch:
        self.check()
        variables = {"NODE_USE_SYSTEM_CA": "1"}
        if self._environ.get("CURSOR_API_BASE_URL"):
            variables |= {"CURSOR_BACKEND_URL": str(self.api), "CURSOR_WEBSITE_URL": str(self._origins.website)}
        if bundles := named_bundles(self._config.network.ca_files, self._environ):
            variables["NODE_EXTRA_CA_CERTS"] = str(self._join(bundles))
        node, folder = self._config.sdk.locate(self._environ)
        return Launch(node, folder, variables, http1=self._config.network.transport == "http1")

    def _join(self, bundles: list[str]) -> Path:
        """Node takes only one file. A certificate that is missing from it shows as a server that is not trusted."""
        with contextlib.suppress(OSError):
            self._ca_file.parent.mkdir(mode=0o700, exist_ok=True)
            self._ca_file.write_bytes(b"\n".join(Path(path).read_bytes() for path in filter(os.path.isfile, bundles)))
        return self._ca_file
