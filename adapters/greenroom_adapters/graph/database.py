"""A connection to FalkorDB, and one Graphiti driver for each graph in it."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager
from typing import Any
from uuid import uuid4

from falkordb.asyncio import FalkorDB
from graphiti_core.driver.falkordb_driver import FalkorDriver
from redis import exceptions
from redis.asyncio import BlockingConnectionPool

from greenroom_adapters.addresses import redacted
from greenroom_adapters.loop import in_thread
from greenroom_adapters.trust import check_authorities, distrust
from greenroom_simulation.errors import BadInput, GraphLost, GreenroomError, Unreachable

_CONNECTIONS = 16
_CONNECT_SECONDS = 5
_QUERY_SECONDS = 120
_RECORDING_TRIES = 100
_WRITING = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
_QUOTING = re.compile(r"""['"`]|errCtx| near """)
"""Where an error may begin to quote a query, and so a document."""
PAGE = 5000
"""Below the 10,000 rows at which FalkorDB's container image cuts a result short, in silence."""

# On a failed query Graphiti logs its parameters, which hold the documents' text.
logging.getLogger("graphiti_core").setLevel(logging.CRITICAL)


class Database:
    def __init__(self, client: Any, url: str) -> None:
        self._client = client
        self.url = url
        self._drivers: dict[str, FalkorDriver] = {}
        self._indexing: set[asyncio.Task[None]] = set()

    async def driver(self, graph: str) -> FalkorDriver:
        """Opening a graph creates it. Each new driver reissues 13 index queries, so it is kept."""
        if graph not in self._drivers:
            self._drivers[graph] = FalkorDriver(falkor_db=self._client, database=graph)
        driver = self._drivers[graph]
        assert driver._init_task is not None
        if not driver._init_task.done():
            self._indexing.add(driver._init_task)
            driver._init_task.add_done_callback(self._indexing.discard)
        try:
            with self.explained():
                await asyncio.shield(driver._init_task)  # Others may be waiting for it too.
        except GreenroomError:
            self.forget(graph)
            raise
        return driver

    def forget(self, graph: str) -> None:
        """Have the next use of a graph create its indexes again."""
        self._drivers.pop(graph, None)

    async def incarnation(self) -> str:
        """Changes whenever FalkorDB starts again."""
        return str((await self.info("server"))["run_id"])

    async def info(self, section: str) -> dict[str, Any]:
        with self.explained():
            return dict(await self._client.connection.info(section))

    async def setting(self, name: str) -> int:
        with self.explained():
            return int(await self._client.config_get(name))

    async def write(self, graph: str, query: str, /, **parameters: Any) -> list[list[Any]]:
        driver = await self.driver(graph)
        with self.explained():
            result = await driver.execute_query(query, **parameters)
        return [list(row.values()) for row in result[0]] if result else []

    async def write_plain(self, graph: str, query: str, /, **parameters: Any) -> list[list[Any]]:
        """Past Graphiti's driver, which would search every value for dates to convert."""
        with self.explained():
            result = await self._client.select_graph(graph).query(query, parameters)
        return list(result.result_set)

    async def read(self, graph: str, query: str, /, **parameters: Any) -> list[list[Any]]:
        with self.explained():
            result = await self._client.select_graph(graph).ro_query(query, parameters)
        return list(result.result_set)

    async def read_all(self, graph: str, query: str, /, **parameters: Any) -> list[list[Any]]:
        """For a query that ends in an ORDER BY, and may give more than a page."""
        rows: list[list[Any]] = []
        while True:
            page = await self.read(graph, f"{query} SKIP {len(rows)} LIMIT {PAGE}", **parameters)
            rows += page
            if len(page) < PAGE:
                return rows

    async def graphs(self) -> list[str]:
        with self.explained():
            return list(await self._client.list_graphs())

    async def delete(self, graph: str) -> None:
        self.forget(graph)
        if graph in await self.graphs():
            with self.explained():
                await self._client.select_graph(graph).delete()

    async def erase_study(self, graph: str) -> None:
        """Its documents' graph and those of its runs, for good."""
        for name in await self.graphs():
            if name == graph or name.startswith(f"{graph}_run"):
                await self.delete(name)
        await self.rewrite_files()

    async def forget_queries(self, graph: str) -> None:
        """FalkorDB keeps a graph's last queries, with their text, in a stream that it saves.

        It adds them every few seconds, so one more is sent, and awaited there.
        """
        server, stream, last = self._client.connection, _query_log(graph), uuid4().hex
        is_recording = await self.setting("CMD_INFO") and await self.read(graph, f"RETURN '{last}'")
        with self.explained():
            for _ in range(_RECORDING_TRIES if is_recording else 0):
                if last in str(await server.xrevrange(stream, count=_CONNECTIONS)):
                    break
                await asyncio.sleep(0.1)
            await server.delete(stream)
            await server.execute_command("GRAPH.SLOWLOG", graph, "RESET")

    async def rewrite_files(self) -> None:
        """Its files keep all that was ever written, deleted or not, until they are written anew."""
        server = self._client.connection
        with self.explained():
            await self._drop_logs_of_deleted_graphs()
            if (await self._files_at_rest())["aof_enabled"]:
                await _begun(server.bgrewriteaof())
                if (await self._files_at_rest())["aof_last_bgrewrite_status"] != "ok":
                    raise GreenroomError("FalkorDB could not rewrite its append-only file.")
            if (await server.config_get("save"))["save"]:
                await _begun(server.bgsave())
                if (await self._files_at_rest())["rdb_last_bgsave_status"] != "ok":
                    raise GreenroomError("FalkorDB could not rewrite its snapshot.")

    async def _drop_logs_of_deleted_graphs(self) -> None:
        """FalkorDB drops one some time after its graph, or never if it restarts in between."""
        server = self._client.connection
        logs = {log async for log in server.scan_iter(_query_log("*"), count=PAGE)}
        if left := logs - set(map(_query_log, await self.graphs())):
            await server.delete(*left)

    async def _files_at_rest(self) -> dict[str, Any]:
        while True:
            state = await self.info("persistence")
            if not any(state[sign] for sign in _WRITING):
                return state
            await asyncio.sleep(0.1)

    async def close(self) -> None:
        for task in self._indexing:
            task.cancel()
        await asyncio.gather(*self._indexing, return_exceptions=True)

    def explained(self) -> AbstractContextManager[None]:
        return _explained(self.url)


def _query_log(graph: str) -> str:
    return f"telemetry{{{graph}}}"


async def _begun(writing: Awaitable[object]) -> None:
    """One that another client has just begun does as well."""
    try:
        await writing
    except exceptions.ResponseError as error:
        if "already in progress" not in str(error):
            raise


@asynccontextmanager
async def connect(url: str) -> AsyncIterator[Database]:
    if url.startswith("rediss:"):
        check_authorities()
    # A blocking pool, because the default one raises when it runs out.
    connections = BlockingConnectionPool.from_url(
        url,
        decode_responses=True,
        protocol=2,
        max_connections=_CONNECTIONS,
        timeout=None,
        retry=None,  # Or the constructor's own request is tried again, whatever the cause.
        socket_connect_timeout=_CONNECT_SECONDS,
        socket_timeout=_CONNECT_SECONDS,
    )
    try:
        with _explained(url):
            # The constructor blocks on a first request, which should fail soon if it is to fail.
            client = await in_thread(lambda: FalkorDB(connection_pool=connections))
            connections.connection_kwargs["socket_timeout"] = _QUERY_SECONDS
            await client.list_graphs()
        database = Database(client, url)
        try:
            yield database
        finally:
            await database.close()
    finally:
        await connections.aclose()


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except exceptions.AuthenticationError as error:
        raise BadInput(
            "FalkorDB refused the password. Give it in GREENROOM_GRAPH_PASSWORD."
        ) from error
    except (
        exceptions.ConnectionError,
        exceptions.TimeoutError,
        exceptions.InvalidResponse,
    ) as error:
        raise distrust(error, "FalkorDB", url) or Unreachable(
            f"Cannot reach FalkorDB at {redacted(url)}.\n"
            "Check that it is running, and that GREENROOM_GRAPH_URL is right."
        ) from error
    except exceptions.ResponseError as error:
        if "unknown command" in str(error):
            raise Unreachable(
                f"{redacted(url)} is a Redis server without the FalkorDB module. "
                "Check GREENROOM_GRAPH_URL."
            ) from error
        if "empty key" in str(error):
            raise GraphLost("FalkorDB no longer has a graph that was written to it.") from error
        if "timed out" in str(error):
            raise GreenroomError(
                "A query ran into FalkorDB's time limit, which is one second in its container "
                "image. Start it with FALKORDB_ARGS='TIMEOUT 0'."
            ) from error
        reason = _QUOTING.split(str(error))[0][:120].rstrip(" :")
        raise GreenroomError(f"FalkorDB refused a query: {reason}") from None
