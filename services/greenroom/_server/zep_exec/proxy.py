"""The second guard: an HTTPS proxy that refuses the hosted service and passes all else on.

It is set through the environment, so it holds where the redirect cannot load, as under `python -I`.
"""

import asyncio
import base64
import hmac
import secrets
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from urllib.parse import SplitResult, unquote, urlsplit

_CHUNK = 65536


def is_hosted(host: str) -> bool:
    return f".{host}".lower().rstrip(".").endswith(".getzep.com")


@asynccontextmanager
async def guarding_proxy(upstream: str | None, say: Callable[[str], None]) -> AsyncIterator[str]:
    """Yields its URL. `upstream` is the proxy that the program would otherwise have used."""
    onward = urlsplit(upstream if "://" in upstream else f"http://{upstream}") if upstream else None
    login = f"greenroom:{secrets.token_hex(16)}"  # Or any local user could borrow the upstream's.
    tunnels: set[asyncio.Task[None]] = set()

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, ValueError, EOFError, asyncio.LimitOverrunError):
                first, *headers = (
                    (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").split("\r\n")
                )
                method, target, _ = first.split()
                given = next(
                    (
                        h.partition(":")[2]
                        for h in headers
                        if h.lower().startswith("proxy-authorization:")
                    ),
                    "",
                )
                if not hmac.compare_digest(given.strip().encode(), _basic(login).encode()):
                    writer.write(
                        _answer("407 Who are you?\r\nProxy-Authenticate: Basic realm=greenroom")
                    )
                elif method != "CONNECT":
                    writer.write(_answer("405 Only CONNECT is served"))
                elif is_hosted(host := urlsplit(f"//{target}").hostname or ""):
                    say(f"Refused a connection to {host}: a Zep client escaped the redirect.")
                    writer.write(
                        _answer("403 Greenroom refused a connection to the hosted service")
                    )
                else:
                    await _tunnel(target, onward, reader, writer)
        finally:
            writer.close()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(serve(reader, writer))
        tunnels.add(task)
        task.add_done_callback(tunnels.discard)

    server = await asyncio.start_server(accept, "127.0.0.1", 0)
    try:
        yield f"http://{login}@127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        for task in tunnels:
            task.cancel()
        await asyncio.gather(*tunnels, return_exceptions=True)


async def _tunnel(
    target: str,
    onward: SplitResult | None,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    to = onward or urlsplit(f"//{target}")
    secure = to.scheme == "https"
    try:
        far_reader, far_writer = await asyncio.open_connection(
            to.hostname, to.port or (443 if secure else 80), ssl=secure or None
        )
    except OSError:
        writer.write(_answer("502 Cannot connect"))
        return
    if onward:
        login = unquote(onward.netloc.rpartition("@")[0])
        authorisation = f"Proxy-Authorization: {_basic(login)}\r\n" if login else ""
        far_writer.write(
            f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{authorisation}\r\n".encode()
        )
    else:
        writer.write(b"HTTP/1.1 200 Connected\r\n\r\n")
    await asyncio.gather(
        _pump(reader, far_writer), _pump(far_reader, writer), return_exceptions=True
    )


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while data := await reader.read(_CHUNK):
            writer.write(data)
            await writer.drain()
    finally:
        writer.close()


def _basic(login: str) -> str:
    return f"Basic {base64.b64encode(login.encode()).decode()}"


def _answer(status: str) -> bytes:
    return f"HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()
