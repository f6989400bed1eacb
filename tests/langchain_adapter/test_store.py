import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from langchain.agents import create_agent
from langchain.tools import ToolRuntime, tool
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from fieldmem_core import FieldMemory, InputError
from fieldmem_langchain import FieldStore
from tests.helpers import FACTS, stored_bytes
from tests.langchain_adapter.scripted import LOCKER, WHICH, calling
from tests.memories.test_write import nested

ADA = ("users", "ada")
FILTERS = [
    None,
    {"n": 2},
    {"n": 2.0, "word": "soup"},
    {"absent": None},
    {"word": {"$ne": "soup"}},
    {"word": {"$eq": "bike"}},
    {"n": {"$gt": 0, "$lte": 2}},
    {"n": {"$gte": "2"}},
    {"deep": {"n": {"$lt": 1}}},
    {"tags": ["x"]},
    {"tags": [{"$ne": "x"}, "y"]},
]


@pytest.fixture
def store(memory):
    return FieldStore(memory)


def keys(items):
    return [item.key for item in items]


def random_op(rng):
    def path(least, labels=("a", "ab", "b/ü")):
        return tuple(rng.choices(labels, k=rng.randint(least, rng.choice((2, 2, 3)))))

    kind, place = rng.random(), (path(1), rng.choice(["k", "a", ""]))
    if kind < 0.35:
        value = {
            "n": rng.randrange(4),
            "word": rng.choice(list(FACTS)),
            "deep": {"n": rng.randrange(2)},
            "tags": rng.choice([[], ["x"], ["z", "y"]]),
        }
        return PutOp(*place, value, index=rng.choice([None, False, ["word"], ["absent"]]))
    if kind < 0.45:
        return PutOp(*place, None)
    if kind < 0.6:
        return GetOp(*place)
    if kind < 0.85:
        return SearchOp(path(0), rng.choice(FILTERS), limit=999, query=rng.choice([None, "soup"]))
    sides = rng.sample(["prefix", "suffix"], rng.randrange(3))
    conditions = tuple(MatchCondition(side, path(1, ("a", "ab", "*"))) for side in sides)
    return ListNamespacesOp(conditions, rng.choice([None, 1, 2]), rng.choice([2, 99]), rng.randrange(2))


def comparable(op, result):
    """LangGraph promises no order for a search, and each store has its own times and scores."""
    if isinstance(op, SearchOp):
        return sorted(((i.namespace, i.key, i.value) for i in result), key=lambda found: found[:2])
    return result and (result.namespace, result.key, result.value) if isinstance(op, GetOp) else result


@pytest.mark.parametrize("seed", range(4))
async def test_every_operation_agrees_with_the_reference_store(store, seed):
    rng, reference = random.Random(seed), InMemoryStore()
    for step in range(100):
        ops = [random_op(rng) for _ in range(rng.randint(1, 3))]
        results = store.batch(ops) if step % 2 else await store.abatch(ops)
        for op, result in zip(ops, results, strict=True):
            if not isinstance(op, PutOp):
                # The reference also lists namespaces that were merely read, or have been emptied.
                held = [PutOp(i.namespace, i.key, i.value) for i in reference.search((), limit=999)]
                reference = InMemoryStore()
                reference.batch(held)
                assert comparable(op, result) == comparable(op, reference.batch([op])[0]), op
        reference.batch(ops)


@pytest.mark.parametrize("query", [None, "parrot"])
@pytest.mark.parametrize("filter", [None, {"odd": 1}])
def test_pages_add_up_to_the_whole(store, query, filter):
    for i, text in enumerate([*FACTS.values()] * 2):
        store.put(ADA, str(i), {"text": f"{text} {i}", "odd": i % 2}, index=False if i > 6 else None)
    pages = [store.search(ADA, query=query, filter=filter, limit=2, offset=at) for at in range(0, 12, 2)]
    whole = keys(store.search(ADA, query=query, filter=filter, limit=99))
    assert [key for page in pages for key in keys(page)] == whole and len(whole) == (5 if filter else 10)


