"""MCP over HTTP, through the SDK's own client."""

from contextlib import asynccontextmanager

import httpx2
import pytest
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from tests.helpers import fill
from tests.service.running import failure

PROFILE = "fieldmem://profile"


@asynccontextmanager
async def connected(service, client, query="", mode="auto"):
    async with (
        httpx2.AsyncClient(headers=client.headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{service.url}/mcp{query}", http_client=http), mode=mode) as session,
    ):
        yield session


async def text_of(session, tool, **arguments):
    return (await session.call_tool(tool, arguments)).content[0].text


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_each_token_gets_its_own_space(service, client, memory, ada, mode):
    fill(ada).add("I'm allergic to latex", role="user")
    memory.space("bob").add("My parrot is called Zanzibar", role="user")
    async with (
        connected(service, client, mode=mode) as hers,
        connected(service, service.client("bob"), mode=mode) as his,
    ):
        assert "latex" in hers.instructions and "latex" not in his.instructions
        found = await text_of(hers, "search_memory", query="parrot", space="bob")
        assert "Biscuit" in found and "Zanzibar" not in found
        for _ in range(2):
            await text_of(his, "remember", text="Bob plays the oboe")
        assert [each.uri for each in (await hers.list_resources()).resources] == [PROFILE]
        profile = await hers.read_resource(PROFILE)
        assert profile.contents[0].text == ada.profile().text and profile.cache_scope != "public"
        with pytest.raises(MCPError, match="no such resource"):
            await hers.read_resource("fieldmem://profile/bob")
        hints = {tool.name: tool.annotations for tool in (await hers.list_tools()).tools}
    assert [name for name, each in hints.items() if each.read_only_hint] == ["search_memory"]
    assert (hints["remember"].destructive_hint, hints["forget_memory"].destructive_hint) == (False, True)
    assert memory.space("bob").count() == 2


async def test_a_token_that_only_reads_gets_only_the_search(service, memory):
    fill(memory.space("handbook"))
    client = service.client(prefixes=["acme/"], shared=["handbook"], read_only=True)
    async with connected(service, client, "?space=acme%2Fada&shared=handbook") as session:
        assert [tool.name for tool in (await session.list_tools()).tools] == ["search_memory"]
        assert "Biscuit" in await text_of(session, "search_memory", query="parrot")
        assert (await session.call_tool("remember", {"text": "Hello"})).is_error
    assert memory.spaces() == ["handbook"]


def test_the_address_names_only_spaces_that_the_token_opens(service):
    client = service.client(prefixes=["acme/"])
    for query, wanted in {
        "": (422, "no_space"),
        "?spaec=acme/ada": (422, "invalid_input"),
        "?space=acme-2/ada": (403, "forbidden"),
        "?space=acme/ada&space=bob": (403, "forbidden"),
        "?space=acme/ada&shared=bob": (403, "forbidden"),
    }.items():
        assert failure(client.raw('{"jsonrpc": "2.0", "id": 1, "method": "ping"}', f"/mcp{query}")) == wanted
    assert service.http.get("/mcp", headers=client.headers).status_code == 405  # it opens no stream
