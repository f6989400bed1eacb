"""The one thing that these tests fake: the model."""

import json
import re

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.tools import tool
from pydantic import Field

LOCKER = "My locker number is 41."
WHICH = "What is my locker number?"


class Scripted(BaseChatModel):
    """Gives its replies in order, raising those that are errors, and then says "Noted."."""

    replies: list = Field(default_factory=list)
    prompts: list = Field(default_factory=list)
    tools: list = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "scripted"

    @property
    def seen(self):
        return "\n".join(message.text for message in self.prompts[-1])

    @property
    def recalled(self):
        return recalled_in(self.seen)

    def bind_tools(self, tools, **kwargs):
        self.tools = list(tools)
        return self

    def _reply(self, messages):
        self.prompts.append(messages)
        reply = self.replies.pop(0) if self.replies else "Noted."
        if isinstance(reply, Exception):
            raise reply
        return AIMessage(reply) if isinstance(reply, str) else reply

    def _generate(self, messages, stop=None, run_manager=None, **kwargs):
        return ChatResult(generations=[ChatGeneration(message=self._reply(messages))])

    def _stream(self, messages, stop=None, run_manager=None, **kwargs):
        reply = self._reply(messages)
        for word in re.findall(r"\S+\s*", reply.text):
            yield ChatGenerationChunk(message=AIMessageChunk(word))
        chunks = [
            {"id": call["id"], "name": call["name"], "args": json.dumps(call["args"]), "index": index}
            for index, call in enumerate(reply.tool_calls)
        ]
        yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=chunks))


@tool
def weather(city: str) -> str:
    """The weather in a city."""
    return "Sleet all day."


def calling(tool_name, /, **arguments):
    return AIMessage("", tool_calls=[{"id": f"call-{tool_name}", "name": tool_name, "args": arguments}])


def recalled_in(text):
    return "\n".join(part for _, part in re.findall(r"<(memories|user_profile)>(.*?)</\1>", text, re.DOTALL))


def texts(space):
    """What a space holds, oldest first."""
    return [record.text for record in reversed(space.records(None, layer="semantic"))]


def words(text):
    """A tokenizer that a test can follow."""
    return len(text.split())


def size(messages):
    calls = [call for message in messages for call in getattr(message, "tool_calls", ())]
    return sum(words(m.text) for m in messages) + sum(words(json.dumps(call["args"])) for call in calls)


def thread(name="t1", **more):
    return {"configurable": {"thread_id": name, **more}}


def say(agent, said, config=None, **options):
    return agent.invoke({"messages": [("user", said)] if isinstance(said, str) else said}, config, **options)