def test_search_ranks_by_meaning_within_a_prefix(store):
    for key, text in FACTS.items():
        store.put(ADA, key, {"text": text})
    store.put(("users", "adam"), "other", {"text": "I have a pet bird"})
    store.put(ADA, "hidden", {"text": "I have a pet bird"}, index=False)
    found = store.search(ADA, query="Do I have a pet bird?")
    assert (found[0].key, found[-1].key, found[-1].score) == ("parrot", "hidden", None)
    scores = [item.score for item in found[:-1]]
    assert len(scores) == 5 and scores == sorted(scores, reverse=True)


def test_only_the_chosen_fields_reach_the_embedder(flaky, embedder):
    store, value = FieldStore(flaky, fields=["title"]), {"title": "Soup", "notes": [{"text": "Lemon"}]}
    store.put(ADA, "a", value)
    store.put(ADA, "b", value, index=["notes[*].text"])
    store.put(ADA, "c", {"title": "Secret"}, index=False)
    flaky.flush()
    assert {"Soup", "Lemon"} <= set(embedder.seen) and "Secret" not in str(embedder.seen)


def test_a_search_reaches_only_what_was_put_through_the_store(memory, ada):
    ada.add(LOCKER, metadata={"namespace_0": "users"})
    store = FieldStore(memory, space="ada")
    assert store.search(()) == store.search(("users",), query=WHICH) == store.list_namespaces() == []
    store.put(ADA, "k", {"text": LOCKER})
    assert keys(store.search((), query=WHICH)) == ["k"] and FieldStore(memory).search(()) == []


def test_old_values_do_not_linger(store, memory, folder):
    store.put(ADA, "k", {"pin": "first-secret"})
    created = store.get(ADA, "k").created_at
    store.put(ADA, "k", {"pin": "second-secret"})
    space = memory.space("langgraph-store")
    assert len(space.history(space.records()[0].id)) == 1
    assert store.get(ADA, "k").created_at == created < store.get(ADA, "k").updated_at
    store.delete(ADA, "k")
    assert space.count(deep=True) == 0 and b"-secret" not in stored_bytes(folder)


@pytest.mark.parametrize("value", [{}, {"text": ""}, {"": None}, {"text": "a\0b"}, {"n": [1.5, True, None]}])
def test_odd_values_and_long_keys_come_back(store, value):
    store.put(("n" * 2000,), "k" * 2000, value)
    assert store.get(("n" * 2000,), "k" * 2000).value == value


@pytest.mark.parametrize("bad", [{"value": {"at": object()}}, {"value": "text"}, {"value": {}, "ttl": -1}])
def test_a_refused_put_keeps_the_old_value(store, bad):
    store.put(ADA, "k", {"n": 1})
    with pytest.raises(InputError):
        store.put(ADA, "k", **bad)
    assert store.get(ADA, "k").value == {"n": 1}


def test_orders_skip_what_they_cannot_compare_and_wrong_searches_are_named(store):
    store.batch([PutOp(ADA, "dated", {"day": "2025-03-04"}), PutOp(ADA, "undated", {})])
    assert keys(store.search(ADA, filter={"day": {"$gt": "2025-01-01"}})) == ["dated"]
    with pytest.raises(InputError, match=r"\$in"):
        store.search(("empty",), filter={"day": {"$in": []}})
    with pytest.raises(InputError, match="negative"):
        store.search(ADA, offset=-1)


def test_labels_cannot_hold_a_period_but_keys_can(store):
    with pytest.raises(ValueError, match="period"):
        store.put(("ada@example.com",), "k", {})
    store.put(("users",), "ada@example.com", {})
    assert keys(store.search(("users",))) == ["ada@example.com"]


def test_time_to_live_is_in_minutes_and_reads_refresh_it(folder):
    now = datetime(2025, 3, 4, tzinfo=UTC)
    with FieldMemory(folder, clock=lambda: now) as memory:
        store = FieldStore(memory, default_ttl=10)
        for key in ("got", "searched", "peeked", "kept"):
            store.put((key,), key, {"text": LOCKER})
        store.put(("kept",), "kept", {"text": LOCKER}, ttl=None)
        now += timedelta(minutes=9)
        assert store.get(("got",), "got") and store.search(("searched",), query=WHICH)
        assert store.get(("peeked",), "peeked", refresh_ttl=False)
        assert FieldStore(memory, refresh_on_read=False).search(("peeked",))
        now += timedelta(minutes=9)
        assert store.get(("peeked",), "peeked") is None and store.search(("peeked",), query=WHICH) == []
        assert store.list_namespaces() == [("got",), ("kept",), ("searched",)]
        now += timedelta(minutes=9)
        store.put(("got",), "got", {"text": "Anew."})
        assert store.sweep_ttl() == 2 and memory.space("langgraph-store").count(deep=True) == 2


