"""What FalkorDB's files hold once a study is erased, on a server that records queries."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from greenroom_adapters import loop
from tests.support.command import wait_until


def is_on_disk(falkordb, word):
    folder = Path(falkordb.config_get("dir")["dir"])
    return any(word.encode() in file.read_bytes() for file in folder.rglob("*.*"))


def write_and_await_the_record(falkordb, **words):
    for graph, word in words.items():
        falkordb.execute_command("GRAPH.QUERY", graph, f"CREATE (:Note {{text: '{word}'}})")
    for graph, word in words.items():
        wait_until(lambda g=graph, w=word: w in str(falkordb.xrange(f"telemetry{{{g}}}")))


def test_a_graph_that_is_still_being_read_leaves_no_query_in_the_files(database, falkordb):
    write_and_await_the_record(falkordb, busy="Ravensworth", other="Thistlewood")
    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN count(*)"
    with ThreadPoolExecutor(1) as threads:
        read = threads.submit(
            falkordb.execute_command, "GRAPH.RO_QUERY", "busy", endless, "TIMEOUT", 2000
        )
        wait_until(lambda: read.done() or endless in str(falkordb.execute_command("GRAPH.INFO")))
        loop.run(database.erase_study("busy"))
    assert "timed out" in str(read.exception())
    assert not is_on_disk(falkordb, "Ravensworth")
    assert "Thistlewood" in str(falkordb.xrange("telemetry{other}"))
    assert is_on_disk(falkordb, "Thistlewood")


def test_queries_that_outlived_their_graph_go_with_the_next_erasure(database, falkordb):
    """As after a restart from a file that was written just as the graph was deleted."""
    falkordb.xadd("telemetry{long_gone}", {"Query": "CREATE (:Note {text: 'Marchbanks'})"})
    wait_until(lambda: is_on_disk(falkordb, "Marchbanks"))
    loop.run(database.erase_study("another"))
    assert not is_on_disk(falkordb, "Marchbanks")
