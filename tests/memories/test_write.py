from datetime import UTC, date, datetime, timedelta

import pytest

from fieldmem_core import FieldMemory, InputError, Message, NotFoundError, StoreError
from tests.helpers import fill, ids, stored_bytes

pytestmark = pytest.mark.both_back_ends


def test_a_record_comes_back_as_it_was_added(ada):
    at = datetime(2025, 3, 4, 9, 30, 0, 123456, tzinfo=UTC)
    details = {"role": "user", "speaker": "Ada", "thread": "t", "at": at, "metadata": {"a": [1, {"b": None}]}}
    added = ada.add("  Verbatim,\n spaces and all ", id="m1", **details)
    assert ada.get("m1") == added
    assert added.text == "  Verbatim,\n spaces and all "
    assert {name: getattr(added, name) for name in details} == details
    assert ada.get("other") is None


def test_the_same_id_and_text_is_a_no_op_and_another_text_points_to_update(ada):
    first = ada.add("one", id="m")
    assert ada.add("one", id="m") == first
    with pytest.raises(InputError, match="update"):
        ada.add("two", id="m")
    assert ada.count() == 1


@pytest.mark.parametrize(
    "bad", [{"text": ""}, {"text": "x", "id": "a"}, {"txt": "x"}, "x", {"text": "x", "at": "?"}]
)
def test_add_many_is_all_or_nothing(ada, bad):
    with pytest.raises(InputError, match="Nothing was added"):
        ada.add_many([{"text": "fine", "id": "a"}, bad])
    assert ada.count() == 0


