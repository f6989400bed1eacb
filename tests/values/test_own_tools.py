import json

import pytest

from fieldmem_core import Message, ToolCall
from fieldmem_core.adapting import memory_tools
from fieldmem_core.values.own_tools import OWN_TOOLS


def test_the_table_is_that_of_the_tools():
    assert {tool.name: set(tool.arguments.model_fields) for tool in memory_tools(None)} == OWN_TOOLS


@pytest.mark.parametrize(
    ("name", "arguments", "is_ours"),
    [
        ("rate_memory", {"question": "a"}, True),
        ("team_search_memory", {"query": "a, host=b"}, True),
        ("migrate_memory", {}, False),
        ("research_memory", {"query": "a"}, False),
        ("misremember", {"text": "a"}, False),
        ("error_rate_memory", {"host": "a"}, False),
    ],
)
def test_only_calls_of_our_own_tools_make_no_episode(ada, name, arguments, is_ours):
    call = Message("assistant", tool_calls=(ToolCall("1", name, json.dumps(arguments)),))
    turn = [
        Message("user", "Go"),
        call,
        Message("tool", "ok", tool_call_id="1"),
        Message("assistant", "Done."),
    ]
    ada.thread().commit(turn)
    assert len(ada.records(layer="episodic")) == (not is_ours)
