"""An acknowledged write survives kills, a full disk, outages and damage."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest

from fieldmem_core import FieldMemory, StoreError
from fieldmem_core.store import migrations
from tests.helpers import FACTS, ROOT, by_words, fill, ids, run_python


def opened(folder, **settings):
    """Its recalls go through Chroma."""
    return FieldMemory(folder, **{"embedder": by_words, "hold_limit": 0, "exact_limit": 0} | settings)


def all_are_recalled(memory, texts):
    return all(ids(memory.space("ada").recall(text, 1)) == [id] for id, text in texts.items())


def count_in_chroma(memory):
    chroma = memory._store.chroma
    with chroma._alone(5), chroma._collection(chroma._sound_name(), writing=False) as collection:
        return len(collection.get(include=["embeddings"])["embeddings"])


@contextmanager
def away(server):
    server.stop()
    try:
        yield
    finally:
        server.start()


def test_killed_writers_lose_nothing():
    code = """
        import json
        from benchmarks.performance import kills
        phases = ["index", "add", "flush", "forget", "consolidation", "compaction", "migration"]
        print(json.dumps(kills.run(7, 1, phases)))
    """
    counts, whole = json.loads(run_python(code, cwd=ROOT).stdout)
    assert len(counts) == 7 and whole == [True]
    for phase in counts.values():
        assert phase["acknowledged"] and phase["lost"] == phase.get("not recalled", 0) == 0


def test_a_full_disk_is_a_store_error_and_loses_nothing(folder):
    code = """
        import json, resource, sys
        from fieldmem_core import FieldMemory, StoreError
        from tests.helpers import by_words

        def room(size):
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        def refused(call, *arguments):
            try:
                call(*arguments)
            except StoreError:
                return True
            return False

        def add(n):
            texts[f"m{n}"] = ada.add(f"note{n} about topic{n} and thing{n}", id=f"m{n}").text

        memory, texts = FieldMemory(sys.argv[1], embedder=by_words), {}
        ada = memory.space("ada")
        add(0)
        memory.flush()
        room((memory.folder / "fieldmem.sqlite3-wal").stat().st_size + 500_000)
        assert any(refused(add, n) for n in range(1, 1000))
        room(4096)
        assert refused(memory.flush) and refused(memory.compact) and refused(memory.backup, sys.argv[2])
        assert refused(memory.doctor)
        assert ada.count() == len(texts)
        assert ada.recall(f"note{len(texts) - 1}", 1)[0].id == f"m{len(texts) - 1}"
        room(resource.RLIM_INFINITY)
        add(1000)
        memory.flush()
        add(1001)
        room(4096)
        memory.close()
        print(json.dumps(texts))
    """
    texts = json.loads(run_python(code, folder, folder.with_name("backup"), cwd=ROOT).stdout)
    assert not list(folder.with_name("backup").iterdir())
    with opened(folder) as memory:
        assert memory.space("ada").count() == len(texts) > 3 and all_are_recalled(memory, texts)
        assert memory.doctor().faults == [] and count_in_chroma(memory) == len(texts)


def test_a_disk_that_fills_up_under_chroma_alone(folder):
    code = """
        import resource, sys
        from fieldmem_core import FieldMemory, StoreError
        from tests.helpers import by_words, fill
        with FieldMemory(sys.argv[1], embedder=by_words) as memory:
            fill(memory.space("ada"))
            memory._store.database.scrub()  # empties the log, so that SQL's writes fit
            resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, resource.RLIM_INFINITY))
            try:
                memory.flush()
            except StoreError as error:
                print(error)
            resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
            memory.flush()
    """
    assert "Chroma failed" in run_python(code, folder, cwd=ROOT).stdout
    with opened(folder) as memory:
        assert all_are_recalled(memory, FACTS) and count_in_chroma(memory) == 5


@pytest.mark.parametrize("lost", [False, True])
def test_the_chroma_server_goes_away_and_returns(served, chroma_server, folder, lost):
    texts = FACTS | {"violin": "My violin needs new strings"}
    with opened(folder) as memory:
        ada = fill(memory.space("ada"))
        memory.flush()
        with away(chroma_server):
            ada.add(texts["violin"], id="violin")
            ada.forget("tax")
            del texts["tax"]
            with pytest.raises(StoreError, match="nothing is lost"):
                memory.flush()
            assert all_are_recalled(memory, texts)
            if lost:
                shutil.rmtree(chroma_server.folder)
                chroma_server.folder.mkdir()
        memory.flush()
        assert memory.stats().owed_to_chroma == 0 and count_in_chroma(memory) == 5
    with opened(folder) as memory:
        assert all_are_recalled(memory, texts) and memory.doctor().repaired == []


def test_postgres_goes_away_and_returns(served, postgres, folder):
    with opened(folder) as memory:
        ada = fill(memory.space("ada"))
        with away(postgres):
            for call in (lambda: ada.add("never acknowledged"), lambda: ada.recall("parrot"), memory.flush):
                with pytest.raises(StoreError):
                    call()
        ada.add("My violin needs new strings", id="violin")
        memory.flush()
        assert all_are_recalled(memory, FACTS | {"violin": "My violin needs new strings"})
        assert ada.count() == count_in_chroma(memory) == 6


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("chroma.sqlite3", "cut"),
        ("chroma.sqlite3", "rot"),
        ("header.bin", "removed"),
        ("stamp", "cut"),
        ("stamp", "rot"),
    ],
)
def test_a_chroma_folder_damaged_without_a_marker_is_rebuilt(folder, name, damage):
    with opened(folder) as memory:
        fill(memory.space("ada"))
    (path,) = (folder / "chroma").rglob(name)
    before = path.stat()
    if damage == "removed":
        path.unlink()
    elif damage == "cut":
        os.truncate(path, before.st_size // 2)
    else:  # a failing disk changes neither size nor time
        path.write_bytes(b"\xff" * before.st_size)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not (folder / "chroma.writing").exists()
    with opened(folder) as memory:
        assert all_are_recalled(memory, FACTS)
        memory.flush()
        assert not path.exists() and count_in_chroma(memory) == 5


@pytest.mark.both_back_ends
def test_a_failed_migration_leaves_the_old_format_whole(folder, monkeypatch):
    def first(db):
        db.exec_driver_sql("ALTER TABLE records ADD COLUMN mood TEXT")
        db.exec_driver_sql("UPDATE records SET importance = 0.125")

    with opened(folder) as memory:
        fill(memory.space("ada"))
    old = migrations.FORMAT
    with monkeypatch.context() as newer:
        newer.setattr(migrations, "FORMAT", old + 2)
        newer.setattr(migrations, "STEPS", {old: first, old + 1: lambda db: db.exec_driver_sql("NONSENSE")})
        with pytest.raises(StoreError):
            opened(folder)
    with opened(folder) as memory:
        assert {record.id: record.text for record in memory.space("ada").records()} == FACTS
        assert all_are_recalled(memory, FACTS) and memory.space("ada").get("tax").importance != 0.125
    monkeypatch.setattr(migrations, "FORMAT", old + 1)
    monkeypatch.setattr(migrations, "STEPS", {old: first})
    for _ in range(2):  # the step would fail if its column were there
        with opened(folder) as memory:
            assert memory.space("ada").get("tax").importance == 0.125
