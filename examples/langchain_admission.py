"""Record a LangChain agent's runs, then test two lessons by replaying them. It needs no key."""

import re
import tempfile

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from fieldmem_core import FieldMemory
from fieldmem_langchain import AgentReplay, FieldMemoryMiddleware


class Clerk(BaseChatModel):
    """Stands in for your model. It weighs the parcel, and uses the unit that its prompt asks for."""

    @property
    def _llm_type(self):
        return "clerk"

    def bind_tools(self, tools, **kwargs):
        return self

    def _generate(self, messages, *args, **kwargs):
        if messages[-1].type == "tool":
            unit = re.search(r"weight in (\w+)", messages[0].text)
            reply = AIMessage(f"{messages[-1].text} {unit[1] if unit else 'units'}")
        else:
            parcel = int(re.search(r"\d+", messages[-1].text)[0])
            reply = AIMessage("", tool_calls=[{"id": "1", "name": "weigh", "args": {"parcel": parcel}}])
        return ChatResult(generations=[ChatGeneration(message=reply)])


def weigh(parcel: int) -> int:
    """Put a parcel on the scales."""
    return 2 * parcel


def reward(case, replayed):
    return replayed.output == f"{case.tool_calls[0].result} kilograms"


with tempfile.TemporaryDirectory() as folder, FieldMemory(folder) as memory:
    recording = FieldMemoryMiddleware(memory, space="depot", record_cases=True)
    agent = create_agent(Clerk(), [weigh], middleware=[recording])
    for parcel in range(1, 9):
        agent.invoke({"messages": [("user", f"How heavy is parcel {parcel}?")]})

    replay = AgentReplay(Clerk(), [weigh], reward=reward)  # answers `weigh` from the recordings
    for lesson in ("Give a parcel's weight in pounds.", "Give a parcel's weight in kilograms."):
        print(f"{memory.space('depot').propose(lesson, run=replay).status}: {lesson}")
