"""How fetch and MCP servers reach a URL: through the proxy, and with the authorities, that the daemon would use."""

import os
import ssl
from typing import Any

import httpx2
import socksio

from cursord.config.network import NetworkConfig
from cursord.net.certificates import CERTIFICATE_VARIABLES, UNTRUSTED_ADVICE, tls_context
from cursord.net.origin import Origin
from cursord.net.proxies import PROXY_VARIABLES, is_exempt, named_proxy, with_system_proxy
from cursord.toolbox.failures import ToolError

# httpx2 lets the last two through: from a host name that is not valid IDNA, and from a proxy that is not SOCKS.
HTTP_ERRORS = (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, socksio.SOCKSError)


class HttpRoute:
    """How to reach one URL. Raises ToolError for a URL that is not HTTP, and BAD_CONFIG for a faulty setting."""

    def __init__(self, url: httpx2.URL, network: NetworkConfig) -> None:
        target = Origin.parse(f"{url.scheme}://{url.netloc.decode()}")
        if target is None:
            raise ToolError(f"Only http and https addresses can be reached, and {url} is not a valid one.")
        environ = with_system_proxy(os.environ)
        self._proxy = None if is_exempt(target, environ) else named_proxy(target.scheme, network.proxy, environ)
        self._ca_files = network.ca_files

    def client_options(self) -> dict[str, Any]:
        """For an httpx2 client, whose own reading of the environment fails on values that are common."""
        tls = tls_context(self._ca_files, os.environ)
        options: dict[str, Any] = {"verify": tls, "trust_env": False}
        if self._proxy:
            origin, login = self._proxy
            options["proxy"] = httpx2.Proxy(
                str(origin),
                auth=login and (login[0].decode(), login[1].decode()),
                ssl_context=tls if origin.scheme == "https" else None,
            )
        return options

    def explain(self, error: BaseException) -> str:
        """Why a request failed, as a sentence."""
        proxy = f" (through the proxy {self._proxy.origin})" if self._proxy else ""
        cause: BaseException | None = error
        while cause:
            if isinstance(cause, ssl.SSLCertVerificationError):
                return f"The certificate is not trusted: {cause.verify_message}{proxy}. {UNTRUSTED_ADVICE}"
            if isinstance(cause, ConnectionError) and cause.errno:  # Asyncio puts its own words in `strerror`.
                return f"{os.strerror(cause.errno)}{proxy}."
            if isinstance(cause, OSError) and cause.strerror:
                return f"{cause.strerror}{proxy}."
            cause = cause.__cause__ or cause.__context__
        match error:
            case httpx2.TimeoutException():
                return f"No answer came in time{proxy}."
            case httpx2.DecodingError():
                return "The answer is cut short, or not compressed as its header says."
            case httpx2.ProxyError() | socksio.SOCKSError():
                return f"The proxy refused: {str(error).rstrip('.')}{proxy}."
        return f"{str(error).rstrip('.') or 'The connection was closed'}{proxy}."


def network_variables(network: NetworkConfig) -> dict[str, str]:
    """What a program that we start needs in its environment, to get out of this machine as we do."""
    variables = {name: os.environ[name] for name in PROXY_VARIABLES | CERTIFICATE_VARIABLES if name in os.environ}
    if network.proxy:
        variables |= dict.fromkeys(("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"), network.proxy)
    return variables
