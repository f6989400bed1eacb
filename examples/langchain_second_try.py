"""A LangChain agent that does better on its second try, after one line of feedback. It needs no key."""

import re
import tempfile

from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel

from fieldmem_core import FieldMemory
from fieldmem_langchain import FieldMemoryMiddleware

CHAPTERS = ("sales", "staff", "costs", "risks", "stock", "travel", "rent", "taxes")


class Reader(SimpleChatModel):
    """Stands in for your model. It knows only what its prompt says."""

    @property
    def _llm_type(self):
        return "reader"

    def _call(self, messages, *args, **kwargs):
        found = re.search(r"deadline is (.*)", messages[0].text)
        return f"Hand it in by {found[1]}" if found else "I do not know."


with tempfile.TemporaryDirectory() as folder, FieldMemory(folder) as memory:
    notes = [f"The quarterly report needs a chapter on {topic}." for topic in CHAPTERS]
    memory.space("ada").add_many({"text": text} for text in (*notes, "Our deadline is 9 March."))
    remembering = FieldMemoryMiddleware(memory, space="ada", max_tokens=150)
    agent = create_agent(Reader(), middleware=[remembering])
    question = {"messages": [("user", "What do I need to know about the quarterly report?")]}

    print("First try:", agent.invoke(question)["messages"][-1].text)
    remembering.feedback(passed=False, text="nothing about the deadline")
    print("Second try:", agent.invoke(question)["messages"][-1].text)
