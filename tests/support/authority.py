"""A private certificate authority made with openssl, and TLS in front of a plain server."""

import asyncio
import ssl
import subprocess
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from greenroom_adapters import loop


class Authority:
    """`certificate` and `key` are a server's, good for 127.0.0.1 and for no name."""

    def __init__(self, folder):
        self.file, self.certificate, self.key = (folder / f"{n}.pem" for n in ("ca", "site", "key"))
        _request(
            *("-subj", "/CN=Example authority", "-out", self.file, "-keyout", folder / "ca.key"),
            *("-addext", "basicConstraints=critical,CA:TRUE"),
            *("-addext", "keyUsage=critical,keyCertSign"),
        )
        _request(
            *("-subj", "/CN=Example site", "-out", self.certificate, "-keyout", self.key),
            *("-CA", self.file, "-CAkey", folder / "ca.key"),
            *("-addext", "basicConstraints=CA:FALSE", "-addext", "subjectAltName=IP:127.0.0.1"),
        )

    @contextmanager
    def fronting(self, url):
        """Yields the URL of a TLS relay to the server, and a list that grows by each handshake."""
        parts, handshakes = urlsplit(url), []
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        context.load_cert_chain(self.certificate, self.key)
        context.sni_callback = lambda *hello: handshakes.append(hello[1])

        async def relay(outer_reader, outer_writer):
            reader, writer = await asyncio.open_connection(parts.hostname, parts.port)
            await asyncio.gather(_pour(outer_reader, writer), _pour(reader, outer_writer))

        async def stop():
            server.close()

        server = loop.run(asyncio.start_server(relay, "127.0.0.1", 0, ssl=context))
        port = server.sockets[0].getsockname()[1]
        try:
            yield url.replace("://", "s://").replace(f":{parts.port}", f":{port}"), handshakes
        finally:
            loop.run(stop())


def _request(*options):
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc")
    command = ("openssl", "req", "-x509", "-days", "2", *key, *options)
    subprocess.run(command, check=True, capture_output=True)


async def _pour(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()