def test_readers_never_miss_an_item_that_is_being_overwritten(store, memory):
    store.put(ADA, "k", {"n": 0})

    def write_and_read(n):
        own = FieldStore(memory)
        own.put(ADA, "k", {"n": n})
        return own.get(ADA, "k") is not None and keys(own.search(ADA)) == ["k"]

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(write_and_read, range(40)))


def test_an_agents_tool_writes_what_a_later_process_reads(folder, model, run):
    @tool
    def note(text: str, runtime: ToolRuntime) -> str:
        """Take a note."""
        runtime.store.put(ADA, "note", {"text": text})
        return "Done."

    model.replies = [calling("note", text=LOCKER)]
    with FieldMemory(folder) as memory:
        run(create_agent(model, [note], store=FieldStore(memory)), {"messages": [("user", "Hi.")]})
    with FieldMemory(folder) as memory:
        assert FieldStore(memory).search(("users",), query=WHICH)[0].value == {"text": LOCKER}


def by_user(namespace):
    return namespace[1] if namespace[0] == "users" else None


def test_a_users_items_are_erased_and_exported_with_that_user(memory, ada, folder, tmp_path):
    store = FieldStore(memory, space_from=by_user)
    FieldStore(memory, space="another store").put(("settings",), "k", {"text": "Not ours"})
    store.put((*ADA, "notes"), "k", {"text": "Flies to Zanzibar"})
    store.put(("users", "bob"), "k", {"text": "Keeps bees"})
    store.put(("settings",), "k", {"text": "Dark mode"})
    memory.couple("ada", "bob")
    assert store.list_namespaces() == [("settings",), (*ADA, "notes"), ("users", "bob")]
    assert store.list_namespaces(prefix=("users", "*", "notes")) == [(*ADA, "notes")]
    assert [item.namespace[1] for item in store.search(("users",), query="honey and hives")] == ["bob", "ada"]
    assert [len(store.search(prefix)) for prefix in ((), ADA, ("settings",))] == [3, 1, 1]
    ada.export(tmp_path / "ada.jsonl")
    ada.erase()
    assert len(store.search(())) == 2 and b"Zanzibar" not in stored_bytes(folder)
    ada.import_file(tmp_path / "ada.jsonl")
    assert store.get((*ADA, "notes"), "k").value == {"text": "Flies to Zanzibar"}


def test_a_sweep_is_one_pass_for_each_space(folder, monkeypatch):
    now = [datetime(2025, 1, 1, tzinfo=UTC)]
    with FieldMemory(folder, clock=lambda: now[0]) as memory:
        store = FieldStore(memory, space_from=by_user)
        for n in range(20):
            store.put(("users", f"u{n % 2}"), str(n), {"n": n}, ttl=1 if n > 1 else None)
        now[0] += timedelta(hours=1)
        scrubs = []
        monkeypatch.setattr(memory._store.database, "scrub", lambda: scrubs.append(1))
        assert store.sweep_ttl() == 18 and len(scrubs) == 2 and memory.stats().memories == 2


def test_a_value_that_is_nested_too_deep_is_refused(store):
    with pytest.raises(InputError, match="nested"):
        store.put(ADA, "k", nested(5000))


def test_another_store_is_copied_in(memory, monkeypatch):
    monkeypatch.setattr("fieldmem_langchain.store._FIRST_LIMIT", 2)
    old, new = InMemoryStore(), FieldStore(memory)
    places = [(namespace, key) for namespace in (("users",), ADA, ("other",)) for key in FACTS]
    for namespace, key in places:
        old.put(namespace, key, {"text": FACTS[key]})
    assert new.copy_from(old) == len(places) == len(new.search((), limit=100))
    for place in places:
        assert (new.get(*place).value, new.get(*place).created_at) == (
            old.get(*place).value,
            old.get(*place).created_at,
        )
    assert new.search(ADA, query="Do I have pets?")[0].key == "parrot"
