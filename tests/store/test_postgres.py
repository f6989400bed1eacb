"""What is particular to PostgreSQL: its statistics, its dead rows, its locks and its connections."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from fieldmem_core import BusyError, Case, FieldMemory, Message, StoreError
from fieldmem_core.store.sql import postgres as back_end
from fieldmem_langchain import FieldStore
from tests.helpers import by_words, fill
from tests.servers import PASSWORD, free_port


@pytest.fixture
def memory(served, tmp_path):
    with FieldMemory(tmp_path, embedder=by_words, connections=6) as opened:
        yield opened
        opened._store._has_written = False


@pytest.fixture
def server(served, postgres):
    with psycopg.connect(postgres.url, autocommit=True) as db:
        yield db


def test_no_text_is_in_the_statistics_and_after_compact_none_in_the_tables_files(memory, server, postgres):
    space = memory.space("Zanzibar's user")
    space.add_many(
        {"text": f"Zanzibar {n % 3}", "speaker": "Zanzibar", "id": f"Zanzibar{n}"} for n in range(30)
    )
    space.set_block("Zanzibar", "Zanzibar")
    space.add_case(Case("Zanzibar"))
    space.thread("Zanzibar").put([Message("user", "Zanzibar")])
    server.execute("ANALYZE")
    statistics = repr(
        server.execute("SELECT pg_stats::text FROM pg_stats WHERE schemaname = 'fieldmem'").fetchall()
    )
    assert "records" in statistics and "Zanzibar" not in statistics and b"Zanzibar".hex() not in statistics
    space.erase()
    memory.compact()
    server.execute("CHECKPOINT")
    files = [path for path in (postgres.folder / "data" / "base").rglob("*") if path.is_file()]
    paths = server.execute("SELECT pg_relation_filepath(oid) FROM pg_class WHERE relkind IN ('r', 'i', 't')")
    in_use = {postgres.folder / "data" / path for (path,) in paths if path}
    assert in_use & set(files) and not any(b"Zanzibar" in path.read_bytes() for path in in_use & set(files))


def test_compact_says_when_an_old_snapshot_keeps_the_text(memory, server, monkeypatch):
    monkeypatch.setattr(back_end, "_SNAPSHOT_SECONDS", 0.2)
    fill(memory.space("ada"))
    server.execute("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1 FROM pg_class LIMIT 1")
    memory.space("ada").erase()
    with pytest.raises(BusyError, match=f"process {server.info.backend_pid}") as raised:
        memory.compact()
    assert raised.value.code == "not_erased"
    server.execute("ROLLBACK")
    monkeypatch.undo()
    memory.compact()


def test_compact_says_when_its_role_does_not_own_the_tables(memory, server, postgres, tmp_path):
    server.execute(f"""
        DROP ROLE IF EXISTS worker; CREATE ROLE worker LOGIN PASSWORD '{PASSWORD}';
        GRANT USAGE ON SCHEMA fieldmem TO worker;
        GRANT ALL ON ALL TABLES IN SCHEMA fieldmem TO worker;
        GRANT ALL ON ALL SEQUENCES IN SCHEMA fieldmem TO worker
    """)
    with FieldMemory(tmp_path, embedder=by_words, database=postgres.url.replace("ada:", "worker:")) as worker:
        assert fill(worker.space("ada")).erase() == 5
        with pytest.raises(StoreError, match="role that owns") as raised:
            worker.compact()
    assert raised.value.code == "not_erased"


def test_no_work_on_one_space_waits_for_a_write_to_another(memory):
    def work():
        ada, store = fill(memory.space("ada")), FieldStore(memory)
        store.put(("a",), "k", {"n": 1})
        store.put(("a",), "k", {"n": 2})
        store.delete(("a",), "k")
        memory.couple("ada", "eve")
        ada.recall("parrot")
        ada.update("tax", "It is due in May")
        ada.add("It is due in June", supersedes="tax")
        ada.archive("soup")
        ada.replace("bike", "It is mended")
        ada.consolidate()
        return ada.forget("parrot"), ada.erase()

    with ThreadPoolExecutor(1) as pool, memory.space("bulk")._handle.write():
        assert pool.submit(work).result(25) == (1, 5)


def test_many_threads_share_few_connections(memory, server):
    start = threading.Barrier(150)

    def turn(number):
        space = memory.space(f"user-{number % 50}")
        start.wait(60)
        space.add(f"Note {number}")
        return len(space.recall("note")), space.forget(thread="none")

    most = 0
    with ThreadPoolExecutor(150) as pool:
        turns = [pool.submit(turn, number) for number in range(150)]
        while not all(each.done() for each in turns):
            ours = (
                "SELECT count(*), pg_sleep(0.02) FROM pg_stat_activity WHERE backend_type = 'client backend'"
            )
            most = max(most, server.execute(ours).fetchone()[0] - 1)
    assert all(each.result()[0] for each in turns)
    assert most <= 6 + 2  # one for Chroma's lock, and one that is being closed


def test_a_url_may_list_several_hosts(served, postgres, tmp_path):
    url = postgres.url.replace("@", f"@127.0.0.1:{free_port()},")
    with FieldMemory(tmp_path, database=url, embedder=by_words) as memory:
        assert fill(memory.space("ada")).count() == 5 and PASSWORD not in repr(memory)
