"""An agent that writes and searches its own memory. It needs no key."""

from langchain.agents import create_agent
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage

from fieldmem_langchain import memory_tools


class Scripted(FakeMessagesListChatModel):
    """Stands in for your model."""

    def bind_tools(self, tools, **kwargs):
        return self


def call(name, **arguments):
    return AIMessage("", tool_calls=[{"id": name, "name": name, "args": arguments}])


script = [
    call("remember", text="Ada's locker number is 41."),
    call("search_memory", query="locker number"),
    AIMessage("Saved, and I can find it again."),
]
agent = create_agent(Scripted(responses=script), memory_tools("./memory", space="ada"))
for message in agent.invoke({"messages": [("user", "Remember that my locker is 41.")]})["messages"]:
    print(f"{message.type}: {message.text or message.tool_calls}")
