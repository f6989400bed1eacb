"""Stores of released formats open whole. The fixtures are never made anew."""

import json
import sqlite3
from contextlib import closing
from dataclasses import asdict, is_dataclass
from pathlib import Path

import psycopg
import pytest

from fieldmem_core import FieldMemory, Message, Receipt
from fieldmem_core.api.serving import tokens_of
from fieldmem_core.store import schema
from tests.helpers import ids, stored_bytes, stray_texts

FIXTURE = Path(__file__).parent.with_name("format1")
ELSEWHERE = FIXTURE.with_name("format1_elsewhere")
"""The same store, as the release wrote it to PostgreSQL and to an export."""
FORMAT2 = FIXTURE.with_name("format2")
"""One store on SQLite, on PostgreSQL and as an export, with a token, receipt and cursor of clients."""
NOW = "2030-01-01"


def contents(memory):
    found = {}
    for name in memory.spaces():
        space = memory.space(name)
        records = space.records(None, deep=True)
        found[name] = {
            "records": records,
            "history": [space.history(record.id) for record in records],
            "sources": [ids(space.sources(record.id)) for record in records],
            "episodes": [space.episode(record.id) for record in records],
            "messages": space.thread("t").messages(),
            "timezone": str(space.timezone),
            **{part: getattr(space, part)() for part in ("blocks", "couplings", "skills", "repairs")},
            **{part: getattr(space, part)() for part in ("cases", "ledger", "adjustments")},
        }
    return json.loads(
        json.dumps(found, default=lambda value: asdict(value) if is_dataclass(value) else str(value))
    )


def within(old, new):
    """Later versions may add fields."""
    if isinstance(old, dict):
        return all(within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def layout(folder):
    with closing(sqlite3.connect(folder / "fieldmem.sqlite3")) as db:
        names = [name for (name,) in db.execute("SELECT name FROM sqlite_master")]
        return {
            name: sorted(row[1:3] for row in db.execute(f"PRAGMA table_info('{name}')")) for name in names
        }


def restored(fixture, folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "fieldmem.sqlite3")) as db:
        db.executescript((fixture / "store.sql").read_text(encoding="utf-8"))
    return folder


@pytest.fixture
def old(tmp_path):
    return restored(FIXTURE, tmp_path / "old")


def check(memory):
    assert within(json.loads((FIXTURE / "contents.json").read_bytes()), contents(memory))
    ada = memory.space("ada")
    assert ids(ada.recall("Do I have pets?", 1, now=NOW)) == ["parrot"]
    assert ids(ada.recall("What is for dinner?", 1, now=NOW)) == ["bike"]  # by a repair
    assert "tax" in ids(ada.recall("April", 1, now=NOW, metadata={"year": 2025}))
    assert "parrot" in ids(memory.space("bob").recall("Biscuit", now=NOW))
    assert ada.skills("heat a mug") and ada.field(NOW)
    assert ada.thread("t").commit([{"role": "user", "content": "Forget that I said this"}]) == []
    assert ada.resume_proposals(lambda case, memories: 0)[0].status != "pending"
    assert "parrot" in {statement.source for statement in ada.statements()}
    assert ada.add("Written today") and not any(vars(memory.doctor()).values())


def test_format_1_opens_whole_and_has_todays_tables(old, tmp_path):
    with FieldMemory(old) as memory:
        check(memory)
    FieldMemory(tmp_path / "new").close()
    assert layout(old) == layout(tmp_path / "new")


def test_format_1_moves_to_the_servers_whole(old, postgres, chroma_server):
    postgres.empty()
    with FieldMemory(old) as memory:
        memory.copy_to(postgres.url)
    with FieldMemory(database=postgres.url, chroma=chroma_server.url) as memory:
        check(memory)


def test_format_1_on_postgres_opens_whole(served, postgres):
    with psycopg.connect(postgres.url) as db:
        db.execute((ELSEWHERE / "postgres.sql").read_text(encoding="utf-8"))
    with FieldMemory() as memory:
        check(memory)
        assert stray_texts(memory) == []
    with psycopg.connect(postgres.url) as db:
        tables = db.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'fieldmem'").fetchall()
    assert {name for (name,) in tables} == set(schema.tables.tables)


def test_the_migration_leaves_no_second_copy_of_a_text(old):
    with FieldMemory(old) as memory:
        assert stray_texts(memory) == [] and stored_bytes(old).count(b"called Biscuit") == 1


def test_an_export_of_format_1_is_imported_whole(memory, ada):
    ada.import_file(ELSEWHERE / "ada.jsonl")
    expected = json.loads((FIXTURE / "contents.json").read_bytes())["ada"]
    found = contents(memory)["ada"]
    for part in ("records", "history", "sources", "episodes", "blocks", "skills", "cases", "ledger"):
        assert within(expected[part], found[part]), part
    assert ada.thread("t").commit([Message("user", "Weather in Oslo?"), Message("assistant", "Sleet.")]) == []


def check_format_2(memory):
    assert within(json.loads((FORMAT2 / "contents.json").read_bytes()), contents(memory))
    held = json.loads((FORMAT2 / "held_by_clients.json").read_bytes())
    ada = memory.space("ada")
    assert tokens_of(memory).check(held["token"]).may_write("acme/eve")
    assert ada.page(2, cursor=held["cursor"]).records == ada.records(2, offset=2)
    assert ada.thread("growing").feedback(passed=True, receipt=Receipt.from_json(held["receipt"]))
    assert ada.feedback("What is for dinner?", ["bike"], idempotency_key="dinner") == ada.repairs()[-1]
    assert ids(ada.recall("What is for dinner?", 1, now=NOW)) == ["bike"]
    flowed = ids(memory.space("bob").recall("latex or parrot", 100, now=NOW))
    assert "parrot" in flowed and "latex" not in flowed
    marks = {each.source: (each.pinned, each.dismissed) for each in ada.statements()}
    assert (marks["latex"], marks["tea"]) == ((True, False), (False, True))
    assert ada.thread("t").commit([Message("user", "Forget that I said this")]) == []
    assert ada.resume_proposals(lambda case, memories: 0)[0].status != "pending"
    assert ada.add("Written today") and stray_texts(memory) == [] and memory.doctor().faults == []


def test_format_2_opens_whole_and_has_todays_tables(tmp_path):
    with FieldMemory(restored(FORMAT2, tmp_path / "old")) as memory:
        check_format_2(memory)
    FieldMemory(tmp_path / "new").close()
    assert layout(tmp_path / "old") == layout(tmp_path / "new")


def test_format_2_on_postgres_opens_whole(served, postgres):
    with psycopg.connect(postgres.url) as db:
        db.execute((FORMAT2 / "postgres.sql").read_text(encoding="utf-8"))
    with FieldMemory() as memory:
        check_format_2(memory)


def test_an_export_of_format_2_is_imported_whole(memory, ada):
    ada.import_file(FORMAT2 / "ada.jsonl")
    expected = json.loads((FORMAT2 / "contents.json").read_bytes())["ada"]
    found = contents(memory)["ada"]
    assert [part for part in expected if not within(expected[part], found[part])] == []
