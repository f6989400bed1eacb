"""An export holds a space's threads and couplings too."""

import json

import pytest

from fieldmem_core import FieldMemory, InputError, Message
from tests.exchange.test_export import exported
from tests.forgetting.test_quoting import ADDRESS, looked_up
from tests.helpers import by_words, fill, stored_bytes

pytestmark = pytest.mark.both_back_ends

HISTORY = [
    *(
        message.alter(id=f"m{n}")
        for n, message in enumerate(looked_up(f"Zanzibar. {ADDRESS}", question=ADDRESS))
    ),
    *(
        Message(role, f"Remark {n} is on topic{n} and thing{n}.")
        for n in range(12)
        for role in ("user", "assistant")
    ),
]


@pytest.fixture
def file(ada, tmp_path):
    """Of a thread with a forgotten message, a cut result, a summary and an open question."""
    chat = ada.thread("trip")
    chat.prepare(HISTORY[:1], 260)
    chat.commit(HISTORY[:4])
    ada.forget("m0")
    chat.commit(HISTORY)
    chat.put([Message("user", "And then?")])
    assert "<earlier_conversation>" in chat.prepare(recall=False).memory
    ada.export(tmp_path / "ada.jsonl")
    return tmp_path / "ada.jsonl"


def seen(space):
    return space.thread("trip").messages(), space.thread("trip").prepare(recall=False).messages


@pytest.mark.parametrize("place", ["another store", "another name", "after an erasure"])
def test_the_window_comes_back_and_what_was_forgotten_stays_so(memory, ada, file, tmp_path, place):
    before = seen(ada)
    with FieldMemory(tmp_path / "other", database=None, chroma=None, embedder=by_words) as other:
        target = {"another store": other.space("ada"), "another name": memory.space("bob")}.get(place, ada)
        if target is ada:
            ada.erase()
        for _ in range(2):
            target.import_file(file)
            assert seen(target) == before
        assert exported(target).partition("\n")[2] == file.read_text("utf-8").partition("\n")[2]
        assert target.thread("trip").commit(HISTORY) == target.thread("fork").commit(HISTORY[:4]) == []
        assert "Zanzibar" in exported(target) and "Alder" not in exported(target)
        other._store._has_written = False


def test_a_copy_in_the_same_store_shares_nothing_with_the_original(memory, ada, file):
    before = seen(ada)
    bob = memory.space("bob")
    bob.import_file(file)
    bob.thread("trip").reset()
    bob.erase()
    assert seen(ada) == before


def test_a_file_cannot_name_another_spaces_thread(memory, ada, file):
    before = seen(ada)
    bob = memory.space("bob")
    bob.thread().commit([Message("user", "Hello")])
    own = exported(bob).splitlines()
    foreign = [line for line in file.read_text("utf-8").splitlines() if json.loads(line)["type"] == "thread"]
    file.write_text("\n".join([*own[:-1], *foreign, own[-1]]))
    bob.import_file(file)
    assert "Zanzibar" not in exported(bob)
    bob.erase()
    assert seen(ada) == before


def test_a_space_with_conversations_of_its_own_gets_the_memories_and_a_warning(memory, file, caplog):
    bob = memory.space("bob")
    bob.thread().commit([Message("user", "Hello")])
    bob.import_file(file)
    assert "import into a new space" in caplog.text and bob.thread("trip").commit(HISTORY[4:]) == []


def test_redact_sees_an_imported_window(file, tmp_path):
    settings = {"database": None, "chroma": None, "embedder": by_words}
    with FieldMemory(
        tmp_path / "other", redact=lambda text: text.replace("Zanzibar", "*"), **settings
    ) as other:
        other.space("ada").import_file(file)
        assert "Zanzibar" not in exported(other.space("ada"))
        other._store._has_written = False


@pytest.mark.parametrize(
    ("part", "changed", "cause"),
    [
        ('"turn": 2,', '"turn": 99,', "has no turn 99"),
        ('"role": "tool"', '"role": "judge"', "role must be"),
        ('"role": "tool"', '"colour": "red"', "other keys"),
        ('"type": "thread", "digest": "', '"type": "thread", "digest": "x', "digest"),
    ],
)
def test_a_damaged_thread_adds_nothing(memory, file, part, changed, cause):
    file.write_text(file.read_text("utf-8").replace(part, changed), "utf-8")
    with pytest.raises(InputError, match=cause):
        memory.space("bob").import_file(file)
    assert memory.spaces() == ["ada"]


def test_couplings_are_exported_and_restored_only_on_request(memory, ada, tmp_path, folder, caplog):
    fill(memory.space("team"))
    memory.couple("team", "ada", 0.5, delay=60)
    memory.couple("ada", "helper")
    ada.export(tmp_path / "ada.jsonl")
    assert "parrot" not in exported(ada) and b"parrot" in stored_bytes(folder)
    bob = memory.space("bob")
    bob.import_file(tmp_path / "ada.jsonl")
    assert bob.couplings() == {} and "couplings=True" in caplog.text
    bob.import_file(tmp_path / "ada.jsonl", couplings=True)
    assert bob.couplings() == {"team": 0.5} and memory.space("helper").couplings() == {"ada": 1, "bob": 1}
