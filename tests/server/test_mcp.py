"""The MCP server, through the SDK's own client."""

import os
import sys

from mcp import Client, StdioServerParameters

from tests.helpers import fill


async def test_a_client_uses_the_tools_of_one_space(memory, ada, folder):
    fill(ada).set_block("user", "Likes tea")
    ada.add("I'm allergic to latex", role="user")
    memory.space("bob").add("My parrot is called Zanzibar")
    arguments = ["-m", "fieldmem_core", "--store", str(folder), "mcp", "--space", "ada"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server) as client:

        async def call(name, **given):
            result = await client.call_tool(name, given)
            return result.is_error, result.content[0].text

        tools = (await client.list_tools()).tools
        assert len(tools) == 6 and not any("space" in tool.input_schema["properties"] for tool in tools)
        assert "Likes tea" in client.instructions and "allergic to latex" in client.instructions
        assert all(tool.annotations.open_world_hint is False for tool in tools)
        assert "allergic to latex" in (await client.read_resource("fieldmem://profile")).contents[0].text
        failed, found = await call("search_memory", query="Do I have pets?", space="bob")
        assert not failed and "Biscuit" in found and "Zanzibar" not in found
        assert not (await call("remember", text="Ada plays the oboe"))[0]
        assert await call("forget_memory", id="tax") == (False, "Forgotten.")
        for name, given in (("forget_memory", {"id": "nobody"}), ("remember", {}), ("fly", {})):
            assert (await call(name, **given))[0]
    assert ada.records(1)[0].text == "Ada plays the oboe" and ada.get("tax").archived
