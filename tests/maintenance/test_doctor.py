"""doctor, compact, backup and move."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sqlalchemy import delete, func, select, update
from typer.testing import CliRunner

from fieldmem_core import Case, FieldMemory, InputError, Message
from fieldmem_core.api.serving import tokens_of
from fieldmem_core.cli.main import app
from fieldmem_core.store import schema
from fieldmem_core.store.tables.texts import digest
from tests.helpers import FACTS, by_words, fill, ids, stored_bytes
from tests.store.test_crashes import all_are_recalled, count_in_chroma, opened

MARK = np.eye(384, dtype="<f4")[0].tobytes()


def command(folder, *arguments):
    result = CliRunner().invoke(app, ["--store", str(folder), *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows(memory):
    """Every table but those that say what Chroma holds."""
    with memory._store.database.read() as db:
        return {
            name: sorted(map(repr, db.execute(select(table))))
            for name, table in schema.tables.tables.items()
            if name not in ("meta", "outbox")
        }


def vector_of(id):
    return (
        schema.vectors.c.record
        == select(schema.records.c.key).filter_by(id_digest=digest(id)).scalar_subquery()
    )


@pytest.mark.both_back_ends
@pytest.mark.parametrize("chroma", ["filled", "to be filled"])
def test_doctor_embeds_what_has_a_missing_or_torn_vector(folder, chroma):
    with opened(folder) as memory:
        fill(memory.space("ada"))
        assert memory.doctor().repaired == []
        if chroma == "to be filled":
            memory._store.chroma.restart()
        with memory._store.database.write() as db:
            db.execute(delete(schema.vectors).where(vector_of("tax")))
            db.execute(update(schema.vectors).where(vector_of("soup")).values(data=b"torn!"))
            db.execute(update(schema.vectors).where(vector_of("bike")).values(data=b""))
        found = memory.doctor()
        assert "Embedded 3 memories" in found.repaired[0] and found.faults == []
        for id, text in FACTS.items():
            (hit,) = memory.space("ada").recall(text, 1, ranking="vector")
            assert hit.id == id and hit.score == pytest.approx(1)
        assert count_in_chroma(memory) == 5 and memory.doctor().repaired == []


def test_doctor_reports_a_damaged_database_and_leaves_it_alone(folder):
    with opened(folder) as memory:
        fill(memory.space("ada"))
        with memory._store.database.read() as db:
            page = db.exec_driver_sql("SELECT rootpage FROM sqlite_master WHERE name = 'vectors'").scalar()
    file = folder / "fieldmem.sqlite3"
    data = bytearray(file.read_bytes())
    data[(page - 1) * 4096 : page * 4096] = b"\xff" * 4096
    file.write_bytes(data)
    with opened(folder) as memory:
        found = memory.doctor()
    assert found.faults and not found.repaired and file.read_bytes() == data


def test_an_interrupted_reembedding_resumes(folder):
    def interrupt(_):
        raise KeyboardInterrupt

    texts = {f"m{n}": f"note {n}" for n in range(270)} | FACTS
    with opened(folder) as memory:
        memory.space("ada").add_many([{"id": id, "text": text} for id, text in texts.items()])
    memory = FieldMemory(folder, reembed=True)
    memory._store.worker.stop()  # what follows is all that a killed process would have done
    with pytest.raises(KeyboardInterrupt):
        memory.doctor(progress=interrupt)
    left = memory.stats().unembedded
    memory._store.database.close()
    memory._store.chroma.close()
    assert 0 < left < len(texts)
    with FieldMemory(folder) as memory, memory._store.database.write() as db:
        # Embedding it a second time would remove the mark.
        db.execute(update(schema.vectors).where(vector_of("m0")).values(data=MARK))
    assert command(folder, "doctor", "--reembed") == "The store is sound.\n"
    with FieldMemory(folder) as memory:
        assert memory.stats().unembedded == 0 and count_in_chroma(memory) == len(texts)
        assert ids(memory.space("ada").recall("Do I have pets?", 1)) == ["parrot"]
        with memory._store.database.read() as db:
            assert db.scalar(select(schema.vectors.c.data).where(vector_of("m0"))) == MARK


@pytest.mark.both_back_ends
def test_a_backup_taken_during_writes_is_consistent(folder, tmp_path, monkeypatch):
    acknowledged, wrote, done = [], threading.Event(), threading.Event()

    def write(space):
        for n in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            space.add_many([{"id": f"{side}{n}", "text": f"{side}{n} of pair{n}"} for side in "ab"])
            acknowledged.append(n)
            wrote.set()

    least = {}
    with opened(folder) as memory, ThreadPoolExecutor(1) as pool:
        writer = pool.submit(write, memory.space("ada"))
        try:
            for name in ("first", "second"):
                wrote.clear()
                assert wrote.wait(60)
                least[name] = len(acknowledged)
                memory.backup(tmp_path / name)
        finally:
            done.set()
            writer.result()
        with pytest.raises(InputError, match="already a store"):
            memory.backup(tmp_path / "first")
    for name in ("FIELDMEM_DATABASE", "FIELDMEM_CHROMA"):
        monkeypatch.delenv(name, raising=False)
    for name, pairs in least.items():
        with opened(tmp_path / name, create=False) as copy:
            held = {record.id: record.text for record in copy.space("ada").records(None)}
            assert len(held) >= 2 * pairs
            assert held.keys() == {f"{side}{n}" for side in "ab" for n in range(len(held) // 2)}
            found = copy.doctor()
            assert found.faults == found.repaired == [] and count_in_chroma(copy) == len(held)
            assert all_are_recalled(copy, {"a0": held["a0"]})
            copy.space("ada").add("written to the copy")


def fill_every_table(memory):
    ada = fill(memory.space("ada", timezone="Europe/Vienna"))
    (notes := memory.settings.store.with_name("notes.txt")).write_text("The shed key is blue")
    ada.import_file(notes)
    ada.update("soup", "Pea soup needs mint")
    ada.set_block("human", "Ada, a violinist")
    ada.feedback("Do I have pets?", helpful=["parrot"], harmful=["tax"])
    cases = [Case(f"When is 0{n}/11?") for n in range(1, 9)]
    ada.add_case(cases[0])
    lesson = ada.propose("Dates are day-first", cases, run=lambda _, shown: "Dates are day-first" in shown)
    for reward in (1, 0, 0, 0):
        ada.observe([lesson.id], reward)
    ada.add_episode("fix the brake", ["oil it"], True, facts=["bike"])
    said, _ = ada.thread().commit([Message("user", "I live in Graz"), Message("assistant", "A fine city")])
    ada.update(said.id, "I live in Linz")
    ada.pin(ada.statements()[0].id)
    memory.space("bob").add("Bob keeps bees")
    ada.export(memory.folder.with_name("ada.jsonl"))
    memory.space("copy").import_file(memory.folder.with_name("ada.jsonl"))
    memory.couple("ada", "bob")
    ada.consolidate()
    ada.reinforce(["train"])
    tokens_of(memory).create(spaces=["ada"])
    ada.forget(ada.add("The newest key is never used again").id)
    memory.flush()


def test_move_carries_every_row_to_the_servers(folder, postgres, chroma_server):
    def recalled(memory):
        return [
            (hit.id, round(hit.score, 4))
            for name in ("ada", "bob")
            for question in ("Do I have pets?", "Where do I live?", "day-first dates")
            for hit in memory.space(name).recall(question, now="2100-01-01")
        ]

    def newest_key(memory):
        with memory._store.database.read() as db:
            return db.scalar(select(func.max(schema.records.c.key)))

    postgres.empty()
    FieldMemory(folder, database=postgres.url, chroma=chroma_server.url).close()  # an empty store will do
    with FieldMemory(folder) as memory:
        fill_every_table(memory)
    with FieldMemory(folder) as memory:
        before, answers, newest = rows(memory), recalled(memory), newest_key(memory)
    assert [name for name, held in before.items() if not held] == [
        "statement_head"
    ]  # only for other embedders
    move = ["move", "--database", postgres.url, "--chroma", chroma_server.url]
    assert "Moved" in command(folder, *move)
    with FieldMemory(folder, database=postgres.url, chroma=chroma_server.url) as moved:
        assert rows(moved) == before and recalled(moved) == answers
        assert count_in_chroma(moved) == len(before["vectors"]) and moved.doctor().repaired == []
        ada = moved.space("ada")
        ada.add("My violin needs new strings", id="violin")
        assert ids(ada.recall("musical instrument", 1)) == ["violin"] and newest_key(moved) > newest + 1
        # Each table must count on from where it was.
        ada.thread().commit([Message("user", "I like tea"), Message("assistant", "Noted")])
        ada.feedback("What do I cook?", helpful=["soup"])
        ada.add_case(Case("another"))
        ada.propose("Be kind", run=lambda case, shown: 0.5)
        moved.space("eve").add("Eve is new")
        count = moved.stats().memories
        with pytest.raises(InputError, match="already a store with memories"):
            command(folder, *move)
        assert moved.stats().memories == count


def test_move_makes_the_store_in_a_new_database(folder, postgres, chroma_server):
    postgres.empty()
    FieldMemory(folder).close()
    assert "Moved 0" in command(folder, "move", "--database", postgres.url, "--chroma", chroma_server.url)


def test_after_compact_a_forgotten_vector_is_in_no_file(folder):
    secret = np.random.default_rng(0).choice([-1, 1], 64)  # scaling it to unit length rounds nothing

    def embedder(texts):
        return [secret if text == FACTS["tax"] else by_words([text])[0] for text in texts]

    with opened(folder, embedder=embedder) as memory:
        ada = fill(memory.space("ada"))
        ada.add_many([{"text": f"note {n}"} for n in range(1000)])  # enough for Chroma to write its index
        memory.flush()
        with memory._store.database.read() as db:
            vector = db.scalar(select(schema.vectors.c.data).where(vector_of("tax")))
        ada.forget("tax")
        memory.flush()
        assert vector in stored_bytes(folder / "chroma")
        memory.compact()
        assert vector not in stored_bytes(folder) and count_in_chroma(memory) == 1004
        assert all_are_recalled(memory, {"parrot": FACTS["parrot"]})
