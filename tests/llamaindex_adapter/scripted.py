"""A scripted LLM, and one way to run a turn through every caller of a memory."""

import asyncio
import re
from contextvars import ContextVar

from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.chat_engine import CondensePlusContextChatEngine, ContextChatEngine, SimpleChatEngine
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from llama_index.core.retrievers import BaseRetriever
from llama_index.core.schema import NodeWithScore, TextNode

LOCKER = "My locker number is 41."
QUESTION = "What is my locker number?"
USER = ContextVar("user")

ENGINES = ("simple", "context", "condense")
AGENTS = ("function", "react", "workflow")
CALLERS = [
    f"{engine}.{how}" for engine in ENGINES for how in ("chat", "achat", "stream_chat", "astream_chat")
]
CALLERS += [f"{agent}.{how}" for agent in AGENTS for how in ("run", "stream")]
SOME_CALLERS = ["simple.chat", "context.astream_chat", "function.run", "react.stream"]


class Model:
    """Gives the scripted replies in turn, raising those that are exceptions, and then says "Noted."."""

    def __init__(self, *replies):
        self.replies, self.prompts = list(replies), []
        self.llm = MockFunctionCallingLLM(response_generator=self._reply, is_chat_model=True)

    def _reply(self, messages, **kwargs):
        if "Standalone question:" in (messages[-1].content or ""):
            return assistant("A standalone question")
        self.prompts.append([message.model_copy(deep=True) for message in messages])
        reply = self.replies.pop(0) if self.replies else "Noted."
        if isinstance(reply, Exception):
            raise reply
        return assistant(reply) if isinstance(reply, str) else reply

    @property
    def seen(self):
        return text_of(self.prompts[-1])

    @property
    def recalled(self):
        return "".join(
            part for _, part in re.findall(r"<(memories|user_profile)>(.*?)</\1>", self.seen, re.S)
        )


class Handbook(BaseRetriever):
    def _retrieve(self, query_bundle):
        return [NodeWithScore(node=TextNode(text="The gym opens at six."), score=1.0)]


def user(text):
    return ChatMessage(role="user", content=text)


def assistant(text):
    return ChatMessage(role="assistant", content=text)


def calls(name, id="c1", **arguments):
    block = ToolCallBlock(tool_call_id=id, tool_name=name, tool_kwargs=arguments)
    return ChatMessage(role="assistant", blocks=[block])


def result(id, text, **kwargs):
    return ChatMessage(role="tool", content=text, additional_kwargs={"tool_call_id": id, **kwargs})


def text_of(messages):
    return "\n".join(message.content or "" for message in messages)


def stored(space):
    return sorted(record.text for record in space.records(None, layer="semantic"))


def make_engine(kind, model, chat, retriever=None):
    if kind == "simple":
        return SimpleChatEngine.from_defaults(llm=model.llm, memory=chat)
    engine = ContextChatEngine if kind == "context" else CondensePlusContextChatEngine
    return engine.from_defaults(retriever or Handbook(), llm=model.llm, memory=chat)


def make_agent(kind, model, **options):
    if kind == "workflow":
        return AgentWorkflow([FunctionAgent(llm=model.llm, **options)])
    return (ReActAgent if kind == "react" else FunctionAgent)(llm=model.llm, **options)


async def say(caller, model, chat, text, **options):
    kind, how = caller.split(".")
    if kind in AGENTS:
        handler = make_agent(kind, model, streaming=how == "stream").run(
            user_msg=text, memory=chat, **options
        )
        return str(await handler)
    method = getattr(make_engine(kind, model, chat), how)
    if how == "achat":
        return str(await method(text, **options))
    if how == "astream_chat":
        response = await method(text, **options)
        return "".join([token async for token in response.async_response_gen()])

    def blocking():
        response = method(text, **options)
        return str(response) if how == "chat" else "".join(response.response_gen)

    return await asyncio.to_thread(blocking)
