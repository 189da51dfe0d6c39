"""A route is a typed function, whose signature gives its checks and its OpenAPI entry.

By name it may take `workbench`, `auth`, `caller`, `study` (once the caller is known to see it),
`store` (as much of that study's journal as the caller may read), `query`, `body` (JSON), `upload`
(raw bytes), `token` (the Idempotency-Key), and parts of its path.
"""

import hashlib
import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Generic, TypeVar, get_type_hints

from annotated_types import Ge, Le, MaxLen
from flask import Response, request
from pydantic_core import from_json
from werkzeug.exceptions import Forbidden, Unauthorized, UnsupportedMediaType

from greenroom._server.auth import Auth, Caller
from greenroom._server.workbench.questions import Count
from greenroom._server.workbench.workbench import NOBODY, Workbench
from greenroom._spec.typed import validated
from greenroom_adapters.server_db.keys import Access
from greenroom_adapters.server_db.studies import Entry
from greenroom_adapters.store.bodies import adapter, dump
from greenroom_simulation.errors import BadInput, Missing, Untimely
from greenroom_simulation.sections import Section

T = TypeVar("T")
_Handler = TypeVar("_Handler", bound=Callable[..., object])

Revision = Annotated[str, MaxLen(64)]

PREFIX = "/api/v1"
IDEMPOTENCY = "Idempotency-Key"
_LARGEST_JSON_BYTES = 2_000_000
_LONGEST_TOKEN = 200
_WHILE_DELETING = ("/studies/{study}", "/studies/{study}/events")


@dataclass(frozen=True, kw_only=True)
class Paging(Section):
    cursor: Count | None = None
    limit: Annotated[int, Ge(1), Le(200)] = 30


@dataclass(frozen=True)
class Replacing(Section):
    revision: Revision | None = None
    """The one that you read. The change is refused if there has been another since."""


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    next: int | None
    """The `cursor` of the next page."""
    total: int | None = None
    """Where it is cheap to count."""


def counted_page(items: list[T], paging: Paging, total: int) -> Page[T]:
    end = (paging.cursor or 0) + len(items)
    return Page(items, end if end < total else None, total)


def sliced(every: list[T], paging: Paging) -> Page[T]:
    return counted_page(every[paging.cursor or 0 :][: paging.limit], paging, len(every))


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[..., object]
    role: Access | None
    """The least that may use it. None is anyone."""
    audit: str | None
    owner: bool
    """Whether it is only for the study's owner and for admins."""
    status: int
    media: str
    """What it answers with."""

    @cached_property
    def hints(self) -> dict[str, Any]:
        return get_type_hints(self.handler, include_extras=True)

    @property
    def parts(self) -> list[str]:
        return re.findall(r"{(\w+)}", self.path)

    def serve(self, workbench: Workbench, auth: Auth, /, **parts: str) -> Response:
        caller = auth.caller(request, from_a_page=True)
        workbench = replace(workbench, caller=caller or NOBODY)
        study = self._admit(workbench, caller, parts.get("study")) if self.role else None
        given = self._read(parts) | {"workbench": workbench, "auth": auth, "caller": caller}
        journal = workbench.journal(study) if study and "store" in self.hints else nullcontext()
        with journal as store:
            given |= {"study": study, "store": store}
            result = self.handler(**{name: given[name] for name in self.hints if name != "return"})
        self._log(workbench, caller, parts.get("study") or parts.get("name", ""), result)
        if isinstance(result, Response):
            return result
        body = adapter(self.hints["return"]).dump_json(result)
        return Response(body, self.status, mimetype=self.media)

    def _admit(
        self, workbench: Workbench, caller: Caller | None, study: str | None
    ) -> Entry | None:
        if caller is None:
            raise Unauthorized("Sign in, or give a key as `Authorization: Bearer KEY`.")
        assert self.role is not None
        entry = workbench.server_db.studies.find(study or "", caller.seen_by)
        refusal: Exception | None = None
        if not caller.role.covers(self.role):
            refusal = Forbidden(f"This needs the role {self.role}, and yours is {caller.role}.")
        elif study is not None and entry is None:
            refusal = Missing("There is no such study, or it is not shared with you.")
        elif entry and self.owner and not workbench.owns(entry):
            refusal = Forbidden("Only the study's owner or an admin may do this.")
        elif entry and entry.state == "deleting" and self.path not in _WHILE_DELETING:
            raise Untimely("This study is being deleted.")
        if refusal is None:
            return entry
        if study is None or workbench.server_db.studies.find(study):
            target = study or f"{self.method} {self.path}"
            workbench.server_db.audit.log_seldom(caller.name, "was refused", target, address())
        raise refusal

    def _read(self, parts: dict[str, str]) -> dict[str, object]:
        hints = self.hints
        given = {n: validated(hints[n], part, n) for n, part in parts.items() if n != "study"}
        if "query" in hints:
            given["query"] = validated(hints["query"], request.args.to_dict(), "The query")
        if "body" in hints:
            given["body"] = validated(hints["body"], _json(), "The request")
        if len(token := request.headers.get(IDEMPOTENCY, "")) > _LONGEST_TOKEN:
            raise BadInput(f"An {IDEMPOTENCY} has up to {_LONGEST_TOKEN} characters.")
        return given | {"token": token or None, "upload": "upload" in hints and request.stream}

    def _log(
        self, workbench: Workbench, caller: Caller | None, target: str, result: object
    ) -> None:
        if caller is None or not (self.audit or "study" in self.parts):
            return
        made = getattr(result, "id", None) or getattr(result, "name", "")
        audit, action = workbench.server_db.audit, self.audit or "read"
        log = audit.log_seldom if action in ("read", "edited") else audit.log
        log(caller.name, action, target or str(made), address())


ROUTES: list[Route] = []


def route(
    place: str,
    role: Access | None = Access.VIEWER,
    audit: str | None = None,
    *,
    owner: bool = False,
    status: int = 200,
    media: str = "application/json",
) -> Callable[[_Handler], _Handler]:
    """Whatever concerns a study is audited, as `read` unless `audit` says otherwise."""

    def add(handler: _Handler) -> _Handler:
        method, path = place.split()
        ROUTES.append(Route(method, path, handler, role, audit, owner, status, media))
        return handler

    return add


def owner_route(place: str, audit: str, status: int = 200) -> Callable[[_Handler], _Handler]:
    return route(place, Access.ANALYST, audit, owner=True, status=status)


def revision_of(value: object) -> str:
    return hashlib.sha256(dump(value).encode()).hexdigest()[:16]


def require_unchanged(revision: str | None, now: object, what: str) -> None:
    if revision not in (None, revision_of(now)):
        raise Untimely(f"Someone has changed {what} since you opened this, perhaps in another tab.")


def address() -> str:
    return request.remote_addr or ""


def _json() -> object:
    request.max_content_length = _LARGEST_JSON_BYTES
    if not (data := request.get_data()):
        return {}
    if not request.is_json:
        raise UnsupportedMediaType("Send the body as application/json.")
    try:
        return from_json(data, allow_inf_nan=False)
    except ValueError as error:
        raise BadInput(f"The body is not JSON: {error}.") from None
