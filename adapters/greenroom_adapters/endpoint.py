"""JSON over HTTP to one server, with a concurrency limit, time-outs and backoff."""

import asyncio
import json
import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from time import monotonic
from typing import Any, Self
from urllib.parse import urlsplit

import aiohttp

from greenroom_adapters.addresses import redacted
from greenroom_adapters.child import Child, ServerDied
from greenroom_adapters.trust import check_authorities, distrust
from greenroom_simulation.errors import BadInput, GreenroomError, Unreachable
from greenroom_simulation.text import one_line, shorten

OVERFLOW = ("input_tokens", "exceed_context_size", "maximum context length")
"""Signs, in a refusal, of a text that is too long."""
_CONNECT_SECONDS = 5
_LONGEST_WAIT_SECONDS = 300
_QUIET_SECONDS = 30
_RETRIES_AFTER_500 = 1


@dataclass(frozen=True)
class Patience:
    timeout: float = 300
    retries: int = 5
    first_wait: float = 0.5


class Refused(GreenroomError):
    """The server understood a request and will not serve it, so asking again is no use."""

    def __init__(self, message: str, body: str = "") -> None:
        super().__init__(message)
        self.body = body
        """It may quote the request, so it is for code alone."""


class ServerError(Unreachable):
    """HTTP 500. Only another request can show whether the server or this one is at fault."""


class Endpoint:
    def __init__(
        self,
        url: str,
        *,
        name: str,
        prefix: str,
        key: str | None = None,
        concurrency: int = 1,
        patience: Patience | None = None,
        say: Callable[[str], None] | None = None,
        child: Child | None = None,
    ) -> None:
        """`name` and `prefix` (that of its settings) are for errors; `say` tells of retries.

        `child` is the server itself if Greenroom started it, in which case no setting is at fault.
        """
        if urlsplit(url).scheme == "https":
            check_authorities()
        self.url = url
        self._name = name
        self._prefix = prefix
        self.patience = patience or Patience()
        self._say = say
        self._child = child
        self._said = -math.inf
        self._cuts = False
        self.troubles = 0
        """Requests that went wrong. After one, it may be another server that answers."""
        self._slots = asyncio.Semaphore(concurrency)
        # aiohttp ignores proxy variables, so none can reroute a draft.
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {key}"} if key else None,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    async def probe(self, path: str) -> Any:
        """GET with little patience: at start-up, a server that is not there should fail at once."""
        brief = Patience(timeout=min(5, self.patience.timeout), retries=1)
        return await self._call(path, None, brief, secret=False)

    async def post(self, path: str, body: Mapping[str, Any], *, secret: bool = True) -> Any:
        """A server's complaint may quote the request, so that of a `secret` one is never shown."""
        return await self._call(path, body, self.patience, secret)

    async def post_texts(self, path: str, body: Mapping[str, Any]) -> Any:
        """To an embedder or a reranker. They read the beginning of a long text, and vLLM does so
        only if told to. Other servers refuse that field, so it is sent once it is needed.
        """
        if not self._cuts:
            try:
                return await self.post(path, body)
            except Refused as refusal:
                if not any(sign in refusal.body for sign in OVERFLOW):
                    raise
        answer = await self.post(path, {**body, "truncate_prompt_tokens": -1})
        self._cuts = True
        return answer

    async def _call(
        self, path: str, body: Mapping[str, Any] | None, patience: Patience, secret: bool
    ) -> Any:
        """A path that starts with a slash lies beside `/v1` rather than under it."""
        url = self.url.removesuffix("/v1") + path if path[0] == "/" else f"{self.url}/{path}"
        timeout = aiohttp.ClientTimeout(total=patience.timeout, sock_connect=_CONNECT_SECONDS)
        method = "GET" if body is None else "POST"
        errors = 0
        # The slot is held through the backoff, so an overloaded server gets no new requests.
        async with self._slots:
            for attempt in range(patience.retries + 1):
                wait = patience.first_wait * 2**attempt * random.uniform(1, 1.25)
                kind = Unreachable
                try:
                    async with self._session.request(
                        method, url, json=body, timeout=timeout, allow_redirects=False
                    ) as response:
                        text = (await response.read()).decode(errors="replace")
                except TimeoutError:
                    trouble = f"no answer in {patience.timeout:g} s"
                except aiohttp.ClientError as error:
                    if refusal := distrust(error, f"the {self._name}", self.url):
                        raise refusal from error
                    death = self._child and self._child.death()
                    if isinstance(death, ServerDied):
                        raise death from error
                    trouble = str(death or _cause(error))
                else:
                    if response.status != 429 and (response.status < 500 or response.status == 501):
                        return self._read(response.status, text, secret)
                    trouble = f"HTTP {response.status}"
                    trouble += "" if secret else f" ({shorten(one_line(text), 100)})"
                    if response.status == 500:
                        kind, errors = ServerError, errors + 1
                    wait = max(wait, retry_after(response.headers.get("Retry-After")))
                self.troubles += 1
                is_last = attempt == patience.retries or errors > _RETRIES_AFTER_500
                if is_last or wait > _LONGEST_WAIT_SECONDS:
                    break
                self._tell(trouble)
                await asyncio.sleep(wait)
        if self._child:
            raise kind(f"Cannot reach the embedded {self._name}: {trouble}")
        raise kind(
            f"Cannot reach the {self._name} at {redacted(self.url)}: {trouble}.\n"
            f"Check that it is running, and that {self._prefix}_URL is right."
        )

    def _tell(self, trouble: str) -> None:
        if self._say and monotonic() - self._said > _QUIET_SECONDS:
            self._said = monotonic()
            self._say(f"Trying the {self._name} again after: {trouble}")

    def _read(self, status: int, text: str, secret: bool) -> Any:
        if status in (401, 403):
            raise BadInput(f"The {self._name} refused the key. Check {self._prefix}_API_KEY.")
        if status != 200:
            why = ". Its own log says why." if secret else f": {text[:300]}"
            raise Refused(f"The {self._name} refused a request with HTTP {status}{why}", text)
        try:
            return json.loads(text)
        except ValueError:
            raise Refused(f"The {self._name} gave an answer that is not JSON.") from None


def retry_after(header: str | None) -> float:
    """The seconds that a `Retry-After` header asks for, whether as a number or as a date."""
    if header is None:
        return 0
    try:
        return float(header)
    except ValueError:
        try:
            return (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
        except (ValueError, TypeError):
            return 0


def _cause(error: aiohttp.ClientError) -> str:
    if isinstance(getattr(error, "os_error", None), ConnectionRefusedError):
        return "connection refused"
    return str(error) or type(error).__name__
