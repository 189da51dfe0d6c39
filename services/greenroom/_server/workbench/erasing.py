"""Deleting a study for good. It can be begun again at any point."""

import shutil
import sys

from greenroom._runtime.settings import Settings
from greenroom._runtime.stack import open_stack
from greenroom._runtime.stored import Provenance
from greenroom._server.workbench.places import Places
from greenroom_adapters.locks import is_held
from greenroom_simulation.errors import GreenroomError, Untimely
from greenroom_simulation.progress import Progress


async def erase(places: Places, settings: Settings, progress: Progress) -> None:
    """The graphs go first, because only the journal knows their names."""
    if places.has_begun and is_held(places.study):
        raise Untimely("A command on the server is using this study.")
    if settings.graph_url and (graph := _graph(places)):
        async with open_stack(settings, progress) as stack:
            await (await stack.database(None)).erase_study(graph)
    half_made = (p for p in places.study.parent.glob(".*") if p.name[1:-9] == places.study.name)
    for folder in (places.study, *half_made, places.side):
        if folder.exists():
            shutil.rmtree(folder)


def _graph(places: Places) -> str | None:
    try:
        with places.journal() as store:
            return store.get("provenance", Provenance).graph
    except GreenroomError as error:
        if places.has_begun:
            print(f"Any graphs of a deleted study are left in FalkorDB. {error}", file=sys.stderr)
        return None
