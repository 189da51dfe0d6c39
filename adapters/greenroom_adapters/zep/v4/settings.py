"""Ontologies, instructions and context templates."""

from typing import Any

from greenroom_adapters.zep.fields import Addressed
from greenroom_adapters.zep.journal.graphs import Graph
from greenroom_adapters.zep.journal.settings import ONTOLOGY, Setting
from greenroom_adapters.zep.operations import instructions, ontologies, templates
from greenroom_adapters.zep.replies import Json
from greenroom_adapters.zep.service import Service
from greenroom_adapters.zep.v4.requests import Given, Paging, rename


class Inheritable(Given):
    inherited: bool = False


class TemplateListing(Paging):
    name: str | None = None


async def get(setting: Setting[Any], service: Service, **owner: Graph) -> Json:
    """With no owner, the project's."""
    graph = next(iter(owner.values()), None)
    asked = Addressed(**graph.address) if graph else Addressed()
    if setting is ONTOLOGY:
        reply = await ontologies.get(service, asked)
        for type in (*reply["entity_types"], *reply["edge_types"]):
            type["properties"] = [p | {"type": p["type"].lower()} for p in type["properties"]]
    else:
        reply = await instructions.get(setting, service, asked)
    is_inherited = graph is not None and service.journal.settings.own(setting, graph) is None
    return reply | {"inherited": is_inherited}


async def put(setting: Setting[Any], service: Service, asked: Inheritable, **owner: Graph) -> Json:
    if setting is ONTOLOGY:
        value: object = ontologies.Types.model_validate(asked.passed()).declared
    else:
        value = instructions.Texts.model_validate({"instructions": []} | asked.passed()).after({})
    with service.journal.transaction():
        held_by = next(iter(owner.values()), service.project)
        service.journal.settings.put(setting, held_by, None if asked.inherited else value)
    return await get(setting, service, **owner)


async def create_template(service: Service, asked: Given) -> Json:
    given = templates.Named.model_validate(asked.passed(name="template_id"))
    return _template(await templates.create(service, given))


async def update_template(service: Service, asked: Given, id: str) -> Json:
    given = templates.Update.model_validate(asked.passed(name="template_id"))
    return _template(await templates.update(service, given, id))


async def get_template(service: Service, id: str) -> Json:
    return _template(await templates.get(service, id))


async def list_templates(service: Service, asked: TemplateListing) -> Json:
    held = map(_template, (await templates.list_all(service))["templates"])
    return asked.page(each for each in held if asked.name in (None, each["name"]))


def _template(shown: Json) -> Json:
    return rename(shown, template_id="name")
