"""The store on disk: restarts, other processes, crashes and embedders."""

import json
import logging
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fieldmem_core import BusyError, ConfigError, FieldMemory, ModelError, StoreError
from fieldmem_core.store.sql import file_locks, waiting
from tests.helpers import FACTS, Flaky, fill, ids, outage, run_python, stored_bytes


def in_chroma(folder):
    """What Chroma itself holds, read by another process."""
    (path,) = (folder / "chroma").iterdir()
    code = """
        import chromadb, json, sys
        found = chromadb.PersistentClient(sys.argv[1]).get_collection("memories").get(include=["embeddings"])
        print(json.dumps(found["embeddings"].shape))
    """
    return tuple(json.loads(run_python(code, path).stdout))


def test_vectors_reach_chroma_and_text_does_not(folder):
    with FieldMemory(folder) as memory:
        fill(memory.space("ada"))
        memory.flush()
        memory.space("ada").forget("tax")
        memory.space("ada").update("soup", "Pea soup needs mint")
    assert in_chroma(folder) == (4, 384)
    assert b"Vienna" not in stored_bytes(folder / "chroma")


@pytest.mark.parametrize("ending", ["pass", "os._exit(0)"])
def test_a_write_survives_a_process_that_never_closes(memory, ada, ending):
    fill(ada).recall("warm")
    code = f"""
        import os, sys
        from fieldmem_core import FieldMemory
        space = FieldMemory(sys.argv[1]).space("ada")
        space.forget("parrot")
        space.add("My violin needs new strings", id="violin")
        {ending}
    """
    run_python(code, memory.folder)
    assert ids(ada.recall("musical instrument", 1)) == ["violin"]
    assert "parrot" not in ids(ada.recall("pets"))


def test_processes_take_turns_at_chroma(folder):
    code = """
        import sys
        from fieldmem_core import FieldMemory
        with FieldMemory(sys.argv[1]) as memory:
            for round in range(4):
                memory.space("s").add_many([{"text": f"{sys.argv[2]} {round} {n}"} for n in range(10)])
                memory.flush()
    """
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: run_python(code, folder, name), "abc"))
    assert in_chroma(folder) == (120, 384)


@pytest.mark.parametrize("damage", ["crash", "deleted"])
def test_chroma_is_rebuilt_from_sql_in_a_new_folder(folder, damage):
    with FieldMemory(folder) as memory:
        fill(memory.space("ada"))
    (old,) = (folder / "chroma").iterdir()
    if damage == "crash":
        (folder / "chroma.writing").touch()
        (old / "chroma.sqlite3").write_bytes(b"torn")
    else:
        shutil.rmtree(folder / "chroma")
    with FieldMemory(folder, hold_limit=0) as memory:
        assert ids(memory.space("ada").recall("pets", 1)) == ["parrot"]
        memory.flush()
    assert not old.exists() and not (folder / "chroma.writing").exists()
    assert in_chroma(folder) == (5, 384)


def test_a_child_forked_after_chroma_was_used_leaves_it_alone(folder):
    code = """
        import os, sys
        from fieldmem_core import FieldMemory
        with FieldMemory(sys.argv[1]) as memory:
            memory.space("s").add("from the parent")
        if os.fork() == 0:
            with FieldMemory(sys.argv[1]) as memory:
                memory.space("s").add("from the child")
                print(memory.space("s").recall("child")[0].text, flush=True)
            os._exit(0)
        os.wait()
        with FieldMemory(sys.argv[1]) as memory:
            memory.flush()
    """
    assert run_python(code, folder).stdout == "from the child\n"
    assert in_chroma(folder) == (2, 384)


def letters(texts):
    return [[text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in texts]


def test_another_embedder_is_refused_until_the_store_is_reembedded(folder):
    with FieldMemory(folder) as memory:
        fill(memory.space("ada"))
    with pytest.raises(ConfigError, match=r"MiniLM.*letters.*reembed=True"):
        FieldMemory(folder, embedder=letters)
    with FieldMemory(folder) as stale:
        stale.space("ada").recall("pets")
        with FieldMemory(folder, embedder=letters, reembed=True) as memory:
            hit = memory.space("ada").recall(FACTS["soup"], ranking="vector")[0]
            assert hit.id == "soup" and hit.score == pytest.approx(1)
        with pytest.raises(ConfigError, match="letters"):
            stale.space("ada").recall("pets")
    assert in_chroma(folder) == (5, 26)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(outage, "service is down"), (lambda t, v: v * np.nan, "NaN"), (lambda t, v: v[:0], "shape")],
)
def test_a_failing_embedder_is_named_and_loses_nothing(folder, fault, cause, caplog):
    embedder = Flaky()
    embedder.fault = fault
    with FieldMemory(folder, embedder=embedder) as memory, caplog.at_level(logging.WARNING):
        ada = fill(memory.space("ada"))
        with pytest.raises(ModelError, match=cause):
            memory.flush()
        with pytest.raises(ModelError, match=cause):
            ada.recall("Do I have pets?")
        (hit,) = ada.recall("Biscuit")
        assert hit.id == "parrot" and "keyword only" in hit.why and cause in caplog.text
        embedder.fault = None
        assert ids(ada.recall("Do I have pets?", 1)) == ["parrot"]
        assert memory.stats().unembedded == 0


def test_one_text_that_cannot_be_embedded_holds_up_no_other(folder):
    embedder = Flaky()
    embedder.fault = lambda texts, vectors: outage(texts, vectors) if FACTS["train"] in texts else vectors
    with FieldMemory(folder, embedder=embedder) as memory:
        ada = fill(memory.space("ada"))
        assert ids(ada.recall("cycling", 1)) == ["bike"]
        hit = ada.recall("Vienna")[0]
        assert hit.id == "train" and "not embedded yet" in hit.why


def test_no_network_on_first_use(tmp_path, folder):
    code = """
        import sys
        from fieldmem_core import FieldMemory, ModelError
        with FieldMemory(sys.argv[1]) as memory:
            memory.space("ada").add("I adopted a parrot", id="m")
            try:
                memory.space("ada").recall("parrot")
            except ModelError as error:
                print(error)
    """
    offline = {"HF_HUB_CACHE": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    assert "Cannot download" in run_python(code, folder, env=offline).stdout
    with FieldMemory(folder) as memory:
        assert ids(memory.space("ada").recall("pets")) == ["m"]


def test_a_store_from_a_newer_version_is_refused(folder):
    FieldMemory(folder).close()
    with sqlite3.connect(folder / "fieldmem.sqlite3") as db:
        db.execute("UPDATE meta SET value = '99' WHERE name = 'format'")
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        FieldMemory(folder)


def test_a_folder_that_cannot_be_a_store(tmp_path):
    (tmp_path / "file").write_text("in the way")
    with pytest.raises(StoreError, match="Cannot write"):
        FieldMemory(tmp_path / "file" / "store")
    (tmp_path / "fieldmem.sqlite3").write_text("not a database, " * 100)
    with pytest.raises(StoreError, match="not a database"):
        FieldMemory(tmp_path)


def test_a_writer_that_never_lets_go_gives_the_retryable_error(ada, folder):
    with file_locks.file_lock(folder / "write.lock", 1), waiting.at_most(0.1), pytest.raises(BusyError):
        ada.add("Too soon")
    assert ada.add("Now it works") and ada.count() == 1
