"""Outlines does not escape a field's name, so none may need escaping."""

import json

from greenroom_adapters.documents.passages import split
from greenroom_adapters.graph.extraction import extract
from greenroom_adapters.graph.ontology import design_ontology
from greenroom_simulation.knowledge import Document
from tests.support.parts import Quiet, with_client


def test_names_with_quotes_and_backslashes_are_extracted_through_plain_keys(server):
    names = ['Sam "Skipper" Reed', "Port\\Side Union"]
    [passage] = split([Document("note.txt", f"Today {names[0]} threatened {names[1]}.")], 500)
    found = [{"name": name, "type": "organization"} for name in names]
    server.script["entities"] = lambda call: {"entities": found}

    async def job(client):
        ontology = await design_ontology(client.model, [passage], Quiet())
        return await extract(client.model, client.embedder, ontology, passage)

    extraction = with_client(server, job)
    assert set(names) <= set(extraction.entities)
    assert set(names) in [{r.source, r.target} for r in extraction.relations]
    [call] = server.asked("relations")
    keys = [key for part in call.fields.values() for key in part["properties"]]
    assert [json.dumps(key, ensure_ascii=False) for key in keys] == [f'"{key}"' for key in keys]
