"""A memory is in one state at a time."""

import pytest

from tests.helpers import ids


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
