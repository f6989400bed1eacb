"""Listing by cursor."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fieldmem_core import InputError
from tests.helpers import fill, ids

TIMES = st.integers(-2, 2)  # many memories share one, and some are from before 1970


@settings(max_examples=15)
@given(times=st.lists(TIMES, max_size=12), limit=st.integers(1, 5), later=TIMES)
def test_pages_hold_each_memory_once_whatever_is_written_between_them(memory, times, limit, later):
    space = memory.space(f"space {len(memory.spaces())}")
    added = space.add_many({"text": f"Note {number}", "at": at} for number, at in enumerate(times))
    wanted = ids(sorted(added, key=lambda record: record.at))[::-1]
    assert ids(space.records(limit, offset=1)) == wanted[1 : 1 + limit]
    page = space.page(limit)
    seen = ids(page.records)
    while page.cursor:
        space.forget(seen[-1])
        if len(seen) <= len(times):
            space.add("Meanwhile", at=later)
        page = space.page(limit, cursor=page.cursor)
        seen += ids(page.records)
    assert len(set(seen)) == len(seen) and [id for id in seen if id in wanted] == wanted


@pytest.mark.parametrize("cursor", ["", "tax", "1_", "1_2_3", "9" * 19 + "_1", 5])
def test_a_cursor_that_no_page_gave_is_refused(ada, cursor):
    with pytest.raises(InputError, match="cursor"):
        fill(ada).page(cursor=cursor)
