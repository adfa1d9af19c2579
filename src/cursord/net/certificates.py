"""Which certificate authorities are trusted."""

import contextlib
import os
import ssl
from collections.abc import Iterable, Mapping

import truststore

from cursord.api import system
from cursord.api.errors import Code, CursordError

# Where a company's set-up puts its root for other programs. One of these that has gone stale is not our error.
_OTHER_PROGRAMS = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
CERTIFICATE_VARIABLES = frozenset({"SSL_CERT_FILE", "SSL_CERT_DIR", *_OTHER_PROGRAMS})
UNTRUSTED_ADVICE = "If your network inspects TLS, add its root certificate to ca_files under [network] in config.toml."


def tls_context(ca_files: Iterable[str], environ: Mapping[str, str]) -> ssl.SSLContext:
    """Trusts the system's authorities, `ca_files` and those that the environment names. Raises BAD_CONFIG."""
    # Only macOS needs truststore. Elsewhere it reloads the same bundle for each connection, blocking for 15 ms.
    keychain = system.local.has_keychain
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if keychain else ssl.create_default_context()
    # Python 3.13 turns this on, and the certificates of many inspecting proxies do not pass it.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    _trust_required(context, ca_files, environ)
    for bundle in {environ[name] for name in _OTHER_PROGRAMS if environ.get(name)}:
        with contextlib.suppress(OSError):
            context.load_verify_locations(bundle)
    return context


def check_bundles(ca_files: Iterable[str], environ: Mapping[str, str]) -> None:
    """Raises what `tls_context` would, without the time that the system's authorities take to load."""
    _trust_required(ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT), ca_files, environ)


def named_bundles(ca_files: Iterable[str], environ: Mapping[str, str]) -> list[str]:
    """The files that `tls_context` adds to the system's authorities, for a program that makes its own connections."""
    variables = filter(None, map(environ.get, ("SSL_CERT_FILE", *_OTHER_PROGRAMS)))
    return [os.path.expanduser(path) for path in (*ca_files, *variables)]


def _trust_required(context: ssl.SSLContext, ca_files: Iterable[str], environ: Mapping[str, str]) -> None:
    for path in ca_files:
        _trust(context, path, "network.ca_files in config.toml")
    if bundle := environ.get("SSL_CERT_FILE"):  # OpenSSL reads it by itself, but macOS does not.
        _trust(context, bundle, "SSL_CERT_FILE")


def _trust(context: ssl.SSLContext, path: str, source: str) -> None:
    try:
        context.load_verify_locations(os.path.expanduser(path))
    except OSError as error:
        problem = "holds no PEM certificate" if isinstance(error, ssl.SSLError) else "cannot be read"
        raise CursordError(Code.BAD_CONFIG, f"{path} {problem}. Correct {source}.") from None
