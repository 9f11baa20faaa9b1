"""A served genebank behind a TLS proxy, whose certificate is self-signed."""

import contextlib
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from urllib.parse import urlsplit

import pytest

NEW_CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    " -subj /CN=school -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
)


@pytest.fixture
def proxy(served_bank, tmp_path):
    subprocess.run(NEW_CERTIFICATE.split(), cwd=tmp_path, capture_output=True, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")

    def relay(client, *_):
        with (
            contextlib.suppress(OSError),
            tls.wrap_socket(client, server_side=True) as front,
            socket.create_connection(("127.0.0.1", urlsplit(served_bank).port)) as back,
        ):
            while data := (source := select.select([front, back], [], [])[0][0]).recv(1 << 16):
                (back if source is front else front).sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), relay) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"https://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def test_a_certificate_is_refused_until_it_is_trusted(proxy, refugium, tmp_path, monkeypatch):
    with pytest.raises(AssertionError, match=r"(?s)does not trust its certificate.*SSL_CERT_FILE"):
        refugium("bank", "join", proxy)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    assert "as Ada" in refugium("bank", "join", proxy)
