"""Whether a FalkorDB is set up to keep what is written to it."""

from greenroom_adapters.graph.database import Database
from greenroom_simulation.errors import GateFailed

_SHORTEST_LIMIT_MS = 60_000


async def prove_durable(database: Database, scratch_graph: str) -> None:
    await database.write_plain(scratch_graph, "CREATE (:Probe)")
    await database.delete(scratch_graph)
    persistence = await database.info("persistence")
    if not persistence["aof_enabled"]:
        raise GateFailed(
            "FalkorDB keeps no append-only file, so a crash would lose its latest writes.\n"
            "Start it with `--appendonly yes`, and its --dir on a volume."
        )
    limits = [await database.setting(n) for n in ("TIMEOUT", "TIMEOUT_DEFAULT", "TIMEOUT_MAX")]
    if short := [limit for limit in limits if 0 < limit < _SHORTEST_LIMIT_MS]:
        raise GateFailed(
            f"FalkorDB stops a query after {min(short)} ms, which is too soon for a real graph.\n"
            "Load its module with `TIMEOUT 0` (in its container image: FALKORDB_ARGS='TIMEOUT 0')."
        )
