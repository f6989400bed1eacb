from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldmem_core import FieldMemory, InputError
from fieldmem_core.cli import demo
from tests.helpers import FACTS, ROOT, fill, ids

RANKINGS = ["field", "hybrid", "vector"]
DEMO = ROOT / "fieldmem_core" / "cli" / "demo.jsonl"


@pytest.mark.parametrize("ranking", RANKINGS)
def test_spaces_of_none_one_and_two_memories(ada, ranking):
    assert ada.recall("pets", ranking=ranking) == []
    ada.add(FACTS["parrot"], id="parrot")
    assert ids(ada.recall("Do I have pets?", ranking=ranking)) == ["parrot"]
    ada.add(FACTS["tax"], id="tax")
    for question, first in [("Biscuit", "parrot"), ("Do I have pets?", "parrot"), ("tax deadline", "tax")]:
        hits = ada.recall(question, ranking=ranking)
        assert hits[0].id == first and len(hits) == 2
        assert hits[0].score > hits[1].score and 0 <= hits[1].confidence <= hits[0].confidence <= 1


def test_the_field_finds_an_answer_by_its_question_and_says_so(ada):
    ada.import_file(DEMO)
    question = "Where did Mara hide the spare key?"
    assert "c4" not in ids(ada.recall(question, demo.SHOWN, ranking="vector"))
    hits = {hit.id: hit for hit in ada.recall(question, 5)}
    assert hits["c4"].via == "c3" and "lit by c3" in hits["c4"].why
    assert hits["c3"].via is None and "hide, spare, key" in hits["c3"].why


def test_jax_and_numpy_rank_alike(folder):
    with FieldMemory(folder) as plain, FieldMemory(folder, field_backend="jax") as jitted:
        plain.space("s").import_file(DEMO)
        for question in demo.QUESTIONS:
            a, b = (memory.space("s").recall(question) for memory in (plain, jitted))
            assert ids(a) == ids(b)
            np.testing.assert_allclose([h.score for h in a], [h.score for h in b], rtol=1e-3, atol=1e-5)


def test_the_end_of_a_long_text_is_found_as_one_hit(ada):
    filler = " ".join(f"Item {n} of the agenda concerned the office budget." for n in range(300))
    ending = "Finally, we agreed to hold the retreat in Lisbon, by the sea, with a day of hiking. " * 6
    fill(ada).add(f"{filler} {ending}", id="minutes")
    for ranking in RANKINGS:
        hits = ada.recall("Where is the company retreat?", ranking=ranking)
        assert ids(hits).count("minutes") == 1 and hits[0].id == "minutes"
    assert "Lisbon" in ada.context("Where is the retreat?", 300).text


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"role": "assistant"}, {"b"}),
        ({"speaker": ["Ada", "Cy"]}, {"a", "c"}),
        ({"thread": "t_1"}, {"a"}),
        ({"thread": "%"}, set()),
        ({"layer": "episodic"}, {"c"}),
        ({"since": date(2025, 1, 2)}, {"b", "c"}),
        ({"since": "2025-01-02", "until": "2025-01-03"}, {"b"}),
        ({"metadata": {"n": 12.0}}, {"a"}),
        ({"metadata": {"n": "12"}}, {"b"}),
        ({"metadata": {"n": 12, "ok": False}}, set()),
    ],
)
def test_filters(ada, filters, expected):
    ada.add("tea", id="a", role="user", speaker="Ada", thread="t_1", at="2025-01-01", metadata={"n": 12})
    ada.add("tea", id="b", role="assistant", thread="t-1", at="2025-01-02", metadata={"n": "12"})
    ada.add("tea", id="c", speaker="Cy", layer="episodic", at="2025-01-03")
    for ranking in RANKINGS:
        assert set(ids(ada.recall("tea", ranking=ranking, **filters))) == expected


def test_a_filter_reaches_past_many_better_matches(ada):
    ada.add_many(
        [{"text": f"green tea number {n}"} for n in range(250)] + [{"text": "a ladder", "role": "r"}]
    )
    assert [hit.text for hit in ada.recall("green tea", role="r")] == ["a ladder"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"query": " "}, "empty"),
        ({"k": 0}, "k must"),
        ({"speker": "x"}, "speaker"),
        ({"since": "soon"}, "since"),
    ],
)
def test_bad_arguments_fail_on_an_empty_space_too(ada, arguments, cause):
    with pytest.raises(InputError, match=cause):
        ada.recall(**{"query": "x", **arguments})


def test_no_query_breaks_a_search(ada):
    fill(ada)

    @given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1).filter(str.strip))
    def check(query):
        hits = ada.recall(query)
        assert len(hits) == len(FACTS) and all(np.isfinite(hit.score) for hit in hits)

    check()
    assert ada.recall('"parrot" AND (NOT what\'s) -- %_*?')[0].id == "parrot"


def test_asking_twice_gives_the_same_answer(ada):
    ada.import_file(DEMO)
    assert ada.recall("the parrot", now=0) == ada.recall("the parrot", now=0)


@pytest.mark.parametrize(
    ("limit", "flushed"),
    [("exact_limit", False), ("hold_limit", True), ("hold_limit", False), ("cache_mb", False)],
)
def test_a_large_space_is_searched_by_sketch_or_through_chroma_or_sql(folder, limit, flushed):
    notes = [{"text": f"Parcel {n} went to depot {n % 17}", "metadata": {"odd": n % 9}} for n in range(1000)]
    with FieldMemory(folder, **{limit: 1 if limit == "cache_mb" else 10}) as large:
        space = large.space("s")
        fill(space).add_many(notes)
        large.space("other").add("I keep a budgie and a cat as pets")
        if flushed:
            large.flush()
        space.recall("parcel")
        space.add("My violin needs new strings", id="violin")
        assert ids(space.recall("Do I have pets?", 1)) == ["parrot"]
        assert ids(space.recall("musical instrument", 1)) == ["violin"]
        assert all(hit.metadata == {"odd": 3} for hit in space.recall("delivery", metadata={"odd": 3}))
        space.forget("parrot")
        assert "parrot" not in ids(space.recall("Do I have pets?"))
        large._store._has_written = False


def test_shared_spaces_are_merged_in(memory):
    fill(memory.space("ada"))
    memory.space("kb").add("The office wifi password is on the fridge", id="wifi")
    hit = memory.space("ada").recall("wifi password", 1, shared=["kb"])[0]
    assert (hit.id, hit.space) == ("wifi", "kb")
    assert "wifi" not in ids(memory.space("ada").recall("wifi password"))