def nested(depth):
    return {"k": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": ""}, "empty"),
        ({"text": " \n"}, "empty"),
        ({"text": None}, "string"),
        ({"text": b"bytes"}, "string"),
        ({"text": "a\0b"}, "NUL"),
        ({"text": "half \ud83d"}, "Unicode"),
        ({"text": "x" * 2_000_001}, "limit"),
        ({"id": 7}, "id must be a string"),
        ({"id": ""}, "id is empty"),
        ({"at": "03/04/2025"}, "ISO 8601"),
        ({"at": float("nan")}, "ISO 8601"),
        ({"at": 1.7e12}, "ISO 8601"),
        ({"at": True}, "ISO 8601"),
        ({"metadata": {"when": date(2025, 1, 1)}}, "not JSON"),
        ({"metadata": {"n": float("inf")}}, "not JSON"),
        ({"metadata": {1: 2}}, "not JSON"),
        ({"metadata": [1]}, "mapping"),
        ({"metadata": nested(100)}, "nested"),
        ({"layer": "deep"}, "semantic"),
        ({"ttl": -1}, "positive"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(memory, arguments, cause):
    with pytest.raises(InputError, match=cause):
        memory.space("ada").add(**{"text": "fine", **arguments})
    assert memory.spaces() == []


def test_naive_times_are_read_in_the_spaces_zone_also_after_a_restart(folder):
    with FieldMemory(folder) as memory:
        memory.space("ada", timezone="Asia/Tokyo")
    with FieldMemory(folder) as memory:
        assert memory.space("ada").add("x", at="2025-01-01T09:00").at == datetime(2025, 1, 1, tzinfo=UTC)
        assert memory.space("bob").add("x", at="2025-01-01T09:00").at == datetime(2025, 1, 1, 9, tzinfo=UTC)


def test_update_changes_what_is_found_and_keeps_the_history(ada):
    fill(ada).recall("pets")
    ada.update("parrot", text="I play the cello on Sundays")
    assert ids(ada.recall("musical instrument", 1)) == ["parrot"]
    assert all("Biscuit" not in hit.text and "biscuit" not in hit.why for hit in ada.recall("Biscuit"))
    ada.update("parrot", metadata={"kind": "hobby"})
    assert ids(ada.recall("musical instrument", metadata={"kind": "hobby"})) == ["parrot"]
    assert [(v.text[:6], v.metadata) for v in ada.history("parrot")] == [
        ("I adop", {}),
        ("I play", {}),
        ("I play", {"kind": "hobby"}),
    ]
    with pytest.raises(NotFoundError):
        ada.update("nobody", text="x")


def test_forget_removes_every_version_from_the_files(memory, ada):
    fill(ada).update("parrot", text="I adopted a cockatoo called Waffles")
    memory.flush()
    assert (ada.forget("parrot"), ada.forget("parrot")) == (1, 0)
    assert "parrot" not in ids(ada.recall("pet bird"))
    left = stored_bytes(memory.folder)
    assert b"Vienna" in left and b"Biscuit" not in left and b"Waffles" not in left


def test_erase_counts_and_touches_nobody_else(memory):
    fill(memory.space("a_b")), fill(memory.space("a-b")), fill(memory.space("A_B"))
    assert memory.space("%").erase() == 0
    assert memory.spaces("a_") == ["a_b"]
    assert memory.space("a_b").recall("pets")
    assert memory.space("a_b").erase() == 5
    assert memory.space("a_b").recall("pets") == []
    assert memory.spaces() == ["A_B", "a-b"]
    memory.space("a_b").add("a new start", id="new")
    assert ids(memory.space("a_b").recall("start")) == ["new"]


def test_archived_and_expired_memories_need_a_deep_recall(folder):
    now = [datetime(2025, 1, 1, tzinfo=UTC)]
    with FieldMemory(folder, clock=lambda: now[0]) as memory:
        ada = memory.space("ada")
        ada.add("The door code is 4711", id="code", ttl=timedelta(days=1))
        ada.add("The door is green", id="door")
        ada.archive("door")
        assert ids(ada.recall("door code")) == ["code"]
        now[0] += timedelta(days=2)
        assert (ada.recall("door code"), ada.count(), ada.count(deep=True)) == ([], 0, 2)
        assert ids(ada.recall("door code", deep=True)) == ["code", "door"]
        ada.restore("door")
        assert ids(ada.records()) == ["door"]


def test_records_are_paged_newest_first(ada):
    ada.add_many([{"id": str(day), "text": "x", "at": date(2025, 1, day)} for day in (2, 3, 1, 4)])
    assert ids(ada.records(2, offset=1)) == ["3", "2"]
    assert ids(ada.records(until=date(2025, 1, 3))) == ["2", "1"]


async def test_async_twins(ada):
    await ada.aadd("I adopted a parrot", id="m")
    assert ids(await ada.arecall("pets")) == ["m"]


def test_a_closed_memory_says_so(memory, ada):
    memory.close()
    with pytest.raises(StoreError, match="closed"):
        ada.add("x")


def test_replace_keeps_no_history_and_a_bad_one_keeps_the_old(ada):
    ada.replace("k", "first", ttl=60)
    ada.replace("k", "second")
    with pytest.raises(InputError):
        ada.replace("k", " ")
    assert ([v.text for v in ada.history("k")], ada.get("k").expires) == (["second"], None)


def nested(depth):
    value = {}
    for _ in range(depth):
        value = {"a": value}
    return value


def test_too_many_items_and_deep_nesting_are_refused_before_they_are_read(ada):
    circle = {}
    circle["a"] = circle["b"] = circle
    for value in ({"a": [object()] * 5_000_000}, nested(5000), circle):
        call = {"id": "1", "name": "look", "args": value}
        for write in (
            lambda value=value: ada.add("A note", metadata=value),
            lambda value=value: ada.thread().commit([Message("user", "Hi", extra=value)]),
            lambda call=call: ada.thread().commit([{"role": "assistant", "tool_calls": [call]}]),
        ):
            with pytest.raises(InputError) as raised:
                write()
            assert raised.value.code == "too_large"
    assert ada.count() == 0 and ada.add("A note", metadata=nested(64))
