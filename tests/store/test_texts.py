"""The table of texts, and SQLite's file."""

import sqlite3
import threading
from contextlib import closing

import pytest

from fieldmem_core import FieldMemory, InputError, Message, StoreError
from fieldmem_core.store.sql.sqlite import FILE
from fieldmem_core.store.tables import records
from tests.helpers import by_words, fill, run_python, stored_bytes, stray_texts


def count_texts(memory):
    with memory._store.database.read() as db:
        return db.exec_driver_sql("SELECT count(*) FROM texts").scalar()


@pytest.mark.both_back_ends
def test_texts_that_are_often_rewritten_take_no_more_room(folder):
    def rewrite(times):
        for n in range(times):
            ada.set_block("task", "step " * (1 + n % 20))
            ada.replace("item", "value " * (1 + n % 20))
            ada.thread().put([Message("user", "Still there?")])
        return count_texts(memory)

    with FieldMemory(folder, embedder=by_words) as memory:
        ada = memory.space("ada")
        assert rewrite(40) == rewrite(60) and stray_texts(memory) == []


def test_compact_takes_back_the_room_of_erased_texts(folder):
    with FieldMemory(folder, embedder=by_words) as memory:
        fill(memory.space("bob"))
        memory.space("ada").add_many({"text": f"Zanzibar {n} " * 500} for n in range(100))
        fill(memory.space("eve"))
        memory.space("ada").erase()
        memory.flush()
        memory._store.database.scrub()  # moves the log into the file
        before = (folder / FILE).stat().st_size
        memory.compact()
        assert before - (folder / FILE).stat().st_size > 500_000 and count_texts(memory) == 12
        memory.space("eve").erase()
        assert stored_bytes(folder).count(b"called Biscuit") == 1


def test_names_and_ids_are_erased_too(memory, folder):
    space = memory.space("zanzibar@example.org")
    space.add("Hello", id="pemba-1", speaker="Unguja", thread="mafia-island", metadata={"kilwa": "tanga"})
    space.set_block("mtwara", "Hello")
    space.thread("mafia-island").commit([Message("user", "Hi", id="lindi-2")])
    memory.flush()
    space.erase()
    stored = stored_bytes(folder).lower()
    assert [
        word for word in b"zanzibar pemba unguja mafia kilwa tanga mtwara lindi".split() if word in stored
    ] == []


@pytest.mark.parametrize("mode", ["INCREMENTAL", "FULL"])
def test_a_file_with_auto_vacuum_and_another_programs_table_stays_sound(folder, mode):
    with FieldMemory(folder, embedder=by_words) as memory:
        for name in "abcd":
            memory.space(name).add_many({"text": f"Zanzibar{name} {n} " * 200} for n in range(60))
    with closing(sqlite3.connect(folder / FILE)) as db:
        db.executescript(f"PRAGMA auto_vacuum={mode}; VACUUM; CREATE TABLE theirs (note)")
    theirs = (
        "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript('INSERT INTO theirs VALUES (1)')"
    )
    with FieldMemory(folder, embedder=by_words) as memory:
        for name in "abc":
            run_python(theirs, folder / FILE)
            assert memory.space(name).erase() == 60 and f"Zanzibar{name}".encode() not in stored_bytes(folder)
        assert memory.doctor().faults == [] and memory.space("d").count() == 60
    with closing(sqlite3.connect(folder / FILE)) as db:
        assert db.execute("SELECT count(*) FROM theirs").fetchone() == (3,)


def test_closing_waits_for_a_write_that_is_under_way(folder, monkeypatch):
    is_inside, may_go_on, add = threading.Event(), threading.Event(), records.add

    def slow_add(*arguments):
        is_inside.set()
        assert may_go_on.wait(60)
        return add(*arguments)

    memory = FieldMemory(folder, embedder=by_words)
    monkeypatch.setattr(records, "add", slow_add)
    writer = threading.Thread(target=memory.space("ada").add, args=["The last word"])
    closer = threading.Thread(target=memory.close)
    writer.start()
    assert is_inside.wait(60)
    closer.start()
    closer.join(0.2)
    assert closer.is_alive()
    may_go_on.set()
    writer.join()
    closer.join()
    with pytest.raises(StoreError, match="closed"):
        memory.space("ada").count()
    with FieldMemory(folder, embedder=by_words) as again:
        assert again.space("ada").count() == 1 and again.doctor().faults == []


def test_an_import_never_opens_the_stores_file(ada, folder):
    with pytest.raises(InputError, match="store's own"):
        fill(ada).import_file(folder / FILE)
