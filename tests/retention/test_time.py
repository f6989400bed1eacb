"""The standing field, and what it keeps."""

from datetime import UTC, datetime, timedelta

import pytest

from fieldmem_core import ConfigError, FieldMemory, InputError
from tests.conversation.test_commit import chat_of
from tests.helpers import FACTS, fill, ids, run_python
from tests.recall.test_pipeline import DEMO

pytestmark = pytest.mark.both_back_ends

START = datetime(2025, 3, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(number)


def amplitudes(space, number):
    return {id: activation.amplitude for id, activation in space.field(day(number)).items()}


def test_a_write_injects_decays_and_spreads_along_its_thread(ada):
    for id, importance, thread in [
        ("loud", 1, "t"),
        ("next", 0, "t"),
        ("apart", 0, "u"),
        ("alone", 1e-3, None),
    ]:
        ada.add("note", id=id, importance=importance, thread=thread, at=START)
    assert amplitudes(ada, 0) == pytest.approx({"loud": 1, "next": 0, "apart": 0, "alone": 1e-3})
    later = amplitudes(ada, 14)
    assert later["alone"] == pytest.approx(0.5e-3, rel=0.01)  # a half-life, with next to no mask
    assert 0.6 < later["loud"] < 1 and later["next"] > 0.05 and later["apart"] == 0


def test_use_raises_field_and_mask_and_both_fade_without_it(ada):
    ada.add_many([{"id": id, "text": "note", "importance": 0.2, "at": START} for id in ("used", "idle")])
    assert ada.reinforce(["used", "unknown"], now=day(1)) == 1
    soon, late = ada.field(day(2)), ada.field(day(60))
    assert soon["used"].mask > soon["idle"].mask + 0.4 and late["used"].mask < soon["used"].mask / 2
    assert late["used"].amplitude / soon["used"].amplitude > late["idle"].amplitude / soon["idle"].amplitude


def test_the_field_is_the_same_evolved_once_or_often_or_after_a_restart(tmp_path):
    fields = []
    for name, steps, backend in [("once", 1, "numpy"), ("often", 100, "numpy"), ("jax", 3, "jax")]:
        with FieldMemory(tmp_path / name, field_backend=backend, clock=lambda: START) as memory:
            memory.space("s").import_file(DEMO)
            memory.space("s").reinforce(["a4", "c4"], now=day(20))
            for step in range(1, steps + 1):
                memory.evolve(day(50 * step / steps))
        with FieldMemory(tmp_path / name) as memory:
            fields.append(amplitudes(memory.space("s"), 50))
    for other in fields[1:]:
        assert other == pytest.approx(fields[0], abs=0.01 * max(fields[0].values()))


def test_a_backdated_write_enters_as_old(memory, ada):
    ada.add("note", id="then", importance=0.5, at=START)
    memory.evolve(day(30))
    ada.add("note", id="backdated", importance=0.5, at=START)
    field = amplitudes(ada, 31)
    assert field["backdated"] == pytest.approx(field["then"], rel=1e-3) and field["then"] < 0.25


def test_jax_is_left_as_the_host_set_it(folder):
    code = """
        import jax, sys
        from fieldmem_core import FieldMemory
        jax.config.update("jax_enable_x64", True)
        before = dict(jax.config.values)
        with FieldMemory(sys.argv[1], field_backend="jax") as memory:
            memory.space("s").add("note", id="m", at=0, importance=1)
            print(0 < memory.space("s").field(86400)["m"].amplitude < 1, dict(jax.config.values) == before)
    """
    assert run_python(code, folder).stdout == "True True\n"


def test_a_turn_reinforces_what_it_used_but_reading_does_not(ada):
    fill(ada)
    turn = chat_of("When is my tax return due?", "In April.")
    before = ada.field(ada.now())["tax"].mask
    ada.recall(turn[0]["content"]), ada.thread().prepare(turn[:1])
    assert ada.field()["tax"].mask <= before
    ada.thread().commit(turn)
    field = ada.field()
    assert field["tax"].mask > before + 0.4 and field["soup"].mask < ada.get("soup").importance + 0.01


def test_much_use_never_crowds_out_the_relevant_memory(ada):
    fill(ada)
    for _ in range(50):
        ada.reinforce(["soup"])
    assert ids(ada.recall("Do I have pets?", 1)) == ["parrot"]


def test_importance_comes_from_the_text_the_caller_or_an_llm(tmp_path, ada, caplog):
    news, chatter = (
        ada.add(text, role="user") for text in ("I moved to Lisbon last week", "Oh wow, did you?")
    )
    assert news.importance > 2 * chatter.importance and ada.add("x", importance=0.9).importance == 0.9
    replies = ["1: 9\n2: 2", "They all matter."]
    with FieldMemory(tmp_path / "llm", importance="llm", llm=lambda _: replies.pop(0)) as memory:
        added = memory.space("s").add_many([{"text": "a"}, {"text": "b"}, {"text": "c", "importance": 0.5}])
        assert sorted(record.importance for record in added) == [0.2, 0.5, 0.9]
        assert memory.space("s").add(news.text, role="user").importance == news.importance
    assert "from the text instead" in caplog.text
    with pytest.raises(ConfigError, match="needs the llm"):
        FieldMemory(tmp_path / "none", importance="llm")
    with pytest.raises(InputError, match="from 0 to 1"):
        ada.add("x", importance=7)


def test_a_capacity_archives_the_least_worth_keeping_and_deletes_nothing(memory):
    ada = memory.space("ada", capacity=3)
    for id, importance in [("parrot", 0.01), ("train", 0.05), ("tax", 0.9)]:
        ada.add(FACTS[id], id=id, importance=importance, at=START)
    ada.pin("parrot")
    ada.reinforce(["train"] * 2)
    ada.add(FACTS["soup"], id="soup", importance=0.1, at=START)
    assert (set(ids(ada.records())), ada.count(deep=True)) == ({"parrot", "train", "tax"}, 4)
    assert "soup" not in ids(ada.recall("lentils")) and ids(ada.recall("lentils", 1, deep=True)) == ["soup"]


def test_a_capacity_takes_no_turn_out_of_the_window(memory):
    chat = memory.space("ada", capacity=1).thread()
    chat.commit(chat_of("one", "two", "three", "four"))
    assert (memory.space("ada").count(), len(chat.messages())) == (1, 4)


def test_fading_is_opt_in_and_a_pin_brings_a_memory_back(folder):
    with FieldMemory(folder, clock=lambda: START) as memory:
        fill(memory.space("ada"))
    with FieldMemory(folder) as memory:
        assert memory.evolve(day(400)) == 0
    with FieldMemory(folder, fade_below=0.01) as memory:
        ada = memory.space("ada")
        ada.reinforce(["tax"], now=day(401))
        assert memory.evolve(day(402)) == 4
        ada.pin("soup")
        assert (memory.evolve(day(900)), ids(ada.records())) == (1, ["soup"])
        ada.unpin("soup")
        assert memory.evolve(day(901)) == 1


def test_the_papers_score(folder):
    with FieldMemory(folder, ranking="paper", clock=lambda: START) as memory:
        memory.space("one").add(FACTS["tax"], importance=0.4)
        assert memory.space("one").recall(FACTS["tax"])[0].score == pytest.approx(
            0.6 + 0.15 + 0.15 * 0.4 + 0.1, abs=0.01
        )
        assert ids(fill(memory.space("five")).recall("When are my taxes due?", 1)) == ["tax"]
    with FieldMemory(folder, ranking="paper", paper={"similarity": 0, "field": 0, "importance": 1}) as memory:
        space = memory.space("five")
        assert space.recall("anything")[0].importance == max(record.importance for record in space.records())
    with pytest.raises(ConfigError, match="Did you mean 'recency'"):
        FieldMemory(folder, paper={"recncy": 1})


def test_one_pass_under_a_clock_that_was_a_year_ahead_does_not_age_later_memories(folder):
    now = [datetime(2026, 1, 1, tzinfo=UTC)]
    with FieldMemory(folder, clock=lambda: now[0], fade_below=0.01) as memory:
        ada = memory.space("ada")
        ada.add("I adopted a parrot")
        ada.consolidate()
        now[0] = datetime(2025, 1, 1, tzinfo=UTC)
        for day in range(3):
            later = ada.add(f"My violin lesson number {day} went well")
            now[0] += timedelta(days=1)
            assert ada.consolidate().archived == 0 and ada.field()[later.id].amplitude > 0.01


def test_without_jax_the_field_runs_on_numpy(folder):
    code = """
        import sys
        sys.modules["jax"] = sys.modules["jaxlib"] = None
        from fieldmem_core import ConfigError, FieldMemory
        from fieldmem_core.retention import standing_field
        standing_field._JAX_FROM = 0
        memory = FieldMemory(sys.argv[1], embedder=lambda texts: [[1, len(text)] for text in texts])
        memory.space("ada").add("I adopted a parrot", at="2025-01-01")
        print(memory.evolve(), len(memory.space("ada").recall("parrot")))
        try:
            FieldMemory(sys.argv[1], field_backend="jax")
        except ConfigError as error:
            print(error)
    """
    assert run_python(code, folder).stdout.startswith('0 1\nfield_backend="jax" needs JAX')
