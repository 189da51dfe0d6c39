"""Who is asking."""

import hmac
import os
import secrets
import threading
from collections import deque
from dataclasses import dataclass
from time import monotonic
from urllib.parse import urlsplit

from flask import Request
from werkzeug.exceptions import Forbidden, TooManyRequests, Unauthorized

from greenroom._runtime.listening import is_loopback
from greenroom._server.waitress import PEER
from greenroom_adapters.server_db.connection import ServerDatabase
from greenroom_adapters.server_db.keys import (
    DEFAULT_PROJECT,
    FIRST_ADMIN,
    LOCAL,
    Access,
    Held,
    hashed,
    name_of,
)

COOKIE, CSRF_HEADER = "greenroom_session", "X-CSRF-Token"
SESSION_SECONDS = 12 * 3600
_ATTEMPTS, _ATTEMPT_SECONDS = 10, 300
_UNGUESSABLE = 32
_ADDRESSES = 10_000
_SAFE = ("GET", "HEAD", "OPTIONS")


@dataclass(frozen=True)
class Caller:
    person: str
    role: Access
    session: str | None = None
    project: str = DEFAULT_PROJECT

    @property
    def name(self) -> str:
        return name_of(self.person)

    @property
    def csrf(self) -> str | None:
        return self.session and _signed(self.session, "csrf")

    @property
    def seen_by(self) -> str | None:
        """Whose studies it sees. None is everyone's."""
        return None if self.role is Access.ADMIN else self.person


class Auth:
    def __init__(self, server_db: ServerDatabase, first_key: str | None) -> None:
        self._server_db = server_db
        self._first_key = first_key and hashed(first_key)
        self._failures: dict[str, deque[float]] = {}
        self._counting = threading.Lock()

    @property
    def is_open(self) -> bool:
        return not (self._first_key or self._server_db.keys.ever())

    def caller(self, request: Request, *, from_a_page: bool) -> Caller | None:
        """A key that is given and wrong is refused. `from_a_page` allows a session too."""
        if self.is_open:
            # Any page that the user opens can send requests to a loopback port.
            local = is_loopback(_hostname(request.host))
            if not local or _is_foreign(request) or (request.origin and not from_a_page):
                raise Forbidden("With no key set, only programs on this machine may ask.")
            if request.environ[PEER]() != os.geteuid():
                raise Forbidden(
                    "With no key set, only the user who started the server may use it. "
                    "They can make keys with `greenroom keys add`."
                )
            return Caller(LOCAL, Access.ADMIN)
        if header := request.headers.get("Authorization"):
            scheme, _, key = header.partition(" ")
            key = key if scheme.lower() in ("api-key", "bearer") else ""
            return self._holder(key, request)
        if not from_a_page:
            return None
        if _is_foreign(request):
            raise Forbidden("Another site's page may not use this server.")
        caller = self._in_session(request.cookies.get(COOKIE, ""))
        given = request.headers.get(CSRF_HEADER, "").encode(errors="replace")
        wanted = caller.csrf if caller and request.method not in _SAFE else None
        if wanted and not hmac.compare_digest(given, wanted.encode()):
            raise Forbidden(f"The {CSRF_HEADER} is missing or wrong. Reload the page.")
        return caller

    def sign_in(self, key: str, request: Request) -> Caller:
        name, token = self._holder(key, request).name, secrets.token_urlsafe(32)
        self._server_db.sessions.open(token, name, _signed(token, hashed(key)), SESSION_SECONDS)
        caller = self._in_session(token)
        assert caller is not None
        return caller

    def _holder(self, key: str, request: Request) -> Caller:
        address, name = request.remote_addr or "", self._server_db.keys.holder(key)
        if self._first_key and hmac.compare_digest(hashed(key), self._first_key):
            name = FIRST_ADMIN
        found = self._key_of(name) if name else None
        # Behind a proxy all share an address, and one's slips must not stop everyone.
        if not (found and len(key) >= _UNGUESSABLE):
            self._count(address, failed=not found)
        if not found:
            self._server_db.audit.log("", "gave a wrong key", "", address)
            raise Unauthorized("The key is wrong, or has been revoked.")
        return Caller(found.person, found.role, project=found.project)

    def _count(self, address: str, *, failed: bool) -> None:
        with self._counting:
            recent = self._failures.pop(address, deque(maxlen=_ATTEMPTS))
            wait = recent[0] + _ATTEMPT_SECONDS - monotonic() if len(recent) == _ATTEMPTS else 0
            if failed and wait <= 0:
                recent.append(monotonic())
            if recent:
                self._failures[address] = recent
            if len(self._failures) > _ADDRESSES:
                del self._failures[next(iter(self._failures))]
        if wait > 0:
            said = "Too many wrong keys have come from this address. Try again in five minutes."
            raise TooManyRequests(said, retry_after=int(wait) + 1)

    def _key_of(self, name: str) -> Held | None:
        if name != FIRST_ADMIN:
            return self._server_db.keys.in_use(name)
        first = self._first_key
        return Held(first, name, Access.ADMIN, "", None, person=name) if first else None

    def _in_session(self, token: str) -> Caller | None:
        name, proof = self._server_db.sessions.find(token) or ("", "")
        if (key := self._key_of(name)) and hmac.compare_digest(proof, _signed(token, key.hash)):
            return Caller(key.person, key.role, token, key.project)
        return None


def _signed(token: str, text: str) -> str:
    return hmac.digest(token.encode(errors="replace"), text.encode(), "sha256").hex()


def _hostname(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_foreign(request: Request) -> bool:
    """The browser's own word counts first, since a proxy may have rewritten `Host`."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    return request.origin is not None and request.origin.partition("://")[2] != request.host
