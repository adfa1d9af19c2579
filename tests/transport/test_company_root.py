"""Inspecting proxies make certificates that are valid, but not to the letter."""

import datetime
import ipaddress
import ssl

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from tests.transport.peer import END, connect, frame, read_to_end, start_peer


def certificate(subject, key, signer, extension):
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    issuer, name = (x509.Name.from_rfc4514_string(f"CN={each}") for each in ("root", subject))
    builder = x509.CertificateBuilder(issuer, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
    return builder.add_extension(extension, critical=False).sign(signer, hashes.SHA256()).public_bytes(Encoding.PEM)


async def test_f43_a_lax_root_is_trusted_where_python_is_strict(nursery, tmp_path, monkeypatch):
    default = ssl.create_default_context

    def as_python_3_13():
        context = default()
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    monkeypatch.setattr(ssl, "create_default_context", as_python_3_13)
    root, leaf = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    key = leaf.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (tmp_path / "root.pem").write_bytes(certificate("root", root, root, x509.BasicConstraints(True, None)))
    (tmp_path / "leaf.pem").write_bytes(certificate("leaf", leaf, root, names) + key)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "leaf.pem")
    peer = await start_peer(nursery, tls)
    async with connect(peer.url, tmp_path, ca_files=(str(tmp_path / "root.pem"),)) as client:
        stream = await client.run()
        peer.runs[0].end(frame(b"answer") + END)
        assert await read_to_end(stream) == ([b"answer"], None)
