"""A graph built by hand, behind FastAPI: many users, streaming, and a booking that waits for approval.

    uvicorn examples.langgraph_server:app
    curl localhost:8000/chats/1 -H "User: ada" --json '{"text": "I have a severe peanut allergy."}'
    curl localhost:8000/chats/2 -H "User: ada" --json '{"text": "Book me a Thai restaurant."}'
    curl localhost:8000/chats/2/approval -H "User: ada" --json '{"approved": true}'

It needs no key. Put your own model in place of `Concierge`, and your own sign-in in place of the header.
"""

import json
from collections.abc import Callable
from contextlib import asynccontextmanager
from typing import Annotated
from uuid import uuid4

from fastapi import Body, Depends, FastAPI, Header, Request
from fastapi.responses import StreamingResponse
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt

from fieldmem_core import FieldMemory
from fieldmem_langchain import with_memory


class Concierge(BaseChatModel):
    """Stands in for your model. It books when asked to, and heeds an allergy if it is shown one."""

    @property
    def _llm_type(self):
        return "concierge"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, *args, **kwargs):
        last = messages[-1]
        reply = AIMessage(last.text if last.type == "tool" else "Noted.")
        if last.type == "human" and last.text.splitlines()[-1].startswith("Book"):
            note = "no peanuts" if any("peanut" in message.text for message in messages) else "none"
            reply = AIMessage("", tool_calls=[{"id": str(uuid4()), "name": "book", "args": {"note": note}}])
        return ChatResult(generations=[ChatGeneration(message=reply)])


@tool
def book(note: str) -> str:
    """Book a table, with a note for the kitchen."""
    return f"Booked. Note: {note}." if interrupt({"book": note})["approved"] else "Not booked."


def make_graph(memory):
    model = with_memory(Concierge().bind_tools([book]), memory, space_from="user")  # the one line

    async def answer(state: MessagesState):
        return {"messages": await model.ainvoke([SystemMessage("You are a concierge."), *state["messages"]])}

    graph = StateGraph(MessagesState).add_node(answer).add_node("tools", ToolNode([book]))
    graph.add_edge(START, "answer").add_conditional_edges("answer", tools_condition).add_edge(
        "tools", "answer"
    )
    return graph.compile(InMemorySaver())


@asynccontextmanager
async def lifespan(app):
    async with FieldMemory("./memory", on_error="log") as memory:
        memory.warm_up()
        app.state.graph = make_graph(memory)
        yield


app = FastAPI(lifespan=lifespan)


def conversation(request: Request, chat: str, user: Annotated[str, Header()]):
    """Streams a run as lines of JSON."""
    # A checkpointer knows nothing of users, so the thread's name must hold both.
    config = {"configurable": {"user": user, "thread_id": json.dumps([user, chat])}}

    async def lines(given):
        async for mode, data in request.app.state.graph.astream(
            given, config, stream_mode=["messages", "updates"]
        ):
            if mode == "messages" and isinstance(data[0], AIMessage) and data[0].text:
                yield json.dumps({"text": data[0].text}) + "\n"
            elif mode == "updates" and "__interrupt__" in data:
                yield json.dumps({"approve": data["__interrupt__"][0].value}) + "\n"

    return lambda given: StreamingResponse(lines(given), media_type="application/x-ndjson")


@app.post("/chats/{chat}")
def say(text: Annotated[str, Body(embed=True)], run: Annotated[Callable, Depends(conversation)]):
    return run({"messages": [("user", text)]})


@app.post("/chats/{chat}/approval")
def approve(approved: Annotated[bool, Body(embed=True)], run: Annotated[Callable, Depends(conversation)]):
    return run(Command(resume={"approved": approved}))
