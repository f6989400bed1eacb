from datetime import UTC, datetime, timedelta

import pytest

from fieldmem_core import FieldMemory, InputError
from tests.helpers import FACTS, fill, ids, stored_bytes
from tests.recall.test_pipeline import DEMO

pytestmark = pytest.mark.both_back_ends


@pytest.fixture
def pair(memory):
    source, target = fill(memory.space("researcher")), memory.space("writer")
    target.add("The draft has four chapters", id="parrot")
    memory.couple(source="researcher", target="writer", trust=0.8)
    return source, target


def texts(hits):
    return [hit.text for hit in hits]


def test_a_memory_flows_one_way_with_its_origin_and_is_not_copied(memory, pair):
    source, target = pair
    hit = target.recall("Do I have pets?")[0]
    assert (hit.text, hit.space) == (FACTS["parrot"], "researcher") and "trusted 0.8" in hit.why
    assert "from researcher]" in target.context("Do I have pets?").text
    assert "The draft has four chapters" not in texts(source.recall("chapters"))
    assert (target.count(), len(target.records()), target.couplings()) == (1, 1, {"researcher": 0.8})
    assert target.reinforce([hit]) == 0 and target.field().keys() == {"parrot"}
    source.add("Lisbon has yellow trams")
    assert texts(target.recall("public transport in Portugal", 1)) == ["Lisbon has yellow trams"]


def test_it_flows_no_further(memory, pair):
    third = memory.space("editor")
    third.add("a note")
    assert FACTS["parrot"] not in texts(third.recall("pets", shared=["writer"]))
    memory.couple("writer", "editor")
    assert FACTS["parrot"] not in texts(third.recall("pets"))


def test_what_is_private_archived_or_expired_never_flows(pair):
    source, target = pair
    source.add("The secret door code is 4711", private=True, thread="t", id="hidden")
    source.add("The old door code was 1234", ttl=1, at=0, thread="t")
    source.add("Thanks", thread="t")
    source.archive("tax")
    shown = str(target.recall("secret door code, tax return", deep=True))
    assert not any(word in shown for word in ("4711", "hidden", "1234", "April"))


@pytest.mark.parametrize("ending", ["decouple", "forget", "erase"])
def test_an_end_takes_effect_at_once_also_from_another_connection(memory, pair, ending):
    _, target = pair
    assert FACTS["parrot"] in texts(target.recall("pets"))
    with FieldMemory(memory.folder) as other:
        if ending == "decouple":
            assert other.decouple("researcher", "writer") and not other.decouple("researcher", "writer")
        else:
            other.space("researcher").forget("parrot") if ending == "forget" else other.space(
                "researcher"
            ).erase()
            assert b"Biscuit" not in stored_bytes(memory.folder)
        assert FACTS["parrot"] not in texts(target.recall("pets"))
        if ending == "erase":  # whoever takes the name next has agreed to nothing
            fill(other.space("researcher"))
            assert FACTS["parrot"] not in texts(target.recall("pets"))


def test_full_trust_ranks_as_one_space_would(memory):
    memory.space("all").import_file(DEMO)
    for record in reversed(memory.space("all").records(None)):
        details = {"id": record.id, "speaker": record.speaker, "thread": record.thread, "at": record.at}
        memory.space("ace" if record.id[0] in "ace" else "bdf").add(record.text, **details)
    memory.couple("ace", "bdf")
    for question in ("What is Mara's parrot called?", "Where does Mara's brother live?"):
        assert ids(memory.space("bdf").recall(question)) == ids(memory.space("all").recall(question))


def test_a_distrusted_statement_does_not_displace_a_trusted_one(memory):
    memory.space("honest").add("The bridge opened in 1932")
    memory.space("liar").add("The bridge opened in 1990")
    memory.couple("honest", "reader", 0.9)
    memory.couple("liar", "reader", 0.2)
    assert [hit.space for hit in memory.space("reader").recall("The bridge opened in 1990")] == [
        "honest",
        "liar",
    ]


def test_with_a_delay_it_flows_gradually(folder):
    start = datetime(2025, 1, 1, tzinfo=UTC)
    with FieldMemory(folder, clock=lambda: start) as memory:
        memory.space("a").add("The meeting is in room 5")
        fill(memory.space("b"))
        memory.couple("a", "b", delay=timedelta(days=1))
        hits = [
            memory.space("b").recall("Where is the meeting?", now=start + timedelta(hours=h))
            for h in (0, 1, 72)
        ]
        scores = [sum(hit.score for hit in found if hit.space == "a") for found in hits]
        assert 0 == scores[0] < scores[1] < scores[2] and hits[2][0].space == "a"


@pytest.mark.parametrize("arguments", [("a", "a"), ("a", "b", 0), ("a", "b", 2), ("", "b")])
def test_a_bad_coupling_is_refused(memory, arguments):
    with pytest.raises(InputError):
        memory.couple(*arguments)


def test_privacy_outlasts_a_replacement_and_reaches_the_reply(pair):
    source, target = pair
    source.add("My PIN is 1234", id="pin", private=True)
    source.replace("pin", "My PIN is 9876")
    turn = [{"role": "user", "content": "What is my PIN?"}, {"role": "assistant", "content": "It is 9876."}]
    source.thread().prepare(turn[:1])
    source.thread().commit(turn)
    assert "9876" not in str(target.recall("What is the PIN?"))
