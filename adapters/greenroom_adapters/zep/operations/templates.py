"""Keeping context templates."""

from dataclasses import asdict, replace
from uuid import uuid4

from greenroom_adapters.zep.fields import Body, Id, Name, Sentence
from greenroom_adapters.zep.journal.clock import stamp
from greenroom_adapters.zep.journal.templates import Template
from greenroom_adapters.zep.replies import Json, done
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.templates import variables


class Named(Body):
    template: Sentence
    template_id: Name


class Create(Named):
    template_id: Id


class Update(Body):
    template: Sentence | None = None
    template_id: Name | None = None


async def create(service: Service, asked: Named) -> Json:
    made = Template(str(uuid4()), service.project, asked.template_id, asked.template, stamp())
    return _kept(service, made)


async def update(service: Service, asked: Update, id: str) -> Json:
    old = service.journal.templates.get(service.project, id)
    return _kept(service, replace(old, **asked.model_dump(exclude_none=True)))


async def get(service: Service, id: str) -> Json:
    return _shown(service.journal.templates.get(service.project, id))


async def list_all(service: Service) -> Json:
    return {"templates": [*map(_shown, service.journal.templates.of_project(service.project))]}


async def delete(service: Service, id: str) -> Json:
    with service.journal.transaction():
        service.journal.templates.delete(service.journal.templates.get(service.project, id))
    return done("Deleted.")


def _kept(service: Service, template: Template) -> Json:
    variables(template.template)
    with service.journal.transaction():
        service.journal.templates.put(template)
    return _shown(template)


def _shown(template: Template) -> Json:
    return {name: value for name, value in asdict(template).items() if name != "project"}
