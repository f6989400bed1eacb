"""A memory is in one state at a time."""

from datetime import UTC, datetime, timedelta

import pytest

from fieldmem_core import FieldMemory
from tests.consolidation.test_run import diary
from tests.forgetting.test_quoting import ADDRESS, looked_up
from tests.helpers import ids
from tests.skills.test_skills import heat, kitchen


@pytest.fixture
def merged(ada):
    ada.add("My desk is by the window", id="old", role="user", at="2025-01-01")
    ada.add("my desk is by the window.", id="new", role="user", at="2025-02-01")
    assert ada.consolidate().merged == 1
    return ada


@pytest.mark.parametrize("how", ["pin", "restore", "archive", "update"])
def test_a_merged_duplicate_that_is_touched_is_its_own_memory_again(merged, how):
    merged.update("old", "My desk is in the attic") if how == "update" else getattr(merged, how)("old")
    assert len(merged.history("new")) == 1 and merged.sources("new") == []
    assert {link.relation for link in merged.links("new")} == {"before"}
    assert ("old" in ids(merged.recall("desk"))) == (how != "archive")
    assert merged.forget("new") == 1 and merged.get("old")


@pytest.mark.parametrize("pinned", [False, True])
def test_what_was_made_from_an_archived_memory_comes_back_with_it(folder, pinned):
    with FieldMemory(folder, reflect_after=3) as memory:
        ada = kitchen(diary(memory))
        report = ada.consolidate()
        made = [report.skills[0].id, report.reflections[0].id]
        for id in made if pinned else ():
            ada.pin(id)
        before = ada.records(None), ada.skills()
        for id in ("bagel", "potato", "p2"):
            ada.archive(id)
        ada.restore("bagel")
        assert ada.skills() == [] and all(ada.get(id).archived for id in made)
        ada.restore("potato")
        ada.restore("p2")
        assert (ada.records(None), ada.skills()) == before


def test_a_skill_is_made_again_from_the_episodes_that_are_not_archived(ada):
    heat(kitchen(ada), "pie", "rack")
    (skill,) = ada.consolidate().skills
    ada.archive("pie")
    assert [(each.id, each.episodes) for each in ada.consolidate().skills] == [
        (skill.id, ["bagel", "potato"])
    ]
    assert ada.skills("heat a mug")


def test_a_pin_suspends_an_expiry_and_that_of_what_was_made_from_it(folder):
    now = [datetime(2025, 1, 1, tzinfo=UTC)]
    with FieldMemory(folder, clock=lambda: now[0]) as memory:
        ada = memory.space("ada")
        asked, _ = ada.thread().commit(looked_up("Found"))
        (episode,) = ada.records(layer="episodic")
        end = ada.update(asked.id, ttl=60).expires
        ada.pin(asked.id)
        now[0] += timedelta(days=1)
        assert ada.count() == len(ada.records()) == 3 and ada.get(asked.id).expires is None
        ada.unpin(asked.id)
        assert ada.get(asked.id).expires == ada.get(episode.id).expires == end
        assert ada.count() == len(ada.records()) == 1


@pytest.mark.parametrize("text", [ADDRESS, "I live in Leeds"])
def test_replace_deletes_nothing_else(ada, text):
    told, _ = ada.thread().commit(looked_up(ADDRESS, question=ADDRESS))
    ada.add_episode("post a parcel", [ADDRESS], id="post")
    ada.set_block("user", ADDRESS)
    assert ada.replace(told.id, text).text == ada.thread().messages()[0].content == text
    assert (
        ada.count(deep=True) == 4
        and ada.blocks() == {"user": ADDRESS}
        and ada.episode("post").steps == [ADDRESS]
    )
    assert ada.count() == (4 if text == ADDRESS else 3)  # the turn's episode has the old words
