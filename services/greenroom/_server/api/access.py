"""Signing in, keys and the audit log."""

from dataclasses import dataclass
from typing import Annotated

from annotated_types import MaxLen
from flask import Response, after_this_request, request
from pydantic import StringConstraints

from greenroom._server.api.routing import Page, Paging, address, route, sliced
from greenroom._server.auth import COOKIE, SESSION_SECONDS, Auth, Caller
from greenroom._server.workbench.workbench import Workbench
from greenroom_adapters.server_db.audit import Deed
from greenroom_adapters.server_db.keys import NAME, PROJECT, Access, Key, as_stored
from greenroom_simulation.errors import Untimely
from greenroom_simulation.sections import Section

KeyName = Annotated[str, StringConstraints(pattern=NAME)]


@dataclass(frozen=True)
class Session:
    name: str | None
    role: Access | None
    csrf: str | None
    has_keys: bool
    upload_mb: int | None


@dataclass(frozen=True)
class SigningIn(Section):
    key: Annotated[str, MaxLen(1000)]


@dataclass(frozen=True)
class KeyRequest(Section):
    name: KeyName
    role: Access
    project: Annotated[str, StringConstraints(pattern=PROJECT)] | None = None
    """Of the Zep API. By default it gets a new one."""


@dataclass(frozen=True)
class NewKey:
    name: str
    key: str


@dataclass(frozen=True, kw_only=True)
class AuditQuery(Paging):
    match: Annotated[str, MaxLen(200)] = ""


@route("GET /session", None)
def session(workbench: Workbench, auth: Auth, caller: Caller | None) -> Session:
    """Who the server takes you for. Its `name` is null if you have not signed in."""
    if caller is None:
        return Session(None, None, None, True, None)
    upload_mb = workbench.settings.upload_mb
    return Session(caller.name, caller.role, caller.csrf, not auth.is_open, upload_mb)


@route("POST /session", None)
def sign_in(workbench: Workbench, auth: Auth, body: SigningIn) -> Session:
    """Exchange a key for a session cookie, which lasts twelve hours."""
    caller = auth.sign_in(body.key, request)
    workbench.server_db.audit.log(caller.name, "signed in", "", address())
    _set_cookie(caller.session or "", SESSION_SECONDS)
    return session(workbench, auth, caller)


@route("DELETE /session", None, "signed out")
def sign_out(workbench: Workbench, auth: Auth, caller: Caller | None) -> Session:
    """End the session."""
    workbench.server_db.sessions.close((caller and caller.session) or "")
    _set_cookie("", 0)
    return session(workbench, auth, None)


@route("GET /people", Access.ANALYST)
def people(workbench: Workbench, query: Paging) -> Page[str]:
    """The names that a study can be shared with."""
    return sliced([key.name for key in workbench.server_db.keys.all() if not key.revoked], query)


@route("GET /keys", Access.ADMIN)
def keys(workbench: Workbench, query: Paging) -> Page[Key]:
    """The named keys, those in use first."""
    return sliced(workbench.server_db.keys.all(), query)


@route("POST /keys", Access.ADMIN, "added a key", status=201)
def add_key(workbench: Workbench, auth: Auth, body: KeyRequest) -> NewKey:
    """Make a key for a new person. It is shown only now."""
    if auth.is_open and body.role is not Access.ADMIN:
        raise Untimely("Make an admin's key first: from then on, everyone has to sign in.")
    key = workbench.server_db.keys.add(body.name, body.role, body.project)
    return NewKey(as_stored(body.name), key)


@route("POST /keys/{name}/replacement", Access.ADMIN, "replaced a key", status=201)
def replace_key(workbench: Workbench, name: KeyName) -> NewKey:
    """Revoke a person's key, and give them a new one with their role, studies and questions."""
    return NewKey(as_stored(name), workbench.server_db.keys.replace(name))


@route("DELETE /keys/{name}", Access.ADMIN, "revoked a key")
def revoke_key(workbench: Workbench, name: KeyName) -> Key:
    """Revoke a key, and end its sessions."""
    workbench.server_db.keys.revoke(name)
    return next(key for key in workbench.server_db.keys.all() if key.name == as_stored(name))


@route("GET /audit", Access.ADMIN)
def audit(workbench: Workbench, query: AuditQuery) -> Page[Deed]:
    """The audit log, the latest first.

    `match` has words of a name, an action, or a study's title or id.
    """
    deeds = workbench.server_db.audit.latest(query.match, query.cursor, query.limit + 1)
    kept = deeds[: query.limit]
    return Page(kept, kept[-1].id if len(deeds) > len(kept) else None)


def _set_cookie(token: str, seconds: int) -> None:
    secure = (request.origin or "").startswith("https:")

    @after_this_request
    def add(response: Response) -> Response:
        response.set_cookie(COOKIE, token, seconds, secure=secure, httponly=True, samesite="Strict")
        return response
